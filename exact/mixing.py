"""The distance to stationarity from the worst start, and the mixing time.

d(t) is the largest total variation distance between a row of P^t and the stationary law, and the
mixing time is the least t >= 0 with d(t) <= epsilon. Mixing times are proved: in doubles with an
error bound, and where d(t) is too near epsilon for that, in ever more precise balls or rationals.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from flint import fmpq

from exact.base.errors import InputError, Undecided, count, require_size
from exact.base.numbers import Floats, rational, whole_number
from exact.base.precision import working_precision
from exact.base.progress import progress
from exact.certify import precise
from exact.certify.certifiable import Certifiable, blocks
from exact.certify.named import certifiable
from exact.certify.powers import MAX_WORK, Powers, Search, TooCostly
from exact.certify.stepping import Stepping
from exact.definitions.chains import Dynamics
from exact.models.model import Model
from exact.models.parameters import Arithmetic

MAX_MIXING_STATES = 4096
"""For a dense matrix."""
MAX_SPARSE_STATES = 2**16
MAX_STARTS_TIMES_STATES = 2**28
MIN_STEPPED_STATES = 1024
"""Below this, squaring is as quick, and needs no numba."""
SQUARINGS_WORTH_OF_STEPS = 6
MAX_STEPPING_WORK = 2**43
MAX_CURVE_STEPS = 10**7
MAX_STORED_BITS = 2**32
LONG_TIME = 2**12
"""Past this, a distance too near epsilon more likely means slow mixing than a tie."""


class NeverMixes(InputError):
    """The chain is reducible or periodic, so it does not converge to its law from every start."""


def mixing_time(model: Model, chain: str | Dynamics, epsilon: object = "1/4") -> int:
    """The least t with d(t) <= epsilon.

    >>> mixing_time(Model("path:2", beta=2), "sw", "1/6")
    1
    """
    return mixing_times(model, chain, [epsilon])[0]


def mixing_times(model: Model, chain: str | Dynamics, epsilons: Iterable[object]) -> list[int]:
    """The mixing time for each epsilon, from one set of matrix powers.

    >>> mixing_times(Model("path:2", beta=2), "sw", ["5/6", "1/4", 0.01])
    [0, 1, 4]
    """
    return times_of(certifiable(model, chain), epsilons)


def distance_curve(model: Model, chain: str | Dynamics, steps: int) -> Floats:
    """d(0), ..., d(steps), in doubles.

    >>> (distance_curve(Model("path:2", beta=2), "sw", 2) * 24).round(12).tolist()
    [20.0, 4.0, 1.0]
    """
    return curve_of(certifiable(model, chain), steps)


def times_of(chain: Certifiable, epsilons: Iterable[object]) -> list[int]:
    searches = [Search(_threshold(epsilon)) for epsilon in epsilons]
    most_states = MAX_SPARSE_STATES if chain.is_sparse else MAX_MIXING_STATES
    chain.require_size(most_states, "the mixing time")
    if chain.classes > 1:
        raise NeverMixes(
            f"{chain.name} never mixes: it is reducible, with {chain.classes:,} classes of states "
            "that cannot reach each other"
        )
    if chain.period > 1:
        raise NeverMixes(
            f"{chain.name} never mixes: it has period {chain.period}. The chain (I + P)/2 does."
        )
    starts = chain.starts()
    what = f"the mixing time of {chain.name} needs {{}} starts, one from each orbit"
    if chain.size > MAX_MIXING_STATES:
        require_size(len(starts), MAX_STARTS_TIMES_STATES // chain.size, what, chain.remedy)
    for search in searches:
        search.starts = starts
    if chain.size >= MIN_STEPPED_STATES:
        _by_stepping(chain, searches)
    if chain.size <= MAX_MIXING_STATES and not all(search.is_done for search in searches):
        _by_squaring(chain, searches)
    for search in searches:
        if not search.is_done:
            raise Undecided(
                f"the mixing time of {chain.name} at epsilon {search.epsilon} is at least "
                f"{count(search.at_least).removeprefix('over ')}; the precision that would tell "
                "more is out of reach. Use another epsilon or a smaller chain."
            )
    return [search.at_least for search in searches]


def _by_stepping(chain: Certifiable, searches: list[Search]) -> None:
    """Where squaring can take over, this gives up after the work of a few squares."""
    if (walk := chain.stepwise()) is None:
        return
    can_square = chain.size <= MAX_MIXING_STATES
    max_work = SQUARINGS_WORTH_OF_STEPS * chain.size**3 if can_square else MAX_STEPPING_WORK
    with np.errstate(all="ignore"), progress("blocks of starts") as advance:
        stepping = Stepping(walk, chain.is_reversible, max_work, advance)
        for search in searches:
            stepping.pursue(search)


def _by_squaring(chain: Certifiable, searches: list[Search]) -> None:
    for arithmetic, bits in _arithmetics(chain, searches):
        with (
            working_precision(bits),
            np.errstate(all="ignore"),
            progress("matrix products") as advance,
        ):
            powers = Powers(chain.walk(arithmetic), arithmetic, advance)
            try:
                for search in searches:
                    if not search.is_done:
                        powers.pursue(search)
            except TooCostly:
                return
        if all(search.is_done for search in searches):
            return


def curve_of(chain: Certifiable, steps: int) -> Floats:
    """Steps the difference from the law, not the law, so that rounding errors decay with it."""
    steps = whole_number("steps", steps, 0)
    require_size(steps, MAX_CURVE_STEPS, "the curve has {} steps", "Ask for the mixing time.")
    chain.require_size(MAX_MIXING_STATES, "the distance curve")
    walk = chain.walk("float")
    curve = np.zeros(steps + 1)
    curve[0] = 1 - walk.rarest
    with np.errstate(under="ignore"), progress("distance curve", steps) as advance:
        first, last, sparse = walk.first, walk.last, walk.sparse_step
        law = walk.law if first is None else walk.law @ first
        excess = (walk.step if first is None else np.eye(len(law))) - law
        for t in range(1, steps + 1):
            if t > 1:
                excess = (walk.step if sparse is None else sparse) @ excess
                excess -= law @ excess
            rows = excess if first is None else first
            onward = None if last is None else excess @ last
            ends = (x if onward is None else x @ onward for x in blocks(rows, len(walk.law)))
            curve[t] = max(np.abs(end).sum(axis=1).max() for end in ends) / 2
            advance()
    return curve


def _threshold(epsilon: object) -> fmpq:
    value = rational(epsilon)
    if not 0 < value < 1:
        raise InputError(f"epsilon is {value}, but must lie strictly between 0 and 1")
    return value


def _arithmetics(chain: Certifiable, searches: list[Search]) -> Iterator[tuple[Arithmetic, int]]:
    """Each arithmetic to try, with its bits. Only rationals can decide most exact ties."""
    yield "float", 53
    if chain.size > precise.MAX_PRECISE_STATES:
        return
    squarings = _squarings(chain, _longest(searches))
    for widening in (1, 4, 16, 64):
        bits = widening * (2 * squarings + 128)
        stored = chain.size**2 * squarings * bits
        if stored > MAX_STORED_BITS or chain.size * stored > MAX_WORK:
            return
        yield "ball", bits
        if chain.is_rational and widening > 1 and _longest(searches) < LONG_TIME:
            yield "rational", bits


def _squarings(chain: Certifiable, at_least: int) -> int:
    """How many a slow chain will take, judged by its gap. A quick one may need none."""
    if at_least < LONG_TIME:
        return 0
    if not chain.is_reversible or chain.size**3 * at_least.bit_length() * 128 > MAX_WORK:
        return at_least.bit_length()
    mantissa, exponent = precise.refine(chain, bits=1).mid().man_exp()
    return max(at_least.bit_length(), -int(exponent) - mantissa.bit_length())


def _longest(searches: list[Search]) -> int:
    return max(search.at_least for search in searches if not search.is_done)
