"""Each story ends differently if one of the conditions that excuse, soften or add a flag is taken out."""

from datetime import timedelta

import holidays
import numpy as np
import pandas as pd
import pytest

from tests.detection.tables import DAY, START, alarms, day, on, orders, scan, some, story, utc, weekly

HOUR = timedelta(hours=1)
GOOD_FRIDAY, MAY_DAY = 102, 119


def amounts(counts, seed=0, **options):
    return orders(counts, seed, **options).drop(columns=["region", "coupon"])


def days_of(table):
    return (table.ordered_at - START).dt.days.to_numpy()


def among(table, days):
    return np.isin(days_of(table), list(days))


def dice(seed=0):
    return np.random.default_rng(seed)


def told(table, days, **options):
    """The worst severity of the alarms that begin on each day."""
    found = sorted(alarms(scan(table, days, history="all", **options)), key=lambda finding: finding.severity.rank)
    return {(finding.start - utc(START)).days: finding.severity for finding in found}


def symptoms(table, days, **options):
    return {finding.symptom for finding in alarms(scan(table, days, **options))}


def scaled(table, factors):
    """With the amounts of some days multiplied."""
    return table.assign(amount=table.amount * pd.Series(days_of(table), table.index).map(factors).fillna(1))


def counts_with(days, changes, rows=400):
    counts = weekly(days, rows, rows).astype(float)
    counts[list(changes)] *= list(changes.values())
    return counts


# Bands


def is_last_spike_reported(days, factor):
    counts = 200 * dice().lognormal(0, 0.08, days[-1] + 2)
    counts[days] = 200 * factor
    return days[-1] in told(amounts(counts), len(counts))


def test_a_table_that_often_spikes_gets_room_to_but_not_for_any_spike():
    assert [is_last_spike_reported([20, 33, 45, 58], factor) for factor in (1.45, 3)] == [False, True]


def test_one_spike_of_several_days_earns_no_room():
    assert is_last_spike_reported([30, 31, 32, 58], 1.5)


def test_a_share_that_is_still_but_for_its_bursts_gets_room_for_them():
    table = orders(weekly(60, 400, 400))
    assert 58 not in told(table.assign(region=table.region.mask(some(among(table, (20, 33, 45, 58)), 0.05))), 60)


def test_a_rise_that_has_often_come_is_no_error():
    spikes = dict.fromkeys((20, 33, 45, 58), 3)
    for table in (amounts(counts_with(60, spikes)), scaled(amounts(weekly(60)), spikes)):
        found = told(table, 60)
        assert (found[20], found[58]) == ("error", "warn")


def test_a_fault_that_eases_but_goes_on_is_reported_to_its_end():
    counts = 500 * dice().lognormal(0, 0.09, 60)
    counts[56:] = 500 * np.array([0.62, 0.78, 0.78, 0.62])
    assert story(scan(amounts(counts), 60)) == [("row_count", "warn", 56, 4)]


def test_a_small_lasting_change_is_learned_sooner_than_a_large_one():
    for factor, days in ((0.72, 4), (0.4, 7)):
        [shift] = alarms(scan(amounts(counts_with(60, dict.fromkeys(range(40, 60), factor), 2000)), 60))
        assert shift.end - shift.start == days * DAY


def test_a_table_that_turns_wild_as_it_grows_is_not_held_to_its_old_calm():
    counts = np.r_[weekly(40, 200, 200), 1500 * dice().lognormal(0, 0.3, 40)]
    assert len(told(amounts(counts), 80)) <= 2


def test_a_day_of_the_week_that_is_noisy_gets_a_wider_band():
    counts = 300 * dice().lognormal(0, np.where(np.arange(130) % 7 == 6, 0.3, 0.02))
    assert not told(amounts(counts), 130).keys() & {118, 125}


def test_growth_in_the_warm_up_is_not_taken_for_noise():
    counts = 300 * 1.035 ** np.arange(17)
    counts[15] *= 0.7
    assert list(told(amounts(counts), 17)) == [15]


