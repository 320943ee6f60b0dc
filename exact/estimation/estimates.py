"""How fast a chain forgets, from runs of it."""

from dataclasses import asdict, dataclass
from typing import Any

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import rational, whole_number
from exact.base.progress import waiting
from exact.definitions.chains import Dynamics
from exact.estimation.autocorrelation import Times, times_to_precision, times_within
from exact.estimation.distinguishing import lower_bound
from exact.estimation.measured import Measured
from exact.estimation.meeting import has_coupling, upper_bound
from exact.estimation.watched import Watched
from exact.models.model import Model
from exact.sampling.samples import seed_or_fresh

BUDGET = 1.2e10
"""The most work for the longest runs, if no steps are given: about a minute of one processor."""
BOUND_BUDGET = 6e8
"""The work for each bound on the mixing time, unless the steps that are given take more."""

_MORE_STEPS = "Ask for more steps."


@dataclass(frozen=True)
class Bracket:
    """With that confidence, both bounds hold. One that cannot be given is None."""

    lower: int | None
    upper: int | None
    confidence: float


@dataclass(frozen=True)
class Estimate:
    autocorrelation_time: frozendict[str, Measured | None]
    """For "energy" and "magnetisation", a `value` in steps and its standard `error`, or None."""
    t_mix: Bracket
    is_too_short: bool
    """Whether the times are withheld, because the runs were too short to measure them."""
    steps: int
    """Those of the runs behind the times. Given again with the seed, they repeat the times."""
    seed: int
    notes: tuple[str, ...]
    """A sentence for each thing that is missing."""

    def to_json(self) -> dict[str, Any]:
        times = {
            name: time._asdict() if time else dict.fromkeys(Measured._fields)
            for name, time in self.autocorrelation_time.items()
        }
        return {
            "autocorrelation_time": times,
            "t_mix": asdict(self.t_mix),
            "too_short": self.is_too_short,
            "steps": self.steps,
            "seed": self.seed,
        } | ({"note": " ".join(self.notes)} if self.notes else {})


def estimate(
    model: Model,
    chain: str | Dynamics,
    *,
    steps: int | None = None,
    seed: int | None = None,
    epsilon: object = "1/4",
    confidence: object = "0.95",
    mixing: bool = True,
    jobs: int | None = None,
) -> Estimate:
    """Autocorrelation times with their errors, and bounds on the mixing time, all in steps.

    Args:
        model: The graph and its parameters.
        chain: Its name, or a chain as `define_chain` returned it.
        steps: Those of all the runs for the autocorrelation times together. By default the runs
            grow until the errors are within 1%, or a fixed budget of work is spent.
        seed: Fixes the result. The default is a fresh one, which the result holds.
        epsilon: The total variation distance that defines the mixing time.
        confidence: The least chance that both bounds on the mixing time hold.
        mixing: Whether to bound the mixing time at all.
        jobs: Threads that share the runs. The default is every processor.

    >>> found = estimate(Model("path:2", beta=2), "sw", seed=1, mixing=False)
    >>> energy = found.autocorrelation_time["energy"]
    >>> abs(energy.value - 5 / 6) < 3 * energy.error < 0.03
    True
    """
    distance, level = _chance("epsilon", epsilon), _chance("the confidence", confidence)
    seed = seed_or_fresh(seed)
    watched = Watched(model, chain, seed, jobs)
    lower = upper = None
    with waiting(f"Runs of {watched.dynamics}"):
        if steps is None:
            times, budget = times_to_precision(watched, BUDGET), BOUND_BUDGET
        else:
            times = times_within(watched, whole_number("steps", steps, 1))
            budget = max(BOUND_BUDGET, watched.cost(steps, steps // watched.stride))
        notes, risk = _notes_on(times, watched), (1 - level) / 2
        if mixing:
            lower = _from_below(watched, distance, risk, budget, notes)
            upper = _from_above(watched, distance, risk, budget, notes)
    bracket = Bracket(lower, upper, level)
    return Estimate(times.by_name, bracket, times.is_too_short, times.steps, seed, tuple(notes))


def _chance(name: str, value: object) -> float:
    chance = float(rational(value))
    if not 0 < chance < 1:
        raise InputError(f"{name} must be above 0 and below 1, not {value}")
    return chance


def _notes_on(times: Times, watched: Watched) -> list[str]:
    if not times.is_too_short:
        return [f"The {name} is constant, so it has no time." for name in watched.constants]
    if not times.steps:
        return [f"The runs would be too short to measure an autocorrelation time. {_MORE_STEPS}"]
    return [
        f"Runs of {times.steps:,} steps in all are too short to measure an autocorrelation time: "
        f"they are still correlated, or differ by where they began. {_MORE_STEPS}"
    ]


def _from_below(
    watched: Watched, epsilon: float, risk: float, budget: float, notes: list[str]
) -> int | None:
    try:
        bound = lower_bound(watched, epsilon, risk, budget)
    except TooLarge:
        notes.append("There is no lower bound, as this model has no perfect sampler.")
        return None
    if bound is None:
        notes.append(f"There is no lower bound, as perfect samples take too long. {_MORE_STEPS}")
    return bound


def _from_above(
    watched: Watched, epsilon: float, risk: float, budget: float, notes: list[str]
) -> int | None:
    if not has_coupling(watched):
        notes.append(
            "There is no upper bound, as there is no monotone coupling of this chain here."
        )
        return None
    bound = upper_bound(watched, epsilon, risk, budget)
    if bound is None:
        notes.append(f"There is no upper bound, as too few coupled runs met. {_MORE_STEPS}")
    return bound
