"""BigQuery."""

from __future__ import annotations

from datetime import datetime

from profiler.model.table import Column, Kind, Table
from profiler.sql.dialects.base import HASH_BUCKETS, Dialect, percentage


class BigQuery(Dialect):
    name = "bigquery"
    float_type = "FLOAT64"
    text_type = "STRING"
    instant_literal = "timestamp '{0}+00:00'"
    in_zone = "datetime({0}, {1})"
    from_seconds = "timestamp_seconds(cast(floor({0}) as int64))"
    wall_clock_type = "DATETIME"
    backslash_escapes = True
    bills_by_bytes = True
    finite_test = "NOT (IS_NAN({0}) OR IS_INF({0}))"
    epoch_seconds = "UNIX_SECONDS(CAST({0} AS TIMESTAMP))"
    hash_bucket = f"(FARM_FINGERPRINT({{joined}}) & {HASH_BUCKETS - 1})"
    document_types = ("json", "struct")
    parsed_json = "SAFE.PARSE_JSON({0}, wide_number_mode => 'round')"
    native_json = parsed_json.format("TO_JSON_STRING({0})")  # TO_JSON fails on a number that it would have to round
    json_node = "JSON_QUERY({document}, {path})"
    json_text = "TO_JSON_STRING({0})"
    node_text = "COALESCE(JSON_VALUE({0}), NULLIF(TO_JSON_STRING({0}), 'null'))"
    integer_type = "INT64"
    try_cast = "SAFE_CAST"

    def document(self, stored: str, column: Column) -> str:
        return stored if column.native_type.lower() == "json" else super().document(stored, column)

    def matches(self, text: str, pattern: str) -> str:
        return f"REGEXP_CONTAINS({text}, {self.text(f'^{pattern}$')})"

    def quote(self, name: str) -> str:
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def verbatim(self, value: str, kind: Kind) -> str:
        return f"NULLIF(TO_JSON_STRING({value}), 'null')" if kind is Kind.OTHER else super().verbatim(value, kind)

    def parse_iso(self, text: str, kind: Kind) -> str:
        return f"SAFE_CAST({text} AS TIMESTAMP)"

    def parse_formatted(self, text: str, pattern: str, kind: Kind) -> str:
        template = pattern.replace("%S.%f", "%E*S").replace("%S.%n", "%E*S").replace("%z", "%Ez")
        return f"SAFE.PARSE_TIMESTAMP({self.text(template)}, {text})"

    def blocks(self, table: Table, share: float) -> str | None:
        return self.with_demanded_filter(table, f" TABLESAMPLE SYSTEM ({percentage(share)} PERCENT)")

    def with_demanded_filter(self, table: Table, sampling: str = "") -> str:
        """All of a table, with the partition filter that it may demand. Each query then narrows it as it can."""
        rows = f"SELECT * FROM {table.user_relation or table.relation}{sampling}"
        if not table.demands_time_filter:
            return f"({rows})"
        [name] = table.partition_columns
        # A table that is partitioned by arrival has a hidden column for it.
        kind, column = table.kinds.get(name, Kind.INSTANT), self.quote(name)
        least = self.time_literal(datetime.min, kind) if kind.is_time else -(2**63) + 1
        return f"({rows} WHERE {column} >= {least} OR {column} IS NULL)"
