"""Which business is landed by which loader."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from benchmarks.landings import home_made, tools
from benchmarks.landings.businesses import ACCOUNTS, INVOICES, ORDERS, PLAYS, SHIPMENTS, SUBSCRIPTIONS, TICKETS
from benchmarks.landings.feeds import Loader
from benchmarks.landings.writes import Business

Group = Mapping[Loader, Sequence[Business]]

FIRST: Group = {
    home_made.REPLICA: (ORDERS, SUBSCRIPTIONS),
    tools.FIVETRAN: (ORDERS, SUBSCRIPTIONS),
    tools.FIVETRAN_HISTORY: (ORDERS, SUBSCRIPTIONS),
    tools.AIRBYTE_APPEND: (ORDERS, SUBSCRIPTIONS),
    tools.AIRBYTE_RAW: (ORDERS, SUBSCRIPTIONS),
    tools.DEBEZIUM: (ORDERS, SUBSCRIPTIONS),
    home_made.DAILY_SNAPSHOTS: (SUBSCRIPTIONS,),
    home_made.RELOADED_AS_TEXT: (ORDERS, SUBSCRIPTIONS),
}
SECOND: Group = {
    tools.STITCH: (TICKETS, PLAYS),
    tools.MELTANO: (INVOICES, ACCOUNTS),
    tools.DLT_MERGE: (SHIPMENTS, PLAYS),
    tools.DLT_SCD2: (TICKETS, ACCOUNTS),
    tools.DMS: (SHIPMENTS, PLAYS),
    tools.DBT_SNAPSHOT: (INVOICES,),
    tools.AIRBYTE_DEDUP: (ACCOUNTS,),
    tools.AIRBYTE_REFRESH: (INVOICES,),
    home_made.AUDIT_TRIGGER: (TICKETS, INVOICES),
    home_made.ODD_UPSERT: (SHIPMENTS, TICKETS, INVOICES),
    home_made.NUMBERED_VERSIONS: (SHIPMENTS, ACCOUNTS),
    home_made.WEEKLY_DUMPS: (ACCOUNTS, TICKETS),
    home_made.REBUILT: (SHIPMENTS,),
}
GROUPS = {"first": FIRST, "second": SECOND}
