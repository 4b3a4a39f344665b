"""The scan's array code is written for speed. Here it has to agree with scipy and statsmodels."""

from datetime import UTC
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from profiler.baselines.emptiness import empty_chances
from profiler.baselines.holidays import infer_country
from profiler.baselines.online_scoring import score_online
from profiler.baselines.peers import condition
from profiler.baselines.rhythm import Rhythm
from profiler.baselines.series import Signal
from profiler.baselines.smoothers import Smoothers
from profiler.baselines.tails import binomial_surprise, limit_for, poisson_surprise
from profiler.model.calendar import Grain
from profiler.model.partitions import Partitions, partition_start


def rhythm_of(length, grain=Grain.DAY):
    return Rhythm(Partitions(grain, UTC, partition_start(np.arange(length + 1), grain)))


def test_each_smoother_is_a_damped_holt_winters_model():
    length, settled = 300, 140  # a weekday learns faster in its first weeks
    rhythm, days = rhythm_of(length), np.arange(length)
    values = (5 + 0.01 * days - 0.8 * (days % 7 > 4) + np.random.default_rng(0).normal(0, 0.1, length))[:, None]
    bank = Smoothers(rhythm, values[:14], days[:14, None], np.array([1e-9]))

    def walk(indexes):
        for index in indexes:
            blend = bank.forecast(index)[0]
            assert bank._forecasts.min() - 1e-9 <= blend <= bank._forecasts.max() + 1e-9
            yield bank._forecasts[:, 0].copy()
            bank.learn(index, values[index], np.ones(1))

    list(walk(range(14, settled)))
    levels, trends = bank._level[:, 0].copy(), bank._trend[:, 0].copy()
    seasons = bank._effects[bank._rows[settled : settled + 7], 0]
    ours = np.array(list(walk(range(settled, length))))
    before = bank._trend.max()
    bank.learn(length - 1, values[-1], np.zeros(1))
    damping = bank._trend.max() / before

    rates = np.hstack([bank._level_rate, bank._trend_rate / damping, bank._season_rates[-1]])
    assert (rates > 0).all(axis=1).any() and 0 < damping < 1
    for smoother, its_rates in enumerate(rates):
        start = {"initial_level": levels[smoother], "initial_trend": trends[smoother] / damping}
        shape = {"trend": "add", "damped_trend": True, "seasonal": "add", "seasonal_periods": 7}
        model = ETSModel(
            values[settled:, 0], initialization_method="known", initial_seasonal=seasons[:, smoother], **start, **shape
        )
        assert ours[:, smoother] == pytest.approx(model.smooth([*its_rates, damping]).fittedvalues, abs=1e-9)


@pytest.mark.parametrize("chance", [0.05, 1e-3, 1e-6, 1e-12])
def test_a_limit_is_the_normal_quantile(chance):
    assert limit_for(chance) == pytest.approx(stats.norm.isf(chance / 2))


def assert_is_the_tail(surprise, counts, usual, likeliest):
    """Exactly the root of the likelihood ratio, and close to the deviations that the exact tail stands for."""
    root = np.sign(counts - usual.mean()) * np.sqrt(2 * np.abs(likeliest.logpmf(counts) - usual.logpmf(counts)))
    assert surprise == pytest.approx(root, abs=1e-4)
    # The chances with and without the count itself lie on either side.
    is_judged = (np.abs(surprise) < 7) & (counts > 0)
    assert (stats.norm.isf(usual.sf(counts - 1)) <= surprise + 1e-4)[is_judged].all()
    assert (stats.norm.isf(usual.sf(counts)) >= surprise - 1e-4)[is_judged].all()


@pytest.mark.parametrize("expected", [0.2, 3, 40, 5000])
def test_a_poisson_surprise_follows_the_exact_tail(expected):
    counts = np.arange(2 * int(expected) + 20.0)
    surprise = poisson_surprise(counts, np.array(expected))
    assert_is_the_tail(surprise, counts, stats.poisson(expected), stats.poisson(counts))


@pytest.mark.parametrize(("trials", "share"), [(10, 0.5), (30, 0.02), (200, 0.9), (10_000, 0.001)])
def test_a_binomial_surprise_follows_the_exact_tail(trials, share):
    counts = np.arange(trials + 1.0)
    surprise = binomial_surprise(counts, np.array(trials), np.array(share))
    assert_is_the_tail(surprise, counts, stats.binom(trials, share), stats.binom(trials, counts / trials))


def test_bands_from_few_values_widen_as_students_t_does():
    values, limits = np.random.default_rng(0).uniform(-1, 1, 200), (3.0, 4.0)
    baselines = score_online([Signal(values, limit, 1e-3) for limit in limits], rhythm_of(len(values)))
    narrow, wide = ((it.upper - it.expected) / it.deviation for it in baselines)

    def degrees(index):
        """Of freedom, at which the narrow band is Student's."""
        return optimize.brentq(lambda it: stats.t.isf(stats.norm.sf(limits[0]), it) - narrow[index], 1, 1e6)

    for index in (25, 40, 70):
        assert index / 2 < degrees(index) < index
        assert wide[index] == pytest.approx(stats.t.isf(stats.norm.sf(limits[1]), degrees(index)), rel=0.04)


@pytest.mark.parametrize("spells", [3, 6, 20])
def test_quiet_days_at_random_seldom_suggest_a_country(spells):
    days, rng = np.arange("2025-01-01", "2026-01-01", dtype="datetime64[D]"), np.random.default_rng(spells)
    found = [infer_country(days, rng.permutation(len(days)) < spells) for _ in range(40)]
    assert sum(map(bool, found)) <= 1


@pytest.mark.parametrize("expected", [1, 3, 8])
@pytest.mark.parametrize("excess", [0, 0.4, 1.0])
def test_the_chance_of_an_empty_partition_is_poisson_lognormal(expected, excess):
    """Half of the noise in `excess` of Poisson's moves the level."""
    means, deviations = np.full(1, float(expected)), np.full(1, np.sqrt(1 / expected + excess**2))
    [chance] = empty_chances(means, means, deviations, rhythm_of(1, Grain.WEEK), np.zeros(1, dtype=bool)).chance
    exact = stats.norm.expect(lambda it: stats.poisson.pmf(0, expected * np.exp(it * excess / 2)), lb=-10, ub=10)
    assert chance == pytest.approx(exact, rel=1e-3)


def test_peers_foretell_what_least_squares_does_and_strangers_nothing():
    random, rhythm = np.random.default_rng(0), rhythm_of(140)
    companion, peer, stranger, noise = random.uniform(-1.7, 1.7, (4, 140))
    target = 0.6 * companion + 0.7 * peer + 0.3 * noise
    series = [SimpleNamespace(surprise=it, flags=np.zeros(140)) for it in (target, peer, stranger)]
    foretold, _, unrelated = condition(series, [[companion]] * 3, rhythm)

    inputs, last = np.column_stack([companion, peer, stranger]), 140 - rhythm.warm_up
    fit = OLS(target[:last], inputs[:last]).fit()
    # Ours is a ridge regression, which shrinks the slopes by a few percent.
    assert foretold.shift[last:] == pytest.approx(fit.predict(inputs[last:]), rel=0.07, abs=0.02)
    assert foretold.noise[last:] == pytest.approx(np.sqrt(fit.scale), rel=0.05)
    assert np.isnan(unrelated.shift).all()
