"""Which values are there. What counts as missing is for `Dialect.is_present` to say: a null, or a blank."""

from profiler.model.metric import Metric, Operand
from profiler.model.table import Kind


def _present(it: Operand) -> str:
    """A value that does not parse is there all the same."""
    value, kind = (it.scope.text(it.column.name), Kind.TEXT) if it.column and it.column.source else (it.value, it.kind)
    value, dialect = it.once(value), it.dialect
    return dialect.count_if(dialect.is_present(value, kind)) if dialect.has_blanks(kind) else f"COUNT({value})"


PRESENT = Metric("present", _present, lambda shape, column: [""])
MISSING = Metric("missing", lambda it: f"COUNT(*) - {_present(it)}")
NULLS = Metric("nulls", lambda it: f"COUNT(*) - COUNT({it.once(it.value)})")
BLANKS = Metric("blanks", lambda it: f"COUNT({it.once(it.value)}) - {_present(it)}")

METRICS = [PRESENT]
