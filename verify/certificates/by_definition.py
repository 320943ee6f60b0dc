"""A case whose gaps and mixing times come from the chains as defined, in exact arithmetic."""

import copy
from functools import cache
from typing import Any

from flint import arb

from exact import textbook
from exact.base.errors import require_size
from exact.base.numbers import Number, rational
from exact.definitions.chains import Chain, dynamics_on
from verify.sweeps.cases import Case, Effort, shared
from verify.sweeps.model_cases import ModelCase

MAX_ENTRIES = 2**20
"""Of each half of a chain. Swendsen-Wang on K6 has under half as many."""

MAX_PARAMETER_BITS = 2**13
CHEAP_POLYNOMIAL_STATES = 16
_REMEDY = "That is past what recheck can do from the definitions."


def by_definition[C: Case](case: C) -> C:
    """The same case, with no access to a fast method."""
    if not isinstance(case, ModelCase) or isinstance(case, _ByDefinition):
        return case
    twin = copy.copy(case)
    twin.key, twin.__class__ = case.key, _defined(type(case))
    return twin


@cache
def _defined(kind: type[ModelCase]) -> Any:
    return type(kind.__name__, (_ByDefinition, kind), {})


class _ByDefinition(ModelCase):
    def gap(self, chain: str) -> Number:
        return self._textbook_gap(chain, self.effort)

    @shared
    def mixing_times(self, chain: str, *epsilons: Any) -> list[arb]:
        defined = self._written_out(chain, textbook.MAX_MIXING_STATES)
        return [arb(textbook.mixing_time(defined, rational(epsilon))) for epsilon in epsilons]

    def beside[C: Case](self, other: C) -> C:
        return super().beside(by_definition(other))

    @shared
    def _textbook_gap(self, chain: str, effort: Effort) -> Number:
        defined = textbook.smaller_side(self._written_out(chain, textbook.MAX_STATES, either=True))
        is_exact = effort is Effort.EXACT
        limit = textbook.MAX_POLYNOMIAL_STATES if is_exact else CHEAP_POLYNOMIAL_STATES
        if len(defined.states) <= limit:
            return textbook.gap_by_polynomial(defined, effort.value // 2)
        return textbook.gap_by_congruence(defined)

    def _written_out(self, chain: str, limit: int, *, either: bool = False) -> Chain:
        """With `either`, the limit on states may be met by the other side of Swendsen-Wang."""
        dynamics = dynamics_on(self.model, chain)
        states = dynamics.law.size(self.graph)
        if either and chain.startswith("sw"):
            states = 2 ** min(self.n, self.m)
        bits = sum(value.height_bits() for value in (*self.beta, *self.lam))
        require_size(states, limit, f"{chain} has {{}} states here", _REMEDY)
        entries = dynamics.entries(self.graph)
        require_size(entries, MAX_ENTRIES, f"writing out {chain} takes {{}} entries", _REMEDY)
        require_size(bits, MAX_PARAMETER_BITS, "the parameters have {} bits", _REMEDY)
        return self.chain(chain)
