"""What `make test` can tell of the SQL of cloud warehouses, whose stand-ins have targets of their own.

It is parsed as theirs by sqlglot, and run on DuckDB.
"""

from dataclasses import replace
from datetime import UTC

import pandas as pd
import pytest
import sqlglot

from profiler.metrics.labels import LABEL
from profiler.metrics.numbers import SUM
from profiler.metrics.parsing import NOT_NUMBER, OTHER_TYPE
from profiler.model.metric import MetricKey
from profiler.model.table import Column, JsonType, Kind, Numerals, Table
from profiler.sources.duck import Duck
from profiler.sources.engine import Engine
from profiler.sql.dialects.bigquery import BigQuery
from profiler.sql.dialects.redshift import Redshift
from profiler.sql.dialects.snowflake import Snowflake
from profiler.sql.metrics import aggregates
from profiler.sql.scope import Scope
from tests.engines.helpers import AS_OF, by_partition, events, filled, scanned, total
from tests.engines.redshift_stand_in import refuse_unknown_functions


@pytest.fixture(params=[BigQuery(), Redshift()], ids=lambda dialect: dialect.name)
def translating(request, duckdb, monkeypatch):
    """A DuckDB place whose scans are written in another dialect."""
    dialect = request.param

    class Translator:
        withheld, listed_rows = None, Duck.listed_rows
        fetch_columns = query_columns = Engine.fetch_columns

        def __init__(self, duck):
            self.dialect, self.cancel, self._duck = dialect, duck.cancel, duck

        def fetch(self, sql):
            if dialect.name == "redshift":
                refuse_unknown_functions(sql)
            return self._duck.fetch(
                sqlglot.transpile(sql, dialect.name, "duckdb")[0].replace("FARM_FINGERPRINT", "hash")
            )

        query = fetch

    def listings(duck, schemas, real=Duck.listings):
        def load(listing):
            return replace(listing.load(), relation=dialect.qualified(duckdb.schema, listing.name), row_number=None)

        engine = Translator(duck)
        return [replace(it, engine=engine, load=lambda it=it: load(it)) for it in real(duck, schemas)]

    monkeypatch.setattr(Duck, "listings", listings)
    return duckdb


def test_aggregates_and_keys_are_right(translating):
    frame = events(days=30).assign(status=["it's", "a\\b", ""] * 200)
    frame = pd.concat([frame, frame.loc[[7]]], ignore_index=True)
    translating.add("events", frame.assign(happened_at=frame.happened_at.dt.tz_localize("Europe/Paris")))
    table = scanned(translating, timezone="Europe/Paris")
    sums = by_partition(frame.amount, frame.happened_at).sum().to_dict()
    assert filled(table, SUM, "amount") == pytest.approx(sums)
    assert [total(table, LABEL, "status", label) for label in ("it's", "a\\b")] == [200, 201]
    assert sum(table.keys[0].violations.values()) == 1


def test_numbers_in_text_are_right(translating):
    frame = events(days=30).fillna(1.5)
    translating.add("events", frame.assign(amount=["n/a", *frame.amount[1:].astype(str)]))
    assert total(scanned(translating), SUM, "amount") == pytest.approx(frame.amount[1:].sum())


@pytest.mark.parametrize(
    ("dialect", "type_"), [(BigQuery(), "JSON"), (BigQuery(), "STRUCT<a INT64>"), (Redshift(), "super")]
)
def test_the_sql_of_a_field_is_well_formed(dialect, type_):
    """sqlglot does not translate these JSON functions faithfully, so it is not run."""
    for stored in (Column("data", Kind.OTHER, type_), Column("data", Kind.TEXT)):
        field = Column(
            "f", Kind.FLOAT, source=stored, path=("a", "B c"), json_type=JsonType.NUMBER, numerals=Numerals()
        )
        scope = Scope(dialect, Table("t", "t", (stored, field)), UTC, pd.Timestamp(AS_OF, tz="UTC"))
        keys = [MetricKey(metric, "f") for metric in (SUM, NOT_NUMBER, OTHER_TYPE)]
        assert sqlglot.parse_one(aggregates(scope, keys, [], [], None), dialect.name)


def test_a_table_that_demands_a_partition_filter_gets_one_in_every_form():
    dialect = BigQuery()
    plain = Table("t", "`d`.`t`", (Column("id", Kind.INTEGER),), None, (), 10**9, False, ("_PARTITIONTIME",), True)
    table = replace(plain, relation=dialect.all_rows(plain), user_relation=plain.relation)
    scope = Scope(dialect, table, pd.Timestamp(AS_OF, tz="UTC").tz, pd.Timestamp(AS_OF, tz="UTC"))
    for relation in (None, dialect.sampled(table, 0.05), dialect.spread_sample(table, 5000, 10**9)):
        [read] = sqlglot.parse_one(f"SELECT 1 {scope.rows(relation=relation)}", "bigquery").find_all(sqlglot.exp.Table)
        assert read.parent_select.args["where"].find(sqlglot.exp.GTE).this.name == "_PARTITIONTIME"


def test_snowflake_seeds_only_a_sample_of_blocks_and_hashes_rows():
    small, huge = (Table("t", "t", (Column("id", Kind.INTEGER),), estimated_rows=rows) for rows in (10**6, 10**9))
    assert "HASH(" in Snowflake().sampled(small, 0.05)
    assert "SYSTEM (5) SEED" in Snowflake().sampled(huge, 0.05)
