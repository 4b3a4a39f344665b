"""A scan of many tables hands work to other processes, and nothing but its time shows that."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import pytest

import profiler
from profiler.api.workers import TABLES_A_WORKER, Workers
from profiler.model.errors import QueryError, TableError, UsageError
from profiler.report.json import json_report
from profiler.sources.duck import Duck
from tests.files.faulty import AS_OF, shop

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core has no workers")
MANY = 2 * TABLES_A_WORKER


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / "shop.duckdb"
    orders, customers, _ = shop()
    with duckdb.connect(path) as database:
        database.from_df(customers).create("customers")
        for number in range(MANY):
            database.from_df(orders[: len(orders) - 20 * number]).create(f"orders_{number}")
    return path


@pytest.fixture
def workers():
    with closing(Workers(MANY, jobs=2)) as hired:
        yield hired


@pytest.fixture
def duck():
    with closing(Duck()) as engine:
        yield engine


def answer_and_process(engine, sql):
    return engine.fetch(sql), os.getpid(), engine


def from_threads(engine, queries):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(engine.fetch, queries))


def refuse():
    raise UsageError("no such country")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("remembers", [False, True])
def test_the_report_is_the_same_with_and_without_them(schema, tmp_path, remembers):
    alone, shared = (
        profiler.scan(schema, as_of=AS_OF, jobs=jobs, state=tmp_path / f"{jobs}.db" if remembers else None)
        for jobs in (1, 4)
    )
    assert len({finding.table for finding in shared.findings}) == MANY
    assert json_report(shared) == json_report(alone)


def test_a_worker_asks_this_process_for_its_rows(workers, duck):
    duck.fetch("CREATE TABLE only_here AS SELECT 7 AS n")
    rows, process, engine = workers.run(duck, answer_and_process, duck, "FROM only_here")
    assert (rows, process != os.getpid(), engine is duck) == ([(7,)], True, True)


def test_each_of_a_workers_threads_gets_its_own_answer(workers, duck):
    answers = workers.run(duck, from_threads, duck, [f"SELECT {n}" for n in range(200)])
    assert answers == [[(n,)] for n in range(200)]


def test_a_rejected_query_and_a_usage_error_stay_what_they_are(workers, duck):
    with pytest.raises(QueryError, match="absent"):
        workers.run(duck, answer_and_process, duck, "FROM absent")
    with pytest.raises(UsageError, match="no such country"):
        workers.run(duck, refuse)


def test_a_killed_worker_fails_its_own_table_and_no_other(workers, duck):
    for _ in range(2):
        with pytest.raises(TableError, match="was stopped"):
            workers.run(duck, die)
    assert workers.run(duck, answer_and_process, duck, "SELECT 1")[:2] == ([(1,)], os.getpid())


def test_none_outlives_the_scan(workers, duck):
    process = workers.run(duck, os.getpid)
    workers.close()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


@pytest.mark.parametrize(("name", "value"), [("executable", ""), ("executable", "/absent"), ("frozen", True)])
def test_there_are_none_without_a_python_to_start(monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    assert not Workers(MANY, jobs=2)


def test_a_script_needs_no_main_guard(schema, tmp_path):
    script = tmp_path / "nightly.py"
    script.write_text(f"import profiler\nprint('once')\nprint(len(profiler.scan({str(schema)!r}).tables))")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == (f"once\n{MANY + 1}\n", "")


def test_what_python_prints_as_it_starts_does_no_harm(duck, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('env: prod', end=' ')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with closing(Workers(MANY, jobs=2)) as workers:
        assert workers.run(duck, os.getpid) != os.getpid()
