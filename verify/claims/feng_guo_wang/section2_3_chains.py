"""Section 2.3: the chains are reversible, and Swendsen-Wang's two halves are adjoint."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from exact.base.numbers import Vector
from exact.definitions.chains import CHAINS, PAPER_CHAINS, Chain, glauber
from verify.claims.feng_guo_wang.all_values import FREE, up_to, with_fields
from verify.claims.feng_guo_wang.bounds import EPSILONS
from verify.claims.feng_guo_wang.contraction import JOINT_STATES
from verify.language.comparison import Comparison, at_most, equal
from verify.language.declaration import Claim, Comparisons, Decoy, claim
from verify.language.paper import Definition
from verify.sweeps import EDGE_SETS, GRAND_STATES, SPINS, AllParameters, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

DEFINITIONS = [
    Definition(
        10,
        "the step from spins to edges",
        "exact.definitions.joint.Joint.spins_to_edges",
        where="Section 2.3.2",
        checked_by="prop-2.3",
    ),
    Definition(
        11,
        "the step from edges to spins",
        "exact.definitions.joint.Joint.edges_to_spins",
        where="Section 2.3.2",
        checked_by="prop-2.3",
    ),
    Definition(
        12,
        "Swendsen-Wang on spins",
        "exact.definitions.chains.CHAINS",
        where="Section 2.3.2",
        checked_by="detailed-balance/sw",
    ),
    Definition(
        13,
        "Swendsen-Wang on edge sets",
        "exact.definitions.chains.CHAINS",
        where="Section 2.3.2",
        checked_by="detailed-balance/sw-cluster",
    ),
]

_PATH = on("path:3", beta=2, lam="1/2")
_OTHER_FIELD = Decoy("the law of a slightly different field", _PATH, field_scale=fmpq(99, 100))


_BY_HALVES = (
    "for free parameters, follows from the same facts about each chain's two halves, whose "
    "product is not written out; the signs of their entries are in detailed-balance/chances"
)


def _weights(x: ModelCase, name: str, field_scale: fmpq) -> Vector:
    other = x if field_scale == 1 else x.varied(lam=x.lam * field_scale)
    return other.weights(CHAINS[name].law.name)


def _halves(x: ModelCase, name: str) -> Chain:
    """Glauber's chances are ratios, so it can do without the costly partition function."""
    law = CHAINS[name].law
    if x.is_free and name.startswith("glauber-"):
        return glauber(x.weights(law.name), law.sites(x.graph), law.base)
    return x.chain(name)


def _adjoint_halves(x: ModelCase, name: str, field_scale: fmpq) -> Comparisons:
    """If the up walk reverses the down walk, the flow of their product is symmetric."""
    if CHAINS[name].law.uses_eta:
        # An identity survives a change of variables. In beta - 1 and eta these weights are short.
        x = x.varied(beta=1 + x.beta, lam=x.eta)
    chain = _halves(x, name)
    forward = chain.down.scale_rows(_weights(x, name, field_scale)[chain.states])
    backward = chain.up.scale_rows(forward.column_sums())
    yield replace(equal(forward, backward.T, f"{name}: the halves are adjoint"), terms=_BY_HALVES)
    for half in (chain.down, chain.up):
        yield equal(half.row_sums(), 1, f"{name}: row sums")


@shared
def _reversibility(x: ModelCase, name: str, field_scale: fmpq) -> tuple[Comparison, ...]:
    """The matrix is the product of the two halves, and the law comes from the weights."""
    chain = x.chain(name)
    law = _weights(x, name, field_scale)[chain.states]
    flow = chain.matrix.scale_rows(law)
    numerators = (chance.numerator for chance in chain.matrix.values.tolist())
    return (
        equal(flow, flow.T, f"{name}: detailed balance"),
        equal(chain.matrix.row_sums(), 1, f"{name}: row sums"),
        equal(flow.column_sums(), law, f"{name}: stationarity"),
        at_most(0, min(numerators), f"{name}: no negative entry"),
    )


@claim(
    "detailed-balance",
    "Each of the seven chains is stochastic, and reversible and stationary for its law.",
    r"\mu(x)P(x,y) = \mu(y)P(y,x),\quad P\mathbf 1 = \mathbf 1,\quad \mu P = \mu",
    where="Section 2.3",
    over=(AllParameters(edges=(3, 6, 6)), Models(GRAND_STATES, room=1 / 2, limit=2**13)),
    assumes=[HAS_EDGES],
    decoys=[_OTHER_FIELD],
)
def detailed_balance(x: ModelCase, field_scale: fmpq = fmpq(1)) -> Comparisons:
    for name in PAPER_CHAINS:
        yield from (_adjoint_halves if x.is_free else _reversibility)(x, name, field_scale)


