"""Section 2.3: facts about down-up walks, tried on the seven chains, and the proof of (15)."""

import numpy as np
import scipy
from flint import fmpq, fmpq_mat

from exact.definitions.chains import CHAINS, PAPER_CHAINS, Chain
from exact.theory.divergences import chi_squared, kullback_leibler, total_variation
from exact.theory.functionals import entropy, inner_product, variance
from verify.claims.feng_guo_wang.contraction import random_distribution
from verify.language.comparison import at_most, equal, true
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import GRAND_STATES, Models, Size
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

MATRIX_ENTRIES = Size("entries of a transition matrix", lambda graph: 4 ** max(graph.n, graph.m))

_PATH = on("path:3", beta=2, lam="1/2")
_ALL_CHAINS = Models(GRAND_STATES, room=1 / 8, settings=1, limit=3**7)

NOTES = [
    Note(
        "Section 2.3",
        "The entropy and the variance of P↑f are over μ₀, where it is defined; μ₁ is printed.",
    )
]


def _chains(x: ModelCase) -> dict[str, Chain]:
    return {name: x.chain(name) for name in PAPER_CHAINS}


@claim(
    "detailed-balance/ergodic",
    "Each chain is irreducible and aperiodic, with one stationary law. The subgraph world and the "
    "grand model are tried only with λ < 1 everywhere, since one λ of 1 can make them reducible.",
    over=Models(GRAND_STATES, room=1 / 16, settings=2, limit=3**5),
    assumes=[HAS_EDGES],
    decoys=[Decoy("one λ of 1", on("path:3", beta=2, lam=["1/2", 1, "1/2"]), any_field=True)],
)
def ergodic(x: ModelCase, any_field: bool = False) -> Comparisons:
    for name, chain in _chains(x).items():
        if CHAINS[name].law.uses_eta and max(x.lam) == 1 and not any_field:
            continue
        step = chain.matrix.dense()
        classes = scipy.sparse.csgraph.connected_components(step > 0, connection="strong")[0]
        yield equal(classes, 1, f"{name}: irreducible")
        yield true(all(step.diagonal() > 0), f"{name}: aperiodic")
        rank = fmpq_mat((step - np.eye(len(step), dtype=object)).tolist()).rank()
        yield equal(len(step) - rank, 1, f"{name}: stationary laws")


@claim(
    "detailed-balance/adjoint",
    "Each chain's down and up walks are adjoint, so both of their products are self-adjoint.",
    r"\mu_0(x_0)P^\uparrow(x_0,x_1) = \mu_1(x_1)P^\downarrow(x_1,x_0),\quad"
    r"\langle f,P^\uparrow g\rangle_{\mu_0} = \langle P^\downarrow f,g\rangle_{\mu_1}",
    over=_ALL_CHAINS,
    assumes=[HAS_EDGES],
    decoys=[Decoy("a uniform μ₀", _PATH, uniform=True)],
)
def adjoint(x: ModelCase, uniform: bool = False) -> Comparisons:
    for name, chain in _chains(x).items():
        down, up, mu1 = chain.down, chain.up, chain.law
        mu0 = np.full(len(chain.middle), fmpq(1, len(chain.middle))) if uniform else mu1 @ down
        yield equal(up.scale_rows(mu0), down.scale_rows(mu1).T, f"{name}: entries")
        f, g = (random_distribution(x, len(mu)) for mu in (mu0, mu1))
        yield equal(inner_product(mu0, f, up @ g), inner_product(mu1, down @ f, g), name)
        for mu, first, second, h in ((mu1, down, up, g), (mu0, up, down, f)):
            k = h[::-1]
            left, right = first @ (second @ k), first @ (second @ h)
            yield equal(inner_product(mu, h, left), inner_product(mu, right, k), f"{name}: product")


@claim(
    "detailed-balance/densities",
    "After a down walk, the divergences are the entropy and the variance of the averaged density.",
    r"D_{\rm KL}(\nu P^\downarrow\|\mu_0) = {\rm Ent}_{\mu_0}(P^\uparrow f),\quad"
    r" D_{\chi^2}(\nu P^\downarrow\|\mu_0) = {\rm Var}_{\mu_0}(P^\uparrow f),\quad f = \nu/\mu_1",
    over=Models(GRAND_STATES, room=1 / 16, settings=1, limit=3**7),
    assumes=[HAS_EDGES],
    decoys=[Decoy("nu for its density", _PATH, power=0)],
)
def densities(x: ModelCase, power: int = 1) -> Comparisons:
    for name, chain in _chains(x).items():
        nu, mu0 = random_distribution(x, len(chain.law)), chain.law @ chain.down
        averaged, moved = chain.up @ (nu / chain.law**power), nu @ chain.down
        yield equal(chi_squared(moved, mu0), variance(mu0, averaged), f"{name}: χ²")
        yield equal(kullback_leibler(moved, mu0), entropy(mu0, averaged), f"{name}: KL")


@claim(
    "eq-15/proof",
    "T + 1 steps of either Swendsen-Wang chain hold T steps of the other, and end no further away. "
    "Tried for T ≤ 2, from a random ν.",
    r"d_{\rm TV}\bigl(\nu(P_{\rm SW}^{\rm Ising})^{T+1},\pi_{\rm Ising}\bigr)"
    r" \le d_{\rm TV}\bigl(\nu P_{I\to R}(P_{\rm SW}^{\rm wrc})^T,\pi_{\rm wrc}\bigr)",
    over=Models(MATRIX_ENTRIES, room=1 / 4, larger_room=2, settings=2, limit=4**7),
    assumes=[HAS_EDGES],
    decoys=[Decoy("T steps for T + 1", _PATH, extra=False)],
)
def one_more_step(x: ModelCase, extra: bool = True) -> Comparisons:
    spins, edges = x.chain("sw"), x.chain("sw-cluster")
    for name, outer, inner in (("spins", spins, edges), ("edge sets", edges, spins)):
        nu = random_distribution(x, len(outer.law))
        outside, inside = nu @ outer.matrix if extra else nu, nu @ outer.down
        for steps in range(3):
            distance, label = total_variation(outside, outer.law), f"{name}, T = {steps}"
            yield equal(distance, total_variation(inside @ outer.up, inner.law @ outer.up), label)
            yield at_most(distance, total_variation(inside, inner.law), label, trivially=1)
            outside, inside = outside @ outer.matrix, inside @ inner.matrix
