"""PostgreSQL."""

from __future__ import annotations

from collections.abc import Sequence

from profiler.model.calendar import DAY
from profiler.model.table import Column, Kind, Table
from profiler.sql.dialects.base import HASH_BUCKETS, SAMPLE_SEED, Dialect
from profiler.sql.dialects.formats import ISO_CLOCK, SQL_FIELDS, is_real_time, quoting, translated
from profiler.sql.dialects.postgres_json import has_valid_escapes, is_valid_json

# From here on, a sample of 10,000 rows has no more than a row or two from any page, yet would read them all.
_PAGE_SAMPLE_ROWS = 1_000_000
_HASHES = {
    Kind.INTEGER: ("hashint8extended", "BIGINT", "-1"),
    Kind.FLOAT: ("hashfloat8extended", "FLOAT8", "-1"),
}


class GuardedParsing(Dialect):
    """Text is tested before it is parsed, since one bad value would fail the whole query."""

    time_fields = SQL_FIELDS | {"%B": "Month", "%a": "Dy", "%A": "Day", "%f": "US", "%z": "TZH:TZM"}
    try_cast = "CAST"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.text(f'^{pattern}$')}"

    def parse_iso(self, text: str, kind: Kind) -> str:
        parsed = f"CAST({text} AS {'TIMESTAMPTZ' if kind is Kind.INSTANT else 'TIMESTAMP'})"
        return f"CASE WHEN {self._is_time(text, '%Y-%m-%d', ISO_CLOCK)} THEN {parsed} END"

    def parse_formatted(self, text: str, pattern: str, kind: Kind) -> str:
        template = self.text(translated(pattern, self.time_fields, quoting('"')))
        # to_timestamp would read +0530 as 53 hours.
        value = f"regexp_replace({text}, '([+-][0-9]{{2}})([0-9]{{2}})$', '\\1:\\2')" if "%z" in pattern else text
        parsed = f"CASE WHEN {self._is_time(text, pattern)} THEN to_timestamp({value}, {template}) END"
        return parsed if kind is Kind.INSTANT else f"CAST({parsed} AS TIMESTAMP)"

    def _is_time(self, text: str, pattern: str, tail: str = "") -> str:
        return is_real_time(pattern, lambda expression: f"LOWER({text}) ~ {self.text(expression)}", tail)