def test_a_fault_in_the_warm_up_does_not_blind_the_days_after_it():
    assert told(amounts(counts_with(20, {9: 0.1, 18: 0.5})), 20) == {9: "error", 18: "error"}


def test_a_launch_that_levels_off_is_no_drop():
    assert told(amounts(50 * 1.15 ** np.arange(40).clip(max=13)), 40) == {}


# The calendar


def test_a_new_weekly_peak_is_believed_after_three():
    assert list(told(amounts(counts_with(100, dict.fromkeys(range(44, 100, 7), 3))), 100)) == [44, 51, 58]


def test_a_peak_on_the_first_working_day_is_learned():
    firsts = (pd.date_range("2025-02-01", periods=9, freq="BMS") - START).days
    assert list(told(amounts(counts_with(280, dict.fromkeys(firsts, 3))), 280)) == list(firsts[:2])


def test_a_peak_at_the_end_of_each_quarter_is_learned():
    ends = (pd.date_range(START, periods=3, freq="QE") - START).days
    assert list(told(amounts(counts_with(280, dict.fromkeys(ends, 3))), 280)) == list(ends[:2])


def test_a_monthly_table_learns_its_quarters():
    months = pd.date_range("2024-01-01", periods=24, freq="MS")
    rows = np.where((months.month % 3 == 0) & (months > "2024-09-01"), 300, 100)
    found = alarms(scan(pd.DataFrame({"booked_on": months.repeat(rows), "amount": 5.0}), 365))
    assert [finding.start.month for finding in found] == [12, 3]


def test_a_yearly_event_may_come_53_weeks_later():
    assert list(told(amounts(counts_with(420, {40: 3, 411: 3}, 150)), 420)) == [40]


def test_a_yearly_closure_is_an_alarm_once():
    assert list(told(amounts(counts_with(420, {40: 0, 405: 0}, 150)), 420)) == [40]


def test_holidays_that_are_quiet_in_a_country_that_nobody_named():
    quiet = [(date - START.date()).days for date in holidays.country_holidays("US", years=2025)]
    assert told(amounts(counts_with(360, {number: 0.4 for number in quiet if number > 0})), 360) == {}


def test_a_holiday_may_change_what_is_bought():
    table = scaled(orders(weekly(110)), {GOOD_FRIDAY: 2})
    table["region"] = table.region.mask(on(table, GOOD_FRIDAY) & (table.region == "north"), "south")
    assert (len(alarms(scan(table, 110))), told(table, 110, country="GB")) == (2, {})


def test_a_holiday_does_not_excuse_zeros_in_many_rows():
    table = amounts(weekly(110))
    table["amount"] = table.amount.mask(some(on(table, GOOD_FRIDAY), 0.4), 0)
    assert symptoms(table, 110, country="GB") == {"zeros"}


def test_a_price_may_stand_still_on_a_holiday():
    table = amounts(weekly(110))
    table["amount"] = table.amount.mask(on(table, GOOD_FRIDAY), 33.5)
    assert (symptoms(table, 110), symptoms(table, 110, country="GB")) == ({"frozen"}, set())


def test_a_gap_that_is_mostly_holidays_only_warns():
    christmas = dict.fromkeys((352, 353, 354), 0)
    assert told(amounts(counts_with(358, christmas, 100)), 358, country="GB") == {352: "warn"}


def test_a_few_rows_are_not_too_few_on_days_when_the_table_often_closes():
    closed = dict.fromkeys((GOOD_FRIDAY + 1, GOOD_FRIDAY + 2, MAY_DAY - 1, MAY_DAY - 2), 0)
    assert told(amounts(counts_with(145, closed | {139: 0.05})), 145, country="GB") == {}


# A noisy table


def noisy_nulls(last_days, earlier=(0.62, 0.62, 0.62, 0.6)):
    """Each of four columns has had one borderline burst of nulls, and then a fifth has `last_days`."""
    table = amounts([400] * 80)
    bursts = [*({number: share} for number, share in zip((30, 38, 47, 56), earlier, strict=True)), last_days]
    for name, shares in zip("abcde", bursts, strict=True):
        share = pd.Series(days_of(table)).map(shares).fillna(0.5)
        table[name] = pd.Series("x", table.index).mask(np.arange(len(table)) % 400 < 400 * share)
    return table


