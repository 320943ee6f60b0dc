"""Section 4: the spectral gap of Glauber dynamics on the grand model."""

from dataclasses import replace

from flint import fmpq

from exact.base.numbers import Number
from exact.definitions.chains import CHAINS
from exact.proving import minimum
from verify.claims.feng_guo_wang.all_values import FREE_GAPS, UNIFORM, with_fields
from verify.claims.feng_guo_wang.bounds import edge_margin
from verify.claims.feng_guo_wang.contraction import variance_decay
from verify.claims.feng_guo_wang.trivial import least_rate
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_least, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_TIGHT = on("path:2", beta=3, lam="1e-6")
_PATH = on("path:3", beta=2, lam="1/2")
_AS_DEFINED = replace(CHAINS["glauber-grand"], name="glauber-grand as defined")
"""It has no fast path, as those of the grand model rest on `ours/same-gap`."""


def grand_gap_bound(x: ModelCase) -> Number:
    """The right side of (23)."""
    return minimum(x.eta) ** 4 * edge_margin(x) / x.m**2


@claim(
    "lemma-4.1",
    "On the grand model, Glauber's down walk shrinks the χ² divergence at a polynomial rate.",
    r"D_{\chi^2}(\nu P^\downarrow\|\pi P^\downarrow)"
    r" \le \bigl(1-\eta_{\min}^4\min\{p_{\min},1-2p_{\max}\}/m^2\bigr)D_{\chi^2}(\nu\|\pi)",
    where="Section 4",
    uses=["lemma-4.2", "eq-17", "prop-2.4"],
    over=(with_fields(FREE_GAPS), with_fields(UNIFORM), Models(GRAND_STATES, limit=3**7)),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("3.01 times the rate", _TIGHT, factor=fmpq(301, 100))],
    pins=[
        Pin(_PATH, "1/1296", "11/28", "every nu"),
        Pin(FORK, "1/24576", "0.1624523", "every nu"),
        Pin(CHAIN, "1/10556001", "0.1928274", "every nu"),
    ],
)
def grand_variance_decay(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    return variance_decay(x, "glauber-grand", factor * grand_gap_bound(x))


@claim(
    "lemma-4.1/eq-23",
    "The same, as a bound on the spectral gap. It says nothing once some λ is 1.",
    r"{\rm Gap}(P_{\rm GlauberGM}) \ge \eta_{\min}^4\min\{p_{\min},1-2p_{\max}\}/m^2",
    over=(with_fields(FREE_GAPS), UNIFORM, Models(GRAND_STATES, larger_room=64, limit=3**12)),
    assumes=[HAS_EDGES],
    equations=[23],
    constant=Constant(1, "small"),
    decoys=[Decoy("3.01 times the bound", _TIGHT, factor=fmpq(301, 100))],
    pins=[
        Pin(_PATH, "1/1296", "11/28"),
        Pin(FORK, "1/24576", "0.1624523"),
        Pin(CHAIN, "1/10556001", "0.1928274"),
    ],
)
def grand_gap(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    bound = factor * grand_gap_bound(x)
    yield at_least(x.gap("glauber-grand"), bound, trivially=least_rate(x, "glauber-grand"))


@claim(
    "ours/same-gap",
    "With λ < 1 everywhere, Glauber dynamics has the same gap on the grand model as on the "
    "subgraph world.",
    r"{\rm Gap}(P_{\rm GlauberGM}) = {\rm Gap}(P_{\rm GlauberSG})",
    where="Section 4",
    over=Models(GRAND_STATES, room=1 / 16, larger_room=2, settings=3, limit=3**7),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    origin="ours",
    decoys=[
        Decoy("the random-cluster model", _PATH, other="glauber-cluster"),
        Decoy("a tree with no field", on("path:3", beta=2)),
    ],
)
def same_gap(x: ModelCase, other: str = "glauber-subgraph") -> Comparisons:
    yield equal(x.gap(_AS_DEFINED), x.gap(other))
