"""Fields as further columns of a diff. The stored columns are still compared just as they are stored."""

from __future__ import annotations

from dataclasses import replace

from profiler.compare.columns import ColumnPair
from profiler.config.spec import Spec, TableSettings
from profiler.infer.derived.table import with_derived_columns
from profiler.infer.sample import Sample, read_sample
from profiler.model.table import Column, FieldName, Table
from profiler.sources.engine import Engine
from profiler.sql.scope import Scope


def shows_json(sample: Sample) -> bool:
    return any(values.is_text and values.text_share(_opens_object) >= 0.25 for values in sample.columns.values())


def _opens_object(text: str) -> bool:
    return text.startswith("{")


def derived_table(engine: Engine, table: Table, settings: TableSettings, spec: Spec) -> Table:
    scope = Scope(engine.dialect, table, spec.zone, spec.as_of, settings.where)
    return with_derived_columns(engine, scope, read_sample(engine, scope), settings)[0].table


def field_pairs(pair: ColumnPair, a: Table, b: Table) -> list[ColumnPair]:
    """The fields that either side has in a column, if both hold objects there. A says how each is read."""
    sides = [
        [it for it in table.columns if it.path and it.stored.name == own.name]
        for table, own in ((a, pair.a), (b, pair.b))
    ]
    by_path = {column.path: column for column in (*sides[1], *sides[0])} if all(sides) else {}
    return [ColumnPair(_under(pair.a, it), _under(pair.b, it)) for _, it in sorted(by_path.items())]


def _under(parent: Column, field: Column) -> Column:
    assert isinstance(field.name, FieldName)
    name = FieldName(".".join([parent.name, *field.path]))
    name.own = field.name.own
    return replace(field, name=name, source=parent)