def test_a_noisy_table_must_outdo_its_borderline_alarms():
    assert list(told(noisy_nulls({}), 80)) == [30, 38, 47]


def test_a_noisy_table_still_reports_what_is_two_bands_out():
    assert 78 in told(noisy_nulls({78: 0.65}, earlier=[0.645] * 4), 80)


def test_a_noisy_table_still_reports_what_is_gross():
    wild = notes([400] * 80, np.r_[dice().uniform(0.1, 0.3, 78), 0.65, 0.2])
    assert 78 in told(noisy_nulls({}).assign(e=wild.note), 80)


def test_three_odd_hours_in_one_day_do_not_make_a_table_noisy():
    table = hourly([200] * 24 * 20)
    hour, row = np.divmod(np.arange(len(table)), 200)
    for name, odd, missing in zip("abcd", (386, 390, 394, 460), (124, 124, 124, 120), strict=True):
        table[name] = pd.Series("x", table.index).mask(row < np.where(hour == odd, missing, 100))
    assert told(table, 20, grain="hour").keys() == {16, 19}


def test_an_alarm_that_stood_in_a_noisy_table_lasts_while_the_fault_does():
    assert max(found.end for found in alarms(scan(noisy_nulls({77: 0.72, 78: 0.6, 79: 0.6}), 80))) == utc(day(80))


# Peers


def weather(factors, swing=0.15, odd_days=(), outliers=0.0):
    """Four pollutants that rise and fall together. `factors` are theirs on the last of 120 days and on `odd_days`."""
    table, rng = amounts([50] * 120).drop(columns="amount"), dice()
    common = np.r_[rng.normal(0, swing, 119), 0]
    for name, factor in zip("abcd", factors, strict=True):
        level = np.exp(common + rng.normal(0, 0.02, 120))
        level[[*odd_days, 119]] *= factor
        table[f"level_{name}"] = 100 * level[days_of(table)] * rng.lognormal(0, 0.05, len(table))
        table[f"level_{name}"] *= np.where(dice(1).random(len(table)) < outliers, 10, 1)
    return [finding.columns[0] for finding in alarms(scan(table, 120)) if finding.active]


def test_a_move_that_peers_share_is_excused_only_if_it_is_borderline():
    assert weather([1.5] * 4, swing=0.08) == []
    assert len(weather([1.55] * 4, swing=0.04, outliers=0.01)) == 4


def test_only_the_measure_that_left_its_peers_is_blamed():
    assert weather([1.7, 0.78, 1, 1]) == ["level_a"]


def test_a_measure_that_falls_less_than_its_peers_is_no_alarm():
    assert weather([0.75, 0.5, 0.5, 0.5], swing=0.25) == []


def test_a_measure_that_often_leaves_its_peers_gets_room_to():
    assert weather([1.7, 1, 1, 1], odd_days=(20, 45, 70)) == []


def test_a_small_move_against_its_peers_is_no_alarm():
    assert weather([1.18, 0.8, 0.8, 0.8]) == []


# Luck and heavy tails


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_a_few_heavy_tailed_rows_a_day_raise_no_alarm(seed):
    table, rng = amounts(weekly(200, 6, 6), seed), dice(seed)
    for name in "abcd":
        table[f"cost_{name}"] = rng.lognormal(3, 1.5, len(table))
        table[f"refund_{name}"] = rng.pareto(2, len(table)) * (rng.random(len(table)) < 0.3)
        table[f"items_{name}"] = rng.poisson(2, len(table))
        table[f"profit_{name}"] = rng.normal(1, 10, len(table))
        table[f"note_{name}"] = pd.Series("x", table.index).mask(rng.random(len(table)) < 0.3)
    assert told(table, 200, grain="day") == {}


