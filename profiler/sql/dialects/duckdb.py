"""DuckDB, which also reads every file and data frame."""

from __future__ import annotations

from collections.abc import Sequence

from profiler.model.calendar import DAY
from profiler.model.table import Column, Kind, Table
from profiler.sql.dialects.base import HASH_BUCKETS, Dialect, table_sample

_CHUNKED_ROWS = 1_000_000
_CHUNKS = 200


class DuckDB(Dialect):
    name = "duckdb"
    float_type = "DOUBLE"
    single_float_type = "float"
    fastest_width = 400  # only the columns asked for are read, so more queries cost little
    rows_per_thread = 250_000
    fast_hash = "hash"
    samples_by_content = False
    reserves_few_words = True
    finite_test = "isfinite({0})"
    conditional_count = "COALESCE(count_if({0})::BIGINT, 0)"  # under half the time of a CASE; HUGEINT is slow to fetch
    among_numbers = "{0} = ANY([{1}])"  # a long IN would keep the other conditions out of the scan
    quotient = "CAST(FLOOR({value} / {divisor}) AS BIGINT)"
    epoch_seconds = "CAST(FLOOR(epoch({0})) AS BIGINT)"
    hash_bucket = f"(hash({{values}}) & {HASH_BUCKETS - 1})"
    uncollated = '({0} COLLATE "binary")'
    document_types = ("json", "variant", "struct", "map", "varchar")  # the last, for a text file's objects
    parsed_json = native_json = "TRY_CAST({0} AS JSON)"
    json_node = "json_extract({document}, {path})"
    json_text = "CAST({0} AS VARCHAR)"
    node_text = "json_extract_string({0}, '$')"

    def read(self, value: str, column: Column) -> str:
        if column.native_type == "TIMESTAMPTZ_NS":  # which few functions take
            return f"CAST({value} AS TIMESTAMPTZ)"
        if column.native_type in ("TIMESTAMP_S", "TIMESTAMP_MS"):  # else taken through nanoseconds, which end in 2262
            return f"CAST({value} AS TIMESTAMP)"
        return super().read(value, column)

    def shared_nodes(self, document: str, paths: Sequence[Sequence[str]], alias: str) -> tuple[str, list[str]]:
        # A document is text, which every function parses anew.
        nodes = f"json_extract({document}, [{', '.join(map(self.json_path, paths))}])"
        return nodes, [f"{alias}[{place + 1}]" for place in range(len(paths))]

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, {self.text(pattern)})"

    def verbatim(self, value: str, column: Column) -> str:
        return f'{self.as_text(value)} COLLATE "binary"'

    def logarithm(self, value: str, kind: Kind) -> str:
        number = self.as_float(value)  # each CASE takes as long as the logarithm
        return f"CASE WHEN {number} <> 0 AND isfinite({number}) THEN LN(ABS({number})) END"

    def slot(self, value: str, kind: Kind, slot_seconds: int) -> str:
        if slot_seconds == DAY and kind is not Kind.INSTANT:
            return f"(CAST({value} AS DATE) - DATE '1970-01-01')"
        # Integer division rounds toward zero, so times before 1970 are first moved past it.
        ticks, shift = slot_seconds * 1_000_000, 1_000_000
        return f"((epoch_us({value}) + {shift * ticks}) // {ticks} - {shift})"

    def parse_iso(self, text: str, kind: Kind) -> str:
        return f"TRY_CAST({text} AS {'TIMESTAMPTZ' if kind is Kind.INSTANT else 'TIMESTAMP'})"

    def parse_formatted(self, text: str, pattern: str, kind: Kind) -> str:
        return f"try_strptime({text}, {self.text(pattern)})"

    # These take a fraction of the time and memory of a hash table of all keys.

    def may_repeat(self, values: Sequence[str], rows: str, is_dense: bool) -> list[str]:
        key = ", ".join(values)
        if is_dense:  # its block has more rows than bits set
            return [f"{_block(key)} IN (SELECT block FROM ({_bitmap(key, rows)}) WHERE n > bit_count(bits))"]
        # Sorting short hashes takes far less memory than grouping keys. Keys that only share a hash part again later.
        short = f"(hash({key}) >> 32)::UINTEGER"
        neighbours = f"SELECT h, lag(h) OVER (ORDER BY h) AS prior FROM (SELECT {short} AS h {rows})"
        return [f"{short} IN (SELECT h FROM ({neighbours}) WHERE h = prior)"]

    def is_left_over(self, values: str, rows: str, parents: str, parent_rows: str, is_dense: bool) -> str:
        if not is_dense:  # only distinct keys meet the parent, and the rows are read again only if some key is left
            return f"({values}) IN (SELECT {values} {rows} EXCEPT SELECT {parents} {parent_rows})"
        missing = (
            f"SELECT block, c.bits & ~coalesce(p.bits, 0) AS lost FROM ({_bitmap(values, rows)}) AS c "
            f"LEFT JOIN ({_bitmap(parents, parent_rows)}) AS p USING (block)"
        )
        return (
            f"{values} IN (SELECT block * 64 + place FROM ({missing}), range(64) AS places(place) "
            "WHERE lost <> 0 AND (lost >> place::UBIGINT) & 1 = 1)"
        )

    def rows_at_random(self, table: Table, share: float) -> str:
        # A seeded USING SAMPLE runs on one thread, and no filter is pushed through it.
        if table.row_number:
            return f"(SELECT * FROM {table.relation} WHERE {self.in_sample([table.row_number], share)})"
        return table_sample(table, "USING SAMPLE {percent}% (bernoulli, {seed})", share)

    def spread_sample(self, table: Table, rows: int, table_rows: int) -> str:
        if not table.row_number or table_rows < _CHUNKED_ROWS:
            return self.rows_at_random(table, rows / table_rows)
        # Runs of neighbours at even steps, the last ending with the newest row. What lies between is never decoded.
        step = table_rows // _CHUNKS
        place = f"({table.row_number} + {step - table_rows % step}) % {step}"
        chosen = f"{place} >= {step - max(rows // _CHUNKS, 1)}"
        # A LIMIT with no order would be read on one thread.
        return f"(SELECT * FROM {table.relation} WHERE {chosen} ORDER BY {table.row_number} LIMIT {2 * rows})"


def _block(value: str) -> str:
    return f"({value}::BIGINT >> 6)"


def _bitmap(value: str, rows: str) -> str:
    """One 64-bit word for each block of 64 consecutive integers."""
    bit = f"1::UBIGINT << ({value} & 63)::UBIGINT"
    return f"SELECT {_block(value)} AS block, bit_or({bit}) AS bits, count(*) AS n {rows} GROUP BY 1"
