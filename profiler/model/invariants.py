"""What must add up, within a row or between rows, and the rules that users state themselves."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from profiler.model.findings import Severity
from profiler.model.table import Origin

# Of the figure: sums of floats, and floats of four bytes, are this inexact.
RELATIVE_SLACK = 1e-6
# A ledger's labels for its two sides.
DEBITS, CREDITS = ("debit", "dr", "d"), ("credit", "cr", "c")


class Form(StrEnum):
    EQUALS = auto()  # column = terms
    FOLLOWS = auto()  # column >= the one term
    TOTAL = auto()  # the sum of the terms over a parent's children = the parent's column
    BALANCE = auto()  # the sum of the terms over the rows that share the column = 0


@dataclass(frozen=True)
class Product:
    factors: tuple[str, ...]
    sign: int = 1


@dataclass(frozen=True)
class Invariant:
    form: Form
    column: str
    terms: tuple[Product, ...]
    parent: str | None = None
    side: str | None = None  # the column that says debit or credit, where amounts have no sign
    tolerance: float = 0.0
    origin: Origin = Origin.INFERRED

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name in term.factors))

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of its own table, with the one that it is most about first."""
        if self.form in (Form.EQUALS, Form.FOLLOWS):
            return self.column, *self.operands
        return self.operands if self.parent else (*self.operands, self.column, *filter(None, [self.side]))

    def formula(self, spell: Callable[[str], str] = str) -> str:
        parts = [f"{'+' if it.sign > 0 else '-'} {' * '.join(map(spell, it.factors))}" for it in self.terms]
        return " ".join(parts).removeprefix("+ ")

    def respelled(self, spell: Callable[[str], str]) -> Invariant:
        """With each column of its own table as `spell` gives it."""
        terms = tuple(replace(term, factors=tuple(map(spell, term.factors))) for term in self.terms)
        column = self.column if self.parent else spell(self.column)
        return replace(self, column=column, terms=terms, side=self.side and spell(self.side))

    @property
    def name(self) -> str:
        column, formula = _quoted(self.column), self.formula(_quoted)
        side = f" by {_quoted(self.side)}" if self.side else ""
        return {
            Form.EQUALS: f"{column} = {formula}",
            Form.FOLLOWS: f"{column} >= {formula}",
            Form.TOTAL: f"sum({formula}) = {column} of {_quoted(self.parent or '')}",
            Form.BALANCE: f"sum({formula}) = 0 per {column}{side}",
        }[self.form]

    def __str__(self) -> str:
        """As dqprofile.yml has it."""
        return f"{self.name} within {self.tolerance:g}" if self.tolerance else self.name


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Rule:
    """A user's condition that every row must meet, or an aggregate that gets a baseline."""

    name: str
    sql: str
    is_metric: bool = False
    severity: Severity | None = None
    place: str = field(default="", compare=False)  # "dqprofile.yml, line 12"


@dataclass(frozen=True)
class Held:
    """How an invariant or a rule fared, over all that was read."""

    subject: Invariant | Rule
    rows: float = 0
    broken: float = 0
    has_strays: bool = False  # a few rows have always broken it
    error: str | None = None  # why it could not be run
