"""The rows of one table that a scan looks at, and how queries name them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from profiler.model.landing import Resent, RowSet
from profiler.model.shape import Encoding, TimeAxis
from profiler.model.table import Column, Kind, Table
from profiler.sql.clock import Clock
from profiler.sql.dialects.base import Dialect


@dataclass(frozen=True)
class Scope:
    dialect: Dialect
    table: Table
    zone: tzinfo
    as_of: datetime
    where: str | None = None  # the user's row filter
    time: TimeAxis | None = None
    alias: str = "t"
    without: tuple[RowSet, ...] = ()  # such as the rows that record a delete

    @property
    def clock(self) -> Clock | None:
        return self.clock_of(self.time) if self.time else None

    def clock_of(self, axis: TimeAxis) -> Clock:
        return Clock(self.dialect, axis, self.column(axis.column), self.zone, self.as_of)

    def column(self, name: str) -> str:
        return self.value(self.columns[name])

    def value(self, column: Column) -> str:
        return self.dialect.value(self._stored(column), column)

    @property
    def columns(self) -> dict[str, Column]:
        return self.table.by_name

    def is_present(self, name: str) -> str:
        column = self.columns[name].as_key
        return self.dialect.is_present(self.value(column), column.kind)

    def is_missing(self, name: str) -> str:
        kind = Kind.TEXT if self.columns[name].source else self.table.kinds[name]
        condition = self.dialect.is_missing(self.text(name), kind)
        return f"({condition})" if self.dialect.has_blanks(kind) else condition

    def text(self, name: str) -> str:
        """What a derived column is read from, and any other as it is."""
        column = self.columns[name]
        return self.dialect.written(self._stored(column), column) if column.source else self.value(column)

    def document(self, name: str) -> str:
        """The JSON that a column is, or is a field of."""
        column = self.columns[name]
        return self.dialect.document(self._stored(column), column.stored)

    def parsed(self, name: str) -> str:
        """NULL where a text is not the number, time or JSON that its column holds."""
        column = self.columns[name]
        if times := column.times:
            axis = TimeAxis(
                name, times.kind, Encoding.FORMATTED_TEXT if times.format else Encoding.ISO_TEXT, times.format
            )
            return self.dialect.epoch(self.dialect.as_time(self.value(column), axis), times.kind)
        return self.document(name) if column.is_json_text else self.value(column)

    def is_unparsed(self, name: str) -> str:
        return f"{self.dialect.is_present(self.text(name), Kind.TEXT)} AND {self.parsed(name)} IS NULL"

    def is_retyped(self, name: str) -> str:
        """A condition that a field has a value of another JSON type than its usual one."""
        column = self.columns[name]
        assert column.json_type
        is_other = self.dialect.is_other_type(self.dialect.node(self.document(name), column.path), column.json_type)
        return f"{is_other} AND {self.dialect.is_present(self.text(name), Kind.TEXT)}"

    def finite(self, name: str) -> str:
        return self.dialect.finite_float(self.column(name), self.table.kinds[name])

    def exact(self, name: str) -> str:
        column = self.columns[name].as_key
        return self.dialect.exact(self.value(column), column.kind)

    def label(self, name: str) -> str:
        return self.dialect.label(self.column(name), self.table.kinds[name])

    def matches(self, rows: RowSet) -> str:
        """NULL where the row has nothing to go by."""
        if isinstance(rows, Resent):
            loaded, changed = self.clock_of(rows.loaded_at), self.clock_of(rows.changed_at)
            return f"({loaded.between(rows.start, rows.end)} AND {changed.before(rows.before)})"
        if rows.time:
            return f"({self.clock_of(rows.time).has_come()})"
        return f"{self.label(rows.column)} IN ({', '.join(map(self.dialect.text, rows.labels))})"

    def rows(self, *conditions: str, relation: str | None = None) -> str:
        """FROM and WHERE. `relation` stands in for the table's own, such as a sample of it."""
        filters = [f"({self.where}\n)"] if self.where else []  # the line break ends a trailing comment
        filters += [f"CASE WHEN {self.matches(rows)} THEN 1 ELSE 0 END = 0" for rows in self.without]
        filters += conditions
        clause = f"FROM {relation or self.table.relation} AS {self.alias}"
        return f"{clause} WHERE {' AND '.join(filters)}" if filters else clause

    def computed_once(self, values: Sequence[str], *conditions: str, relation: str | None = None) -> str:
        """A subquery of aliased values, for which each row's JSON is parsed once, however many fields they read."""
        dialect, outer, shared = self.dialect, [*values, *conditions], []

        def share(value: str, alias: str, uses: dict[str, str]) -> None:
            shared.append(f"{value} AS {alias}")
            for old, new in uses.items():
                outer[:] = [sql.replace(old, new) for sql in outer]

        fields: dict[str, list[tuple[str, ...]]] = {}
        for column in self.table.columns:
            if column.path:
                fields.setdefault(column.stored.name, []).append(column.path)
        for name, paths in fields.items():
            document, alias = self.document(name), f"dqprofile_json_{len(shared)}"
            nodes = {path: dialect.node(document, path) for path in paths}
            if read := [path for path, node in nodes.items() if any(node in sql for sql in outer)]:
                value, own = dialect.shared_nodes(document, read, f"{self.alias}.{alias}")
                uses = dict(zip(map(nodes.__getitem__, read), own, strict=True))
                if self.columns[name].is_json_text:  # whether it is valid
                    uses[f"{document} AS"] = f"{self.alias}.{alias} AS"
                share(value, alias, uses)
        if not shared:
            return dialect.computed_once(values, self.rows(*conditions, relation=relation))
        # Conditions on stored columns stay below, where the engine can skip data by them.
        below = [old for old, new in zip(conditions, outer[len(values) :], strict=True) if old == new]
        above = [new for new in outer[len(values) :] if new not in below]
        stored = [value for value in map(self._stored, self.table.stored_columns) if any(value in sql for sql in outer)]
        rows = dialect.computed_once([*stored, *shared], self.rows(*below, relation=relation))
        where = f" WHERE {' AND '.join(above)}" if above else ""
        return dialect.computed_once(outer[: len(values)], f"FROM {rows} AS {self.alias}{where}")

    def _stored(self, column: Column) -> str:
        return f"{self.alias}.{self.dialect.quote(column.stored.name)}"
