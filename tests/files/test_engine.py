"""The embedded engine: stopping, spilling, cleaning up, and the stated limits."""

import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import duckdb
import pytest

from profiler.config.spec import Spec
from profiler.model.errors import QueryError, TableError
from profiler.model.limits import MAX_COLUMNS, MAX_LINE_BYTES
from profiler.sources.duck import Duck, open_duckdb
from tests.files.reading import read_text, written

ENDLESS = "SELECT COUNT(*) FROM range(1000000000000000) WHERE range % 7 = 1"


def test_a_query_stops_at_the_timeout_and_the_next_one_runs():
    with closing(Duck(Spec(timeout=0.2))) as duck:
        with pytest.raises(TableError, match=r"--timeout of 0\.2 s") as stopped:
            duck.fetch(ENDLESS)
        assert not isinstance(stopped.value, QueryError)
        assert duck.fetch("SELECT 1") == [(1,)]


@pytest.mark.parametrize("delay", [0, 0.001, 0.1])
def test_cancelling_stops_every_thread_and_refuses_new_queries(delay):
    with closing(Duck()) as duck, ThreadPoolExecutor(3) as pool:
        queries = [pool.submit(duck.fetch, ENDLESS) for _ in range(4)]
        threading.Timer(delay, duck.cancel).start()
        assert [str(query.exception()) for query in queries] == ["the scan was cancelled"] * 4


@pytest.mark.parametrize(
    "use", ["CAST(email AS INTEGER)", "CAST(email AS JSON)", "strptime(email, '%Y')", "error(email)"]
)
def test_an_error_never_quotes_a_value(use):
    with closing(Duck()) as duck, pytest.raises(QueryError) as rejected:
        duck.fetch(f"SELECT {use} FROM (SELECT 'ann' || range || '@example.com' AS email FROM range(3))")
    assert "example.com" not in str(rejected.value)


def test_a_database_cannot_be_written_and_no_extension_is_fetched(tmp_path):
    duckdb.connect(tmp_path / "shop.duckdb").close()
    with ExitStack() as stack:
        duck = open_duckdb(tmp_path / "shop.duckdb", Spec(), stack)
        with pytest.raises(QueryError):
            duck.fetch("CREATE TABLE t (id INTEGER)")
        with pytest.raises(QueryError, match="extension"):
            duck.fetch("SELECT * FROM read_xlsx('book.xlsx')")


def test_data_larger_than_memory_spills_to_a_folder_that_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with closing(Duck()) as duck:
        duck.fetch("SET memory_limit = '20MB'")
        duck.fetch("CREATE TABLE big AS SELECT hash(range) AS a, hash(range + 1) AS b FROM range(3000000)")
        assert any(path.is_file() for path in tmp_path.rglob("*"))
    assert list(tmp_path.iterdir()) == []


def test_too_many_columns_are_refused(tmp_path):
    line = ",".join(f"c{i}" for i in range(MAX_COLUMNS + 1))
    with pytest.raises(TableError, match="10,001 columns; the limit is 10,000"):
        read_text(tmp_path, f"{line}\n{line}x\n")


@pytest.mark.parametrize(
    ("name", "line"), [("t.csv", "id,note\n1,{}\n"), ("t.jsonl", '{{"id": 0}}\n{{"note": "{}"}}\n')]
)
def test_a_long_line_is_read_up_to_the_limit_and_refused_past_it(tmp_path, name, line):
    assert len(read_text(tmp_path, line.format("x" * 3_000_000), name).columns["note"][-1]) == 3_000_000
    with pytest.raises(TableError, match=f"line 2 of {name} is longer than the limit of 8 MB"):
        read_text(tmp_path, line.format("x" * 3 * MAX_LINE_BYTES), name)


def test_a_clean_file_is_parsed_once_and_without_the_heavy_libraries(tmp_path):
    file = written(tmp_path / "t.csv", "day,amount,shop\n" + "2026-01-31,2.5,Kiosk\n" * 3000)
    script = f"""
import sys, profiler
from profiler.sources.duck import Duck
queries, run = [], Duck._run
Duck._run = lambda duck, sql, take: queries.append(sql) or run(duck, sql, take)
profiler.scan({str(file)!r})
passes = sum("t.csv" in sql and " LIMIT " not in sql for sql in queries)
print(passes, sorted(sys.modules.keys() & {{"pandas", "pyarrow"}}))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1 []\n"


def test_a_database_is_read_in_little_memory_until_a_query_needs_more(tmp_path):
    duckdb.connect(tmp_path / "shop.duckdb").close()
    limit = "SELECT parse_formatted_bytes(current_setting('memory_limit')) / 2 ** 20"
    with ExitStack() as stack:
        duck = open_duckdb(tmp_path / "shop.duckdb", Spec(), stack)
        [(megabytes,)] = duck.fetch(limit)
        rows = int(megabytes * 2**20 / 8)  # as one list, which cannot spill
        assert duck.fetch(f"SELECT len(list(range)) FROM range({rows})") == [(rows,)]
        assert duck.fetch(limit)[0][0] > megabytes
