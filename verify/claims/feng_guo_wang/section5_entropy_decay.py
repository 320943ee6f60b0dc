"""Section 5: the decay of the KL divergence on the grand model, and its constant."""

from flint import arb

from verify.claims.feng_guo_wang.bounds import (
    grand_entropy_constant,
    influence_ceiling,
    marginal_floor,
    tensorisation_constant,
)
from verify.claims.feng_guo_wang.contraction import entropy_decay_everywhere
from verify.claims.feng_guo_wang.section2_5_entropy_decay import GRAND_PINNINGS
from verify.claims.feng_guo_wang.section5_influences import DEGREE_THREE
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_most, less, true
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

NOTES = [
    Note("Lemma 5.1", "It has no condition on Δ, and its proof cites Lemma 5.4, which asks Δ ≥ 3."),
]

_EDGE = on("path:2", beta=2, lam="1/2")
_SWEEP = Models(GRAND_PINNINGS, room=1 / 4, larger_room=2, settings=3, limit=4**7)


def _constant_from_proof(x: ModelCase) -> arb:
    """Theorem 2.5 on m sites, with Observation 3.1, Remark 5.5, Lemma 5.6 and m <= n Delta."""
    degree = x.graph.max_degree
    return degree * tensorisation_constant(influence_ceiling(x), marginal_floor(x), 2 * degree - 1)


@claim(
    "lemma-5.1",
    "On the grand model, KL decays at the rate 1/(Cn), with the C that its proof assembles.",
    r"D_{\rm KL}(\nu P^\downarrow\|\pi P^\downarrow) \le \bigl(1-\tfrac1{Cn}\bigr)"
    r"D_{\rm KL}(\nu\|\pi),\quad C = \Delta\bigl(\tfrac{2\Delta-1}b\bigr)^{1+2\lceil\zeta/b\rceil}",
    where="Section 5",
    uses=["thm-2.5", "obs-3.1", "lemma-5.3", "lemma-5.6"],
    over=_SWEEP,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_EDGE, "1.864247e-8070", "1"),
        Pin(FORK, "3.025658e-593052", "0.01457567", "every nu"),
        Pin(CHAIN, "7.637952e-299424190", "0.01553375", "every nu"),
    ],
)
def grand_entropy_decay(x: ModelCase) -> Comparisons:
    return entropy_decay_everywhere(x, "glauber-grand", 1 / (_constant_from_proof(x) * x.n))


@claim(
    "remark-5.2",
    "The explicit constant of Lemma 5.1.",
    r"C = \Delta\Bigl(\frac{2\Delta}{\eta_{\min}^2\min\{1-2p_{\max},p_{\min}\}}\Bigr)"
    r"^{2+16\Delta^2/(\eta_{\min}^4\min\{1-2p_{\max},p_{\min}\})}",
    where="Section 5",
    uses=["lemma-5.1", "remark-5.5"],
    over=_SWEEP,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_EDGE, "3.738036e-9633", "1"),
        Pin(FORK, "1.038700e-610568", "0.01457567", "every nu"),
        Pin(CHAIN, "2.367855e-308802707", "0.01553375", "every nu"),
    ],
)
def explicit_entropy_decay(x: ModelCase) -> Comparisons:
    return entropy_decay_everywhere(x, "glauber-grand", 1 / (grand_entropy_constant(x) * x.n))


@claim(
    "remark-5.2/from-thm-2.5",
    "That constant is at least the one that Theorem 2.5 gives: rounding the exponent up costs "
    "less than 2Δ for 2Δ − 1 gains.",
    r"\log\Bigl(\Delta\bigl(\tfrac{2\Delta-1}b\bigr)^{1+2\lceil\zeta/b\rceil}\Bigr) \le \log C,"
    r"\quad \zeta = 8\Delta^2/\eta_{\min}^2",
    over=Models(larger_room=2**12),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_EDGE, "18580.55", "22178.79"),
        Pin(FORK, "1.365550e6", "1.405883e6"),
        Pin(CHAIN, "6.894497e8", "7.110445e8"),
    ],
)
def constant_follows(x: ModelCase) -> Comparisons:
    yield at_most(_constant_from_proof(x).log(), grand_entropy_constant(x).log())
    yield true(x.m <= x.n * x.graph.max_degree, "m is at most n Delta")


@claim(
    "remark-5.2/size",
    "That constant is astronomically large wherever a vertex has degree 3 or more.",
    r"\log_{10}C > 545",
    over=Models(larger_room=2**12),
    assumes=[DEGREE_THREE, FIELD_EVERYWHERE],
    origin="ours",
    decoys=[Decoy("546 for 545", on("star:4", beta=3, lam="1e-6"), digits=546)],
)
def constant_is_huge(x: ModelCase, digits: int = 545) -> Comparisons:
    yield less(digits, grand_entropy_constant(x).log() / arb.const_log10())