class Postgres(GuardedParsing):
    name = "postgresql"
    text_type = "TEXT"
    samples_by_content = False
    reserves_few_words = True
    conditional_count = "COUNT(*) FILTER (WHERE {0})"
    # EXTRACT returns NUMERIC, which is several times slower than date_part.
    epoch_seconds = "CASE WHEN isfinite({0}) THEN CAST(FLOOR(date_part('epoch', {0})) AS BIGINT) END"
    hash_bucket = f"(hashtextextended({{joined}}, {SAMPLE_SEED}) & {HASH_BUCKETS - 1})"
    uncollated = '(CAST({0} AS TEXT) COLLATE "default")'
    row_sampling = "TABLESAMPLE BERNOULLI ({percent}) REPEATABLE ({seed})"
    block_sampling = "TABLESAMPLE SYSTEM ({percent}) REPEATABLE ({seed})"
    document_types = ("json", "jsonb", "hstore")
    native_json = "to_jsonb({0})"
    server_version = 0  # once a connection has told it
    json_node = "({document} #> {path})"
    json_text = "CAST({0} AS TEXT)"
    node_text = "({0} #>> '{{}}')"

    def document(self, stored: str, column: Column) -> str:
        if column.native_type == "jsonb":
            return stored
        if column.kind is not Kind.TEXT and column.native_type != "json":
            return super().document(stored, column)
        text = self.as_text(stored)
        if self.server_version >= 160000:
            is_valid = f"pg_input_is_valid({text}, 'jsonb')"
        else:
            is_valid = has_valid_escapes(text) if column.native_type == "json" else is_valid_json(text)
        return f"CASE WHEN {is_valid} THEN CAST({text} AS JSONB) END"

    def json_path(self, path: Sequence[str]) -> str:
        return self.text("{" + ",".join(f'"{key}"' for key in path) + "}")

    def read(self, value: str, column: Column) -> str:
        if column.native_type == "money":
            return f"CAST({value} AS NUMERIC)"
        return self.as_text(value) if column.native_type == "enum" else super().read(value, column)

    def is_null(self, value: str, kind: Kind, operator: str = "IS") -> str:
        if kind is not Kind.OTHER:
            return super().is_null(value, kind, operator)
        # Of a composite value, IS NULL and IS NOT NULL ask about the fields.
        return f"{value} {'IS NOT' if operator == 'IS' else 'IS'} DISTINCT FROM NULL"

    def finite_float(self, value: str, kind: Kind) -> str:
        if kind is not Kind.DECIMAL:
            return super().finite_float(value, kind)
        # NUMERIC is cast by way of text, which is slow, and fails on what no float can hold.
        return f"CASE WHEN ABS({value}) < 1e308 THEN {self.as_float(value)} END"

    def computed_once(self, values: Sequence[str], rows: str) -> str:
        # A volatile column keeps the planner from copying each value into every aggregate, and from sorting
        # in the belief that each time makes its own group. Unlike OFFSET 0, it leaves the scan parallel.
        return super().computed_once([*values, "CASE WHEN false THEN clock_timestamp() END AS fence"], rows)

    def unmoved(self, value: str) -> str:
        return f"CASE WHEN clock_timestamp() IS NOT NULL THEN {value} END"

    def slot(self, value: str, kind: Kind, slot_seconds: int) -> str:
        if slot_seconds == DAY and kind is not Kind.INSTANT:
            return f"(CAST({value} AS DATE) - DATE '1970-01-01')"
        return f"CAST(FLOOR(date_part('epoch', {value}) / {slot_seconds}) AS BIGINT)"

    def may_repeat(self, values: Sequence[str], rows: str, is_dense: bool) -> list[str]:
        key = ", ".join(values)
        if is_dense:  # its block of 64 values has more rows than values, which is far cheaper to find than by a sort
            blocks = self.computed_once([f"{key} >> 6 AS block", f"1::bigint << ({key} & 63)::int AS mark"], rows)
            marks = "length(replace(bit_or(mark)::bit(64)::text, '0', ''))"  # bit_count needs version 14
            return [f"({key} >> 6) IN (SELECT block FROM {blocks} AS b GROUP BY 1 HAVING COUNT(*) > {marks})"]
        # Sorting the keys alone is several times faster than a GROUP BY that spills to disk.
        ranked = f"SELECT {key}, ROW_NUMBER() OVER (PARTITION BY {key}) {rows}"
        aliases = ", ".join(f"k{i}" for i in range(len(values)))
        return [f"({key}) IN (SELECT {aliases} FROM ({ranked}) AS d({aliases}, nth) WHERE nth = 2)"]

    def typed_bucket(self, values: Sequence[tuple[str, Kind]]) -> str:
        # Writing a number as text takes longer than reading its row.
        mixed = str(SAMPLE_SEED)
        for value, kind in values:
            function, type_, nothing = _HASHES.get(kind, ("hashtextextended", "TEXT", "''"))
            mixed = f"{function}(COALESCE(CAST({value} AS {type_}), {nothing}), {mixed})"
        return f"({mixed} & {HASH_BUCKETS - 1})"

    def rows_at_random(self, table: Table, share: float) -> str:
        if table.is_view:  # each transaction seeds the generator
            return f"(SELECT * FROM {table.relation} AS s WHERE random() < {share})"
        return super().rows_at_random(table, share)

    def spread_sample(self, table: Table, rows: int, table_rows: int) -> str:
        is_large = table_rows >= _PAGE_SAMPLE_ROWS and not table.is_view
        return (is_large and self.blocks(table, rows / table_rows)) or self.rows_at_random(table, rows / table_rows)