def test_one_large_order_is_no_alarm_unless_it_dwarfs_every_other():
    table = amounts(weekly(60, 40, 40))
    last = table.index == len(table) - 1
    assert [symptoms(table.assign(amount=table.amount.mask(last, size)), 60) for size in (1500, 9000)] == [
        set(),
        {"one_row"},
    ]


def test_some_of_many_rows_that_shrink_a_hundredfold():
    table = amounts(weekly(60))
    assert list(told(table.assign(amount=table.amount.mask(some(on(table, 59), 0.06), table.amount / 100)), 60)) == [59]


def test_one_tiny_value_among_a_few_is_no_alarm():
    table = amounts(weekly(60, 50, 50))
    table.loc[table.index[-1], "amount"] = 0.01
    assert told(table, 60) == {}


@pytest.mark.parametrize(
    ("counts", "last"), [([1, 2, 1, 3, 1, 2, 2, 1, 4, 1], [900]), ([2, 4, 1, 3, 6, 2, 5, 1, 4, 2], [180, 200])]
)
def test_a_large_order_or_two_on_a_slow_day_are_no_alarm(counts, last):
    table = amounts(counts * 6)
    table.loc[on(table, 59), "amount"] = last
    assert told(table, 60, grain="day") == {}


def test_a_first_frost_is_no_error():
    table, level = amounts([24] * 60), np.r_[dice().normal(5, 0.5, 59), -3]
    assert told(table.assign(amount=level[days_of(table)] + dice().normal(0, 0.3, len(table))), 60) == {59: "warn"}


def test_a_hundredfold_is_an_error_however_wild_the_past():
    table = amounts(weekly(60))
    table = scaled(table, dict(enumerate(dice().lognormal(0, 0.7, 59))) | {59: 100})
    assert told(table, 60) == {59: "error"}


def test_whole_numbers_that_move_by_a_few_may_come_to_rest():
    table = amounts([1] * 80)
    assert told(table.assign(amount=500 + np.cumsum(np.r_[dice().integers(1, 6, 74), [0] * 6])), 80) == {}


def test_a_measure_that_is_sometimes_all_zero_is_not_frozen():
    table = amounts(weekly(60))
    assert symptoms(table.assign(amount=table.amount.mask(on(table, 59), 0)), 60) == {"zeros"}


def test_a_price_that_often_rests_is_not_frozen_by_a_longer_rest():
    table, steps = amounts([1] * 120), dice().normal(0, 0.5, 120) * (dice(1).random(120) < 0.6)
    assert told(table.assign(amount=100.5 + np.cumsum(steps * (np.arange(120) < 105))), 120) == {}


# Units


def test_a_count_that_leaps_tenfold_is_still_a_count():
    table = amounts([10] * 60)
    table["amount"] = (table.amount * np.where(on(table, 57, 3), 10, 1)).round()
    assert symptoms(table, 60) == {"high"}


def test_some_rows_in_another_unit_are_one_fault_through_a_slow_weekend():
    table = amounts(weekly(70, 300, 12))
    table["amount"] = table.amount.mask(some(on(table, 50, 20), 0.05), table.amount * 100)
    assert [(finding.symptom, finding.active) for finding in alarms(scan(table, 70))] == [("mixed_units", True)]


def test_a_step_to_one_fixed_price_is_no_change_of_unit():
    table = amounts(weekly(60))
    table["amount"] = table.amount.mask(on(table, 57, 3), dice().normal(3300, 1, len(table)))
    assert symptoms(table, 60) == {"high"}


def test_a_surge_that_keeps_climbing_is_no_change_of_unit():
    assert symptoms(scaled(amounts(weekly(60)), {55: 25, 56: 40, 57: 80, 58: 160, 59: 300}), 60) == {"high"}


def test_a_measure_that_has_often_been_halfway_there_has_not_changed_unit():
    table = scaled(amounts(weekly(100)), dict.fromkeys((20, 33, 45, 58, 70), 4) | dict.fromkeys((97, 98, 99), 10))
    assert symptoms(table, 100) == {"high"}


# Nulls


