"""The SQL that most engines accept. A dialect overrides only what differs."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime

from profiler.model.calendar import DAY
from profiler.model.shape import Encoding, TimeAxis
from profiler.model.table import Column, JsonType, Kind, Numerals, Table
from profiler.model.time_formats import digits_of
from profiler.model.time_words import END_OF_DAY, Words

SAMPLE_SEED = 7
HASH_BUCKETS = 2**30
# From this size on, --sample takes whole storage blocks, which saves reading the others.
BLOCK_SAMPLE_ROWS = 100_000_000
_ROWS_IN_MANY_BLOCKS = 20_000_000  # a columnar block holds up to a few million
_MOST_HASHED_COLUMNS = 30
# For Python and every engine alike. The bounds keep a number within what a float holds.
NUMBER_PATTERN = "[-+]?([0-9]{1,99}([.][0-9]{0,99})?|[.][0-9]{1,99})([eE][-+]?[0-9]{1,2})?"
INTEGER_PATTERN = "-?[0-9]{1,18}"
_OPENINGS = {
    JsonType.STRING: '"',
    JsonType.BOOLEAN: "tf",
    JsonType.OBJECT: "{",
    JsonType.LIST: "[",
}


class Dialect(ABC):
    name = "ansi"
    float_type = "DOUBLE PRECISION"
    text_type = "VARCHAR"
    wall_clock_type = "TIMESTAMP"
    single_float_type = "real"  # as the catalog names a four-byte float, in lower case
    length_function = "LENGTH"  # counts characters
    identifier_quote = '"'
    backslash_escapes = False
    max_result_columns = 1600
    fastest_width = 0  # in aggregates, where wider queries are slower for each
    rows_per_thread = 0  # a query of fewer rows keeps to one core, which leaves room for a second
    fast_hash = ""  # a function that is fast enough to hash every row
    bills_by_bytes = False
    has_time_types = True  # so that MIN and MAX of a time column go by time
    samples_by_content = True  # so that identical rows are all taken or all left
    prefers_not_in = False  # it runs NOT EXISTS once for each row, but indexes the list of a NOT IN
    joins_by_collation = False  # since an exact comparison could use no index
    has_schemas = True
    # Templates: an instant's literal from UTC, an instant as wall-clock time in a zone, and Unix seconds as an instant.
    instant_literal = "TIMESTAMP WITH TIME ZONE '{0}+00:00'"
    in_zone = "({0} at time zone {1})"
    from_seconds = "to_timestamp({0})"
    plus_seconds = "(CAST({0} AS TIMESTAMP) + {1} * INTERVAL '1 second')"  # a parsed time, moved, as wall-clock time
    # Templates for the methods below, where they differ by no more than their text.
    finite_test = "ABS({0}) < CAST('Infinity' AS DOUBLE PRECISION)"
    conditional_count = "COUNT(CASE WHEN {0} THEN 1 END)"
    among_numbers = "{0} IN ({1})"  # a list of hundreds
    quotient = "CAST(FLOOR({number} / {divisor}) AS BIGINT)"
    epoch_seconds: str
    hash_bucket: str
    uncollated = "{0}"  # a text that `is_collated`, as one that compares byte by byte
    row_sampling = ""  # the clause that follows a table's name, where the engine has one
    block_sampling = ""
    # JSON. A document is a whole value in the form that fields are read from, and a node is one field of it.
    document_types: tuple[str, ...] = ()  # the types that have fields, by their first word in lower case
    parsed_json: str  # text as a document; NULL where it is invalid
    native_json = "{0}"  # a value of one of `document_types` as a document
    json_node: str  # of {document} and {path}
    json_text: str  # a document or a node as JSON text
    node_text: str  # a node's value as text: a string without its quotes, and NULL for JSON's null
    integer_type = "BIGINT"
    try_cast = "TRY_CAST"
    # For SQL that dbt runs.
    folds_to_upper = False  # a name without quotes
    reserves_few_words = False  # no more than DuckDB does
    own_reserved_words = ""
    rounds_averages = False  # to the scale of their column
    runs_dbt_packages = True  # dbt-expectations and dbt_utils
    parsed_wall_clock = "{0}"  # what `as_time` made of a time without a zone, as one that compares with a date
    tomorrow = "current_date + 1"

    # Names and values.

    def quote(self, name: str) -> str:
        mark = self.identifier_quote
        return mark + name.replace(mark, mark * 2) + mark

    def qualified(self, *names: str | None) -> str:
        return ".".join(self.quote(name) for name in names if name)

    def text(self, value: str) -> str:
        if self.backslash_escapes:
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"
        return "'" + value.replace("'", "''") + "'"

    def read(self, value: str, column: Column) -> str:
        """A column as a plain value of its kind, where its own type (an enum, say) does not behave as one."""
        return self.uncollated.format(value) if column.is_collated else value

    def value(self, stored: str, column: Column) -> str:
        """Any column's value, given the SQL that names `column.stored`."""
        if column.source is None:
            return self.read(stored, column)
        text = self.written(stored, column)
        if column.numerals:
            return self.as_number(text, column.numerals, column.kind)
        if column.kind is Kind.BOOLEAN:
            return f"(CASE {text} WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END)"
        return f"NULLIF({text}, '')" if column.kind is Kind.OTHER else text

    def written(self, stored: str, column: Column) -> str:
        """The text that a derived column is read from."""
        if not column.path:
            return self.read(stored, column.stored)
        return self.node_text.format(self.node(self.document(stored, column.stored), column.path))

    def has_blanks(self, kind: Kind) -> bool:
        """Whether a column can hold empty strings. These blanks are missing values, as nulls are."""
        return kind is Kind.TEXT

    def compare_blank(self, value: str, operator: str) -> str:
        return f"{value} {operator} ''"

    def is_null(self, value: str, kind: Kind, operator: str = "IS") -> str:
        return f"{value} {operator} NULL"

    def is_present(self, value: str, kind: Kind) -> str:
        return self.compare_blank(value, "<>") if self.has_blanks(kind) else self.is_null(value, kind, "IS NOT")

    def is_missing(self, value: str, kind: Kind) -> str:
        """Beside other conditions, it needs brackets where the column `has_blanks`."""
        blank = f" OR {self.compare_blank(value, '=')}" if self.has_blanks(kind) else ""
        return self.is_null(value, kind) + blank

    def as_text(self, value: str) -> str:
        return f"CAST({value} AS {self.text_type})"

    def number(self, value: str) -> str:
        """A numeric column, with NULL for whatever else the engine lets it hold."""
        return value

    def as_float(self, value: str) -> str:
        """Sums are taken in floating point, where they cannot overflow."""
        return f"CAST({value} AS {self.float_type})"

    def exact(self, value: str, kind: Kind) -> str:
        """A value to group by, so that no collation makes 'ab' a duplicate of 'AB'."""
        return value

    def verbatim(self, value: str, column: Column) -> str:
        """A value of any type as text to group by, such that every difference counts."""
        return self.exact(self.as_text(value), Kind.TEXT)

    def label(self, value: str, kind: Kind) -> str:
        """A category's value as text that compares exactly, and reads the same on every engine."""
        if kind is Kind.BOOLEAN:
            return f"CASE WHEN {value} THEN 'true' WHEN NOT {value} THEN 'false' END"
        return self.exact(self.as_text(value), Kind.TEXT)

    # JSON, and numbers in text. No value may fail a query.

    def has_fields(self, column: Column) -> bool:
        """By its type alone."""
        family = re.split(r"[(<]", column.native_type.lower())[0]
        return (
            column.kind is Kind.OTHER and column.source is None and (column.is_struct or family in self.document_types)
        )

    def document(self, stored: str, column: Column) -> str:
        return (self.parsed_json if column.kind is Kind.TEXT else self.native_json).format(self.read(stored, column))

    def if_valid(self, document: str) -> str:
        return f"CASE WHEN {document} IS NOT NULL THEN 1 END"

    def node(self, document: str, path: Sequence[str]) -> str:
        return self.json_node.format(document=document, path=self.json_path(path))

    def json_path(self, path: Sequence[str]) -> str:
        """No key of a field holds a quote or a backslash."""
        return self.text("$" + "".join(f'."{key}"' for key in path))

    def shared_nodes(self, document: str, paths: Sequence[Sequence[str]], alias: str) -> tuple[str, list[str]]:
        """What to compute once a row as `alias`, and then each path's node."""
        return document, [self.node(alias, path) for path in paths]

    def is_other_type(self, node: str, usual: JsonType) -> str:
        """A condition that a node has a value, and of another type. JSON's first character tells its type."""
        marks = "".join(_OPENINGS.values()) if usual is JsonType.NUMBER else _OPENINGS[usual] + "n"
        text = self.json_text.format(node)
        is_listed = "(" + " OR ".join(f"{text} LIKE '{mark}%'" for mark in marks) + ")"
        return is_listed if usual is JsonType.NUMBER else f"NOT {is_listed}"

    def as_number(self, text: str, numerals: Numerals, kind: Kind) -> str:
        """A text as a FLOAT or an INTEGER; NULL where it is none, or is spelled another way."""
        decimal, group = numerals.decimal, numerals.group
        bare = text = f"TRIM({text})"
        for old, new in ((numerals.prefix, ""), (numerals.suffix, ""), (group, ""), (decimal, ".")):
            bare = f"REPLACE({bare}, {self.text(old)}, '{new}')" if old and old != new else bare
        number = self.parse_number(bare, kind)
        if not group:
            return number
        # Dropping the group mark from 12,50 would make it a hundred times larger.
        ended = f"REPLACE({text}, {self.text(numerals.suffix)}, '')" if numerals.suffix else text
        shapes = [f"%{group}{digits}{end}" for digits in ("_", "__") for end in ("", f"{decimal}%")]
        shapes += [] if "." in (decimal, group) else ["%.%"]
        misplaced = " OR ".join(f"{ended} LIKE {self.text(shape)}" for shape in [*shapes, f"%{decimal}%{group}%"])
        return f"CASE WHEN NOT ({misplaced}) THEN {number} END"

    def parse_number(self, text: str, kind: Kind) -> str:
        """Casts differ in what else they take, such as NaN, 1_000 and 0x10, and may round."""
        pattern, type_ = (INTEGER_PATTERN, self.integer_type) if kind is Kind.INTEGER else (NUMBER_PATTERN, None)
        return f"CASE WHEN {self.matches(text, pattern)} THEN {self.try_cast}({text} AS {type_ or self.float_type}) END"

    def matches(self, text: str, pattern: str) -> str:
        """A condition that the whole of a text matches a regular expression."""
        return f"REGEXP_LIKE({text}, {self.text(f'^{pattern}$')})"

    # Arithmetic.

    def is_finite(self, value: str) -> str:
        return self.finite_test.format(value)

    def finite_float(self, value: str, kind: Kind) -> str:
        """A numeric column in floating point, with NULL for NaN and infinity."""
        number = self.as_float(value)
        return number if kind is Kind.INTEGER else f"CASE WHEN {self.is_finite(number)} THEN {number} END"

    def logarithm(self, value: str, kind: Kind) -> str:
        """ln |x|, of a number that is finite and not zero."""
        return f"LN(ABS(NULLIF({self.finite_float(value, kind)}, 0)))"

    def count_if(self, condition: str) -> str:
        return self.conditional_count.format(condition)

    def floor_divide(self, value: str, divisor: int) -> str:
        return self.quotient.format(value=value, number=self.as_float(value), divisor=divisor)

    def whole_number(self, value: str, low: int, high: int) -> str:
        """Any number as an integer; NULL outside these bounds, where the cast could fail."""
        return f"CASE WHEN {value} BETWEEN {low} AND {high} THEN {self.floor_divide(value, 1)} END"

    def computed_once(self, values: Sequence[str], rows: str) -> str:
        """A subquery of aliased values that several aggregates share. `rows` is its FROM and WHERE."""
        return f"(SELECT {', '.join(values)} {rows})"

    def unmoved(self, value: str) -> str:
        """A costly value of such a subquery, in a form that the planner does not copy into the conditions on it."""
        return value

    # Time.

    def epoch(self, value: str, kind: Kind) -> str:
        """Whole seconds since 1970: in UTC for an INSTANT, else as the wall clock reads."""
        return self.epoch_seconds.format(value)

    def slot(self, value: str, kind: Kind, slot_seconds: int) -> str:
        """`epoch` in whole hours or days, for a time that is on the axis."""
        return self.floor_divide(self.epoch(value, kind), slot_seconds)

    def as_time(self, value: str, axis: TimeAxis) -> str:
        """A time, a text or a YYYYMMDD number as a time of `axis.kind`; NULL where it is none."""
        if axis.encoding is Encoding.NATIVE:
            return value
        if axis.encoding is Encoding.YYYYMMDD and axis.format:
            return self._from_digits(value, axis.format, axis.kind)
        text = f"TRIM({self.as_text(value)})"
        plain = self.reworded(text, axis.words)
        if axis.encoding is Encoding.ISO_TEXT:
            time = self.parse_iso(plain, axis.kind)
        else:
            time = self.parse_formatted(plain, axis.format or "%Y%m%d", axis.kind)
        return self.past_midnight(time, text, axis.words)

    def reworded(self, text: str, words: Words) -> str:
        for old, new in words:
            text = f"REPLACE({text}, {self.text(old)}, {self.text(new)})"
        return text

    def past_midnight(self, time: str, text: str, words: Words) -> str:
        """`time` was read from `text` with `words`, which make 24:00 the start of its day. This makes it the end."""
        ends = " OR ".join(f"{text} LIKE '%{old}%'" for old, new in words if (old, new) in END_OF_DAY)
        return self.plus_seconds.format(time, f"CASE WHEN {ends} THEN {DAY} ELSE 0 END") if ends else time

    def _from_digits(self, number: str, pattern: str, kind: Kind) -> str:
        """A leading 1 keeps the zeros that a number drops. A year or a month is its first day."""
        rest = {"%Y": "%m%d", "%Y%m": "%d"}.get(pattern, "")
        limit, scale = 10 ** digits_of(pattern), 10 ** digits_of(rest)
        padded = f"({self.whole_number(number, 0, limit - 1)} + {limit})"
        padded = f"{padded} * {scale} + {scale // 99}" if rest else padded
        return self.parse_formatted(f"SUBSTRING({self.as_text(padded)}, 2)", pattern + rest, kind)

    @abstractmethod
    def parse_iso(self, text: str, kind: Kind) -> str: ...

    @abstractmethod
    def parse_formatted(self, text: str, pattern: str, kind: Kind) -> str: ...

    def time_literal(self, moment: datetime, kind: Kind) -> str:
        """`moment` has no zone: it is in UTC for an INSTANT, else wall-clock time."""
        if kind is Kind.DATE:
            return f"DATE '{moment.date()}'"
        if kind is Kind.INSTANT:
            return self.instant_literal.format(moment)
        return f"{self.wall_clock_type} '{moment}'"

    def compare_time(self, value: str, operator: str, moment: datetime, kind: Kind) -> str:
        """`value` >= or < `moment`, in a form by which the engine can skip data."""
        return f"{value} {operator} {self.time_literal(moment, kind)}"

    # Keys. Each `rows` is a FROM and WHERE, and `is_dense` says that the key is one integer with few gaps.

    def may_repeat(self, values: Sequence[str], rows: str, is_dense: bool) -> list[str]:
        """A condition that every repeated key meets, where finding those first is cheaper than ranking many rows."""
        return []

    def is_left_over(self, values: str, rows: str, parents: str, parent_rows: str, is_dense: bool) -> str | None:
        """A condition that a key is not among its `parents`, where there is one that beats a join of many rows."""
        return None

    def digest(self, value: str, native_types: Sequence[str]) -> str | None:
        """What to match in place of a value, where the engine cannot index one of the types that meet."""
        return None

    def is_among(self, values: Sequence[str], rows: str) -> str:
        """A condition that a row shares these values with one of `rows`."""
        return f"({', '.join(values)}) IN (SELECT {', '.join(values)} {rows})"

    def demanded_filter(self, table: Table) -> str | None:
        """A condition that all rows meet, for a table that refuses any query without one on its partitions."""
        return None

    # Sampling.

    def bucket(self, values: Sequence[str]) -> str:
        """A hash of the values: an integer from 0 to below HASH_BUCKETS that is the same in every run."""
        joined = " || '|' || ".join(f"COALESCE({self.as_text(value)}, '')" for value in values)
        return self.hash_bucket.format(values=", ".join(values), joined=joined, buckets=HASH_BUCKETS)

    def typed_bucket(self, values: Sequence[tuple[str, Kind]]) -> str:
        """The same of texts and numbers, where 7 need not be hashed as '7' is."""
        return self.bucket([value for value, _ in values])

    def in_sample(self, values: Sequence[str], share: float) -> str:
        """A condition that holds for a share of all values, so that equal keys are kept or dropped together."""
        return f"{self.bucket(values)} < {round(share * HASH_BUCKETS)}"

    def sampled(self, table: Table, share: float) -> str:
        """A FROM item, to be aliased, with a seeded share of the table's rows."""
        is_huge = not table.is_view and (table.estimated_rows or 0) >= BLOCK_SAMPLE_ROWS
        return (is_huge and self.blocks(table, share)) or self.rows_at_random(table, share)

    def spread_sample(self, table: Table, rows: int, table_rows: int) -> str:
        """A FROM item with about `rows` rows from all over the table, read as cheaply as the engine can."""
        if blocks := self.many_blocks(table, table_rows):
            return self._hashed(blocks, table, rows / _ROWS_IN_MANY_BLOCKS)
        return self.rows_at_random(table, rows / table_rows)

    def many_blocks(self, table: Table, table_rows: int) -> str | None:
        """Enough of a large table's blocks to stand for all of it."""
        is_large = not table.is_view and table_rows > 2 * _ROWS_IN_MANY_BLOCKS
        return self.blocks(table, _ROWS_IN_MANY_BLOCKS / table_rows) if is_large else None

    def blocks(self, table: Table, share: float) -> str | None:
        """A share of the table's storage blocks, where the engine can leave the others unread."""
        return table_sample(table, self.block_sampling, share) if self.block_sampling else None

    def rows_at_random(self, table: Table, share: float) -> str:
        """A share of the rows, taken one by one. With no seeded generator, a hash of each row decides."""
        if self.row_sampling and not table.is_view:  # only a table's sample can be seeded
            return table_sample(table, self.row_sampling, share)
        return self._hashed(table.relation, table, share)

    def _hashed(self, relation: str, table: Table, share: float) -> str:
        plain = [column for column in table.stored_columns if column.kind not in (Kind.OTHER, Kind.BOOLEAN)]
        names = table.primary_key.columns if table.primary_key else [it.name for it in plain[:_MOST_HASHED_COLUMNS]]
        values = [f"s.{self.quote(name)}" for name in names]
        if not table.primary_key:  # beside a payload there may be no more than the time of its load
            payloads = filter(self.has_fields, table.stored_columns)
            values += [self.json_text.format(self.document(f"s.{self.quote(it.name)}", it)) for it in payloads]
        condition = self.in_sample(values, share) if values else "1 = 1"
        return f"(SELECT * FROM {relation} AS s WHERE {condition})"


def table_sample(table: Table, clause: str, share: float) -> str:
    return f"(SELECT * FROM {table.relation} {clause.format(percent=percentage(share), seed=SAMPLE_SEED)})"


def percentage(share: float) -> str:
    return f"{min(100 * share, 100):.10f}".rstrip("0").rstrip(".")
