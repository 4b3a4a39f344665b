"""Queries that return a few raw rows for inference."""

from __future__ import annotations

from collections.abc import Sequence

from profiler.model.limits import MAX_SAMPLED_JSON
from profiler.model.table import Column, Kind
from profiler.sql.parsing import parsed_once
from profiler.sql.scope import Scope

LONGEST_TEXT = 200


def reads_as_text(kind: Kind) -> bool:
    return not (kind.is_number or kind.is_time)


def sampled_value(scope: Scope, name: str) -> str:
    """A number, epoch seconds, or the text by which the column pass will count a label."""
    kind = scope.table.kinds[name]
    if scope.dialect.has_fields(scope.columns[name]):
        return f"SUBSTRING({_text(scope, name)}, 1, {MAX_SAMPLED_JSON})"
    if kind is Kind.TEXT and not scope.table.is_derived:
        text = scope.label(name)
        return f"SUBSTRING({text}, 1, CASE WHEN {text} LIKE '{{%' THEN {MAX_SAMPLED_JSON} ELSE {LONGEST_TEXT} END)"
    if reads_as_text(kind):
        return f"SUBSTRING({scope.label(name)}, 1, {LONGEST_TEXT})"
    return scope.dialect.epoch(scope.column(name), kind) if kind.is_time else scope.column(name)


def hashed_value(scope: Scope, name: str) -> tuple[str, Kind]:
    """`sampled_value` and its kind, but with a text left whole, which is cheaper."""
    kind = scope.table.kinds[name]
    if reads_as_text(kind):
        return _text(scope, name), Kind.TEXT
    return sampled_value(scope, name), Kind.INTEGER if kind.is_time else kind


def _text(scope: Scope, name: str) -> str:
    is_json = scope.dialect.has_fields(scope.columns[name])
    return scope.dialect.json_text.format(scope.document(name)) if is_json else scope.label(name)


def select_values(scope: Scope, names: Sequence[str]) -> str:
    return "SELECT " + (", ".join(f"{sampled_value(scope, name)} AS v{i}" for i, name in enumerate(names)) or "1")


def first_rows(scope: Scope, names: Sequence[str], rows: int, relation: str | None = None) -> str:
    return parsed_once(scope, f"{select_values(scope, names)} {scope.rows(relation=relation)} LIMIT {rows}", relation)


def any_value(scope: Scope, field: Column) -> str:
    return f"SELECT 1 {scope.rows(f'{scope.value(field)} IS NOT NULL')} LIMIT 1"


def lowest_rows(scope: Scope, names: Sequence[str], source: str, by: Sequence[str], rows: int) -> str:
    """The rows with the lowest values of some columns: unlike a spread sample, they hold whole groups."""
    order = ", ".join(map(scope.exact, by))
    return parsed_once(scope, f"{select_values(scope, names)} {source} ORDER BY {order} LIMIT {rows}")


def hashed_rows(
    scope: Scope,
    names: Sequence[str],
    hashed: Sequence[str],
    rows: int,
    where: Sequence[str] = (),
    relation: str | None = None,
    part_copies: bool = False,
    share: float = 1,
) -> str:
    """Rows chosen by their content alone, so the same ones in any row order and any file format.

    Identical rows are all taken or all left, unless `part_copies` tells them apart. With a `fast_hash`, only the
    lowest `share` of all hashes is ranked.
    """

    def content(name: str) -> str:
        kind = scope.table.kinds[name]
        if reads_as_text(kind):
            return f"COALESCE({_text(scope, name)}, '')"
        return scope.dialect.as_float(sampled_value(scope, name))

    contents = [*map(content, hashed)]
    order = (
        f"{scope.dialect.fast_hash}({', '.join(contents)})"
        if scope.dialect.fast_hash
        else scope.dialect.bucket(contents)
    )
    if share < 1:
        where = [*where, f"{order} < {int(share * 2**64)}"]
    if part_copies:
        order = f"{scope.dialect.fast_hash}({order}, row_number() OVER (PARTITION BY {order}))"
    source = scope.rows(*where, relation=relation)
    return parsed_once(scope, f"{select_values(scope, names)} {source} ORDER BY {order} LIMIT {rows}", relation)
