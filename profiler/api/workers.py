"""Other processes for the Python of a scan with many tables, since threads would take turns on one core.

A worker opens no source. It asks this process to run each query, so logins, limits and cancelling stay in one place.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from queue import Empty, SimpleQueue
from threading import Lock
from typing import IO, Any, NoReturn, TypeVar, TypeVarTuple

from profiler.model.errors import DqprofileError, TableError
from profiler.model.isolation import isolated
from profiler.model.table import Column, Table
from profiler.sources.engine import Cells, Engine, Row, TablePath
from profiler.sql.dialects.base import Dialect

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

TABLES_A_WORKER = 12  # that repay its start
# `multiprocessing` would run the caller's script again, or fork the engine's threads.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PIPE_BYTES = 2**20  # a table's sample
_READY = b"dqprofile is ready\n"  # after whatever Python's start-up prints
_ASKING = Lock()  # a wide table's queries come from several threads


class Workers:
    def __init__(self, tables: int, jobs: int) -> None:
        cores = os.cpu_count() or 1
        count = min(tables // TABLES_A_WORKER, jobs, cores + 1)  # one more, since each waits for its queries
        has_python = sys.executable and not hasattr(sys, "frozen")  # a frozen program would start itself
        self._all: list[_Worker] = []
        with suppress(OSError):  # this process then does their share
            self._all.extend(_Worker() for _ in range(count if has_python and min(count, cores) > 1 else 0))
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def __bool__(self) -> bool:
        return bool(self._all)

    def run(self, engine: Engine, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """In an idle worker, else here. So `work` may get copies of its arguments, and may ask no other engine."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            return work(*arguments)
        try:
            if worker.is_ready():
                return worker.run(engine, partial(work, *arguments))
        finally:
            self._idle.put(worker)
        return work(*arguments)

    def stop(self) -> None:
        """Frees the threads that wait for them."""
        for worker in self._all:
            worker.process.kill()

    def close(self) -> None:
        for worker in self._all:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            pipesize=_PIPE_BYTES,
            start_new_session=True,  # out of Ctrl-C's way; it ends with its input
        )
        assert self.process.stdin and self.process.stdout
        self._to, self._from, self._has_started = self.process.stdin, self.process.stdout, False

    def is_ready(self) -> bool:
        if self.process.poll() is not None:
            return False
        self._has_started = self._has_started or any(line.endswith(_READY) for line in self._from)
        return self._has_started

    def run(self, engine: Engine, work: Callable[[], T]) -> T:
        message = _packed(work, engine)
        try:
            while True:
                self._to.write(message)
                self._to.flush()
                method, body = _Unpickler(self._from, engine).load()
                if not method:
                    break
                message = _packed(_outcome(partial(getattr(engine, method), *body)), engine)
        except Exception:
            self.close()  # it may be waiting for an answer
            raise TableError("the process that was judging it was stopped, perhaps for lack of memory") from None
        outcome: T | DqprofileError = body
        return _unless_failed(outcome)

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


class _Relay(Engine):
    """The engine, as a worker has it."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def fetch(self, sql: str) -> list[Row]:
        return list(self._ask("fetch", sql))

    def fetch_columns(self, sql: str) -> list[Cells]:
        return list(self._ask("fetch_columns", sql))

    def listed_rows(self, table: Table, columns: Sequence[Column], size: int) -> list[Row] | None:
        return self._ask("listed_rows", table, columns, size)  # type: ignore[no-any-return]

    def table(self, name: str, path: TablePath) -> NoReturn:
        raise NotImplementedError

    def cancel(self) -> None: ...

    def close(self) -> None: ...

    def _ask(self, method: str, *arguments: object) -> Any:
        with _ASKING:
            _tell(method, arguments)
            return _unless_failed(pickle.load(sys.stdin.buffer))


class _Unpickler(pickle.Unpickler):
    """Puts the engine back in the place of its relay."""

    def __init__(self, stream: IO[bytes], engine: Engine) -> None:
        super().__init__(stream)
        self._engine = engine

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return (lambda _: self._engine) if found is _Relay else found


def _packed(message: object, engine: Engine | None = None) -> bytes:
    pickler = pickle.Pickler(stream := BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {type(engine) if engine else _Relay: lambda it: (_Relay, (it.dialect,))}
    pickler.dump(message)
    return stream.getvalue()


def _outcome(work: Callable[[], T]) -> T | DqprofileError:
    def keeping_its_errors() -> T | DqprofileError:
        try:
            return work()
        except DqprofileError as error:
            return error  # a QueryError costs one column, where a TableError costs the table

    return isolated(keeping_its_errors)


def _unless_failed(outcome: T | DqprofileError) -> T:
    if isinstance(outcome, DqprofileError):
        raise outcome
    return outcome


def _tell(method: str | None, outcome: object) -> None:
    sys.stdout.buffer.write(_packed((method, outcome)))
    sys.stdout.buffer.flush()


def serve() -> None:
    import profiler.api.table_scan  # noqa: F401

    gc.freeze()
    gc.set_threshold(200_000)
    sys.stdout.buffer.write(_READY)
    sys.stdout.buffer.flush()
    while True:
        _tell(None, _outcome(pickle.load(sys.stdin.buffer)))
