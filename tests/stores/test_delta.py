"""A Delta table is its current version: what its log says, not what its folder holds."""

import base64
import json
import struct
import sys
import uuid
import zlib
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

import profiler
from profiler.checks.history.untimed import by_commits
from profiler.config.spec import TableSettings
from profiler.model.errors import TableError, UsageError
from profiler.model.result import TableResult
from profiler.model.table import Table

lakes = pytest.importorskip("tests.stores.lakes", exc_type=ImportError)
pa, write_deltalake, DeltaTable, read = lakes.pa, lakes.write_deltalake, lakes.DeltaTable, lakes.read

START = datetime(2026, 1, 1, 2, tzinfo=UTC)
Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def ids(*numbers, **columns):
    return pa.table({"id": pa.array(numbers, pa.int64()), **columns})


def actions(folder, version):
    return [json.loads(line) for line in (folder / f"_delta_log/{version:020}.json").read_text().splitlines()]


def commit(folder, version, *lines):
    (folder / "_delta_log").mkdir(parents=True, exist_ok=True)
    (folder / f"_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, lines)))


def only(kind, lines):
    return next(line[kind] for line in lines if kind in line)


def with_features(*features):
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": versions | {"readerFeatures": features, "writerFeatures": features}}


def with_deletion_vector(folder):
    """Ten rows, of which a vector deletes three. The library reads vectors but writes none."""
    from pyroaring import BitMap

    write_deltalake(folder, ids(*range(10)))
    bitmap = struct.pack("<iqi", 1681511377, 1, 0) + BitMap([0, 4, 9]).serialize()
    name = uuid.uuid4()
    framed = b"\1" + struct.pack(">i", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    (folder / f"deletion_vector_{name}.bin").write_bytes(framed)
    place = "".join(Z85[digit - ord("!")] for digit in base64.a85encode(name.bytes))
    vector = {"storageType": "u", "pathOrInlineDv": place, "offset": 1, "sizeInBytes": len(bitmap), "cardinality": 3}
    added = only("add", actions(folder, 0))
    removed = {"remove": {"path": added["path"], "dataChange": True}}
    commit(folder, 1, with_features("deletionVectors"), removed, {"add": added | {"deletionVector": vector}})
    return folder


def test_overwrites_updates_deletes_and_new_columns(tmp_path):
    write_deltalake(tmp_path, ids(7, 8))
    write_deltalake(tmp_path, ids(1, 2, 3), mode="overwrite")
    write_deltalake(tmp_path, ids(4, note=["new"]), mode="append", schema_mode="merge")
    DeltaTable(tmp_path).delete("id = 2")
    DeltaTable(tmp_path).update({"id": "30"}, predicate="id = 3")
    table, rows = read(tmp_path)
    assert (table.estimated_rows, rows) == (3, [(1, None), (4, "new"), (30, None)])
    assert table.user_relation == f"delta_scan('{tmp_path}')"


def test_a_deletion_vector(tmp_path):
    table, rows = read(with_deletion_vector(tmp_path / "a b%20"))
    assert (table.estimated_rows, [id for (id,) in rows]) == (7, [1, 2, 3, 5, 6, 7, 8])


def test_a_deletion_vector_and_a_checkpoint_in_a_bucket(store, tmp_path):
    DeltaTable(with_deletion_vector(tmp_path)).create_checkpoint()
    (tmp_path / f"_delta_log/{0:020}.json").unlink()
    url = store.upload(tmp_path)
    table, rows = read(url)
    assert ([id for (id,) in rows], table.user_relation) == ([1, 2, 3, 5, 6, 7, 8], f"delta_scan('{url}')")


def test_partition_values_of_any_spelling(tmp_path):
    wards, days = ["a/b", "it's 100%", None, "é =x"], [date(2026, 1, 1), None, date(2026, 1, 3), date(2026, 1, 4)]
    write_deltalake(tmp_path, ids(0, 1, 2, 3, ward=wards, day=days), partition_by=["ward", "day"])
    table, rows = read(tmp_path)
    assert (rows, table.partition_columns) == (list(zip(range(4), wards, days, strict=True)), ("ward", "day"))


def test_renamed_columns_and_fields(tmp_path):
    def field(name, stored, number, kind):
        mapping = {"delta.columnMapping.physicalName": stored, "delta.columnMapping.id": number}
        return {"name": name, "type": kind, "nullable": True, "metadata": mapping}

    write_deltalake(tmp_path, ids(1, box=[{"old": "x"}], gone=[5]))
    box = {"type": "struct", "fields": [field("new", "old", 3, "string")]}
    fields = [field("key", "id", 1, "long"), field("crate", "box", 2, box), field("gone", "col-9", 9, "long")]
    settings = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "9"}
    change = {"schemaString": json.dumps({"type": "struct", "fields": fields}), "configuration": settings}
    commit(tmp_path, 1, with_features("columnMapping"), {"metaData": only("metaData", actions(tmp_path, 0)) | change})
    table, rows = read(tmp_path)
    assert (list(table.kinds), rows) == (["key", "crate", "gone"], [(1, {"new": "x"}, None)])


def test_an_emptied_table_is_a_finding(tmp_path):
    write_deltalake(tmp_path, ids(1))
    DeltaTable(tmp_path).delete()
    assert [it.message for it in profiler.scan(tmp_path).findings] == ["the table is empty"]


def test_a_folder_holds_them_beside_files_at_any_depth(tmp_path):
    for name in ("orders", "eu/sales/refunds"):
        write_deltalake(tmp_path / name, ids(1, 2))
        write_deltalake(tmp_path / name, ids(3), mode="overwrite")
    (tmp_path / "eu/people.csv").write_text("id\n1\n2\n")
    assert {it.name: it.rows for it in profiler.scan(tmp_path).tables} == {"orders": 1, "refunds": 1, "eu": 2}


def test_a_glob_does_not_get_at_the_dead_files(tmp_path):
    write_deltalake(tmp_path / "orders", ids(1, day=["x"]), partition_by=["day"])
    for inside in ("*/**/*.parquet", "orders/day=x", "ord*"):
        with pytest.raises(UsageError, match="reaches into a Delta table"):
            read(f"{tmp_path}/{inside}")


@pytest.mark.parametrize(
    ("line", "reason"), [(with_features("catalogManaged"), "catalogManaged|not read"), ("secret{", "is damaged")]
)
def test_a_log_that_is_not_understood_fails_its_table_alone(tmp_path, line, reason):
    for name in ("good", "bad"):
        write_deltalake(tmp_path / name, ids(1))
    commit(tmp_path / "bad", 1, line)
    with pytest.raises(TableError, match=reason) as caught:
        read(tmp_path / "bad")
    assert "secret" not in str(caught.value)
    assert [bool(it.error) for it in profiler.scan(tmp_path).tables] == [True, False]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    write_deltalake(tmp_path, ids(1))
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "needs the delta extra" in profiler.scan(tmp_path).tables[0].error


def test_files_before_the_history_are_not_opened(tmp_path):
    for month in (1, 2, 3):
        write_deltalake(tmp_path, ids(month, at=[datetime(2026, month, 5)]), mode="append")
    (tmp_path / only("add", actions(tmp_path, 0))["path"]).unlink()
    with lakes.open_sources(lakes.build_spec([tmp_path], config=False)) as [listing]:
        scope = lakes.scope_of(listing, "at")
        assert listing.engine.fetch(f"SELECT id {scope.rows(scope.clock.since(1_770_000_000))}") == [(2,), (3,)]


@pytest.mark.parametrize("options", [{}, {"sample": "50%"}])
def test_fields_are_judged_while_files_are_skipped(tmp_path, options):
    moments = [datetime(2026, 1, 1) + timedelta(minutes=10 * row) for row in range(144 * 60)]
    sizes = [(20 + row * 7 % 13) * (100 if row >= 144 * 59 else 1) for row in range(len(moments))]
    payloads = [json.dumps({"amount": size, "plan": "basic"}) for size in sizes]
    rows = ids(*range(len(moments)), created_at=moments, payload=payloads)
    for start in range(0, len(rows), 1440):
        write_deltalake(tmp_path, rows[start : start + 1440], mode="append")
    result = profiler.scan(tmp_path, as_of="2026-03-02T06:00", history="30d", **options)
    assert [(it.check, it.columns) for it in result.findings] == [("values", ("payload.amount",))]
    assert "dqprofile_" not in result.to_json() and "blocks" not in result.to_json()


@pytest.fixture(scope="module")
def loaded_daily(tmp_path_factory):
    """No time column, twenty daily loads, and then only a delete and a compaction."""
    folder = tmp_path_factory.mktemp("lake") / "prices"
    for day in range(20):
        write_deltalake(folder, ids(2 * day, 2 * day + 1), mode="append")
    DeltaTable(folder).delete("id = 0")
    DeltaTable(folder).optimize.compact()
    for version in range(22):
        lines = actions(folder, version)
        only("commitInfo", lines)["timestamp"] = int((START + timedelta(days=version)).timestamp() * 1000)
        commit(folder, version, *lines)
    return folder


@pytest.mark.parametrize(("days", "verdict"), [(3, "not evaluated"), (19.5, "ok"), (22.5, "warn"), (26, "error")])
def test_commits_show_recency_without_a_time_column_or_state(loaded_daily, days, verdict):
    result = profiler.scan(loaded_daily, as_of=START + timedelta(days=days))
    unjudged = ["not evaluated" for it in result.tables[0].not_evaluated if it.check == "recency"]
    assert ([it.severity for it in result.findings] + unjudged or ["ok"]) == [verdict]
    assert all("the last commit that wrote rows was on Tue 20 Jan 2026" in it.message for it in result.findings)


def test_with_a_state_a_silence_is_told_once(loaded_daily, tmp_path):
    options = {"state": tmp_path / "state.db", "config": tmp_path / "dqprofile.yml"}
    options["config"].write_text("tables:\n  prices:\n    stale_after: 2d\n")
    results = [profiler.scan(loaded_daily, as_of=START + timedelta(days=days), **options) for days in (20, 23)]
    assert [[(it.check, it.severity) for it in result.findings] for result in results] == [[], [("recency", "error")]]


def test_a_stream_may_pause_for_minutes_but_not_for_hours():
    table = Table("clicks", "", (), commits=tuple(START + timedelta(minutes=n) for n in range(9 * 1440)))

    def severities(hours):
        now = table.commits[-1] + timedelta(hours=hours)
        return [it.severity for it in by_commits(TableResult("clicks", table=table), [], now, TableSettings())[1]]

    assert [severities(hours) for hours in (2, 3, 6)] == [[], ["warn"], ["error"]]


@pytest.mark.parametrize("rows", [10, 700_000])
def test_only_small_files_in_a_bucket_are_read_far_ahead(store, tmp_path, rows):
    write_deltalake(tmp_path / "t", pa.table({"n": np.random.default_rng(0).random(rows)}))
    depth = "DISTINCT current_setting('read_ahead_depth')"
    local, remote = (read(source, depth)[1][0][0] for source in (tmp_path / "t", store.upload(tmp_path / "t")))
    assert (local > 0, remote > 0) == (True, rows > 10)
