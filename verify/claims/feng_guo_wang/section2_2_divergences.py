"""Section 2.2: f-divergences. Each statement is general, and is tried with the Ising law as mu."""

from collections.abc import Callable

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Vector, vector
from exact.definitions.states import subsets
from exact.theory.couplings import optimal_coupling
from exact.theory.divergences import chi_squared, kullback_leibler, total_variation
from exact.theory.functionals import entropy, f_divergence, variance, x_log_x
from verify.claims.feng_guo_wang.contraction import random_distribution
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import at_least, at_most, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.sweeps import SPINS, Models
from verify.sweeps.model_cases import ModelCase, on

_SMALL = Models(SPINS, room=1 / 8, settings=2, limit=2**12)
_SMALLER = Models(SPINS, room=1 / 16, larger_room=1 / 2, settings=1, limit=2**8)
_COIN = on("empty:1", beta=2)
_PATH = on("path:3", beta=2, lam="1/2")

_GENERATORS: dict[str, Callable[[Vector], Vector]] = {
    "total variation": lambda t: abs(t - 1) / 2,
    "χ²": lambda t: t * t - 1,
    "KL": x_log_x,
    "Le Cam": lambda t: (t - 1) ** 2 / (t + 1),
}


def _rivals(x: ModelCase) -> dict[str, Vector]:
    """Laws to hold against mu. With no field the last two are the hardest for (8) and (9)."""
    mu = x.law("ising")
    half = mu * subsets(x.n)[0].astype(int)
    half = half / half.sum()
    return {
        "random nu": random_distribution(x, len(mu)),
        "a point mass": vector(fmpq(int(state == len(mu) - 1)) for state in range(len(mu))),
        "one spin fixed": half,
        "one spin tilted": (99 * mu + half) / 100,
    }


@claim(
    "eq-7",
    "Two coupled samples differ at least as often as their laws' total variation distance, and "
    "some coupling attains it. Tried with three couplings of a random ν and the Ising law.",
    r"\Pr[X\ne Y] \ge d_{\rm TV}(\nu,\mu)",
    where="Section 2.2",
    over=_SMALLER,
    equations=[7],
    decoys=[Decoy("1.001 times the distance", _PATH, factor=fmpq(1001, 1000))],
)
def coupling_inequality(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """Any joint law couples its own two marginals."""
    mu = x.law("ising")
    nu = random_distribution(x, len(mu))
    best = optimal_coupling(nu, mu)
    yield equal([best.sum(1), best.sum(0)], [nu, mu], "the optimal coupling's marginals")
    yield at_most(0, best.min(), "the optimal coupling is a law")
    yield equal(1 - best.trace(), total_variation(nu, mu), "attained")
    drawn = random_distribution(x, best.size).reshape(best.shape)
    joints = {"optimal": best, "independent": np.outer(nu, mu), "mixed": (9 * best + drawn) / 10}
    for name, joint in joints.items():
        distance = total_variation(joint.sum(1), joint.sum(0))
        yield at_least(1 - joint.trace(), factor * distance, name, trivially=0)


@claim(
    "eq-8",
    "The total variation distance is at most the square root of the χ² divergence. "
    "Tried with a few ν against the Ising law.",
    r"d_{\rm TV}(\nu,\mu) \le \sqrt{D_{\chi^2}(\nu\|\mu)}",
    where="Section 2.2",
    over=_SMALL,
    equations=[8],
    constant=Constant(1, "large"),
    decoys=[Decoy("0.49 times the root", _COIN, factor=fmpq(49, 100))],
    pins=[Pin(FORK, "3016/359425", "0.02283799", "one spin tilted")],
)
def against_chi_squared(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    mu = x.law("ising")
    for name, nu in _rivals(x).items():
        bound = factor * arb(chi_squared(nu, mu)).sqrt()
        yield at_most(total_variation(nu, mu), bound, name, trivially=1)


@claim(
    "eq-8/variance",
    "Both are f-divergences, and the χ² divergence is the variance of the density.",
    r"d_{\rm TV} = D_{\lvert x-1\rvert/2},\quad D_{\chi^2} = D_{x^2-1} = {\rm Var}_\mu(\nu/\mu)",
    over=_SMALLER,
    decoys=[Decoy("the variance under nu", _PATH, under_nu=True)],
)
def as_variance(x: ModelCase, under_nu: bool = False) -> Comparisons:
    mu = x.law("ising")
    nu = random_distribution(x, len(mu))
    for name, divergence in {"total variation": total_variation, "χ²": chi_squared}.items():
        yield equal(f_divergence(_GENERATORS[name], nu, mu), divergence(nu, mu), name)
    yield equal(variance(nu if under_nu else mu, nu / mu), chi_squared(nu, mu), "variance")


@claim(
    "eq-9",
    "Pinsker's inequality bounds the total variation distance by the KL divergence. "
    "Tried with four ν against the Ising law.",
    r"d_{\rm TV}(\nu,\mu) \le \sqrt{D_{\rm KL}(\nu\|\mu)/2}",
    where="Section 2.2",
    over=_SMALL,
    equations=[9],
    constant=Constant(1, "large"),
    decoys=[Decoy("2.01 for 2", _COIN, divisor=fmpq(201, 100))],
)
def pinsker(x: ModelCase, divisor: fmpq = fmpq(2)) -> Comparisons:
    mu = x.law("ising")
    for name, nu in _rivals(x).items():
        bound = (kullback_leibler(nu, mu) / divisor).sqrt()
        yield at_most(total_variation(nu, mu), bound, name, trivially=1)


@claim(
    "eq-9/entropy",
    "The KL divergence is an f-divergence, and the entropy of the density.",
    r"D_{\rm KL} = D_{x\log x} = {\rm Ent}_\mu(\nu/\mu)",
    over=_SMALLER,
    decoys=[Decoy("the two laws exchanged", _PATH, exchanged=True)],
)
def as_entropy(x: ModelCase, exchanged: bool = False) -> Comparisons:
    mu = x.law("ising")
    nu = random_distribution(x, len(mu))
    divergence = kullback_leibler(mu, nu) if exchanged else kullback_leibler(nu, mu)
    yield equal(f_divergence(x_log_x, nu, mu), divergence, "f-divergence")
    yield equal(entropy(mu, nu / mu), divergence, "entropy")


@claim(
    "data-processing",
    "No stochastic matrix increases an f-divergence. Tried with four f and two matrices.",
    r"D_f(\nu P\|\mu P) \le D_f(\nu\|\mu)",
    where="Section 2.2",
    over=_SMALLER,
    decoys=[Decoy("a concave f", _PATH, convex=False)],
)
def data_processing(x: ModelCase, convex: bool = True) -> Comparisons:
    mu = x.law("ising")
    nu = random_distribution(x, len(mu))
    walks = {
        "a random matrix": Matrix.from_dense(np.array([random_distribution(x, 3) for _ in mu])),
        "forgetting a spin": Matrix.from_map(np.arange(len(mu)) // 2, len(mu) // 2, like=mu),
    }
    for name, f in _GENERATORS.items():
        before = f_divergence(f, nu, mu)
        for how, walk in walks.items():
            after = f_divergence(f, nu @ walk, mu @ walk)
            yield (at_most if convex else at_least)(after, before, f"{name}, {how}")
