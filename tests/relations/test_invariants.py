from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import profiler
from profiler.model.errors import UsageError
from tests.daily.stories import configure, verdicts
from tests.relations.tables import NOW, active, broken, business

ROWS = 3000
RANDOM = np.random.default_rng(3)
NET, COUNT = RANDOM.lognormal(3, 0.6, ROWS).round(2), RANDOM.integers(1, 9, ROWS)
DISCOUNT, OTHER = RANDOM.choice([0, 0.05, 0.1, 0.25], ROWS), RANDOM.lognormal(3, 0.6, ROWS).round(2)
TIMES = pd.Series(pd.date_range(end=NOW, periods=ROWS, freq="29min"))


def found(**columns):
    [table] = profiler.scan({"sales": pd.DataFrame({"sold_at": TIMES, **columns})}, as_of=NOW).tables
    return [it.subject.name for it in table.held]


@pytest.mark.parametrize(
    ("columns", "invariant"),
    [
        ({"net": NET, "tax": OTHER, "total": NET + OTHER}, "total = net + tax"),
        ({"price": NET, "quantity": COUNT, "total": NET * COUNT}, "total = price * quantity"),
        ({"price": NET, "discount": DISCOUNT, "total": NET * (1 - DISCOUNT)}, "total = price - price * discount"),
    ],
)
def test_what_has_held_is_found(columns, invariant):
    assert found(**columns) == [invariant]


@pytest.mark.parametrize(
    "columns",
    [
        {"net": NET, "tax": OTHER, "total": (NET + OTHER) * RANDOM.normal(1, 0.01, ROWS)},
        {"net": NET, "tax": np.zeros(ROWS), "total": NET},
        {"price": NET, "quantity": np.ones(ROWS), "total": NET},
        {"adults": COUNT % 2, "children": COUNT % 3 // 2, "rooms": COUNT % 2 + COUNT % 3 // 2},
        {"born_on": pd.Timestamp("1980-01-01") + pd.to_timedelta(COUNT * 400, unit="D")},
    ],
    ids=["nearly", "a part of zero", "a factor of one", "few values", "ranges apart"],
)
def test_chance_agreements_are_no_invariants(columns):
    assert found(**columns) == []


def test_init_lists_them_and_its_file_changes_no_verdict():
    tables = broken("charges fall short")
    before = profiler.scan(tables, as_of=NOW)
    profiler.init(tables, as_of=NOW)
    written = Path("dqprofile.yml").read_text()
    for text in ("returned_at >= booked_at", "cost = hours * rate", "sum(amount) = price of bookings", "per entry_id"):
        assert text in written
    assert verdicts(profiler.scan(tables, as_of=NOW)) == verdicts(before) != []


def test_the_file_removes_one_and_adds_one():
    tables = broken("rate is not in the cost")
    configure("tables:\n  lines: {invariants: none}")
    assert active(profiler.scan(tables, as_of=NOW)) == []
    configure("tables:\n  lines: {invariants: [cost = hours * rate within 0.01]}")
    [incident] = active(profiler.scan(tables, as_of=NOW))
    assert (incident.severity, incident.lead.rule) == ("error", "cost = hours * rate")


@pytest.mark.parametrize(
    ("text", "words"),
    [("cost is hours times rate", "line 2.*total = net \\+ tax"), ("cost = hours * rte", "rte")],
)
def test_a_mistyped_invariant_is_named(text, words):
    configure(f"tables:\n  lines: {{invariants: [{text}]}}")
    with pytest.raises(UsageError, match=words):
        result = profiler.scan(business(), as_of=NOW)
        raise UsageError(" ".join(table.error or "" for table in result.tables))
