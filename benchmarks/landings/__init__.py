"""Simulated tables whose rows change, as loaders land them.

A business makes writes, a loader lands them, and a case adds a fault or a harmless event:

    feed = simulate(ORDERS, FIVETRAN, pd.Timestamp("2026-06-04 07:00"))
    feed.table()                        # healthy
    feed.until(two_weeks_ago).table()   # the same table, as it stood then
    CASES["paused"].table(feed)
"""
