"""What the claims on perfect sampling share: their sweeps, and Algorithm 1 worked out exactly."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from flint import arb, fmpq

from exact.base.errors import require_size
from exact.base.numbers import Integers, Vector, vector
from exact.definitions.states import digits, numbered
from exact.theory.coalescence import Meeting, Step, steps
from exact.theory.couplings import thresholds
from verify.claims.feng_guo_wang.bounds import effective_size
from verify.sweeps import Models, Size
from verify.sweeps.cases import Case, shared
from verify.sweeps.levels import LEVELS, Level
from verify.sweeps.model_cases import GraphCase, ModelCase

EPSILON = fmpq(9197, 10**5)
"""Just above 1/(4e). That can only shorten the mixing time, and so tighten a bound."""
_FEW_LEFT = fmpq(1, 10**6)
_MAX_SPAN = 2**12


@dataclass(frozen=True)
class Steep(Models):
    """For a cost that grows much faster than the states. Each level's sweep has a budget of its
    own in `states`, and a user's model may go up to `limit`."""

    states: tuple[int, ...] = ()

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        budgets = dict(zip(LEVELS, self.states, strict=True))
        return super().cases(replace(level, states=budgets[level.name]), seed)


COMPOSITIONS = Steep(Size("edge sets", lambda g: 2**g.m), states=(4, 8, 8), settings=2, limit=8)
"""Three edges give some 400 compositions of updates, and four are out of reach."""
PAIRS = Steep(states=(8, 16, 32), settings=4, limit=32)
SAMPLED = Steep(states=(8, 16, 64), larger_room=4, settings=2, limit=2**16)


def ordered_pairs(m: int) -> tuple[Integers, Integers]:
    """Every sigma and tau with sigma inside tau."""
    return numbered(digits(m, base=3) == 2), numbered(digits(m, base=3) > 0)


@shared
def threshold_table(x: GraphCase) -> Vector:
    """(45), with a row for each edge and a column for each edge set."""
    return np.array([thresholds(x.weights("cluster"), e) for e in range(x.m)])


@shared
def updates(x: ModelCase) -> list[Step]:
    return steps(x.weights("cluster"))


@shared
def past_chain(x: ModelCase) -> Meeting:
    """The composition of the steps from time -T to 0, as T grows by one at a time."""
    return Meeting.from_the_past(updates(x))


@shared
def returned_law(x: ModelCase) -> Vector:
    """Once the two have met, earlier steps change nothing. So doubling T returns the state in
    which they meet when T grows by one at a time."""
    return past_chain(x).law()


@shared
def pair_chain(x: ModelCase) -> Meeting:
    """It has far fewer states, and meets after a time of the same law (`prop-8.4/forward`)."""
    return Meeting.forward(updates(x))


@shared
def mean_steps(x: ModelCase) -> arb:
    """The expected steps of Algorithm 1, over all its rounds.

    The first round takes one step. A round of 2T steps follows whenever the chains are still apart
    after T. If q <= 1/2 bounds that chance from every pair of states, then q^2 bounds it after 2T,
    and so on: all later rounds add at most 8 T q^2.
    """
    chain = pair_chain(x)
    apart = np.flatnonzero(~chain.met)
    staying = chain.moves.restricted(apart, apart).map(lambda chances: vector(map(arb, chances)))
    still_apart = staying @ vector(arb(1) for _ in apart)
    total, span = arb(1), 1
    while True:
        total += 2 * span * still_apart[0]
        worst = max(arb(chance).upper() for chance in still_apart)
        if worst < _FEW_LEFT:
            return arb(total.union(total + 8 * span * worst**2))
        require_size(span, _MAX_SPAN, "the chains can still be apart after {} steps")
        for _ in range(span):
            still_apart = staying @ still_apart
        span *= 2


def overhead(x: ModelCase) -> arb:
    """Steps of Algorithm 1 for each step of mixing, in our explicit form of Proposition 8.4."""
    return 8 * (1 + arb(x.m).log())


def stated_steps(x: ModelCase, scale: fmpq) -> arb:
    """C_1 N^4 m^3 log n. The `scale` of C_1 is 1/min{p_min, 1 - p_max}, or the B of (44)."""
    constant = 3 * 10**6 * scale * arb(2 * scale).log()
    return arb(constant * effective_size(x) ** 4 * x.m**3) * arb(x.n).log()
