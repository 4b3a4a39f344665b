"""A label that a state holds comes out only while it may be named."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlalchemy

import profiler
from profiler.model.digest import digest
from profiler.model.errors import UsageError
from profiler.state import store
from tests.daily.clinic import LABELS, SETTINGS, clinic
from tests.daily.stories import WEBHOOK, configure, customers, morning, scan
from tests.daily.test_store import FIXTURES, state  # noqa: F401
from tests.engines import servers

ALERT = {"alert": True}
HIDDEN = {"alert": True, "no_values": True}
SHOWN = SETTINGS.replace("tables:", 'tables:\n  "*": {columns: {ailment: {show_values: true}}}')


def named(*things):
    return [label for label in LABELS if label in str(things) or digest("label", "ailment", label) in str(things)]


def events(hook):
    taken, hook.received[:] = hook.received[:], []
    assert not named(json.dumps(taken))
    return sorted((alert["event"], alert["table"], alert["incident"]) for alert in taken)


def release_state(location="state.db"):
    """The release wrote it in a scan of the clinic on day 0, whose four alerts could not be delivered."""
    configure(SETTINGS)
    with closing(sqlite3.connect("state.db")) as file:
        file.executescript((FIXTURES / "state-format-1-with-labels.sql").read_text())
        # Earlier scans' records linger in free pages.
        file.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT * FROM dqprofile_records; DROP TABLE old"
        )
        rows = file.execute("SELECT * FROM dqprofile_records").fetchall()
    assert named(rows) == list(LABELS)
    if location != "state.db":
        store.Store(location, "").close()
        with servers.writer(location).connect() as connection:
            connection.execute(store._RECORDS.insert().values(rows))
            connection.execute(sqlalchemy.text("UPDATE dqprofile_format SET version = 1"))


def content(location):
    if location == "state.db":
        return Path(location).read_bytes()
    return servers.execute(location, "SELECT * FROM dqprofile_records")


def test_released_incidents_lose_their_labels_stay_open_and_later_resolve(state, hook):  # noqa: F811
    release_state(state)
    scan(0, state, ALERT, **clinic(0))
    *opened, worsened = events(hook)
    assert [event for event, *_ in opened] == ["opened"] * 4
    assert worsened[:2] == ("worsened", "dropping")  # to the release, a segment that stopped was only a warning
    assert not named(content(state))
    scan(1, state, ALERT, **clinic(1))
    assert events(hook) == []
    scan(2, state, ALERT, **clinic(2, is_repaired=True))
    assert events(hook) == [("resolved", *rest) for _, *rest in opened]


def test_runs_that_open_a_released_state_together_clear_it_for_every_source(state):  # noqa: F811
    release_state(state)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: store.Store(state, name).close(), "abcd"))
    assert not named(content(state))
    assert "by_segment" in str(content(state))


def test_a_migration_that_fails_changes_no_record():
    release_state()
    with closing(sqlite3.connect("state.db")) as file, file:
        file.execute("INSERT INTO dqprofile_records VALUES ('z', 'table', 'z', '{}')")
    everything = "SELECT * FROM dqprofile_records, dqprofile_format"
    before = servers.execute("sqlite:///state.db", everything)
    with pytest.raises(UsageError, match="damaged"):
        scan(1, customers=customers())
    assert servers.execute("sqlite:///state.db", everything) == before


def test_accept_finds_a_released_incident_without_its_label():
    release_state()
    [(document,)] = servers.execute(
        "sqlite:///state.db", """SELECT document FROM dqprofile_records WHERE document LIKE '{"name": "relabelled%'"""
    )
    [incident] = json.loads(document)["incidents"]
    done = profiler.accept(incident["id"], {"relabelled": customers()}, state="state.db", reason="A new clinic")
    assert done.findings[0].columns == ("ailment",)
    assert not named(done, Path("dqprofile.yml").read_text())


@pytest.mark.parametrize("table", [None, "dropping"])
@pytest.mark.parametrize(
    ("settings", "options"), [(SHOWN, HIDDEN), (SHOWN.replace("true", "false"), ALERT), (SETTINGS, ALERT)]
)
def test_a_label_stored_while_shown_stays_out_of_a_run_that_hides_it(hook, table, settings, options):
    configure(SHOWN)
    hook.replies = [(500, {})]
    assert named(scan(0, options=ALERT, **clinic(0)).incidents) == list(LABELS)
    configure(settings)
    scan(0, options=options | {"table": table}, **clinic(0))
    opened = events(hook)
    assert len(opened) == 4
    scan(1, options=options, **clinic(1, is_repaired=True))
    assert events(hook) == [("resolved", *rest) for _, *rest in opened]
    assert not named(content("state.db"))


def test_a_label_that_may_still_be_named_is_kept(hook):
    configure(SHOWN.replace("  by_segment: {segment: ailment}\n", ""))
    hook.replies = [(500, {})]
    [incident] = scan(0, options=ALERT, relabelled=clinic(0)["relabelled"]).incidents[:1]
    tables = {"relabelled": clinic(1, is_repaired=True)["relabelled"]}
    accepting = {"state": "state.db", "as_of": morning(0), "reason": "A new clinic"}
    assert named(profiler.accept(incident.id, tables, **accepting))
    assert not named(profiler.accept(incident.id, tables, no_values=True, **accepting))
    scan(1, options=ALERT, **tables)
    assert [(alert["event"], named(alert)) for alert in hook.received] == [
        ("opened", ["melanoma"]),
        ("resolved", ["melanoma"]),
    ]


def test_no_values_also_hides_a_stored_label_of_a_column_that_was_only_partly_recognised(hook):
    configure(WEBHOOK + "segment: status\n")
    rows = clinic(0)["dropping"]
    status = rows.ailment.map({"psoriasis": "paid", "migraine": "xqzv", "asthma": "refunded"})
    orders = rows.drop(columns="ailment").assign(status=status)
    hook.replies = [(500, {})]
    result = scan(0, options=ALERT, orders=orders)
    assert "refunded" in result.incidents[0].summary and "status" not in result.table("orders").shape.shown
    scan(0, options=HIDDEN, orders=orders)
    assert hook.received and "refunded" not in json.dumps(hook.received)


def test_values_that_the_release_took_for_column_names_are_forgotten(hook):
    """It read the first row of this file as a header."""
    configure(WEBHOOK)
    people = pd.DataFrame({"Alice": np.resize(["Alice", "Bob"], 200), "asthma": np.resize(LABELS[:3], 200)})
    hook.replies = [(500, {})]
    for day, rows in enumerate([people.assign(melanoma="x"), people]):
        rows.to_parquet("people.parquet")
        profiler.scan("people.parquet", as_of=morning(day), state="state.db", state_name="crm", alert=True)
    servers.execute(
        "sqlite:///state.db",
        "UPDATE dqprofile_records SET document = json_remove(document, '$.shown')",
        "UPDATE dqprofile_format SET version = 1",
    )
    people.to_csv("people.csv", header=False, index=False)
    result = profiler.scan("people.csv", as_of=morning(2), state="state.db", state_name="crm", alert=True)
    assert (result.findings, len(events(hook))) == ([], 2)
    assert not named(result.to_json(), content("state.db"))


def test_a_table_that_the_release_called_after_a_folders_label_is_forgotten():
    release_state()
    with closing(sqlite3.connect("state.db")) as connection, connection:
        connection.execute("UPDATE dqprofile_records SET document = replace(document, 'by_segment', 'ill=Gout')")
    assert "Gout" not in scan(1, customers=customers()).to_json()
    assert b"Gout" not in Path("state.db").read_bytes()
