"""A solver that takes gaps and mixing times from the chains as defined, in exact arithmetic."""

from collections.abc import Sequence
from typing import Any

from exact import textbook
from exact.base.errors import require_size
from exact.base.numbers import Number, rational
from exact.definitions.chains import CHAINS, Chain, Dynamics, dynamics_on
from verify.sweeps.cases import Effort
from verify.sweeps.model_cases import ModelCase, Solver

MAX_ENTRIES = 2**20
"""Of each half of a chain. Swendsen-Wang on K6 has under half as many."""

MAX_PARAMETER_BITS = 2**13
CHEAP_POLYNOMIAL_STATES = 16
_REMEDY = "That is past what recheck can do from the definitions."


class ByDefinition(Solver):
    """It calls no fast method."""

    def gap(self, x: ModelCase, chain: str | Dynamics, effort: Effort) -> tuple[Number, bool]:
        defined = textbook.smaller_side(_written_out(x, chain, textbook.MAX_STATES, either=True))
        is_exact = effort is Effort.EXACT
        limit = textbook.MAX_POLYNOMIAL_STATES if is_exact else CHEAP_POLYNOMIAL_STATES
        if len(defined.states) <= limit:
            return textbook.gap_by_polynomial(defined, effort.value // 2), True
        return textbook.gap_by_congruence(defined), True

    def mixing_times(
        self, x: ModelCase, chain: str | Dynamics, epsilons: Sequence[Any]
    ) -> list[int]:
        defined = _written_out(x, chain, textbook.MAX_MIXING_STATES)
        return [textbook.mixing_time(defined, rational(epsilon)) for epsilon in epsilons]

    def absolute_gap(
        self, x: ModelCase, chain: str | Dynamics, effort: Effort
    ) -> tuple[Number, bool]:
        if dynamics_on(x.model, chain).is_down_up:
            return self.gap(x, chain, effort)
        defined = _written_out(x, chain, textbook.MAX_POLYNOMIAL_STATES)
        return textbook.absolute_gap_by_polynomial(defined, effort.value // 2), True


def _written_out(x: ModelCase, chain: str | Dynamics, limit: int, *, either: bool = False) -> Chain:
    """With `either`, the limit on states may be met by the other side of Swendsen-Wang."""
    dynamics = dynamics_on(x.model, chain)
    states = dynamics.law.size(x.graph)
    if either and dynamics in (CHAINS["sw"], CHAINS["sw-cluster"]):
        states = 2 ** min(x.n, x.m)
    bits = sum(value.height_bits() for value in (*x.beta, *x.lam))
    require_size(states, limit, f"{chain} has {{}} states here", _REMEDY)
    entries = dynamics.entries(x.graph)
    require_size(entries, MAX_ENTRIES, f"writing out {chain} takes {{}} entries", _REMEDY)
    require_size(bits, MAX_PARAMETER_BITS, "the parameters have {} bits", _REMEDY)
    return x.chain(chain)
