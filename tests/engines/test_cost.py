"""What a scan reads, and how many queries it takes."""

import re
from datetime import timedelta

import duckdb as duck
import pandas as pd
import pytest

import profiler
from profiler.api.pipeline import scanning
from profiler.config.options import build_spec
from profiler.measure import cost
from profiler.sources.databases.database import Database
from profiler.sources.duck import Duck
from profiler.sql.dialects import base
from profiler.sql.dialects.postgres import Postgres
from tests.engines.helpers import events, on, scanned
from tests.engines.servers import MYSQL_HOME

AS_OF = "2026-04-01"
MONTHS = ("2026-01-01", "2026-02-01", "2026-03-01", "2026-04-01")


@pytest.fixture
def queries(monkeypatch):
    """Every query that is run."""
    sent = []
    for engine, method in ((Database, "fetch"), (Duck, "fetch"), (Duck, "fetch_columns")):
        run = getattr(engine, method)
        monkeypatch.setattr(engine, method, lambda self, sql, run=run: (sent.append(sql), run(self, sql))[1])
    return sent


@pytest.fixture
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(cost, "WHOLE_TABLE_ROWS", 1000)


@pytest.fixture
def every_table_is_vast(every_table_is_large, monkeypatch):
    monkeypatch.setattr(cost, "WHOLE_KEY_ROWS", 1000)


def quarter():
    """Three months of events, with one key repeated in January and one in the last days."""
    frame = events(3000, start="2026-01-01", days=90)
    return pd.concat([frame, frame.loc[[5, 2990]]])


def add_by_month(place, engine):
    place.add("loose", quarter())
    loose, table, ranges = place.relation("loose"), place.relation("events"), list(enumerate(MONTHS[1:]))
    if engine == "postgres":
        partitions = [
            f"CREATE TABLE {place.schema}.month{n} PARTITION OF {table} FOR VALUES FROM ('{MONTHS[n]}') TO ('{end}')"
            for n, end in ranges
        ]
        place.execute(f"CREATE TABLE {table} (LIKE {loose}) PARTITION BY RANGE (happened_at)", *partitions)
    else:
        partitions = ", ".join(f"PARTITION month{n} VALUES LESS THAN ('{end}')" for n, end in ranges)
        place.execute(
            f"CREATE TABLE {table} LIKE {loose}",
            f"ALTER TABLE {table} PARTITION BY RANGE COLUMNS (happened_at) ({partitions})",
        )
    place.execute(f"INSERT INTO {table} SELECT * FROM {loose}", f"DROP TABLE {loose}")


def months_read(place, engine, sql):
    form = "" if engine == "postgres" else "FORMAT=TRADITIONAL" if MYSQL_HOME else "FORMAT=JSON"  # that names them
    plan = place.execute(f"EXPLAIN {form} {sql}")
    return sorted(set(re.findall(r"month(\d)", str(plan))))


def column_pass(queries):
    [sql] = [sql for sql in queries if "LN(" in sql.upper()]
    return sql


@on("postgres", "mariadb")
def test_history_prunes_partitions(place, engine, queries):
    add_by_month(place, engine)
    scanned(place, history="10d", as_of=AS_OF)
    assert months_read(place, engine, column_pass(queries)) == ["2"]


def test_history_prunes_postgres_partitions_in_a_sample_too(postgres, queries):
    add_by_month(postgres, "postgres")
    scanned(postgres, history="10d", as_of=AS_OF, sample="50%")
    assert months_read(postgres, "postgres", column_pass(queries)) == ["2"]


@on("postgres", "mariadb")
def test_on_a_vast_table_every_aggregate_keeps_to_the_history(place, engine, queries, every_table_is_vast):
    add_by_month(place, engine)
    scanned(place, history="10d", as_of=AS_OF)
    aggregates = [sql for sql in queries if "COUNT(" in sql and "GROUP BY" in sql]
    assert len(aggregates) >= 3
    assert {month for sql in aggregates for month in months_read(place, engine, sql)} == {"2"}