def notes(counts, missing):
    """`missing` maps the days to the share of their rows with no note."""
    table = amounts(counts)
    return table.assign(note=pd.Series("x", table.index).mask(dice(2).random(len(table)) < missing[days_of(table)]))


def test_a_column_that_keeps_dropping_out_stops_being_an_error():
    lapses = (20, 33, 45, 58, 70)
    found = told(notes(weekly(72), np.isin(np.arange(72), lapses)), 72)
    assert [found[number] for number in lapses] == ["error"] * 4 + ["warn"]


def test_a_rise_in_nulls_that_is_barely_outside_the_band_is_no_error():
    assert told(notes([200] * 60, np.r_[dice().uniform(0.15, 0.35, 59), 0.65]), 60) == {59: "warn"}


def test_a_sparse_column_may_have_no_value_on_some_days():
    assert told(notes(weekly(200, 30, 30), np.full(200, 0.93)), 200) == {}
    assert told(notes(weekly(200, 100, 100), np.full(200, 0.86)), 200) == {}


def test_a_column_that_is_filled_in_spells_has_no_outage_between_them():
    assert "error" not in told(notes(weekly(60), np.arange(60) % 10 < 4), 60).values()


def test_a_sparse_column_that_stops_altogether_is_an_outage():
    table = notes(weekly(80), np.r_[np.full(60, 0.88), np.ones(20)])
    assert [finding.active for finding in alarms(scan(table, 80))] == [True]


def test_a_rise_in_nulls_below_the_configured_change_is_no_alarm(tmp_path):
    table, config = notes([1000] * 40, np.r_[np.full(39, 0.05), 0.2]), tmp_path / "dqprofile.yml"
    config.write_text("tables:\n  orders: {checks: {nulls: {min_change: 0.25}}}\n")
    assert (told(table, 40), told(table, 40, config=config)) == ({39: "warn"}, {})


def test_a_column_that_is_blank_every_sunday_has_no_outage_in_a_young_table():
    assert told(notes(weekly(17), np.arange(17) % 7 == 6), 17) == {}


def test_one_null_in_a_small_table_that_had_none_may_be_luck():
    table = notes([30] * 40, np.zeros(40))
    table.loc[table.index[-1], "note"] = None
    assert told(table, 40) == {}


def test_a_panel_whose_members_are_always_the_same_misses_a_few_more():
    table = amounts([20] * 60)
    missing = np.arange(len(table)) % 20 < np.where(on(table, 59), 8, 4)
    assert list(told(table.assign(note=pd.Series("x", table.index).mask(missing)), 60)) == [59]


# Labels


def without_east(table, hidden):
    return table.assign(region=table.region.mask(hidden & (table.region == "east"), "north")).drop(columns="coupon")


def test_a_label_that_comes_and_goes_is_missed_only_on_its_fourth_day_away():
    table = orders(weekly(70))
    assert told(without_east(table, among(table, (8, 16, 24, 32, 40, 48, 56, 57, 58, 59))), 70) == {59: "warn"}


def test_a_label_that_has_lapsed_before_gets_three_days():
    table = orders(weekly(70))
    assert told(without_east(table, among(table, (22, 40))), 70) == {22: "error"}


def test_a_label_may_keep_office_hours_over_a_long_weekend():
    table = orders(weekly(42))
    assert told(without_east(table, (days_of(table) % 7 > 4) | on(table, 39)), 42) == {}


def test_a_label_that_is_absent_on_some_sundays_only():
    table = orders(weekly(180))
    assert told(without_east(table, among(table, (6, 13, 20, 55, 90, 125, 160))), 180) == {}


def test_a_rare_label_is_not_new_and_is_missed_only_if_it_was_dependable():
    table = orders(weekly(60, 3000, 3000)).drop(columns="coupon")
    table["region"] = table.region.mask(some(on(table, 40, 20), 0.004, seed=2), "at sea")
    now_and_then = some(among(table, range(0, 50, 2)), 0.024)
    assert told(table.assign(region=table.region.mask(now_and_then, "abroad")), 60) == {}
    every_day = some(~on(table, 50, 10), 0.012)
    assert told(table.assign(region=table.region.mask(every_day, "abroad")), 60) == {50: "error"}


