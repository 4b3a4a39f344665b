from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from profiler.config.spec import TableSettings
from profiler.infer.keys.targets import likely_parents
from profiler.measure.cost import ReadingPlan
from profiler.model.table import Column, ForeignKey, Kind, Origin, Table
from tests.inference.tables import dice, events, keys_of, links, measured, numbered, on_day, panel, slot, surveyed


def ids(highest, rows=2000, seed=7):
    return dice(seed).integers(1, highest + 1, rows)


def shop(orphans=0):
    orders = events(id=np.arange(2000), customer_id=ids(300))
    orders.loc[orders.index[on_day(orders, 88)][:orphans], "customer_id"] = 999
    return {"orders": orders, "customers": numbered(300)}


@pytest.mark.parametrize(
    ("column", "parent", "key"),
    [
        ("customer_id", "customers", "id"),
        ("CustomerID", "dbo.Customer", "CustomerID"),
        ("categoryid", "categories", "id"),
        ("id_address", "raw_addresses", "id"),
        ("billing_address_id", "address", "address_id"),
        ("cust_id", "customers", "id"),
        ("user_id", "customers", "id"),
        ("customer_sk", "dim_customer", "customer_sk"),
        ("user_id", "auth_user", "id"),
        ("person_id", "people", "id"),
        ("product", "products", "id"),
        ("approved_by", "employees", "id"),
        ("winner_id", "players", "id"),
    ],
)
def test_a_column_finds_its_parent_however_it_is_spelled(column, parent, key):
    tables = {"log": events(**{column: ids(137)}), parent: numbered(137, key), "widgets": numbered(500)}
    assert links(keys_of(tables)) == {f"log.{column} -> {parent}.{key}": 0}


