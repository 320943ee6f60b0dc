"""The spectral gap as an expression, and the forms whose signs bound it."""

from collections.abc import Callable
from functools import cached_property

from exact.base.errors import InputError
from exact.base.numbers import vector
from exact.definitions.chains import CHAINS, Chain, Dynamics, dynamics_named
from exact.models.parameters import Parameters
from exact.proving.expressions import Expression, Product, Reciprocal, Scaled, Sum, Value
from exact.proving.forms import (
    Form,
    Walk,
    adjoint_halves,
    joint_form,
    reduced_walk,
    variance_weights,
    whole_walk,
)
from exact.proving.functions import Field, Function


class Gap(Expression):
    """The spectral gap of a chain, 1 less its second largest eigenvalue. Get one from `gap`."""

    def __init__(self, field: Field, x: Parameters, dynamics: Dynamics) -> None:
        self.field, self.x, self.dynamics = field, x, dynamics

    @cached_property
    def chain(self) -> Chain:
        self.field.spend(self.dynamics.entries(self.x.graph) * _WORK_PER_ENTRY)
        return self.dynamics.define(self.x)

    @cached_property
    def whole(self) -> Walk:
        return whole_walk(self.field, self.chain)

    @cached_property
    def walk(self) -> Walk:
        shortcut: Callable[[Gap], Walk | None] = self.field.cache.get(SHORTCUT, lambda gap: None)
        return shortcut(self) or reduced_walk(self.field, self.chain)

    def shown(self, strict: bool = False) -> bool:
        return not strict or self.walk.is_irreducible()


_MOST_COMPARED_STATES = 128
_WORK_PER_ENTRY = 20
SHORTCUT = "shortcut"
"""The key in `Field.cache` of the prover's quicker way to a walk. The checker has none."""


def gap(x: Parameters, chain: str | Dynamics, *, like: Function | None = None) -> Gap:
    """The gap of a chain, or of the chain of that name, at parameters on a cell.

    `like` is any number of the cell. It is needed only if every parameter is a plain rational.
    """
    field = next(v.field for v in (*x.lam, *x.beta, like) if isinstance(v, Function))
    dynamics = dynamics_named(chain)
    dynamics.require_set()
    if not dynamics.law.sites(x.graph):
        raise InputError(f"{dynamics.name} moves on edges, and the graph has none")
    beta, lam = (vector(field.number(0) + v for v in values) for values in (x.beta, x.lam))
    key = Gap, id(dynamics), x.graph, tuple(v.serial for v in (*beta, *lam))
    if key not in field.cache:
        field.cache[key] = Gap(field, Parameters.of(x.graph, beta, lam), dynamics)
    found: Gap = field.cache[key]
    return found


def stand_in(leaf: Gap) -> Gap:
    """The gap through which this one is bounded from below. It is itself, but for the grand model.

    By `exact.definitions.same_gap`, that one's is at least the subgraph world's or 1/m.
    """
    x = leaf.x
    if leaf.dynamics is CHAINS["glauber-grand"] and all(x.beta > 1) and all(x.eta >= 0):
        return gap(x, "glauber-subgraph")
    return leaf


def floor_of(leaf: Gap, floor: Function, joint: bool) -> tuple[Form, list[Function]] | None:
    """The gap is at least `floor` where the form is semidefinite and no function is negative.

    It is above `floor` where the form is 0 only at constants and each function is positive. The
    form is `joint_form` if `joint`, and there is none for a chain without such halves.
    """
    other = stand_in(leaf)
    functions = [] if other is leaf else [1 - leaf.x.graph.m * floor]
    if joint:
        halves = adjoint_halves(leaf.field, other.chain)
        return halves and (joint_form(*halves[:2], floor), [*functions, 1 - floor])
    walk = other.walk
    form = Form.difference(len(walk.law), walk.flows, floor, variance_weights(walk.law))
    return form, [*functions, 1 - floor] if walk.capped else functions


def comparison_of(margin: Value, whole: bool) -> tuple[Form, list[Function]] | None:
    """If margin >= 0 says gap(A) >= c gap(B) of two chains with one law, what would show it.

    That is the form L_A - c L_B, on the chains as defined if `whole`, and else as reduced.
    """
    terms, _ = _fraction(margin) or ([], None)
    if len(terms) != 2:
        return None
    (first, a), (second, b) = terms if terms[0][1].shown(strict=True) else terms[::-1]
    if first is None or second is None or not (a.shown(strict=True) and (-b).shown()):
        return None
    if whole and first.dynamics.law.size(first.x.graph) > _MOST_COMPARED_STATES:
        return None
    mine, theirs = (first.whole, second.whole) if whole else (first.walk, second.walk)
    same_law = [v.serial for v in mine.law] == [v.serial for v in theirs.law]
    if not same_law or mine.capped != theirs.capped:
        return None
    form = Form.difference(len(mine.law), mine.flows, -b / a, theirs.flows)
    return form, [a + b] if mine.capped else []


def _fraction(value: Value) -> tuple[list[tuple[Gap | None, Function]], Gap | None] | None:
    """The value as a sum of functions times gaps, over a positive gap. `None` stands for 1."""
    one = value.field.number(1)
    if isinstance(value, Function | Gap):
        return [(None, value) if isinstance(value, Function) else (value, one)], None
    if isinstance(value, Reciprocal):
        return ([(None, one)], inner) if isinstance(inner := value.operands[0], Gap) else None
    if not isinstance(value, Sum | Scaled | Product):
        return None
    first, second = map(_fraction, value.operands)
    if first is None or second is None or (first[1] is not None and second[1] is not None):
        return None
    divisor = second[1] if first[1] is None else first[1]
    if isinstance(value, Sum):
        products = [(g, second[1], c) for g, c in first[0]]
        products += [(g, first[1], c) for g, c in second[0]]
    else:
        products = [(g, h, c * d) for g, c in first[0] for h, d in second[0]]
    products = [term for term in products if not term[2].polynomial.is_zero()]
    if any(g is not None and h is not None for g, h, _ in products):
        return None
    return [(h if g is None else g, c) for g, h, c in products], divisor
