"""How sure a score is, and how it changes with several tries."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]


class Interval(NamedTuple):
    """An estimate, and the range in which the true value plausibly lies."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.3f} ({self.low:.3f} to {self.high:.3f})"


def wilson_interval(successes: int, n: int, confidence: float = 0.95) -> Interval:
    """Return a success rate with its Wilson interval, which is sound even at 0 or n successes."""
    if not 0 <= successes <= n or n < 1:
        raise ValueError(f"{successes} successes in {n} cases is not possible.")
    z = NormalDist().inv_cdf(1 - _tail(confidence))
    rate = float(successes / n)
    centre = (successes + z**2 / 2) / (n + z**2)
    margin = z * math.sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    low = 0.0 if successes == 0 else float(centre - margin)
    high = 1.0 if successes == n else float(centre + margin)
    return Interval(rate, low, high)


def bootstrap_interval(
    values: Iterable[float], confidence: float = 0.95, resamples: int = 10_000, seed: int = 0
) -> Interval:
    """Return the mean, with an interval from resamples drawn with replacement.

    The values must be independent: with several trials of a case, give each case's mean.
    Passes and fails get the Wilson interval, since every resample of three passes is three passes.
    """
    sample = _scores(values)
    if set(sample) <= {0, 1}:
        return wilson_interval(int(sample.sum()), len(sample), confidence)
    return _bootstrap(sample, confidence, resamples, seed)


def paired_difference(
    a: Iterable[float],
    b: Iterable[float],
    confidence: float = 0.95,
    resamples: int = 10_000,
    seed: int = 0,
) -> Interval:
    """Return the mean of a - b with its interval. Both score the same cases, in the same order."""
    first, second = _scores(a), _scores(b)
    if len(first) != len(second):
        raise ValueError(f"{len(first)} scores cannot be paired with {len(second)}.")
    changes = first - second
    if not set(changes) <= {-1, 0, 1}:
        return _bootstrap(changes, confidence, resamples, seed)
    # An imagined gain and an imagined loss stand for the cases that the sample happened to miss.
    _, low, high = _bootstrap(np.append(changes, [1, -1]), confidence, resamples, seed)
    gain = float(changes.mean())
    return Interval(gain, min(low, gain), max(high, gain))


def pass_at_k(trials: int, successes: int, k: int) -> float:
    """Return the chance that at least one of k tries at a task succeeds."""
    _check_tries(trials, successes, k)
    return 1 - math.comb(int(trials - successes), k) / math.comb(int(trials), k)


def pass_hat_k(trials: int, successes: int, k: int) -> float:
    """Return pass^k, the chance that all of k tries at a task succeed."""
    _check_tries(trials, successes, k)
    return math.comb(int(successes), k) / math.comb(int(trials), k)


def _bootstrap(sample: Scores, confidence: float, resamples: int, seed: int) -> Interval:
    n, mean, tail = len(sample), float(sample.mean()), _tail(confidence)
    if np.allclose(sample, mean, rtol=1e-9, atol=0):
        raise ValueError(
            f"All {n} values are {mean:g}, so nothing shows how far the next could stray. "
            "Count the cases that reach a pass mark, and use wilson_interval."
        )
    if resamples < 1:
        raise ValueError("resamples must be at least 1.")
    random = np.random.default_rng(seed)
    errors = np.array([random.choice(sample, n).mean() - mean for _ in range(resamples)])
    # A few values show their own spread poorly. This allows for that, as Student's t does.
    errors *= np.sqrt(n / random.chisquare(n - 1, resamples))
    ends = np.quantile(mean + errors, [tail, 1 - tail])
    if abs(sample).max() <= 1:  # shares, or changes in shares
        ends = ends.clip(0 if sample.min() >= 0 else -1, 1)
    return Interval(mean, *ends.tolist())


def _check_tries(trials: int, successes: int, k: int) -> None:
    if not 0 <= successes <= trials or successes % 1 or trials % 1:
        raise ValueError(f"{successes} successes in {trials} trials is not possible.")
    if not 1 <= k <= trials:
        raise ValueError(f"k must be from 1 to the number of trials, {trials}, and it is {k}.")


def _tail(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"Give confidence as a share, such as 0.95, and not {confidence}.")
    return (1 - confidence) / 2


def _scores(values: Iterable[float]) -> Scores:
    scores = np.array(list(values), dtype=float)
    if scores.ndim != 1 or not len(scores):
        raise ValueError("Give one score for each case, and at least one.")
    if missing := np.count_nonzero(~np.isfinite(scores)):
        raise ValueError(
            f"{missing} of the {len(scores)} scores are missing. "
            "Run those cases again, or leave them out and report how many they were."
        )
    return scores
