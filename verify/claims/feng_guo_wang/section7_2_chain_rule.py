"""Section 7.2: the chain rule, and how it turns the losses of KL into entropies of single edges."""

import numpy as np
from flint import fmpq

from exact.base.matrix import sum_by
from exact.base.numbers import Integers, Number, Vector
from exact.theory.divergences import kullback_leibler
from exact.theory.entropy import conditional_entropy, entropy_loss
from verify.claims.feng_guo_wang.contraction import JOINT_STATES, random_distribution
from verify.claims.feng_guo_wang.section7_1_joint import law_of_pairs
from verify.claims.feng_guo_wang.section7_gap import SEARCHED, hardest_against_glauber
from verify.language.comparison import at_least, equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

NOTES = [
    Note(
        "Proof of Lemma 7.4",
        "The weight of a pair that lacks edge e is the marginal on V + E − e, not on E − e.",
    ),
]

ENTROPY_IDENTITY = Models(JOINT_STATES, room=1 / 4, settings=1, limit=2**13)
"""For an identity between logarithms, whose two enclosures tie."""

_PATH = on("path:3", beta=2, lam="1/2")
_UNAVERAGED = Decoy("the sum over edges, not the mean", _PATH, averaged=False)


def edge_entropy(x: ModelCase, f: Vector, e: int) -> Number:
    """pi_wrc[Ent_e f]."""
    return conditional_entropy(f, x.law("cluster"), np.arange(2**x.m) & ~(1 << e))


def joint_edge_entropy(x: ModelCase, f: Vector, e: int) -> Number:
    """pi_FKES[Ent_e f], for f as a function of the pair's edge set."""
    return conditional_entropy(
        f[x.joint.edge_sets], law_of_pairs(x), x.joint.forget_edge(e).columns
    )


def _marginal_divergence(nu: Vector, mu: Vector, known: Integers) -> Number:
    return kullback_leibler(sum_by(known, nu, len(nu)), sum_by(known, mu, len(mu)))


@claim(
    "lemma-7.6",
    "The chain rule of KL, also in terms of the entropy of the density f = ν/μ. Tried with the "
    "random-cluster model as μ, at random ν and S.",
    r"D_{\rm KL}(\nu\|\mu) - D_{\rm KL}(\nu_S\|\mu_S)"
    r" = \mathbb E_{x\sim\nu_S}D_{\rm KL}(\nu^x\|\mu^x) = \mu[{\rm Ent}_{V-S}f]",
    where="Section 7.2",
    over=Models(room=1 / 16, larger_room=2, settings=1, limit=2**10),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the mean over μ and not ν", _PATH, under_mu=True)],
)
def chain_rule(x: ModelCase, under_mu: bool = False) -> Comparisons:
    """One random S of each size. The proof treats apart the values that nu misses, so it does."""
    mu, states = x.law("cluster"), np.arange(2**x.m)
    for size in range(x.m + 1):
        sites = sorted(x.rng.sample(range(x.m), size))
        known = states & sum(1 << site for site in sites)
        nu = random_distribution(x, len(mu))
        nu[known == known.max()] *= 0 if size else 1
        nu /= nu.sum()
        mean = fmpq(0)
        for value in np.unique(known[nu != 0]):
            own, base = nu[known == value], mu[known == value]
            weight = (base if under_mu else own).sum()
            mean += weight * kullback_leibler(own / own.sum(), base / base.sum())
        difference = kullback_leibler(nu, mu) - _marginal_divergence(nu, mu, known)
        yield equal(difference, mean, f"S = {sites}")
        yield equal(mean, conditional_entropy(nu / mu, mu, known), f"S = {sites}, as an entropy")


@claim(
    "lemma-7.4/eq-38",
    "What Glauber's down walk removes is the mean entropy of one edge, so the hypothesis is (38).",
    r"\frac1m\sum_e\pi_{\rm wrc}[{\rm Ent}_ef] = D_{\rm KL}(\nu\|\pi)"
    r" - D_{\rm KL}(\nu P^\downarrow_{\rm Gl}\|\pi P^\downarrow_{\rm Gl})",
    where="Section 7.2",
    over=ENTROPY_IDENTITY,
    assumes=[HAS_EDGES],
    equations=[38],
    decoys=[_UNAVERAGED],
)
def glauber_loss(x: ModelCase, averaged: bool = True) -> Comparisons:
    law, nu = x.law("cluster"), random_distribution(x, 2**x.m)
    entropies = [edge_entropy(x, nu / law, e) for e in range(x.m)]
    loss = entropy_loss(nu, law, x.chain("glauber-cluster").down)
    yield equal(sum(entropies) / (x.m if averaged else 1), loss, "the mean")
    for e, entropy in enumerate(entropies):
        marginal = _marginal_divergence(nu, law, np.arange(2**x.m) & ~(1 << e))
        yield equal(kullback_leibler(nu, law), marginal + entropy, f"edge {e}")


@claim(
    "lemma-7.4/joint-entropy",
    "Adding the spins changes neither the density nor KL, and what single-bond's down walk removes "
    "is the mean entropy of one edge under the joint law.",
    r"\bar f(\sigma\tau) = f(\tau),\quad\frac1m\sum_e\pi_{\rm FKES}[{\rm Ent}_e\bar f]"
    r" = D_{\rm KL}(\nu\|\pi) - D_{\rm KL}(\nu P^\downarrow_{\rm SB}\|\pi P^\downarrow_{\rm SB})",
    where="Section 7.2",
    over=ENTROPY_IDENTITY,
    assumes=[HAS_EDGES],
    decoys=[_UNAVERAGED],
)
def single_bond_loss(x: ModelCase, averaged: bool = True) -> Comparisons:
    law, nu = x.law("cluster"), random_distribution(x, 2**x.m)
    pairs, joint_nu = law_of_pairs(x), nu @ x.joint.edges_to_pairs
    yield equal(joint_nu / pairs, (nu / law)[x.joint.edge_sets], "the density")
    yield equal(kullback_leibler(joint_nu, pairs), kullback_leibler(nu, law), "the divergence")
    total = sum(joint_edge_entropy(x, nu / law, e) for e in range(x.m))
    loss = entropy_loss(nu, law, x.chain("single-bond").down)
    yield equal(total / (x.m if averaged else 1), loss, "the mean")


@claim(
    "lemma-7.4/eq-39",
    "The lemma as a statement on the joint law, at the hardest ν found.",
    r"D_{\rm KL}(\nu_{\rm joint}\|\pi_{\rm FKES}) - D_{\rm KL}(\nu_{\rm joint}Q\|\pi_{\rm FKES}Q)"
    r" \ge \frac\delta4D_{\rm KL}(\nu_{\rm joint}\|\pi_{\rm FKES}),\quad"
    r" Q = \frac1m\sum_eP_e^\downarrow",
    where="Section 7.2",
    over=SEARCHED,
    assumes=[HAS_EDGES],
    equations=[39],
    decoys=[Decoy("0.51 for 1/4", on("path:2", beta=100), factor=fmpq(51, 100))],
)
def joint_loss(x: ModelCase, factor: fmpq = fmpq(1, 4)) -> Comparisons:
    law, nu = x.law("cluster"), hardest_against_glauber(x, "single-bond")
    delta = entropy_loss(nu, law, x.chain("glauber-cluster").down) / kullback_leibler(nu, law)
    pairs, joint_nu = law_of_pairs(x), nu @ x.joint.edges_to_pairs
    loss = entropy_loss(joint_nu, pairs, x.joint.forget_any_edge)
    yield at_least(loss, factor * delta * kullback_leibler(joint_nu, pairs), trivially=0)
