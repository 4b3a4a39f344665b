"""The columns and tables that loaders add. They are hints: behaviour decides what kind a table is."""

from __future__ import annotations

from enum import Enum, auto

from profiler.model.table import FieldName, ForeignKey, PrimaryKey, Table


class Role(Enum):
    LOADED = auto()
    CHANGED = auto()  # or the start of a version's validity
    ENDED = auto()  # the end of a version's validity
    CURRENT = auto()
    DELETED = auto()
    OPERATION = auto()
    POSITION = auto()  # in the source's own log
    OTHER = auto()


# AWS DMS lets its users name its columns, so it has none here.
# For each loader, what all of its columns begin with, and the rest of the names of those that have a role.
_LOADERS: dict[tuple[str, str], dict[str, Role]] = {
    ("Fivetran", "_fivetran_"): {
        "synced": Role.LOADED,
        "start": Role.CHANGED,
        "end": Role.ENDED,
        "active": Role.CURRENT,
        "deleted": Role.DELETED,
    },
    ("Airbyte", "_airbyte_"): {
        "extracted_at": Role.LOADED,
        "emitted_at": Role.LOADED,
        "start_at": Role.CHANGED,
        "end_at": Role.ENDED,
        "active_row": Role.CURRENT,
    },
    ("Airbyte", "_ab_"): {
        "cdc_updated_at": Role.CHANGED,
        "cdc_deleted_at": Role.DELETED,
        "cdc_lsn": Role.POSITION,
        "cdc_log_pos": Role.POSITION,
    },
    ("Stitch or Meltano", "_sdc_"): {"batched_at": Role.LOADED, "deleted_at": Role.DELETED},
    ("dlt", "_dlt_"): {"load_id": Role.LOADED, "valid_from": Role.CHANGED, "valid_to": Role.ENDED},
    ("Debezium", "__"): {
        "source_ts_ms": Role.CHANGED,
        "ts_ms": Role.LOADED,
        "op": Role.OPERATION,
        "deleted": Role.DELETED,
        "lsn": Role.POSITION,
        "source_lsn": Role.POSITION,
    },
    ("Hevo", "__hevo__"): {"ingested_at": Role.LOADED, "marked_deleted": Role.DELETED},
    ("PeerDB", "_peerdb_"): {"synced_at": Role.LOADED, "is_deleted": Role.DELETED},
    ("dbt snapshots", "dbt_"): {
        "valid_from": Role.CHANGED,
        "valid_to": Role.ENDED,
        "is_deleted": Role.DELETED,
        "scd_id": Role.OTHER,
        "updated_at": Role.OTHER,
    },
}
# Applications use these beginnings too, so only the listed names count.
_SHARED_PREFIXES = ("__", "dbt_")
# These hold the row itself, or tie a nested list to it.
_CONTENT = ("_airbyte_data", "_dlt_parent_id", "_dlt_list_idx", "_dlt_root_id", "_sdc_source_key_", "_sdc_level_")

BOOKKEEPING_TABLES = (
    "_dlt_loads",
    "_dlt_pipeline_state",
    "_dlt_version",
    "fivetran_audit",
    "fivetran_audit_warning",
    "fivetran_api_call",
    "_sdc_rejected",
    "_sdc_primary_keys",
    "awsdms_*",
)


def loader_column(name: str) -> tuple[str, Role] | None:
    """The loader that adds a column of this name, and what for."""
    if isinstance(name, FieldName) and (own := loader_column(name.own)):  # as `_ab_cdc_lsn` in a raw payload
        return own
    name = name.lower()
    if name.startswith(_CONTENT):
        return None
    for (loader, prefix), roles in _LOADERS.items():
        if name.startswith(prefix) and (name[len(prefix) :] in roles or prefix not in _SHARED_PREFIXES):
            return loader, roles.get(name[len(prefix) :], Role.OTHER)
    return None


def role_of(name: str) -> Role | None:
    return found[1] if (found := loader_column(name)) else None


def nested_list_keys(table: Table) -> tuple[PrimaryKey | None, tuple[ForeignKey, ...]]:
    """dlt puts each nested list in a table of its own, `parent__field`, and numbers its items."""
    parent, place = table.find("_dlt_parent_id"), table.find("_dlt_list_idx")
    if not parent or not place or "__" not in table.name:
        return None, ()
    return PrimaryKey((parent, place)), (ForeignKey((parent,), table.name.rpartition("__")[0], ("_dlt_id",)),)
