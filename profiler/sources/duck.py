"""The embedded DuckDB that reads files, frames and DuckDB databases."""

from __future__ import annotations

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import compress, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb

from profiler.config.spec import Spec
from profiler.model.errors import QueryError, StoreError, TableError, UsageError
from profiler.model.limits import check_columns
from profiler.model.table import Column, ForeignKey, Kind, Origin, PrimaryKey, Table
from profiler.model.wording import listed
from profiler.sources.engine import Cells, Engine, Listing, Row, by_column
from profiler.sources.files.disk import Disk
from profiler.sources.files.memory_limit import engine_limits
from profiler.sql.blocks import with_hints_taken
from profiler.sql.dialects.duckdb import DuckDB

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_KINDS = {
    "BOOLEAN": Kind.BOOLEAN,
    "DOUBLE": Kind.FLOAT,
    "FLOAT": Kind.FLOAT,
    "DECIMAL": Kind.DECIMAL,
    "VARCHAR": Kind.TEXT,
    "ENUM": Kind.TEXT,
    "UUID": Kind.UUID,
    "DATE": Kind.DATE,
    **dict.fromkeys(("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"), Kind.INSTANT),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), Kind.TIMESTAMP),
    **dict.fromkeys((*_INTEGERS, *(f"U{name}" for name in _INTEGERS), "BIGNUM"), Kind.INTEGER),
}
# These speak of names and files. Any other error may quote a value from the data.
_SAFE_ERRORS = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException, duckdb.IOException)
_NAME = re.compile(r"""'[^']*'|"((?:[^"]|"")*)"|(\w+)""")
_EVERY_COLUMN = re.compile(r"^(DESCRIBE|CREATE)|\w\.\*|COLUMNS\(")
_HOME = "dqprofile_workspace"
_FRUGAL_BYTES = 90 * 2**20  # for each thread
# An array would round a decimal or a 128-bit integer.
_FIT_ARRAYS = {"DOUBLE", "FLOAT", "VARCHAR", *_INTEGERS[:-1], *(f"U{name}" for name in _INTEGERS[:-2])}

T = TypeVar("T")


