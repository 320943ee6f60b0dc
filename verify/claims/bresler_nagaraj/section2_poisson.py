"""The Poisson equation h - P h = f - E f, for the Glauber dynamics of an Ising model."""

import numpy as np
from flint import fmpq, fmpq_mat

from exact.base.numbers import vector
from exact.stein.poisson import principal_solution, pseudo_inverse
from verify.claims.bresler_nagaraj.signed import Signed, random_function
from verify.claims.bresler_nagaraj.uneven import UNEVEN
from verify.language.comparison import at_most, equal, true
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps.model_cases import ModelCase, on

EDGE = on("path:2", beta=3, lam="1/2")
SOLVED = Signed(limit=2**7, settings=3)
INVERTED = Signed(room=1 / 8, limit=2**4, settings=6)


@claim(
    "stein/characterisation",
    "Glauber dynamics is reversible and aperiodic, and I − P characterises its stationary law.",
    r"\mathbb E_\eta(h-Ph)=0\ \text{ for all } h \iff \eta=\mu",
    where="Section 2",
    over=Signed(limit=2**8, settings=3),
    decoys=[Decoy("the law in proportion to mu squared", EDGE, power=2)],
)
def characterisation(x: ModelCase, power: int = 1) -> Comparisons:
    kernel, mu = x.chain("glauber-ising").matrix, x.law("ising") ** power
    flow, dense = kernel.scale_rows(mu), kernel.dense()
    yield equal(mu @ kernel, mu, "stationary")
    yield equal(flow, flow.T, "reversible")
    yield true(all(dense.diagonal() > 0), "aperiodic")
    yield equal(fmpq_mat((np.eye(len(mu), dtype=object) - dense).tolist()).rank(), len(mu) - 1)


@claim(
    "stein/pseudo-inverse",
    "The pseudo-inverse of I − P solves the Poisson equation, and so does that plus a constant.",
    r"h=(I-P)^\dagger(f-\mathbb E_\mu f)\implies h-Ph=f-\mathbb E_\mu f",
    where="Section 2",
    over=INVERTED,
    decoys=[Decoy("f not centred", EDGE, centring=0)],
)
def solved_by_pseudo_inverse(x: ModelCase, centring: int = 1) -> Comparisons:
    """Penrose's four conditions show that it is the pseudo-inverse."""
    chain, f = x.chain("glauber-ising"), random_function(x, x.n)
    inverse = pseudo_inverse(chain)
    a = fmpq_mat((np.eye(len(f), dtype=object) - chain.matrix.dense()).tolist())
    b = fmpq_mat(inverse.tolist())
    for left, right in ((a, b), (b, a)):
        product = left * right
        yield equal((product * left).entries(), left.entries(), "Penrose")
        yield equal(product.transpose().entries(), product.entries(), "Penrose")
    centred = f - centring * (chain.law @ f)
    for h in (inverse @ centred, inverse @ centred + 7):
        yield equal(h - chain.matrix @ h, centred, "a solution")


@claim(
    "stein/poisson",
    "The principal solution solves the Poisson equation, and has mean 0. "
    "Tried at a random f; the next claim holds h to its series.",
    r"h-Ph=f-\mathbb E_\mu f,\quad\mathbb E_\mu h=0",
    where="Section 2",
    over=SOLVED,
    origin="reconstructed",
    decoys=[Decoy("the series from t = 1", EDGE, late=1)],
)
def poisson(x: ModelCase, late: int = 0) -> Comparisons:
    chain, f = x.chain("glauber-ising"), random_function(x, x.n)
    centred = f - x.law("ising") @ f
    h = principal_solution(chain, f) - late * centred
    yield equal(h - chain.matrix @ h, centred, "a solution")
    yield equal(x.law("ising") @ h, 0, "mean")


@claim(
    "stein/poisson/series",
    "The partial sums of the series tend to that solution as fast as the chain mixes. "
    "Tried for T ≤ 16, with two f.",
    r"\Big\|h-\sum_{t<T}P^t(f-\mathbb E_\mu f)\Big\|_\infty"
    r"\le\max_x d_{\rm TV}(P^T(x,\cdot),\mu)\,(\max h-\min h)",
    over=INVERTED,
    origin="ours",
    decoys=[Decoy("h + 1 for h", on("complete:1", beta=2, lam="1/2"), shift=1)],
    pins=[Pin(UNEVEN, "48.86137", "97.77533", "the state's number, T = 2")],
)
def series(x: ModelCase, shift: int = 0) -> Comparisons:
    chain = x.chain("glauber-ising")
    numbers = vector(map(fmpq, range(len(chain.law))))
    squares = [fmpq_mat(chain.matrix.dense().tolist())]
    for _ in range(4):
        squares.append(squares[-1] * squares[-1])
    powers = [vector(square.entries()).reshape(len(numbers), -1) for square in squares]
    distances = [abs(rows - chain.law).sum(axis=1).max() / 2 for rows in powers]
    for name, f in {"the state's number": numbers, "a random f": random_function(x, x.n)}.items():
        h, partial = principal_solution(chain, f) + shift, f - chain.law @ f
        for doublings, (rows, distance) in enumerate(zip(powers, distances, strict=True)):
            label = f"{name}, T = {2**doublings}"
            yield at_most(abs(h - partial).max(), distance * np.ptp(h), label)
            partial = partial + rows @ partial


@claim(
    "stein/poisson/constant",
    "The solution by the pseudo-inverse differs from the principal one by a constant.",
    r"(I-P)^\dagger(f-\mathbb E_\mu f)=h-2^{-n}\sum_xh(x)",
    over=INVERTED,
    origin="ours",
    decoys=[Decoy("no constant", EDGE, share=0)],
)
def differs_by_a_constant(x: ModelCase, share: int = 1) -> Comparisons:
    chain, f = x.chain("glauber-ising"), random_function(x, x.n)
    h = principal_solution(chain, f)
    yield equal(pseudo_inverse(chain) @ (f - chain.law @ f), h - share * h.sum() / len(h))