@pytest.mark.parametrize("sample", [None, "50%"])
def test_history_skips_the_files_of_a_hive_folder(tmp_path, queries, sample):
    frame = quarter().assign(day=lambda rows: rows.happened_at.dt.date).drop(columns="happened_at")
    duck.from_df(frame).write_parquet(str(tmp_path / "events"), partition_by=["day"])
    with scanning(build_spec([tmp_path], history="10d", as_of=AS_OF, grain="day", sample=sample)) as run:
        [(_, plan)] = run.surveys["events"].engine.fetch(f"EXPLAIN ANALYZE {column_pass(queries)}")
    assert re.search(r"Files Read: (\d+)", plan)[1] == "11"


def duplicates(table):
    return sum(table.keys[0].violations.values())


def test_keys_are_checked_beyond_the_history(sqlite):
    sqlite.add("events", quarter())
    table = scanned(sqlite, history="10d", as_of=AS_OF)
    assert (duplicates(table), table.keys[0].left_out) == (2, None)


@on("duckdb", "sqlite", "postgres", "mariadb")
@pytest.mark.parametrize("key", [None, "id"])
def test_on_a_large_table_a_new_row_is_checked_against_every_older_key(place, key, every_table_is_large):
    frame = events(3000, start="2026-01-01", days=90)
    place.add("events", pd.concat([frame, frame.tail(1).assign(id=frame.id[5])]))
    result = place.scan(history="10d", as_of=AS_OF, key=key)
    assert [(found.check, found.severity) for found in result.findings] == [("primary_key", "error")]


def test_a_vast_table_says_what_was_left_out_and_full_reads_it(sqlite, every_table_is_vast):
    sqlite.add("events", quarter())
    table = scanned(sqlite, history="10d", as_of=AS_OF)
    assert (table.rows, duplicates(table)) == (3002, 1)
    assert "21 Mar 2026" in table.keys[0].left_out
    assert any("--full" in note for note in table.notes)
    assert ("primary_key", ()) in [(entry.check, entry.columns) for entry in table.not_evaluated]
    table = scanned(sqlite, history="10d", as_of=AS_OF, full=True)
    assert (table.rows, duplicates(table), table.keys[0].left_out) == (3002, 2, None)


@pytest.mark.parametrize("days_stale", [12, 200])
def test_a_large_table_that_stopped_loading_is_stale_and_keeps_its_history(sqlite, every_table_is_large, days_stale):
    sqlite.add("events", quarter())
    result = sqlite.scan(history="30d", grain="day", as_of=pd.Timestamp(AS_OF) + timedelta(days=days_stale))
    assert len(result.table("events").profile.partitions) == 31
    assert "stale" in [finding.symptom for finding in result.findings]


def test_where_bytes_are_billed_keys_keep_to_the_history_at_any_size(postgres, monkeypatch):
    monkeypatch.setattr(Postgres, "bills_by_bytes", True)
    postgres.add("events", quarter())
    assert duplicates(scanned(postgres, history="10d", as_of=AS_OF)) == 1
    assert scanned(postgres, history="400d", as_of=AS_OF).keys[0].left_out is None


def test_a_huge_postgres_table_is_sampled_by_page(postgres, queries, monkeypatch):
    monkeypatch.setattr(base, "BLOCK_SAMPLE_ROWS", 1000)
    postgres.add("events", events(20_000))
    assert 1000 < scanned(postgres, sample="20%").rows_read < 8000
    assert "Sampling: system" in str(postgres.execute(f"EXPLAIN {column_pass(queries)}"))


