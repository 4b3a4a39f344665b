import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pandas as pd
import pytest

import profiler
from examples.shop import ALL, make_shop, recent_opening
from examples.shop.faults import FAULTS
from examples.shop.saving import save_shop
from profiler.model.findings import ERROR_CLASSES

ROOT = Path(__file__).parents[1]
SCHEMA = json.loads((ROOT / "docs/scan.schema.json").read_text())
AS_OF = datetime(2026, 3, 10, 6, tzinfo=UTC)
PLANTED = sorted([("order_items", "values", "warn"), *((FAULTS[check][0], check, "error") for check in ERROR_CLASSES)])
# Each weekday once, at hours from just after midnight to just before it.
MOMENTS = [datetime(2026, 6, 1, 0, 1, tzinfo=UTC) + day * timedelta(hours=27, minutes=59) for day in range(7)]


def shop(as_of, faults):
    return make_shop(as_of, faults, opened=recent_opening(as_of))


def active(source, as_of):
    scan = profiler.scan(source, as_of=as_of)
    jsonschema.validate(json.loads(scan.to_json()), SCHEMA)
    assert [table.error for table in scan.tables] == [None] * 11
    return sorted((found.table, found.lead.check, found.severity) for found in scan.incidents if found.active)


def test_the_shop_has_an_upserted_table_and_a_change_log():
    scan = profiler.scan(shop(AS_OF, ()), as_of=AS_OF)
    kinds = {table.name: table.shape.landing.kind for table in scan.tables if table.shape.landing.kind != "append"}
    assert kinds == {"baskets": "log", "products": "static", "returns": "updated"}


@pytest.mark.parametrize("as_of", MOMENTS, ids="{:%a %H:%M}".format)
def test_at_any_time_the_shop_shows_its_eight_faults_and_its_twin_nothing(as_of):
    assert active(shop(as_of, ALL), as_of) == PLANTED
    assert active(shop(as_of, ()), as_of) == []


@pytest.mark.parametrize("fault", ALL)
def test_a_fault_changes_its_own_table_alone(fault):
    healthy, faulty = shop(AS_OF, ()), shop(AS_OF, [fault])
    assert [name for name in healthy if not healthy[name].equals(faulty[name])] == [FAULTS[fault][0]]


def test_a_later_shop_has_the_same_past():
    earlier, later = make_shop(AS_OF, ()), make_shop(AS_OF + timedelta(days=30, hours=5), ())
    for name, table in earlier.items():
        fixed = table.columns.difference(["status", "refund_amount", "_fivetran_synced"])
        pd.testing.assert_frame_equal(table[fixed], later[name].head(len(table))[fixed])
    assert later["orders"]["ordered_at"].max().date() == (AS_OF + timedelta(days=30)).date()


def test_the_script_writes_both_shops_from_any_folder(tmp_path):
    script = ROOT / "examples" / "make_shop.py"
    subprocess.run([sys.executable, script, "demo", "--as-of", AS_OF.isoformat()], cwd=tmp_path, check=True)
    assert active(tmp_path / "demo" / "shop", AS_OF) == PLANTED
    assert active(tmp_path / "demo" / "shop_healthy", AS_OF) == []


@pytest.mark.parametrize("format", ["parquet", "jsonl", "xlsx", "duckdb"])
def test_every_format_holds_the_same_rows(format, tmp_path):
    tables = make_shop(AS_OF, opened=AS_OF.date() - timedelta(days=6))
    save_shop(tables, tmp_path, "csv")
    save_shop(tables, tmp_path, format)
    scan = profiler.scan(tmp_path / "shop.duckdb" if format == "duckdb" else tmp_path, as_of=AS_OF)
    assert {table.name: table.rows for table in scan.tables} == {name: len(rows) for name, rows in tables.items()}


def test_the_picture_shows_a_real_report_and_loads_nothing(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "render_report.py", "report.svg"], cwd=tmp_path, check=True)
    picture = ElementTree.parse(tmp_path / "report.svg").getroot()
    assert "7 errors and 1 warning in 7 of 11 tables." in "".join(picture.itertext()).replace("\xa0", " ")
    assert (tmp_path / "report.svg").read_text(encoding="utf-8").count("://") == 1  # the SVG namespace
