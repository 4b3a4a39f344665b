"""Leave out the tests that would have to read a field, or a number in text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from profiler.export.context import Context
from profiler.export.suggestion import Freshness, Omission, Suggestion
from profiler.model.findings import ERROR_CLASSES, Check

Item = Suggestion | Omission | Freshness
_REASON = "it is read out of JSON or text, which exported tests cannot do"
_NEEDS_NO_VALUE = (Check.NULLS, Check.PRIMARY_KEY, Check.RELATIONSHIPS)


def on_stored_columns(context: Context, rules: Iterable[Callable[[Context], Iterator[Item]]]) -> Iterator[Item]:
    columns, shape = context.table.by_name, context.result.shape
    if shape.time and columns[shape.time.column].source:
        yield from (Omission(check, (), f"the time is {shape.time.column}: {_REASON}") for check in ERROR_CLASSES)
        return

    def is_derived(test: Suggestion) -> bool:
        own = [columns[name] for name in test.columns]
        for key in shape.foreign_keys:
            if (key.columns, key.parent) == (test.columns, test.parent) and key.parent in context.surveys:
                own += [context.surveys[key.parent].scope.columns[name] for name in key.parent_columns]
        return any(it.path or (it.source and test.check not in _NEEDS_NO_VALUE) for it in own)

    for item in (item for rule in rules for item in rule(context)):
        if isinstance(item, Suggestion) and is_derived(item):
            yield Omission(item.check, item.columns, _REASON)
        elif not (isinstance(item, Freshness) and shape.loaded_at and columns[shape.loaded_at.column].source):
            yield item
