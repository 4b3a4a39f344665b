"""Read an invariant as dqprofile.yml spells it."""

from __future__ import annotations

import re
from typing import Any

from profiler.config.values import BadValue, real, text
from profiler.model.invariants import Form, Invariant, Product
from profiler.model.table import Origin

_NAME = r'(?:"(?:[^"]|"")+"|[^\W\d][\w.]*)'
_TERMS = rf"(?P<terms>(?:- *)?{_NAME}(?: *[-+*] *{_NAME})*)"
_COLUMN = f"(?P<column>{_NAME})"
_FORMS = {
    Form.BALANCE: rf"sum *\( *{_TERMS} *\) *= *0 +per +{_COLUMN}(?: +by +(?P<side>{_NAME}))?",
    Form.TOTAL: rf"sum *\( *{_TERMS} *\) *= *{_COLUMN} +of +(?P<parent>{_NAME})",
    Form.FOLLOWS: rf"{_COLUMN} *>= *(?P<terms>{_NAME})",
    Form.EQUALS: rf"{_COLUMN} *= *{_TERMS}",
}
_EXAMPLES = " The others are `end >= start`, `sum(price) = total of orders` and `sum(amount) = 0 per entry_id`."


def invariant(value: Any) -> Invariant:
    for form, pattern in _FORMS.items():
        if found := re.fullmatch(rf"{pattern}(?: +within +(?P<within>\S+))?", text(value).strip(), re.IGNORECASE):
            parts = found.groupdict()
            names = {key: _bare(parts[key]) for key in ("column", "parent", "side") if parts.get(key)}
            tolerance = abs(real(parts["within"] or 0))
            return Invariant(form, terms=_terms(found["terms"]), tolerance=tolerance, origin=Origin.CONFIGURED, **names)
    raise BadValue.wanted("such as `total = net + tax`", value, _EXAMPLES)


def _terms(formula: str) -> tuple[Product, ...]:
    terms: list[Product] = []
    for operator, name in re.findall(rf"([-+*]?) *({_NAME})", formula):
        last = terms.pop() if operator == "*" else Product((), -1 if operator == "-" else 1)
        terms.append(Product((*last.factors, _bare(name)), last.sign))
    return tuple(terms)


def _bare(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name
