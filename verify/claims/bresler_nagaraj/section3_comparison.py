"""The difference of two means through the Poisson equation. mu_i is the chance of x_i = +1."""

import numpy as np
from flint import fmpq

from exact.definitions.states import subsets
from exact.proving import maximum
from exact.stein.cube import derivative
from exact.stein.monotone import disagreements
from exact.stein.poisson import principal_solution
from exact.stein.transport import cube_edges, worst_function
from verify.claims.bresler_nagaraj.signed import (
    CONTRACTING,
    Pair,
    Pairs,
    Signed,
    of_mu,
    ones,
    random_function,
    tanh_row_sum,
)
from verify.claims.bresler_nagaraj.uneven import UNEVEN_FIELDS
from verify.language.comparison import at_most, equal
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps import AllParameters
from verify.sweeps.free_cases import POSITIVE
from verify.sweeps.model_cases import ModelCase, on

NEARLY = fmpq(999, 1000)
PRODUCTS = Pair(on("empty:2", beta=2, lam=[1, "1/2"]), on("empty:2", beta=2, lam=[2, "1/3"]))
EDGES = Pair(on("path:2", beta=2, lam="1/2"), on("path:2", beta="1/3"))


@claim(
    "stein/thm-3.1",
    "Two means differ by an average of the Poisson solution's derivatives times the differences "
    "of the conditional chances. Tried with two f.",
    r"\mathbb E_\nu f-\mathbb E_\mu f=\mathbb E_\nu\frac1n\sum_i\Delta_ih\,(\nu_i-\mu_i)"
    r",\quad|\mathbb E_\nu f-\mathbb E_\mu f|"
    r"\le\mathbb E_\nu\frac1n\sum_i|\Delta_ih|\,|\nu_i-\mu_i|",
    where="Section 3",
    uses=["stein/poisson", "stein/characterisation"],
    over=Pairs(limit=2**7, settings=3),
    origin="reconstructed",
    decoys=[
        Decoy("the average under mu", EDGES, under="mu"),
        Decoy(
            "0.999 times the bound",
            Pair(on("empty:1", beta=2), on("empty:1", beta=2, lam=2)),
            factor=NEARLY,
        ),
    ],
)
def comparison(x: Pair, under: str = "nu", factor: fmpq = fmpq(1)) -> Comparisons:
    mu, nu, law = x.mu.law("ising"), x.nu.law("ising"), getattr(x, under).law("ising")
    functions = {"a random f": random_function(x, x.n), "spins up": ones(x.n) @ subsets(x.n)}
    for name, f in functions.items():
        h = principal_solution(x.mu.chain("glauber-ising"), f)
        terms = np.array([derivative(h, i) for i in range(x.n)]) * x.conditional_gaps / x.n
        yield equal(nu @ f - mu @ f, law @ terms.sum(axis=0), name)
        bound = factor * (law @ abs(terms).sum(axis=0))
        yield at_most(abs(nu @ f - mu @ f), bound, name, trivially=np.ptp(f))


@claim(
    "stein/thm-3.1/contractive",
    "If mu's dynamics is α-contractive, every 1-Lipschitz function obeys a bound with no h in it. "
    "Tried with the α of the next claim.",
    r"|\mathbb E_\nu f-\mathbb E_\mu f|\le\frac1{1-\alpha}\,"
    r"\mathbb E_\nu\frac1n\sum_i|\mu_i-\nu_i|",
    over=Pairs(limit=2**10, settings=4),
    assumes=[of_mu(CONTRACTING)],
    origin="reconstructed",
    decoys=[Decoy("0.999 times the bound", PRODUCTS, factor=NEARLY)],
    pins=[Pin(UNEVEN_FIELDS, "0.2891516", "1.173275")],
)
def contractive(x: Pair, factor: fmpq = fmpq(1)) -> Comparisons:
    """The worst function comes from a linear programme, and alpha from the next claim."""
    nu, alpha = x.nu.law("ising"), 1 - (1 - tanh_row_sum(x.mu)) / x.n
    bound = factor / (1 - alpha) * (nu @ abs(x.conditional_gaps).sum(axis=0)) / x.n
    worst = worst_function(x.mu.law("ising"), nu, ones(x.n))
    yield at_most(worst.against(bound), bound, trivially=x.n)


@claim(
    "stein/thm-3.1/contraction-rate",
    "The monotone coupling contracts the Hamming distance if each row sum of tanh |J| is below 1. "
    "Checked from all starts that differ at one vertex.",
    r"\mathbb E\,d_H(X_1,Y_1)\le\alpha\ \text{ if }d_H(X_0,Y_0)=1,\quad"
    r"\alpha=1-\frac{1-c}n,\quad c=\max_i\sum_j\tanh|J_{ij}|",
    over=(
        AllParameters(beta=POSITIVE, lam=POSITIVE, uniform=True, fewer_vertices=1, edges=(1, 3, 2)),
        Signed(limit=2**10, settings=4),
    ),
    assumes=[CONTRACTING],
    origin="reconstructed",
    decoys=[Decoy("0.999 c for c", on("path:2", beta="1/2"), factor=NEARLY)],
    pins=[Pin(UNEVEN_FIELDS.mu, "14662639/16313115", "203/225")],
)
def contraction_rate(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """A step mends the one disagreement or, with chance 1 - 1/n, adds at most one."""
    distances = disagreements(x.weights("ising"), *cube_edges(x.n)[1:]).sum(axis=1)
    alpha = 1 - (1 - factor * tanh_row_sum(x)) / x.n
    yield at_most(maximum(distances), alpha, trivially=2 * (1 - fmpq(1, x.n)))
