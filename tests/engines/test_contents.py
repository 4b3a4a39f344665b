"""Every engine samples partitions, measures segments, and runs the queries for offending rows."""

from datetime import timedelta

import pytest

from tests.detection.hidden import DAYS, FAULTS, shop
from tests.detection.tables import day, on


@pytest.mark.parametrize(
    "names", [("case", "segment tripled", "resent", "padding"), ("segment stops", "prefix", "cap", "default")]
)
def test_hidden_faults_and_their_rows(place, names):
    table = shop(DAYS + 6)
    for number, name in enumerate(names):
        table = FAULTS[name][0](table, on(table, DAYS - 1 + 2 * number))
    place.add("orders", table)
    result = place.scan(as_of=day(DAYS + 6) + timedelta(hours=12), window="10d")
    incidents = sorted(result.incidents, key=lambda incident: incident.start)
    assert [FAULTS[name][1] in it.summary for name, it in zip(names, incidents, strict=True)] == [True] * len(names)
    for name, incident in zip(names, incidents, strict=True):
        assert len(place.execute(incident.query)) / 400 == pytest.approx(FAULTS[name][2], rel=0.4)
