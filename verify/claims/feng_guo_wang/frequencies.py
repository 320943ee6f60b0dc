"""Holding the frequencies of events in perfect samples against their chances."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from exact.base.numbers import Floats, Integers
from exact.definitions.states import numbered
from exact.sampling.perfect import Schedule, perfect_samples
from exact.sampling.samples import Samples
from verify.language.comparison import Comparison, plausible
from verify.language.declaration import Comparisons
from verify.language.tails import margin, smallest_of, tail
from verify.sweeps.model_cases import ModelCase

FALSE_ALARM = 1e-9
_MAX_EVENTS = 2**16
_MISS = 0.01


def sampled(
    x: ModelCase, wrong: Mapping[str, Any], draws: int, schedule: Schedule = "sweep"
) -> Samples:
    """Perfect samples of the model or, for a decoy, of one with some `wrong` parameter."""
    model, seed = (x.varied(**wrong) if wrong else x).model, x.rng.getrandbits(53)
    keep = "spins", "edges"
    return perfect_samples(model, draws, seed=seed, jobs=1, keep=keep, schedule=schedule)


def law_fits(rows: Integers, law: Floats, name: str) -> Comparisons:
    """Each state alone. Then, for a bias that is spread thinly, the states that come too often in
    the first half, counted together in the second."""
    first, second = (
        np.bincount(half, minlength=len(law)) for half in np.split(numbered(rows.T), 2)
    )
    yield frequencies_fit(first + second, law, len(rows), name)
    surplus = first > len(rows) // 2 * law
    pooled = second[surplus].sum(keepdims=True), law[surplus].sum(keepdims=True)
    yield frequencies_fit(*pooled, len(rows) // 2, f"each {name} that came too often")


def frequencies_fit(counts: Integers, chances: Floats, draws: int, label: str) -> Comparison:
    """Bennett's bound for each event, and Bonferroni's over them, so both rates are upper bounds
    at any number of draws. The power is that for the hardest chance, 1/2."""
    chances = chances.clip(0, 1)
    p_values = tail(counts - draws * chances, draws * chances * (1 - chances))
    visible = margin(FALSE_ALARM / _MAX_EVENTS, draws / 4) + margin(_MISS, draws / 4)
    power = (
        f"{draws:,} samples see a chance that is off by "
        f"{math.ceil(1000 * visible / draws) / 1000} with probability {1 - _MISS:g}"
    )
    label += f" {p_values.argmin()}" * (len(counts) > 1)
    return plausible(smallest_of(p_values), label, false_alarm=FALSE_ALARM, power=power)
