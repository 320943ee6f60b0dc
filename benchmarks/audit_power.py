"""How often the audit catches each of the `slips`, and how often it accuses a correct sampler.

How far a run is off is measured apart from the audit: over all its rows, against exact values, in
standard errors from the run's own variance and Sokal's windowed autocorrelation time.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import scipy

from benchmarks.slips import CORRECT, NEED_A_FIELD, SLIPS, run
from exact import Model, observables
from verify import audit

FAR = 6
"""Standard errors."""
WINDOW = 5
"""Autocorrelations are summed up to the first lag that is this many times their sum."""
LENGTHS = (500, 2000, 8000)
_RANDOM = np.random.default_rng(0)
MODELS = {
    "torus": Model("torus:8x8", coupling="1/3"),
    "torus in a field": Model("torus:8x8", coupling=0.3, field=0.05),
    "Petersen": Model("petersen", coupling=0.35, field=-0.15),
    "spin glass": Model(
        "torus:8x8", coupling=_RANDOM.choice([-0.5, 0.5], 128), field=_RANDOM.normal(0, 0.2, 64)
    ),
}
SLOW_MODELS = {
    "critical torus": Model("torus:8x8", coupling=0.44),
    "cold torus in a field": Model("torus:8x8", coupling=0.6, field=0.03),
    "frozen Petersen": Model("petersen", coupling=1.2, field=0.3),
    "cold spin glass": Model("torus:6x6", coupling=_RANDOM.normal(0, 1.2, 72)),
}
"""Correct samplers are run on these too. They meet rare events, or mix slowly."""
WIDE = Model("torus:16x16", coupling=0.3)
"""Too wide for elimination, so the audit has only perfect samples to go by."""


class Trial(NamedTuple):
    off: float
    """The larger of the two errors, in standard errors."""
    verdict: str
    p_value: float


def trial(sampler: Callable, model: Model, rows: int, seed: int) -> Trial:
    spins = run(sampler, model, rows, seed)
    u, v = model.graph.edges.T
    energy = -((spins[:, u] * spins[:, v]) @ model.log_beta + spins @ model.log_lam) / 2
    errors = map(standard_errors_off, (energy, spins.mean(axis=1)), exact_means(model), strict=True)
    report = audit(spins, model, seed=seed)
    return Trial(max(errors), report.verdict, report.p_value)


@cache
def exact_means(model: Model) -> tuple[float, float]:
    if model is WIDE:  # Onsager's energy. At this size and coupling it is within 0.01 of the true.
        twice = model.log_beta[0]
        elliptic = scipy.special.ellipk((2 * np.tanh(twice) / np.cosh(twice)) ** 2)
        bracket = 1 + 2 / np.pi * (2 * np.tanh(twice) ** 2 - 1) * elliptic
        return -model.n * twice / 2 / np.tanh(twice) * bracket, 0
    found = observables(model)
    return found.energy, found.magnetisation


def standard_errors_off(trace: np.ndarray, mean: float) -> float:
    centred = trace - trace.mean()
    if not centred.any():
        return 1e300
    covariances = scipy.signal.correlate(centred, centred)[len(trace) - 1 :]
    times = 2 * np.cumsum(covariances / covariances[0]) - 1
    time = times[np.argmax(np.arange(len(times)) >= WINDOW * times.clip(1))]
    return abs(trace.mean() - mean) / np.sqrt(trace.var() * max(time, 1) / len(trace))


def trials(sampler: Callable, models: Iterable[Model], seeds: int) -> Iterator[Trial]:
    for seed, (model, rows, _) in enumerate(product(models, LENGTHS, range(seeds))):
        if sampler not in NEED_A_FIELD or model.log_lam.any():
            yield trial(sampler, model, rows, seed)


def _line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _heading(*cells: str) -> None:
    print()
    _line(*cells)
    _line(*["---"] * len(cells))


def _counts(found: list[Trial]) -> list[int]:
    verdicts = [x.verdict for x in found]
    return [len(found), *map(verdicts.count, ("biased", "inconclusive", "consistent"))]


def _name(sampler: Callable) -> str:
    return sampler.__name__.replace("_", " ")


def _by_distance(title: str, found: list[Trial]) -> None:
    _heading(f"standard errors off, {title}", "runs", "biased", "inconclusive", "consistent")
    for low, high in pairwise([0, 3, 4, 5, FAR, 7, 10, np.inf]):
        label = f"{low} or more" if high == np.inf else f"{low} to {high}"
        _line(label, *_counts([x for x in found if low <= x.off < high]))


def power(seeds: int) -> None:
    _heading("the sampler", "runs", "biased", f"runs {FAR} or more off", "biased among those")
    every = []
    for sampler in SLIPS:
        found = list(trials(sampler, MODELS.values(), seeds))
        far = [x for x in found if x.off >= FAR]
        _line(_name(sampler), *_counts(found)[:2], *_counts(far)[:2])
        every += found
    _by_distance("against exact values", every)


def wide(seeds: int) -> None:
    runs = product(enumerate(SLIPS[: -len(NEED_A_FIELD)]), LENGTHS[:2], range(seeds))
    found = [trial(sampler, WIDE, rows, 100 * seed + k) for (k, sampler), rows, seed in runs]
    _by_distance("against perfect samples", found)


def false_alarms(seeds: int) -> None:
    _heading("correct samplers on", "runs", "biased", "inconclusive", "consistent", "p below 0.05")
    for name, model in (MODELS | {"wide torus": WIDE} | SLOW_MODELS).items():
        runs = product(CORRECT, LENGTHS[:2] if model is WIDE else LENGTHS, range(seeds))
        found = [trial(sampler, model, rows, k) for k, (sampler, rows, _) in enumerate(runs)]
        _line(name, *_counts(found), sum(x.p_value < 0.05 for x in found))


def main() -> None:
    parts = {"power": power, "wide": wide, "false-alarms": false_alarms}
    parser = argparse.ArgumentParser("python -m benchmarks.audit_power", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="default: all")
    parser.add_argument("--seeds", type=int, default=3, help="runs for each model and length")
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options.seeds)


if __name__ == "__main__":
    main()
