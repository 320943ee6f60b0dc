"""A statement's terms on one of the prover's cells: rational functions, and expressions in gaps.

It is the counterpart of `rigorous.Evaluation`, and raises `Undefined` only where that would at
every point of the cell. What the method cannot take raises `Undecided`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from flint import fmpq

from exact import proving
from exact.base.errors import Undecided
from exact.base.numbers import Number, vector
from exact.definitions.chains import Dynamics
from exact.definitions.checks import DefinitionError
from exact.definitions.laws import Law
from exact.models.parameters import Parameters
from exact.proving import Function
from exact.proving.expressions import Value, lifted
from exact.theory.influence import Pinnings
from verify.conjectures.quantities import QUANTITIES
from verify.conjectures.rigorous import ARITHMETIC, Evaluation, Undefined, changed, subject_on
from verify.conjectures.terms import PARAMETERS, Term
from verify.sweeps.model_cases import GraphCase


class OutOfReach(Undecided):
    OPENING = "the method cannot take"

    def __init__(self, what: str) -> None:
        super().__init__(f"{self.OPENING} {what}")


@dataclass(frozen=True)
class OnCell:
    x: Parameters
    free: Mapping[str, Function]
    bound: Mapping[str, Any] = field(default_factory=dict)
    """Each edge variable's edge, and inside a change, the parameter of the site being changed."""
    known: dict[tuple[Term, int | None], Value] = field(default_factory=dict)
    is_parameter: bool = False
    """A parameter must be a rational function, so there `min` and `max` split the cell."""

    def number(self, term: Term) -> Value:
        return lifted(self.x.lam[0].field, self._number(term))

    def _number(self, term: Term) -> Number:
        name = term.operator
        if not term.varies:
            return Evaluation(GraphCase(self.x.graph)).number(term)
        if name == "free":
            return self.free[term.value]
        if name in self.bound:
            return self.bound[name]
        if name in PARAMETERS:
            values = self.x.beta if name.startswith("beta") else self.x.lam
            return self._extreme("max" if name.endswith("max") else "min", list(values))
        if name in QUANTITIES:
            key = term, self.bound.get(term.edge_variable or "")
            if key not in self.known:
                self.known[key] = self._quantity(term)
            return self.known[key]
        if name == "**":
            return self._power(*term.operands)
        operands: list[Any] = list(map(self.number, term.operands))
        if name == "/":
            _require_nonzero(operands[1])
        if name in ARITHMETIC:
            return ARITHMETIC[name](*operands)
        if name in ("min", "max"):
            return self._extreme(name, operands)
        if name == "abs":
            return abs(operands[0])
        raise OutOfReach(f"{name} of a number that depends on the parameters")

    def _extreme(self, name: str, values: list[Any]) -> Number:
        if self.is_parameter:
            return min(values) if name == "min" else max(values)
        return proving.minimum(values) if name == "min" else proving.maximum(values)

    def _power(self, base: Term, exponent: Term) -> Number:
        power = None if exponent.varies else self._number(exponent)
        if not (isinstance(power, fmpq) and power.q == 1):
            raise OutOfReach("a root of a number that varies, or a power whose exponent varies")
        value = self.number(base)
        if power < 0:
            _require_nonzero(value)
        return value ** int(power)

    def _quantity(self, term: Term) -> Value:
        if term.operator not in _RULES:
            raise OutOfReach(f"{term.operator}, which is neither a gap nor a rational function")
        inside = replace(self, is_parameter=True)
        x = inside._changed(term.changes) if term.changes else self.x
        own = {key: inside._rational(value) for key, value in term.settings.items() if value.varies}
        subject = subject_on(self.x.graph, term).at(own)
        try:
            return lifted(x.lam[0].field, _RULES[term.operator](x, subject))
        except DefinitionError as error:
            # Real numbers will tell whether it is wrong, or only not a rational function.
            raise OutOfReach(f"this definition: {str(error).splitlines()[0]}") from None

    def _changed(self, changes: tuple[Term, ...]) -> Parameters:
        def number(term: Term, bound: Mapping[str, Any]) -> Function:
            return replace(self, bound=bound)._rational(term)

        graph, beta, lam = changed(self.x, changes, self.bound, number)
        return Parameters.of(graph, vector(beta), vector(lam))

    def _rational(self, term: Term) -> Function:
        if not isinstance(value := self.number(term), Function):
            raise OutOfReach("a parameter that is too long to hold exactly")
        return value


def _require_nonzero(divisor: Value) -> None:
    if isinstance(divisor, Function) and not divisor:
        raise Undefined("it divides by zero")


def _require_defined(x: Parameters, law: Law, *, needs_ferromagnet: bool = False) -> None:
    """As `Law.require_defined` does of a model."""
    if (needs_ferromagnet or law.needs_ferromagnet) and any(beta < 1 for beta in x.beta):
        raise Undefined("it needs a ferromagnet")
    if law.uses_eta and not all(lam <= 1 for lam in x.lam):
        component = x.graph.components(x.beta != 1)
        if set(component[x.lam > 1]) & set(component[x.lam < 1]):
            raise Undefined("it needs fields that point the same way")


def _weights(x: Parameters, law: Law) -> Any:
    """A user's law is shown to be one on the whole cell."""
    weights = law.weights(x) + 0 * x.lam[0]
    if law.is_plain and not (all(weight >= 0 for weight in weights) and weights.sum() > 0):
        raise Undecided(f"the weights of {law.family} are not those of a law here")
    return weights


def _gap(x: Parameters, chain: Dynamics) -> Number:
    if not chain.law.sites(x.graph):
        raise Undefined("the chain moves on edges, and the graph has none")
    _require_defined(x, chain.law, needs_ferromagnet=chain.needs_ferromagnet)
    gap = proving.gap(x, chain)
    if chain.is_plain or not chain.is_down_up:
        # Even if no goal needs this gap, it must be that of a reversible chain.
        _weights(x, chain.law)
        _ = gap.walk
    return gap


def _absolute_gap(x: Parameters, chain: Dynamics) -> Number:
    if not chain.is_down_up:
        raise OutOfReach(f"the absolute gap of {chain.family}, whose eigenvalues may be negative")
    return _gap(x, chain)


def _spectral_independence(x: Parameters, law: Law) -> Number:
    _require_defined(x, law)
    if not (sites := law.sites(x.graph)):
        return 0
    weights = _weights(x, law)
    # A weight that is 0 only at some inner points gets a cell of its own there.
    weights = vector(weight if weight else 0 * weight for weight in weights)
    return Pinnings(weights / weights.sum(), sites, law.base).spectral_independence


_RULES: dict[str, Any] = {
    "gap": _gap,
    "absolute_gap": _absolute_gap,
    "z": lambda x, law: _weights(x, law).sum(),
    "spectral_independence": _spectral_independence,
}
