"""The shop's two tables whose rows change: one as Fivetran upserts it, and one as Debezium logs it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from examples.shop.dice import Dice

HOUR = 3600


def returns(dice: Dice, days: pd.DatetimeIndex, now: pd.Timestamp) -> pd.DataFrame:
    """A parcel comes back within five days, and is refunded within two more. The connector syncs every hour."""
    requested = dice.times("returns", days, (48, 44, 42, 40, 38, 30, 34))
    count = len(requested)
    received = requested + pd.to_timedelta(dice.between("parcel", count, 24 * HOUR, 120 * HOUR), unit="s")
    refunded = received + pd.to_timedelta(dice.between("refund", count, HOUR, 48 * HOUR), unit="s")
    syncs = [times.ceil("h") for times in (requested, received, refunded)]
    stage = np.sum([times <= now for times in syncs], axis=0) - 1
    value = dice.stream("returned value").lognormal(3.4, 0.4, count).round(2)
    table = pd.DataFrame(
        {
            "return_id": 30_001 + np.arange(count),
            "requested_at": requested,
            "status": np.array(["requested", "received", "refunded"])[stage],
            "goods_value": value,
            "refund_amount": np.where(stage == 2, value, np.nan),
            "_fivetran_synced": np.choose(stage.clip(0), syncs),
        }
    )
    return table[stage >= 0].reset_index(drop=True)


def baskets(dice: Dice, days: pd.DatetimeIndex, now: pd.Timestamp) -> pd.DataFrame:
    """A row for each change: most baskets grow once, and all are deleted when they are paid for or expire."""
    opened = dice.times("baskets", days, (62, 58, 56, 55, 50, 44, 56))
    count = len(opened)
    grown = opened + pd.to_timedelta(dice.between("second item", count, 60, 6 * HOUR), unit="s")
    closed = grown + pd.to_timedelta(dice.between("basket closed", count, 60, 48 * HOUR), unit="s")
    total = dice.stream("basket total").lognormal(3.2, 0.4, count).round(2)
    first = pd.DataFrame({"basket_id": 200_001 + np.arange(count), "opened_at": opened, "total": total})
    changes = pd.concat(
        [
            first.assign(at=opened, __op="c"),
            first.assign(total=(1.6 * total).round(2), at=grown, __op="u")[dice.uniform("grows", count) < 0.7],
            first[["basket_id"]].assign(at=closed, __op="d"),
        ]
    )
    changes = changes[changes["at"] <= now].sort_values(["at", "basket_id"], ignore_index=True)
    changes["__source_ts_ms"] = changes.pop("at").astype("datetime64[ms]").astype("int64")
    return changes
