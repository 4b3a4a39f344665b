"""Which error class a test stands for, whoever wrote it."""

from __future__ import annotations

from collections.abc import Iterable

from profiler.export.suggestion import Suggestion
from profiler.model.findings import Check
from profiler.sources.dbt.declared import UNIQUE_MACROS
from profiler.sources.dbt.nodes import DeclaredTest

_RECENT = ("recency", "expect_row_values_to_have_recent_data")
_RELATED = ("relationships", "relationships_where")
_ACCEPTED = ("accepted_values", "expect_column_values_to_be_in_set")
# Parts of macros' names, from dbt, dbt_utils, dbt-expectations and Elementary. The first that fits decides.
_CLASSES = {
    Check.RELATIONSHIPS: _RELATED,
    Check.RECENCY: ("recency", "recent_data", "freshness_anomalies"),
    Check.COMPLETENESS: ("every_n_datepart",),
    Check.ROW_COUNT: ("row_count", "rowcount", "volume_anomalies"),
    Check.NULLS: ("not_null", "not_be_null"),
    Check.VALUES: ("_sum_to_be", "_mean_to_be", "_median_to_be", "moving_stdevs", "column_anomalies"),
}
# These watch single values, which leaves totals and averages unwatched.
_ON_SINGLE_VALUES = (
    "expression_is_true",
    *_ACCEPTED,
    "expect_column_values_to_be_between",
    "expect_column_pair_values_A_to_be_greater_than_B",
)


def class_of(test: DeclaredTest) -> Check | None:
    if test.macro in _ON_SINGLE_VALUES:
        return None
    if test.meta.get("error_class") in tuple(Check):
        return Check(test.meta["error_class"])
    if test.macro in UNIQUE_MACROS:
        return Check.PRIMARY_KEY
    return next((check for check, parts in _CLASSES.items() if any(part in test.macro for part in parts)), None)


def covered(declared: Iterable[DeclaredTest], proposed: Iterable[Suggestion] = ()) -> frozenset[Check]:
    classes = {class_of(test) for test in declared if test.is_enabled}
    classes |= {test.check for test in proposed if test.macro.rpartition(".")[2] not in _ON_SINGLE_VALUES}
    return frozenset(filter(None, classes))


def duplicates(theirs: DeclaredTest, ours: Suggestion) -> bool:
    """Whether a hand-written test already does this job. One that is switched off has decided against it."""
    macro = ours.macro.rpartition(".")[2]
    if ours.is_opaque and ours.check is not Check.PRIMARY_KEY:  # each has its own expression
        return theirs.macro == macro and theirs.arguments.get("expression") == ours.arguments.get("expression")
    if ours.check is Check.RECENCY:
        return theirs.macro in _RECENT
    if ours.check in (Check.COMPLETENESS, Check.ROW_COUNT):
        is_by_partition = theirs.arguments.get("group_by") or ours.check is Check.COMPLETENESS
        return class_of(theirs) is ours.check and bool(is_by_partition)
    if {name.casefold() for name in theirs.columns} != {name.casefold() for name in ours.columns}:
        return False
    if ours.check is Check.NULLS:
        return class_of(theirs) is Check.NULLS and not theirs.config.get("where")
    if ours.threshold:
        return theirs.macro == macro and bool(theirs.arguments.get("group_by"))
    return any({theirs.macro, macro} <= {*alike} for alike in (UNIQUE_MACROS, _RELATED, _ACCEPTED, (macro,)))