def test_a_column_that_keeps_getting_new_labels_has_no_news_in_another():
    table = orders(weekly(60)).drop(columns="coupon")
    table["region"] = table.region.mask(some(days_of(table) >= 0, 0.2), [f"batch {n // 10}" for n in days_of(table)])
    assert "new_category" not in symptoms(table, 60)


def test_a_label_that_goes_with_its_rows_is_told_with_the_drop():
    table = orders(weekly(60))
    [drop] = alarms(scan(table[~(on(table, 59) & (table.region == "north"))], 60))
    assert (drop.check, "'north'" in drop.message) == ("row_count", True)


# Gaps


def test_a_table_that_swings_between_busy_and_slow_may_have_an_empty_day():
    counts = np.r_[dice().poisson(8 * dice(1).lognormal(0, 0.9, 120)).clip(1), 0, 8]
    assert told(amounts(counts), 122, grain="day") == {}


def test_a_job_that_writes_one_row_a_day_is_missed_in_its_third_week():
    assert list(told(amounts([1] * 17 + [0, 1]), 19, grain="day")) == [17]


def test_a_small_table_that_often_skips_a_day_is_excused_but_a_large_one_is_not():
    skips = dict.fromkeys((20, 33, 45, 57, 67), 0)
    assert 67 not in told(amounts(counts_with(70, skips, 15)), 70)
    assert told(amounts(counts_with(70, skips, 200)), 70)[67] == "error"


def test_a_second_small_gap_only_warns():
    assert told(amounts(counts_with(70, {45: 0, 67: 0}, 10)), 70) == {45: "error", 67: "warn"}


# Hours


def hourly(counts):
    return amounts(counts, step=HOUR)


def test_an_hour_that_is_lost_again_and_again_stops_being_news():
    counts = dice().poisson(40, 70 * 24)
    counts[[number * 24 + 10 for number in (36, 41, 47, 58, 66)]] = 0
    assert list(told(hourly(counts), 70, grain="day")) == [36, 41, 47]


def test_rows_that_come_in_bursts_leave_no_holes():
    counts = dice().poisson(30 * dice(1).lognormal(0, 0.8, 70 * 24)) * (dice(2).random(70 * 24) > 0.02)
    assert "hours_gap" not in symptoms(hourly(counts), 70, grain="day")


def test_one_reading_an_hour_is_missed_when_it_does_not_come():
    counts = np.ones(40 * 24)
    counts[38 * 24 + 10] = 0
    assert symptoms(hourly(counts), 40, grain="day") == {"hours_gap"}


def stale(counts, hours):
    """The severities of recency, so many hours after the end of `counts`, which are by the hour."""
    result = scan(hourly(counts), 0, hours=len(counts) + hours, grain="day")
    return [finding.severity for finding in alarms(result) if finding.check == "recency"]


def test_a_feed_may_be_loaded_every_six_hours():
    counts = dice().poisson(40, 50 * 24 + 12)
    assert (stale(counts, 6), stale(counts, 10)) == ([], ["warn"])


def test_an_evening_without_the_last_few_rows_is_no_stop():
    counts = np.tile([0] * 8 + [30] * 10 + [1] * 5 + [0], 50)
    counts[counts == 30] *= dice().integers(1, 3, 500)
    assert stale(counts[:-6], 12) == []


def test_a_feed_with_long_lulls_is_not_stale_after_another():
    counts = dice().poisson(20, 50 * 24 + 14)
    for number in (24, 32, 43):
        counts[number * 24 + 12 : number * 24 + 24] = 0
    assert stale(counts, 10) == []


def test_a_feed_that_stops_late_before_a_closed_weekend_has_lost_too_little_for_an_error():
    counts = dice().poisson(40, 53 * 24 + 19) * (np.arange(53 * 24 + 19) // 24 % 7 < 5)
    assert stale(counts, 36) == ["warn"]