def test_a_schema_whose_columns_carry_table_prefixes():
    supply = pd.DataFrame({"ps_partkey": np.repeat(np.arange(1, 201), 4)})
    supply["ps_suppkey"] = (supply.ps_partkey + supply.index % 4 * 5) % 20 + 1
    lines = supply.sample(3000, replace=True, random_state=1).set_axis(["l_partkey", "l_suppkey"], axis=1)
    tables = {
        "region": numbered(5, "r_regionkey", 0, r_name=list("abcde")),
        "nation": numbered(25, "n_nationkey", 0, n_regionkey=np.arange(25) % 5),
        "customer": numbered(150, "c_custkey", c_nationkey=ids(24, 150)),
        "supplier": numbered(20, "s_suppkey", s_nationkey=ids(24, 20)),
        "part": numbered(200, "p_partkey", p_size=ids(20, 200)),
        "partsupp": supply.assign(ps_availqty=ids(150, 800)),
        "orders": numbered(1000, "o_orderkey", o_custkey=ids(150, 1000), o_shippriority=0),
        "lineitem": lines.assign(l_orderkey=np.arange(3000) // 3 + 1, l_linenumber=np.arange(3000) % 3 + 1),
    }
    assert set(links(keys_of(tables))) == {
        "nation.n_regionkey -> region.r_regionkey",
        "customer.c_nationkey -> nation.n_nationkey",
        "supplier.s_nationkey -> nation.n_nationkey",
        "partsupp.ps_partkey -> part.p_partkey",
        "partsupp.ps_suppkey -> supplier.s_suppkey",
        "orders.o_custkey -> customer.c_custkey",
        "lineitem.l_orderkey -> orders.o_orderkey",
        "lineitem.l_partkey -> part.p_partkey",
        "lineitem.l_suppkey -> supplier.s_suppkey",
        "lineitem.l_partkey+l_suppkey -> partsupp.ps_partkey+ps_suppkey",
    }


def test_small_numbers_that_merely_fall_inside_other_ids_are_no_relationship():
    child = events(
        quantity=ids(9), rating=ids(5), warehouse_id=ids(100), type_id=ids(3), agent_id=ids(4), orders=ids(9)
    )
    tables = {"log": child, "products": numbered(100), "users": numbered(900), "orders": numbered(50)}
    assert links(keys_of(tables)) == {}


def test_telling_values_link_columns_whose_names_differ_altogether():
    codes = ["".join(letters) for letters in dice().choice(list("ABCDEFGHIJKLMNOP"), (300, 3))]
    badges = np.unique(dice().integers(1000, 90_000, 60))
    tables = {
        "trips": events(origin=dice().choice(codes[:6], 2000), pilot=dice().choice(badges, 2000)),
        "airfields": pd.DataFrame({"faa": sorted(set(codes))}),
        "crew": pd.DataFrame({"badge_no": badges}),
    }
    assert set(links(keys_of(tables))) == {"trips.origin -> airfields.faa", "trips.pilot -> crew.badge_no"}


def test_a_column_may_point_to_a_second_key_of_its_parent():
    countries = numbered(4, code=["DE", "FR", "IT", "ES"])
    tables = {"log": events(country_code=dice().choice(["DE", "FR"], 2000)), "countries": countries}
    assert links(keys_of(tables)) == {"log.country_code -> countries.code": 0}


def test_a_column_may_point_to_an_id_that_its_parent_has_from_a_broader_table():
    vendors = numbered(60, "party_id", 201, account_no=[f"V{number}" for number in range(60)], rating=3)
    tables = {"log": events(vendor_id=200 + ids(60)), "vendors": vendors, "parties": numbered(500)}
    assert "log.vendor_id -> vendors.party_id" in links(keys_of(tables))


def test_a_name_that_lost_its_capitals_still_ends_in_its_parents():
    tables = {"log": events(billingcountryid=ids(90)), "country": numbered(100, "countryid")}
    assert links(keys_of(tables)) == {"log.billingcountryid -> country.countryid": 0}


def test_a_table_may_extend_a_small_part_of_another():
    tables = {"stores": numbered(40, "party_id", 11), "parties": numbered(900)}
    assert links(keys_of(tables)) == {"stores.party_id -> parties.id": 0}


def test_a_table_may_refer_to_itself():
    bosses = pd.array([None, *(np.arange(1, 60) // 5 + 1)], dtype="Int64")
    tables = {"staff": numbered(60, reports_to=bosses), "topics": numbered(60, parent_id=bosses)}
    assert set(links(keys_of(tables))) == {"staff.reports_to -> staff.id", "topics.parent_id -> topics.id"}


HANDLES = pd.Series([f"name{number:03}x" for number in range(137)])
SHUFFLED = pd.Series(dice().permutation(137) + 1, dtype="Int64")


@pytest.mark.parametrize(
    "columns",
    [
        {"customer_id": HANDLES, "web_id": HANDLES.mask(HANDLES.index % 20 == 0, HANDLES + "y")[:120]},
        {"id": np.arange(1, 138), "crm_id": SHUFFLED},
        {"id": np.arange(1, 138), "legacy_customer_id": SHUFFLED.mask(SHUFFLED.index > 90)},
        {"id": np.arange(1, 138), "user_id": ids(100, 137)},
    ],
    ids=lambda columns: list(columns)[1],
)
def test_a_second_id_is_no_reference_to_the_first(columns):
    assert links(keys_of({"customers": pd.DataFrame(columns)})) == {}


def test_a_chain_of_rows_is_a_self_reference_though_no_value_repeats():
    pages = numbered(137, previous_page_id=pd.array([None, *range(1, 137)], dtype="Int64"))
    assert links(keys_of({"pages": pages})) == {"pages.previous_page_id -> pages.id": 0}


def test_tables_at_the_same_grain_are_siblings():
    assert links(keys_of({"sales": panel(store=list("abc")), "visits": panel(80, store=list("abc"))})) == {}


def seasons():
    """Each of 12 teams plays in each of 10 years."""
    return pd.DataFrame({"team_id": np.tile(np.arange(1, 13), 10), "year": np.repeat(np.arange(2001, 2011), 12)})


@pytest.mark.parametrize(
    "teams",
    [
        seasons(),
        seasons().assign(id=np.arange(120)),
        seasons().assign(franchise_id=np.arange(120) % 12 + np.arange(120) // 12 % 2 * 12),
    ],
    ids=["primary key", "beside a row id", "beside a rival key"],
)
@pytest.mark.parametrize(("team", "year"), [("team_id", "year"), ("teamkey", "yearkey")])
def test_a_reference_to_an_id_that_comes_again_each_year(teams, team, year):
    coaches = seasons().sample(90, replace=True, random_state=1).set_axis([team, year], axis=1)
    keys = keys_of({"teams": teams, "coaches": coaches.assign(id=np.arange(90))})
    [key] = [check.key for check in keys["coaches"].checks[1:]]
    assert dict(zip(key.columns, key.parent_columns, strict=True)) == {team: "team_id", year: "year"}


def test_a_composite_key_may_be_referred_to_in_two_roles():
    games = numbered(400, home_team_id=ids(12, 400), away_team_id=ids(12, 400, 8), year=2000 + ids(10, 400, 9))
    games.loc[:11, "year"] = 2011
    found = links(keys_of({"teams": seasons().rename(columns={"team_id": "id"}), "games": games}))
    assert found == {f"games.{role}_team_id+year -> teams.id+year": 12 for role in ("home", "away")}


def test_each_schema_keeps_to_its_own_parents():
    tables = {f"{schema}.{name}": frame for schema in ("eu", "us") for name, frame in shop().items()}
    assert set(links(keys_of(tables))) == {f"{s}.orders.customer_id -> {s}.customers.id" for s in ("eu", "us")}


def test_orphans_are_counted_in_their_own_slots():
    [_, check] = keys_of(shop(orphans=7))["orders"].checks
    assert (check.violations, check.distinct_values) == ({slot(88): 7}, 1)


@pytest.mark.parametrize("left", [90, 0])
def test_a_parent_that_lost_its_rows_is_still_the_parent(left):
    tables = shop() | {"customers": numbered(left)}
    assert links(keys_of(tables)) == {"orders.customer_id -> customers.id": (tables["orders"].customer_id > left).sum()}


def test_a_filter_narrows_the_child_but_hides_no_parent():
    settings = {"orders": {"where": "customer_id <> 999"}, "customers": {"where": "id > 20"}}
    assert links(keys_of(shop(orphans=7), settings)) == {"orders.customer_id -> customers.id": 0}


def test_a_configured_key_is_checked_however_broken_and_never_doubled():
    key = ForeignKey(("customer_id",), "Shops", ("ID",), Origin.CONFIGURED)
    keys = keys_of(shop() | {"shops": numbered(5, first=5000)}, {"orders": {"foreign_keys": (key,)}})
    assert links(keys) == {"orders.customer_id -> shops.id": 2000}


def test_a_configured_key_without_its_parent_is_not_evaluated():
    key = ForeignKey(("customer_id",), "crm.people", ("id",), Origin.CONFIGURED)
    [skipped] = keys_of(shop(), {"orders": {"foreign_keys": (key,)}})["orders"].not_evaluated
    assert (skipped.columns, "crm.people" in skipped.reason) == (("customer_id",), True)


def test_a_check_of_recent_rows_says_what_it_left_out():
    with surveyed(shop(orphans=7), grain="day") as subjects:
        subjects["orders"] = replace(subjects["orders"], plan=ReadingPlan(keys_since=slot(89) * 86400))
        [_, check] = measured(subjects)["orders"].checks
    assert check.violations == {}
    assert check.left_out.startswith("rows before Tue 31 Mar 2026")


def test_a_dry_run_withholds_one_query_for_each_key():
    with surveyed(shop(orphans=7)) as subjects:
        withheld = subjects["orders"].engine.withheld = []
        assert links(measured(subjects)) == {"orders.customer_id -> customers.id": 0}
    assert len(withheld) == 3


def test_queries_grow_with_the_tables_and_not_with_their_pairs():
    names = [f"{first}{second}thing" for first in "bcdfgh" for second in "aeiou"]
    tables = {
        name: numbered(40, **{f"{names[i - 1]}_id": ids(40, 40)}, rating=ids(5, 40)) for i, name in enumerate(names)
    }
    with surveyed(tables) as subjects:
        withheld = subjects[names[0]].engine.withheld = []
        assert len(links(measured(subjects))) == len(names)
    assert len(withheld) == 2 * len(names)


def test_only_tables_that_columns_are_named_after_are_opened_as_parents():
    columns = tuple(Column(name, Kind.INTEGER) for name in ("id", "billing_address_id", "cust_id", "user_id"))
    names = ["addresses", "customers", "raw_users", "planets", "ledger"]
    known = TableSettings(foreign_keys=(ForeignKey(("id",), "Ledger", ("id",)),))
    assert likely_parents(Table("orders", "orders", columns), known, names) == [*sorted(set(names) - {"planets"})]
