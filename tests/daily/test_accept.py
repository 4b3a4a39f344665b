import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import profiler
from profiler.config.options import build_spec
from profiler.model.errors import UsageError
from tests.daily.stories import alarms, configure, customers, midnight, morning, on, orders, run, scan, without

HIGH = [("orders", "row_count", "high", "error")]


def boosted(day, first, last=None, times=2):
    rows = orders(day)
    extra = rows[on(rows, first, last)]
    more = (extra.assign(order_id=extra.order_id + n * 10**6, amount=extra.amount + n / 100) for n in range(1, times))
    return pd.concat([rows, *more])


def look(day, **tables):
    return scan(day, state=None, **tables)


def accept(day, terms=None, **tables):
    [incident] = [incident for incident in look(day, **tables).incidents if incident.active]
    return profiler.accept(incident.id, tables, as_of=morning(day), reason="Spring sale", **terms or {})


def test_an_accepted_finding_is_info_but_a_worse_longer_or_new_one_alarms():
    accept(1, orders=boosted(1, 0))
    result = look(1, orders=boosted(1, 0))
    assert (result.exit_code("warn"), result.findings[0].severity) == (0, "info")
    assert result.incidents[0].summary.endswith("(accepted: Spring sale)")
    worse = look(1, orders=boosted(1, 0, times=4))
    assert alarms(worse) == HIGH
    assert "It was accepted, but has since grown worse or lasted longer" in worse.incidents[0].causes
    assert alarms(look(2, orders=boosted(2, 0, 1))) == HIGH
    assert alarms(look(9, orders=boosted(9, 8))) == HIGH
    assert alarms(look(1, orders=without(orders(1), 0, share=0.6))) == [("orders", "row_count", "low", "error")]


def test_another_fault_on_the_accepted_day_still_alarms():
    accept(1, orders=boosted(1, 0))
    rows = boosted(1, 0).assign(amount=lambda rows: rows.amount.mask(on(rows, 0), rows.amount * 100))
    assert [alarm[1::2] for alarm in alarms(look(1, orders=rows))] == [("values", "error")]


def test_until_lets_it_go_on_through_that_date_and_no_longer():
    accept(1, {"until": "2026-03-04"}, orders=boosted(1, 0))
    assert alarms(look(3, orders=boosted(3, 0, 2))) == alarms(look(4, orders=boosted(4, 0, 2))) == []
    assert alarms(look(4, orders=boosted(4, 0, 3))) == HIGH


def test_a_new_normal_is_quiet_while_it_is_learned_and_later_faults_alarm():
    accept(1, {"new_normal": True}, orders=boosted(1, 0))
    for day in (5, 12, 40):
        assert alarms(look(day, orders=boosted(day, 0, day))) == []
    assert alarms(look(41, orders=boosted(41, 40))) == HIGH


def test_one_far_worse_day_is_not_lost_in_the_average_of_a_long_accepted_run():
    def sparse(day, *empty_days):
        rows = orders(day)
        is_lost = (on(rows, 0, day) & (rows.order_id % 5 < 2)) | sum(on(rows, each) for each in empty_days)
        return rows.assign(amount=rows.amount.mask(is_lost))

    accept(1, {"new_normal": True}, orders=sparse(1))
    assert alarms(look(12, orders=sparse(12))) == []
    assert [alarm[1::2] for alarm in alarms(look(12, orders=sparse(12, 11)))] == [("nulls", "error")]

    configure("")
    accept(1, {"until": "2026-03-20"}, orders=boosted(1, 0))
    rows = boosted(7, 0, 6)
    extra = rows[on(rows, 6)]
    assert alarms(look(7, orders=rows)) == []
    assert (
        alarms(
            look(7, orders=pd.concat([rows, extra.assign(order_id=extra.order_id + 10**7, amount=extra.amount + 0.25)]))
        )
        == HIGH
    )


def test_a_steady_share_of_orphans_stays_accepted_and_a_higher_one_does_not():
    def orphaned(day, every):
        rows = orders(day)
        rows.loc[on(rows, 0, day) & (rows.order_id % every == 0), "customer_id"] = 999
        return {"orders": rows, "customers": customers()}

    configure(
        "tables:\n  orders:\n    foreign_keys: {columns: customer_id, parent: customers, parent_columns: customer_id}\n"
    )
    accept(1, {"new_normal": True}, **orphaned(1, 10))
    assert alarms(look(2, **orphaned(2, 10))) == alarms(look(20, **orphaned(20, 10))) == []
    assert [alarm[2] for alarm in alarms(look(3, **orphaned(3, 3)))] == ["orphans"]


def with_orphans(day, *days):
    rows = orders(day)
    rows.loc[[rows.index[on(rows, each)][0] for each in days], "customer_id"] = 999
    return {"orders": rows, "customers": customers()}


