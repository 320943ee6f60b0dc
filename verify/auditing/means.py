"""The mean energy and magnetisation of a run, against exact values or else perfect samples.

The standard error takes the larger of the run's variance and the model's. That makes the test safe
against rare events: a run that met one has a large variance of its own, and one that met none is
still allowed the model's.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy

from exact.base.numbers import Floats
from exact.estimation.correlation import Traces
from exact.sampling.perfect import perfect_samples
from verify.auditing import reference
from verify.auditing.known import Known
from verify.auditing.residuals import Test, Weights

type Timing = Literal["well", "roughly", "not"]
"""How well a run can measure the autocorrelation time of a quantity."""

NAMES = ("energy", "magnetisation")
USUAL_SITES, MOST_SITES = 2**24, 2**26
"""Vertices and edges over all the perfect samples: as a rule, and if a mean looks suspect."""
_SUSPECT, _NOTABLE, _CLEAR, _FAR, _BEYOND_DOUBT = 2.5, 3, 4, 4.5, 8
"""In standard errors."""
_LAGS_PER_TIME = 4
"""An autocorrelation time is a sum over about this many times its own length of noisy lags."""
_UNSEEN_VARIANCE = 4
"""A run that shows under half the model's variance may have missed slow events, so its time is
multiplied by this."""
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Mean:
    """One quantity's mean over the rows that were kept, beside the model's."""

    observed: float
    expected: float
    standard_error: float
    """Of the difference."""
    source: Literal["exact", "perfect samples"]

    def __str__(self) -> str:
        origin = "exactly" if self.source == "exact" else "in perfect samples"
        error = f"± {self.standard_error:.2g}"
        return f"{self.observed:z.6g} {error}, against {self.expected:z.6g} {origin}"


@dataclass(frozen=True)
class _Target:
    mean: float
    variance: float | None
    count: float = math.inf
    """The perfect samples that it was estimated from."""


class Means:
    """Make this once the `traces` of the energy and the magnetisation are whole."""

    def __init__(
        self, weights: Weights, traces: Traces, least_time: float, known: Known | None, seed: int
    ) -> None:
        self._rows, self._weights = traces.rows, weights
        self._observed, self._variances = traces.means(), traces.variances()
        self._own_times = traces.times()
        self._times = np.maximum(traces.guarded_times(), least_time)
        self._roundings = _ROUNDING * np.array([weights.most_energy, 1])
        self._targets: dict[int, _Target] = {}
        if known:
            self._targets = {0: _Target(*known.energy), 1: _Target(*known.magnetisation)}
        elif not weights.has_field:
            self._targets = {1: _Target(0, None)}
        if not (known or weights.is_clipped or reference.obstacle(weights.model)):
            self._draw_targets([k for k in range(len(NAMES)) if k not in self._targets], seed)

    def compared(self) -> dict[str, Mean]:
        return {NAMES[k]: self._mean(k) for k in sorted(self._targets)}

    def tests(self, timings: tuple[Timing, Timing]) -> list[Test]:
        return [self._test(k, timings[k]) for k in sorted(self._targets)]

    def doubts(self) -> list[str]:
        """Means that are far off by the run's own error bar, and by that of independent rows."""
        doubts = []
        for k in self._targets:
            own = math.sqrt(self._variances[k] * self._own_times[k] / self._rows)
            independent = math.sqrt(self._variance(k) / self._rows)
            least = max(_FAR * own, _NOTABLE * independent, _FAR * self._target_error(k))
            if self._difference(k) > least:
                mean = replace(self._mean(k), standard_error=own)
                doubts.append(
                    f"the mean {NAMES[k]} is {mean}, by the run's own error bar. A correct sampler "
                    "that missed a rare or slow event could do that too, so run it for longer"
                )
        return doubts

    def not_tested(self) -> list[str]:
        """What has no target, or only one that is too noisy to rule out a visible error."""
        missing = " and ".join(name for k, name in enumerate(NAMES) if k not in self._targets)
        lacking = [f"the mean {missing} (neither elimination nor perfect samples reach this model)"]
        return lacking * bool(missing) + [
            f"the mean {NAMES[k]} as closely as the run allows (only {target.count:,} perfect "
            "samples were drawn)"
            for k, target in self._targets.items()
            if not self._is_cleared(k) and self._target_error(k) > self._run_error(k) / 2
        ]

    def _test(self, k: int, timing: Timing) -> Test:
        distance, target = self._distance(k), self._targets[k]
        if timing == "well" or (timing == "roughly" and distance > _BEYOND_DOUBT):
            freedom = min(self._rows / (_LAGS_PER_TIME * self._times[k]), target.count - 1)
            p_value = 2 * scipy.special.stdtr(max(freedom, 1), -distance)
        elif target.count == math.inf and target.variance is not None and distance:
            # Chebyshev's inequality, which holds however the rows are correlated.
            p_value = min(target.variance / self._difference(k) ** 2, 1)
        else:
            p_value = 1
        way = "high" if self._observed[k] > target.mean else "low"
        size = f"{distance:.1f} standard errors" if distance < 1e3 else "far"
        finding = f"the mean {NAMES[k]} is {size} too {way}: {self._mean(k)}"
        return Test(f"mean {NAMES[k]}", float(p_value), finding)

    def _mean(self, k: int) -> Mean:
        target, observed = self._targets[k], float(self._observed[k])
        error = math.hypot(self._run_error(k), self._target_error(k))
        is_exact = target.count == math.inf
        return Mean(observed, target.mean, error, "exact" if is_exact else "perfect samples")

    def _variance(self, k: int) -> float:
        return max(float(self._variances[k]), self._targets[k].variance or 0)

    def _run_error(self, k: int) -> float:
        has_unseen = 2 * self._variances[k] < self._variance(k)
        time = self._times[k] * (_UNSEEN_VARIANCE if has_unseen else 1)
        return math.sqrt(self._variance(k) * time / self._rows)

    def _target_error(self, k: int) -> float:
        return math.sqrt(self._variance(k) / self._targets[k].count)

    def _difference(self, k: int) -> float:
        return max(float(abs(self._observed[k] - self._targets[k].mean) - self._roundings[k]), 0)

    def _distance(self, k: int) -> float:
        """In standard errors."""
        difference, error = self._difference(k), self._mean(k).standard_error
        return difference / error if error else math.inf if difference else 0

    def _is_cleared(self, k: int) -> bool:
        return self._difference(k) + 2 * self._target_error(k) <= _CLEAR * self._run_error(k)

    def _draw_targets(self, wanted: list[int], seed: int) -> None:
        """Double the perfect samples until more of them could not change the outcome."""
        model, random = self._weights.model, np.random.default_rng(seed)
        sites = model.n + model.m
        drawn: Floats = np.empty((len(NAMES), 0))
        count = min(reference.MOST_SAMPLES, reference.WORK // sites)
        while count > 0:
            more = perfect_samples(model, count, seed=int(random.integers(2**53)), keep=NAMES)
            drawn = np.hstack([drawn, [more.energy, more.magnetisation]])
            total = drawn.shape[1]
            for k in wanted:
                self._targets[k] = _Target(float(drawn[k].mean()), float(drawn[k].var()), total)
            distance = max(map(self._distance, wanted))
            if distance > _BEYOND_DOUBT or all(map(self._is_settled, wanted)):
                return
            budget = MOST_SITES if distance > _SUSPECT else USUAL_SITES
            count = min(total, budget // sites - total)

    def _is_settled(self, k: int) -> bool:
        return self._is_cleared(k) or self._target_error(k) <= self._run_error(k) / 4
