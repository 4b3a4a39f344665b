from datetime import date
from pathlib import Path

import duckdb
import numpy as np
import pytest

import profiler
from examples.shop import make_shop
from examples.shop.saving import save_shop
from profiler.baselines.holidays import _EXCHANGES, CANDIDATES, holiday_names
from profiler.config.options import build_spec
from profiler.config.spec import TableSettings
from profiler.model.errors import UsageError
from tests.daily.stories import alarms, configure, customers, morning, orders, run, verdicts, without
from tests.engines import servers


def test_the_written_file_changes_no_verdict_and_makes_a_bare_scan_work():
    save_shop(make_shop(morning(0), opened=date(2025, 12, 15)), Path("shop"), "parquet")
    before = profiler.scan("shop", as_of=morning(0))
    assert len(profiler.init("shop", as_of=morning(0)).added) == 11
    assert verdicts(profiler.scan(as_of=morning(0))) == verdicts(before)
    entries = build_spec([]).per_table
    assert (entries["orders"].time_column, entries["orders"].primary_key.columns) == ("ordered_at", ("order_id",))
    assert (entries["products"].time_column, entries["support_tickets"].primary_key) == (False, None)
    assert "# primary_key: [ticket_id]  # inferred, with " in Path("dqprofile.yml").read_text()


@pytest.mark.parametrize(
    "mine",
    [
        "# Ours\ntables:  # all of them\n    # big\n    orders:\n        time_column: none\n\n# The end\nwindow: 5d",
        "tables:\r\n  orders: {time_column: none}\r\n",
    ],
)
def test_a_second_init_adds_new_tables_and_keeps_every_line(mine):
    Path("dqprofile.yml").write_bytes(mine.encode())
    tables = {"orders": orders(0), "customers": customers()}
    assert profiler.init(tables, as_of=morning(0)).added == ("customers",)
    text = Path("dqprofile.yml").read_bytes().decode()
    head, rest = mine.split("tables:")
    first_line, rest = rest.split("\n", 1)
    assert text.startswith(f"{head}tables:{first_line}\n") and rest in text
    assert build_spec([tables]).per_table["orders"].time_column is False
    assert profiler.init(tables, as_of=morning(0)).added == ()
    assert Path("dqprofile.yml").read_bytes().decode() == text


def test_nothing_is_pinned_for_a_table_that_is_still_empty():
    profiler.init({"orders": orders(0).head(0)}, as_of=morning(0))
    assert build_spec(["any"]).per_table == {"orders": TableSettings()}


def test_a_file_about_another_source_is_left_alone():
    configure("source: elsewhere\n")
    with pytest.raises(UsageError, match="describes another source"):
        profiler.init({"customers": customers()})
    assert Path("dqprofile.yml").read_text() == "source: elsewhere\n"


@pytest.mark.parametrize("name", ["none", "007", "<<", "*a: [b], #c", 'é "x" \\ 😀\u2028\nwindow: 1d', "${HOME}"])
def test_any_name_comes_back_as_it_was(name):
    tables = {name: orders(0).rename(columns={"ordered_at": name})}
    profiler.init(tables, as_of=morning(0), time_column=name)
    spec = build_spec([tables])
    assert (list(spec.per_table), spec.per_table[name].time_column, spec.window) == ([name], name, None)


def test_the_same_command_can_be_run_again_with_its_schema():
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("CREATE SCHEMA raw; CREATE TABLE raw.a AS SELECT 1 AS id")
    assert profiler.init("shop.duckdb", schema="raw").added == ("a",)
    assert profiler.init("shop.duckdb", schema="raw").added == ()


def test_a_password_becomes_a_variable(postgres_url, monkeypatch):
    url = servers.new_database(postgres_url)
    customers().to_sql("customers", servers.writer(url), index=False, method="multi")
    password = url.split(":")[2].split("@")[0]
    assert profiler.init(url).variables == ("DQPROFILE_PASSWORD",)
    assert password not in Path("dqprofile.yml").read_text()
    with pytest.raises(UsageError, match="DQPROFILE_PASSWORD, which is not set"):
        profiler.init(url)
    monkeypatch.setenv("DQPROFILE_PASSWORD", password)
    assert profiler.scan().table("customers").rows == 300


def test_the_command_keeps_its_flags_and_paths_work_from_the_files_folder():
    for folder in ("data", "settings"):
        Path(folder).mkdir()
    orders(0).to_parquet("data/orders.parquet")
    done = run("init", "data", "--config", "settings/dq.yml", "--timezone", "Europe/Paris", "--table", "ord*")
    assert (done.returncode, done.stdout) == (0, "Wrote 1 table to settings/dq.yml: orders.\n")
    assert "source: ../data\n" in Path("settings/dq.yml").read_text()
    spec = build_spec([], config="settings/dq.yml")
    assert (str(spec.zone), spec.tables, Path(spec.sources[0]).resolve()) == (
        "Europe/Paris",
        ("ord*",),
        Path("data").resolve(),
    )


@pytest.mark.parametrize("code", [*CANDIDATES, *_EXCHANGES])
def test_every_calendar_that_can_be_inferred_can_be_given(code):
    assert build_spec(["any"], country=code.lower()).country == code
    assert any(holiday_names(code, np.arange("2026-01", "2027-01", dtype="datetime64[D]")))


def test_an_exchanges_calendar_is_written_read_back_and_excuses_its_holiday():
    rows = without(orders(35), 32)  # Good Friday, which is no public holiday in the US
    assert alarms(profiler.scan({"trades": rows}, as_of=morning(35), country="US", window="5d"))
    profiler.init({"trades": rows}, as_of=morning(35), country="NYSE")
    assert alarms(profiler.scan({"trades": rows}, as_of=morning(35), window="5d")) == []