@claim(
    "detailed-balance/chances",
    "No chance in either half of any of the seven chains is negative.",
    r"P^\downarrow(x,z) \ge 0,\quad P^\uparrow(z,x) \ge 0",
    over=(
        with_fields(up_to(FREE, 1, 3, 4)),
        Models(GRAND_STATES, room=1 / 16, settings=2, limit=3**6),
    ),
    assumes=[HAS_EDGES],
    decoys=[Decoy("a field above 1", on("path:2", beta=2, lam=["1/2", 2]))],
)
def chances(x: ModelCase) -> Comparisons:
    for name in PAPER_CHAINS:
        chain = _halves(x, name)
        yield at_most(0, np.append(chain.down.values, chain.up.values), name)


def _one_chain(name: str, over: Models) -> Claim:
    @claim(
        f"detailed-balance/{name}",
        f"The same for {name} alone, on the larger graphs that it can reach.",
        over=over,
        assumes=[HAS_EDGES] if CHAINS[name].law.on_edges else [],
        decoys=[_OTHER_FIELD],
    )
    def one_chain(x: ModelCase, field_scale: fmpq = fmpq(1)) -> Comparisons:
        yield from _reversibility(x, name, field_scale)

    return one_chain


EACH_CHAIN = [
    _one_chain("sw", Models(JOINT_STATES, room=36, settings=2, limit=2**19)),
    _one_chain("sw-cluster", Models(room=1 / 4, settings=2, limit=2**10)),
    _one_chain("single-bond", Models(settings=2, limit=2**12)),
    _one_chain("glauber-ising", Models(SPINS, settings=2, limit=2**15)),
    _one_chain("glauber-cluster", Models(settings=2, limit=2**15)),
    _one_chain("glauber-subgraph", Models(settings=2, limit=2**15)),
    _one_chain("glauber-grand", Models(GRAND_STATES, settings=2, limit=3**10)),
]


@claim(
    "prop-2.3",
    "The two halves of Swendsen-Wang are adjoint, so each carries one law to the other.",
    r"\langle f, P_{I\to R}\,g\rangle_{\pi_{\rm Ising}}"
    r" = \langle P_{R\to I}f, g\rangle_{\pi_{\rm wrc}}",
    where="Section 2.3.2",
    uses=["prop-2.1"],
    over=(AllParameters(edges=(3, 6, 7)), Models(JOINT_STATES, room=36, settings=4, limit=2**19)),
    equations=[14],
    decoys=[Decoy("clusters coloured by a fair coin", _PATH, ignore_field=True)],
)
def adjoint_halves(x: ModelCase, ignore_field: bool = False) -> Comparisons:
    """Both sides are bilinear, so the indicators of single states stand for all f and g."""
    to_edges = x.joint.spins_to_edges
    to_spins = (x.varied(lam=1) if ignore_field else x).joint.edges_to_spins
    yield equal(to_edges.scale_rows(x.law("ising")), to_spins.scale_rows(x.law("cluster")).T)
    yield equal(x.law("ising") @ to_edges, x.law("cluster"), "spins to edges")
    yield equal(x.law("cluster") @ to_spins, x.law("ising"), "edges to spins")


@claim(
    "eq-15",
    "Swendsen-Wang's mixing times on spins and on edge sets differ by at most one step.",
    r"\lvert T_{\rm mix}(P_{\rm SW}^{\rm Ising},\varepsilon)"
    r" - T_{\rm mix}(P_{\rm SW}^{\rm wrc},\varepsilon)\rvert \le 1",
    where="Section 2.3.2",
    uses=["prop-2.3", "data-processing"],
    over=Models(EDGE_SETS, limit=2**12),
    assumes=[HAS_EDGES],
    equations=[15],
    decoys=[Decoy("no extra step", _PATH, extra=0)],
)
def mixing_times_agree(x: ModelCase, extra: int = 1) -> Comparisons:
    times = x.mixing_times("sw", *EPSILONS), x.mixing_times("sw-cluster", *EPSILONS)
    for epsilon, spins, edges in zip(EPSILONS, *times, strict=True):
        yield at_most(spins, edges + extra, f"spins, epsilon {epsilon}")
        yield at_most(edges, spins + extra, f"edge sets, epsilon {epsilon}")
