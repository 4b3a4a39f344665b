"""A table with text, ids and segments, and faults in it that totals hide."""

import numpy as np
import pandas as pd

from tests.detection.tables import DAY, START, orders, some, weekly

DAYS = 45
_HOURS = np.array([1, 1, 1, 1, 1, 2, 3, 5, 8, 10, 11, 11, 11, 11, 10, 10, 9, 9, 9, 8, 7, 5, 3, 2])


def shop(days=DAYS):
    table, rng = orders(weekly(days, 400, 400)).drop(columns="coupon"), np.random.default_rng(3)
    size, sizes = len(table), 1 / np.arange(4, 24)
    seconds = (3600 * (rng.choice(24, size, p=_HOURS / _HOURS.sum()) + rng.random(size))).astype(int)
    return table.assign(
        ordered_at=np.sort(table.ordered_at.dt.normalize() + pd.to_timedelta(seconds, unit="s")),
        ref="ORD-" + pd.Series(rng.integers(10**7, 10**8, size)).astype(str),
        email="user" + pd.Series(rng.integers(1000, 9999, size)).astype(str) + "@example.com",
        tenant_id=rng.choice(range(101, 121), size, p=sizes / sizes.sum()),
        quantity=rng.geometric(0.4, size),
        is_verified=rng.random(size) < 0.8,
        weight=np.where(rng.random(size) < 0.004, np.nan, rng.normal(100, 15, size).round(1)),
    )


def _edited(column, share, new):
    return lambda table, when, _=None: table.assign(
        **{column: table[column].mask(some(when, share), new(table[column]))}
    )


def _in_tenant(column, new):
    def damage(table, when, tenant=103):
        return table.assign(**{column: table[column].mask(when & (table.tenant_id == tenant), new(table[column]))})

    return damage


def _renumbered(table):
    return table.sort_values("ordered_at", ignore_index=True).assign(order_id=range(1, len(table) + 1))


def _replayed(table, when):
    yesterday = table[(table.ordered_at - START) // DAY == DAYS - 2]
    return _renumbered(pd.concat([table[~when], yesterday.assign(ordered_at=yesterday.ordered_at + DAY)]))


def _a_moment_later(rows):
    return rows.ordered_at + pd.Timedelta(seconds=2)


def _shifted(times):
    return times.dt.normalize() + (times - times.dt.normalize() + pd.Timedelta(hours=5)) % DAY


# Each with words of its sentence, and its offending rows as a share of one day's.
FAULTS = {
    "case": (_edited("ref", 0.1, lambda it: it.str.lower()), "no longer look like AAA-99999999", 0.1),
    "padding": (_edited("email", 0.1, lambda it: it + " "), "padded with spaces", 0.1),
    "cut short": (_edited("ref", 0.2, lambda it: it.str[:9]), "9 characters long", 0.2),
    "prefix": (_edited("ref", 0.2, lambda it: "INV" + it.str[3:]), "a new prefix", 0.2),
    "garbled": (_edited("email", 0.1, lambda it: "uÃ©" + it.str[3:]), "garbled", 0.1),
    "placeholder": (_edited("email", 0.1, lambda _: "undefined"), "placeholder", 0.1),
    "default": (_edited("email", 0.35, lambda _: "user1234@example.com"), "value of email", 0.35),
    "flag": (_edited("is_verified", 0.6, lambda _: False), "is_verified", 0.68),
    "decimals": (_edited("amount", 1, lambda it: it.round()), "whole numbers", 1),
    "cap": (_edited("amount", 1, lambda it: it.clip(upper=46.5)), "stop at 46.5", 0.25),
    "sentinel": (_edited("quantity", 0.035, lambda _: -1), "edge of its range", 0.025),
    "swap": (lambda t, when: t.assign(ref=t.ref.mask(when, t.email), email=t.email.mask(when, t.ref)), "Likewise", 1),
    "time zone": (_edited("ordered_at", 1, _shifted), "5 hours later", 1),
    "resent": (lambda t, when: _renumbered(pd.concat([t, t[some(when, 0.15)]])), "copies of other rows", 0.3),
    "replayed": (_replayed, "copies of the previous day's", 1),
    "holes": (lambda t, when: t[~some(when, 0.12)], "sequence of order_id", 0.11),
    "segment tripled": (_in_tenant("amount", lambda it: it * 3), "one value of tenant_id, amount is", 0.09),
    "segment null": (_in_tenant("weight", lambda _: None), "weight", 0.09),
    "segment stops": (
        lambda t, when, tenant=103: _renumbered(t[~(when & (t.tenant_id == tenant))]),
        "no rows with one value of tenant_id",
        14 * 0.09,
    ),
}
FAULTS |= {
    "prefix past a mark": (
        lambda t, when: t.assign(ref=("cs_live_" + t.ref.str[4:]).mask(when, "cs_test_" + t.ref.str[4:])),
        "a new prefix",
        1,
    ),
    "date default": (
        lambda t, when: t.assign(born=(START - t.order_id % 9000 * DAY - 7000 * DAY).mask(when, pd.Timestamp(0))),
        "placeholder date",
        1,
    ),
    "resent a moment later": (
        lambda t, when: _renumbered(pd.concat([t, t[some(when, 0.15)].assign(ordered_at=_a_moment_later)])),
        "apart from order_id and ordered_at",
        0.3,
    ),
}
