"""The statistics, against counting every outcome and against SciPy."""

import itertools
import math

import numpy as np
import pytest

from helloagents_lite.evaluation import (
    bootstrap_interval,
    paired_difference,
    pass_at_k,
    pass_hat_k,
    wilson_interval,
)


@pytest.mark.parametrize("trials", range(1, 8))
def test_pass_rates_agree_with_counting_every_choice_of_tries(trials):
    for successes, k in itertools.product(range(trials + 1), range(1, trials + 1)):
        choices = list(itertools.combinations([n < successes for n in range(trials)], k))
        assert pass_at_k(trials, successes, k) == pytest.approx(np.mean([*map(any, choices)]))
        assert pass_hat_k(trials, successes, k) == pytest.approx(np.mean([*map(all, choices)]))


def test_pass_rates_take_a_tables_sums_and_large_counts():
    assert pass_hat_k(np.int64(4), np.float64(2.0), 2) == pytest.approx(1 / 6)
    assert pass_at_k(5000, 1, 2500) == pytest.approx(0.5)


def test_three_out_of_three_is_not_a_certainty():
    assert bootstrap_interval([True] * 3) == wilson_interval(3, 3)
    assert bootstrap_interval([0] * 3).high > 0.5
    assert 0 <= bootstrap_interval([1, 1, 0.75]).low < 0.75
    for a, b in [([1, 1, 1], [0, 0, 0]), ([1, 1, 1], [1, 1, 1]), ([5, 5, 4], [4, 3, 3])]:
        gain, low, high = paired_difference(a, b)
        assert low < 0 < high and low <= gain <= high
    assert paired_difference([1] * 8, [0] * 8).low > 0


@pytest.mark.parametrize("n", [3, 10])
def test_small_samples_intervals_hold_the_truth_as_often_as_they_say(n):
    chance = np.random.default_rng(0)
    means = [bootstrap_interval(chance.normal(9, 2, n), resamples=200) for _ in range(200)]
    assert np.mean([low <= 9 <= high for _, low, high in means]) > 0.9
    passes = chance.random((200, 2, n)) < [[0.95], [0.85]]
    gains = [paired_difference(a, b, resamples=200) for a, b in passes]
    assert np.mean([low <= 0.1 <= high for _, low, high in gains]) > 0.9


def test_pairing_sees_a_gain_that_separate_intervals_hide():
    before = np.linspace(0, 1, 30)
    after = before + np.tile([0.04, 0.06], 15)
    assert bootstrap_interval(after).low < bootstrap_interval(before).high
    assert paired_difference(after, before) == pytest.approx((0.05, 0.046, 0.054), abs=0.001)


def test_a_seed_repeats():
    values = np.arange(300) ** 0.5
    assert (
        bootstrap_interval(values)
        == bootstrap_interval(values)
        != bootstrap_interval(values, seed=1)
    )


@pytest.mark.full
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_intervals_agree_with_scipy(confidence):
    from scipy import stats

    for successes, n in [(0, 1), (0, 20), (7, 20), (20, 20), (420, 1000)]:
        theirs = stats.binomtest(successes, n).proportion_ci(confidence, method="wilson")
        assert wilson_interval(successes, n, confidence)[1:] == pytest.approx(tuple(theirs))
    a, b = np.random.default_rng(1).exponential(size=(2, 150))
    options = {"confidence_level": confidence, "method": "percentile", "rng": 2}
    theirs = stats.bootstrap([a], np.mean, **options).confidence_interval
    assert bootstrap_interval(a, confidence)[1:] == pytest.approx(tuple(theirs), abs=0.01)
    theirs = stats.bootstrap([a, b], lambda x, y: x.mean() - y.mean(), paired=True, **options)
    ours = paired_difference(a, b, confidence)
    assert ours[1:] == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (wilson_interval, (3, 2), "not possible"),
        (wilson_interval, (0, 0), "not possible"),
        (wilson_interval, (1, 2, 95), "such as 0.95"),
        (bootstrap_interval, ([],), "at least one"),
        (bootstrap_interval, ([1, None, math.nan],), "2 of the 3 scores are missing"),
        (bootstrap_interval, ([5, 5, 5],), "All 3 values are 5"),
        (paired_difference, ([0.3, 0.4], [0.1, 0.2]), "All 2 values are 0.2"),
        (paired_difference, ([1, 0], [1]), "cannot be paired"),
        (pass_at_k, (4, 2, 5), "k must be"),
        (pass_hat_k, (4, 0.5, 1), "not possible"),
    ],
)
def test_impossible_input_is_refused(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