@on("sqlite", "postgres", "mariadb", "trino")
def test_the_inference_sample_is_bounded_and_spread_over_time(place):
    frame = events(40_000)
    place.add("events", frame)
    place.execute(f"CREATE VIEW {place.relation('seen')} AS SELECT * FROM {place.relation('events')}")
    with scanning(build_spec([place.source], schema=place.schema)) as run:
        for survey in run.surveys.values():
            assert survey.sample.rows < 10_000
            assert len({second // 86400 for second in survey.sample.columns["happened_at"].distinct}) == 50
        assert len(run.surveys) == 2


@pytest.mark.parametrize("name", ["events.duckdb", "events.parquet", "events"])
def test_the_sample_of_a_long_file_is_spread_over_time_and_repeats(tmp_path, name):
    rows = "SELECT range AS id, range // 100000 AS part FROM range(1200000)"
    if name.endswith("duckdb"):
        duck.connect(tmp_path / name).execute(f"CREATE TABLE events AS {rows}").close()
    else:
        duck.sql(rows).write_parquet(str(tmp_path / name), partition_by=["part"] if name == "events" else None)
    drawn = []
    for _ in range(2):
        with scanning(build_spec([tmp_path / name if "." in name else tmp_path], dry_run=True)) as run:
            drawn.append(run.surveys["events"].sample.columns["id"].distinct)
    assert drawn[0] == drawn[1]
    assert len(drawn[0]) < 10_000
    assert len({number // 12_000 for number in drawn[0]}) == 100


@on("duckdb", "postgres")
@pytest.mark.parametrize("measures", [1, 40])
def test_a_table_takes_five_queries_whatever_its_width(place, queries, measures):
    """The sample, the census, the column pass, each day's sample and the primary key. A foreign key takes one more."""
    frame = events(2000)
    amounts = {f"amount_{n}": frame.amount + n for n in range(measures)}
    place.add("orders", frame.assign(customer_id=frame.id % 50, **amounts))
    place.add("customers", pd.DataFrame({"customer_id": range(50)}))
    assert len(scanned(place, table="orders").keys) == 2
    reads = [sql for sql in queries if re.search(r'"orders"\)? AS \w+', sql)]
    assert len(reads) == 6


@on("duckdb", "postgres")
def test_all_segments_take_one_query_and_the_sample_is_bounded(place, queries):
    frame = events(30_000, days=30)
    place.add("orders", frame.assign(channel=(frame.id % 3).map("abc".__getitem__), store_id=frame.id // 3 % 20))
    scanned(place, table="orders")
    assert len([sql for sql in queries if re.search(r'"orders"\)? (AS|TABLESAMPLE) ', sql)]) == 6
    [sample] = [sql for sql in queries if "PARTITION BY slot" in sql]
    assert 30 * 250 < len(place.execute(sample)) <= 30 * 300


def test_a_dry_run_withholds_the_very_queries_that_a_scan_runs(postgres, queries):
    postgres.add("events", quarter())
    options = {"schema": postgres.schema, "as_of": AS_OF, "history": "10d", "grain": "day"}
    with scanning(build_spec([postgres.source], dry_run=True, **options)) as run:
        withheld = run.withheld
    cheap = set(queries)
    assert all("LIMIT" in sql or "pg_catalog" in sql or sql.startswith("EXPLAIN") for sql in cheap)
    profiler.scan(postgres.source, **options)

    def undated(statements):
        return sorted(re.sub(r"'\d{4}-[^']*'", "", sql) for sql in statements)

    assert undated(withheld) == undated(set(queries) - cheap)
    assert all(postgres.execute(sql) for sql in withheld)


@on("sqlite", "postgres", "mariadb")
@pytest.mark.parametrize("before", ["LN(", "ROW_NUMBER"])
@pytest.mark.parametrize("kept", [0, 300])
def test_a_table_that_is_emptied_between_two_queries_fails(place, monkeypatch, before, kept):
    place.add("events", events(2000))
    fetch = Database.fetch

    def emptying(self, sql):
        if before in sql.upper():
            place.execute(f"DELETE FROM {place.relation('events')} WHERE id >= {kept}")
        return fetch(self, sql)

    monkeypatch.setattr(Database, "fetch", emptying)
    result = place.scan(jobs=1, key="id")
    assert (result.exit_code(), "emptied or reloaded" in result.tables[0].error) == (2, True)