class Duck(Engine):
    dialect = DuckDB()

    def __init__(self, spec: Spec | None = None) -> None:
        self.timeout = spec.timeout if spec else None
        self._lock = threading.Condition()
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._cancelled = False
        self._serial = count()
        self._ample_memory: str | None = None  # the limit to go back to
        self._catalog: dict[Row, list[Row]] | None = None
        self._catalog_lock = threading.Lock()
        self._frames: dict[str, Any] = {}
        self._wide: dict[str, Callable[[Iterable[str]], str]] = {}
        self.block_readers: dict[str, Callable[[list[int]], str]] = {}  # by relation
        self._folder = TemporaryDirectory(prefix="dqprofile-", ignore_cleanup_errors=True)
        self.database = _HOME
        self.files = Disk()  # until a remote file needs more
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,  # it would hold whole Parquet files in memory
            "read_ahead_depth": os.cpu_count() or 1,  # more takes hundreds of megabytes, and saves no time on a disk
            "temp_directory": str(self.scratch("spill")),
            **engine_limits(os.cpu_count() or 1),
        }
        self._connection = duckdb.connect(config=settings)
        # The default database makes way, since a user's file may be called memory.duckdb.
        self._connection.execute(
            f"SET GLOBAL TimeZone = 'UTC'; ATTACH ':memory:' AS {_HOME}; USE {_HOME}; DETACH memory"
        )

    def scratch(self, name: str) -> Path:
        """A new path in a private folder that is removed on closing."""
        return Path(self._folder.name, f"{next(self._serial)}-{name}")

    def private_name(self, name: str) -> str:
        """A new name for a view or table that lives only in this engine."""
        return f"{_HOME}.{self.dialect.quote(f'{name}_{next(self._serial)}')}"

    def fetch(self, sql: str) -> list[Row]:
        return self._stoppable(sql, duckdb.DuckDBPyConnection.fetchall)

    def fetch_columns(self, sql: str) -> list[Cells]:
        return self._stoppable(sql, _columns_of)

    def _stoppable(self, sql: str, take: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        if threading.current_thread() is not threading.main_thread():
            return self._run(sql, take)
        # Inside DuckDB, the main thread can miss Ctrl-C.
        with ThreadPoolExecutor(1) as helper:
            try:
                return helper.submit(self._run, sql, take).result()
            except (KeyboardInterrupt, SystemExit):
                self.cancel()
                raise

    def narrow(self, view: str, select: Callable[[Iterable[str]], str]) -> None:
        """Planning a query on a view takes as long as the view is wide, so each gets only the columns it names."""
        self._wide[view] = select

    def _run(self, sql: str, take: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        for view, select in self._wide.copy().items():
            if view in sql and not _EVERY_COLUMN.search(sql):
                names = ((quoted.replace('""', '"') or word).lower() for quoted, word in _NAME.findall(sql))
                sql = sql.replace(view, f"({select(dict.fromkeys(names))})")
        sql, ample = with_hints_taken(sql, self.block_readers.copy()), self._ample_memory
        with self._cursor() as cursor:
            for name, frame in self._frames.copy().items():
                if self.dialect.quote(name) in sql:
                    cursor.register(name, frame)  # it lasts only as long as the cursor
            try:
                return take(cursor.execute(sql))
            except duckdb.OutOfMemoryException:
                if not ample:
                    raise
            cursor.execute("SET memory_limit = ?", [ample])
            self._ample_memory = None
            return take(cursor.execute(sql))

    def be_frugal(self) -> None:
        """Until a query needs more. DuckDB would keep each block of a database that it has read."""
        [(ample, threads, most)] = self.fetch(
            "SELECT current_setting('memory_limit') AS most, current_setting('threads'), parse_formatted_bytes(most)"
        )
        self.fetch(f"SET memory_limit = '{min(max(threads, 2) * _FRUGAL_BYTES, most)}B'")
        self._ample_memory = ample

    def fetch_from_arrow(self, sql: str, rows: Any) -> list[Row]:
        """The query calls them `arrow`."""
        with self._cursor() as cursor:
            return cursor.register("arrow", rows).execute(sql).fetchall()

    def register_filesystem(self, files: Any) -> None:
        self._connection.register_filesystem(files)
        self.fetch("SET GLOBAL read_ahead_depth = -1")  # as far as memory allows, since each read is a wait

    def frame_relation(self, frame: Any) -> str:
        """A name by which queries read a pandas frame where it lies."""
        name = f"dqprofile_frame_{next(self._serial)}"
        self._frames[name] = frame
        return self.dialect.quote(name)

    def columns(self, relation: str) -> tuple[Column, ...]:
        described = self.fetch(f"DESCRIBE SELECT * FROM {relation}")
        return tuple(column_of(name, native_type) for name, native_type, *_ in described)

    def describe(self, name: str, relation: str, is_view: bool = False, is_counted: bool = True) -> Table:
        """A view is not counted, as that could cost as much as the scan."""
        columns = self.columns(relation)
        check_columns(name, len(columns))
        enums = [self.dialect.quote(column.name) for column in columns if column.native_type == "ENUM"]
        texts = ", ".join(f"{self.dialect.as_text(enum)} AS {enum}" for enum in enums)
        readable = f"(SELECT * REPLACE ({texts}) FROM {relation})" if enums else relation
        rows = None if is_view or not is_counted else self.fetch(f"SELECT COUNT(*) FROM {relation}")[0][0]
        user_relation = relation if enums else None
        return Table(name, readable, columns, estimated_rows=rows, is_view=is_view, user_relation=user_relation)

    def table(self, name: str, path: Sequence[str | None]) -> Table:
        """A table or view of the attached database. `path` is (database, schema, identifier)."""
        database, schema, identifier = path
        place = {"database": database or self.database, "schema": schema or "main", "table": identifier or name}
        is_view, constraints = self._described(*place.values())
        shown = [part for part in (database, schema or (database and "main"), place["table"]) if part]
        table = self.describe(name, ".".join(map(self.dialect.quote, shown)), is_view)
        keys = [PrimaryKey(tuple(own), Origin.DECLARED) for kind, own, _, _ in constraints if kind == "PRIMARY KEY"]
        prefix = name.removesuffix(place["table"]) if name.endswith(place["table"]) else ""
        references = tuple(
            ForeignKey(tuple(own), prefix + parent, tuple(theirs), Origin.DECLARED)
            for kind, own, parent, theirs in constraints
            if kind == "FOREIGN KEY"
        )
        row_number = None if is_view or table.user_relation or table.find("rowid") else "rowid"
        table = replace(table, primary_key=next(iter(keys), None), foreign_keys=references, row_number=row_number)
        return self._with_collations(table)

    def _described(self, *path: str) -> tuple[bool, list[Row]]:
        """Whether it is a view, and its keys. Any query on the catalog reads all of it, so that is done once."""
        with self._catalog_lock:
            if self._catalog is None:
                names = "database_name, schema_name, table_name"
                catalog: dict[Row, list[Row]] = {
                    _folded(it): [] for it in self.fetch(f"SELECT {names} FROM duckdb_tables()")
                }
                for row in self.fetch(
                    f"SELECT {names}, constraint_type, constraint_column_names, referenced_table, "
                    "referenced_column_names FROM duckdb_constraints() ORDER BY constraint_index"
                ):
                    catalog.setdefault(_folded(row[:3]), []).append(row[3:])
                self._catalog = catalog
        return _folded(path) not in self._catalog, self._catalog.get(_folded(path), [])

    def _with_collations(self, table: Table) -> Table:
        """The catalog does not show them, but a column's own comparisons do, on no rows."""
        texts = [column.name for column in table.columns if column.native_type == "VARCHAR"]
        tests = [f"COALESCE(MAX({self.dialect.quote(it)}), 'é') IN ('É', 'e', 'e' || chr(769))" for it in texts]
        [found] = self.fetch(f"SELECT {', '.join(tests)} FROM {table.relation} WHERE false") if texts else [()]
        collated = set(compress(texts, found))
        return replace(table, columns=tuple(replace(it, is_collated=it.name in collated) for it in table.columns))

    def listings(self, schemas: Sequence[str]) -> list[Listing]:
        """Every table and view of these schemas of the attached database, or of its default one."""
        found = self.fetch(
            "SELECT table_schema, table_name FROM information_schema.tables "
            f"WHERE table_catalog = {self.dialect.text(self.database)} ORDER BY ALL"
        )
        listings = []
        for wanted in dict.fromkeys(schema.casefold() for schema in schemas or ["main"]):
            tables = [(schema, table) for schema, table in found if schema.casefold() == wanted]
            if not tables:
                others = listed(sorted({schema for schema, _ in found}))
                hint = f" Pass --schema: there are tables in {others}." if others else ""
                raise UsageError(f"{self.database} has no tables in the schema {wanted!r}.{hint}")
            for schema, table in tables:
                name = f"{schema}.{table}" if len(schemas) > 1 else table
                path = (None, schema if schemas else None, table)
                listings.append(Listing(name, self, partial(self.table, name, path)))
        return listings

    def raise_if_cancelled(self) -> None:
        if self._cancelled:
            raise TableError("the scan was cancelled")

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            cursors = set(self._running)
        self._interrupt(cursors)

    def close(self) -> None:
        self.cancel()
        self._connection.close()
        self.files.close()
        # `cleanup` disarms the removal at exit before it starts, so a signal in the middle would leave files behind.
        shutil.rmtree(self._folder.name, ignore_errors=True)
        self._folder.cleanup()

    def _interrupt(self, cursors: set[duckdb.DuckDBPyConnection]) -> None:
        """Again and again until they stop, since an interrupt is lost on a query that has not quite started."""
        with self._lock:
            while cursors := cursors & self._running:
                for cursor in cursors:
                    cursor.interrupt()
                self._lock.wait(0.05)

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._lock:
            self.raise_if_cancelled()
            cursor = self._connection.cursor()
            self._running.add(cursor)
        timer = threading.Timer(self.timeout, self._interrupt, [{cursor}]) if self.timeout else None
        try:
            cursor.execute(f"USE {self.dialect.quote(self.database)}; SET enable_progress_bar = false")
            if timer:
                timer.start()
            yield cursor
        except duckdb.InterruptException:
            self.raise_if_cancelled()
            raise TableError(f"a query ran past the --timeout of {self.timeout or 0:g} s") from None
        except duckdb.Error as error:
            self.raise_if_cancelled()
            raise _without_values(error, self.files.shown(str(error))) from None
        finally:
            if timer:
                timer.cancel()
            with self._lock:
                self._running.discard(cursor)
                cursor.close()
                self._lock.notify_all()


def open_duckdb(path: str | Path, spec: Spec, stack: ExitStack) -> Duck:
    """The database, read-only, with its tables named as in the user's own session."""
    duck = stack.enter_context(closing(Duck(spec)))
    try:
        duck.fetch(f"ATTACH {duck.dialect.text(str(Path(path).absolute()))} (TYPE duckdb, READ_ONLY)")
    except TableError as error:
        if re.search("set lock|resource in use", str(error), re.IGNORECASE):
            raise UsageError(f"{path} is open for writing elsewhere. Close that connection, or scan a copy.") from None
        raise UsageError(f"{path} cannot be opened as a DuckDB database: {error}") from None
    [(duck.database,)] = duck.fetch("SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL")
    duck.be_frugal()
    return duck


@cache
def keywords(only_reserved: bool) -> frozenset[str]:
    """DuckDB's are PostgreSQL's and a few more."""
    with duckdb.connect() as connection:
        listed = connection.execute("SELECT keyword_name, keyword_category FROM duckdb_keywords()").fetchall()
    return frozenset(word for word, kind in listed if kind != "unreserved" or not only_reserved)


def column_of(name: str, native_type: str) -> Column:
    family = native_type.split("(")[0]
    if native_type.endswith("]"):
        return Column(name, Kind.OTHER, "LIST")
    # The full type of an ENUM lists its values, which may be personal.
    return Column(name, _KINDS.get(family, Kind.OTHER), native_type if family == "DECIMAL" else family)


def _columns_of(result: duckdb.DuckDBPyConnection) -> list[Cells]:
    if not _FIT_ARRAYS.issuperset(str(column[1]) for column in result.description):
        return by_column(result.fetchall())
    arrays: list[Any] = list(result.fetchnumpy().values())
    return [it.tolist() if it.dtype == object else it for it in arrays] if len(arrays[0]) else []


def _folded(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, path))


def _without_values(error: duckdb.Error, text: str) -> TableError:
    if ours := re.search(r"^StoreError: (.*)\Z", text, re.MULTILINE):  # ends a traceback
        return StoreError(ours[1])
    # The inside of these types spells out values, or keys that may be values.
    first_line = re.sub(r"\b(STRUCT|ENUM|UNION)\(.*", r"\1", text.partition("\n")[0])
    first_line = re.sub(r"(/[^/=]+=)(?![\d-]{1,10}/)[^/]+(?=/)", r"\1*", first_line)  # a folder's label
    category, _, detail = first_line.partition(" Error: ")
    if isinstance(error, duckdb.OutOfMemoryException):
        return QueryError("the engine ran out of memory or of temporary disk space")
    if isinstance(error, _SAFE_ERRORS):
        return (TableError if isinstance(error, duckdb.IOException) else QueryError)(detail or first_line)
    return QueryError(f"the engine could not read a value ({category.lower() if detail else 'engine'} error)")