def test_old_orphans_are_one_entry_and_new_ones_alarm():
    accept(0, **with_orphans(0, -40, -30, -20))
    assert Path("dqprofile.yml").read_text().count("reason:") == 1
    assert alarms(look(5, **with_orphans(5, -40, -30, -20))) == []
    result = look(5, **with_orphans(5, -40, -30, -20, 4))
    assert [alarm[2] for alarm in alarms(result)] == ["orphans"]
    assert "1 row on Fri 6 Mar 2026" in result.incidents[0].summary


def test_a_standing_fault_that_was_put_off_comes_back():
    accept(0, {"until": midnight(3).date()}, **with_orphans(0, -40))
    assert alarms(look(3, **with_orphans(3, -40))) == []
    assert [alarm[2] for alarm in alarms(look(4, **with_orphans(4, -40)))] == ["orphans"]


def test_an_accepted_shutdown_covers_the_gap_that_it_leaves():
    accept(3, {"until": "2026-03-06"}, orders=without(orders(3), 0, 3))
    assert alarms(look(4, orders=without(orders(4), 0, 4))) == alarms(look(6, orders=without(orders(6), 0, 4))) == []
    assert [alarm[2] for alarm in alarms(look(6, orders=without(orders(6), 0, 6)))] == ["stale"]


def test_what_only_the_state_knows_can_be_accepted():
    scan(0, customers=customers())
    changed = customers(150).drop(columns="credit")
    for incident in scan(1, customers=changed).incidents:
        profiler.accept(incident.id, {"customers": changed}, state="state.db", reason="Planned")
    assert alarms(scan(2, customers=changed)) == []
    assert alarms(scan(3, customers=changed.head(50))) == [("customers", "row_count", "low", "error")]


def test_the_users_lines_stay_and_accepting_again_changes_the_entry():
    mine = "# Ours\r\ntables:\r\n    orders:  # the big one\r\n        owner: 'sales'\r\n        tags: [007, no]\r\n"
    Path("dqprofile.yml").write_bytes(mine.encode())
    accept(1, {"until": "2026-03-09"}, orders=boosted(1, 0))
    [incident] = look(1, orders=boosted(1, 0)).incidents
    reason = 'Sale: "50% off" # {{ x }} ${HOME}'
    profiler.accept(incident.lead.id, {"orders": boosted(1, 0)}, as_of=morning(1), reason=reason)
    text = Path("dqprofile.yml").read_bytes().decode()
    assert text.startswith(mine) and text.count("reason:") == 1 and "until" not in text
    assert reason in look(1, orders=boosted(1, 0)).findings[0].message


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"until": "2026-03-09", "new_normal": True}, "not both"),
        ({"until": "soon"}, "--until must be a date"),
        ({"until": "2026-02-01"}, "would accept nothing"),
    ],
)
def test_bad_terms_write_nothing(terms, message):
    with pytest.raises(UsageError, match=message):
        accept(1, terms, orders=boosted(1, 0))
    assert not Path("dqprofile.yml").exists()


def test_the_command_accepts_an_id_and_refuses_an_unknown_one():
    boosted(1, 0).to_parquet("orders.parquet")
    configure("source: orders.parquet\n")
    [incident] = profiler.scan(as_of=morning(1)).incidents
    refused = run("accept", "abc123", "--reason", "Sale", "--as-of", morning(1))
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1) and "has the id 'abc123'" in refused.stderr
    accepted = run("accept", incident.id, "--reason", "Sale", "--as-of", morning(1))
    assert accepted.stdout.startswith("Accepted 1 finding in dqprofile.yml:\n  orders: ")
    assert profiler.scan(as_of=morning(1)).exit_code() == 0


def test_commands_that_write_the_file_at_once_lose_nothing_and_leave_nothing():
    Path("data").mkdir()
    for name in "abcdef":
        customers(0).to_parquet(f"data/{name}.parquet")
    ids = [incident.id for incident in profiler.scan("data", state="state.db").incidents]
    # A long file takes long to read, so that the commands are sure to overlap.
    configure("exclude:\n" + "".join(f"  - old_{number}\n" for number in range(1500)))
    commands = [["accept", id_, "data", "--state", "state.db", "--reason", "Not loaded yet"] for id_ in ids]
    with ThreadPoolExecutor(8) as pool:
        done = list(pool.map(lambda command: run(*command), [*commands, ["init", "data"], ["init", "data"]]))
    assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * 8
    spec = build_spec(["data"])
    assert sorted(entry.table for entry in spec.accepted) == sorted(spec.per_table) == list("abcdef")
    assert sorted(path.name for path in Path().iterdir()) == ["data", "dqprofile.yml", "state.db"]


def test_a_command_that_was_killed_while_writing_blocks_no_other():
    script = "import os, pathlib\nfrom profiler.config.editing import editing\n"
    subprocess.run(
        [sys.executable, "-c", script + "with editing(pathlib.Path('dqprofile.yml')): os._exit(0)"], check=True
    )
    accept(1, orders=boosted(1, 0))
    assert [path.name for path in Path().iterdir()] == ["dqprofile.yml"]
