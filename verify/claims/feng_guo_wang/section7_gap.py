"""Section 7: Swendsen-Wang against Glauber dynamics, in the spectral gap and in KL."""

from flint import fmpq

from exact.base.numbers import Vector
from exact.theory.entropy import Move, entropy_loss, hardest_start
from verify.claims.feng_guo_wang.all_values import FREE_GAPS, UNIFORM, up_to
from verify.claims.feng_guo_wang.contraction import JOINT_STATES
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import at_least
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import GAPS, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import ModelCase, on

NOTES = [
    Note("Proof of Theorem 1.2", "The constant said to be in Lemma 7.2 is the C of Lemma 6.1."),
]

SEARCHED = Models(JOINT_STATES, room=1 / 2, settings=2, limit=2**14)
"""For a claim that searches for the hardest nu. Its two settings include the tight corner."""

_TIGHT = on("path:2", beta=100)


def _against_glauber(x: ModelCase, factor: fmpq) -> Comparisons:
    yield at_least(x.gap("sw-cluster"), factor * x.gap("glauber-cluster"), trivially=0)


@claim(
    "lemma-7.1",
    "Swendsen-Wang's gap is at least a quarter of Glauber's on the random-cluster model.",
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \ge {\rm Gap}(P_{\rm GlauberRC})/4",
    where="Section 7",
    cited="Ullrich, for one p and no field only",
    over=(FREE_GAPS, up_to(UNIFORM, 2, 6, 10), GAPS),
    assumes=[HAS_EDGES],
    constant=Constant(1 / 4, "small"),
    decoys=[Decoy("0.51 for 1/4", _TIGHT, factor=fmpq(51, 100))],
)
def against_glauber(x: ModelCase, factor: fmpq = fmpq(1, 4)) -> Comparisons:
    return _against_glauber(x, factor)


@claim(
    "ours/lemma-7.1-half",
    "Lemma 7.1 with 1/2 for 1/4. One edge refutes 0.51.",
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \ge {\rm Gap}(P_{\rm GlauberRC})/2",
    where="Section 7",
    over=(FREE_GAPS, up_to(UNIFORM, 2, 6, 10), GAPS),
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("0.51 for 1/2", _TIGHT, factor=fmpq(51, 100))],
    pins=[Pin(FORK, "0.1184541", "0.7609096")],
)
def half_of_glauber(x: ModelCase, factor: fmpq = fmpq(1, 2)) -> Comparisons:
    return _against_glauber(x, factor)


_ONE_OF_EACH = Hypothesis(
    "one beta on all edges and one lambda at all vertices",
    lambda x: all(x.beta == x.beta[0]) and all(x.lam == x.lam[0]),
)


@claim(
    "ours/lemma-7.1-uniform",
    "With one β and one λ, a step of Swendsen-Wang is worth at least m/2 of Glauber's.",
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \ge \frac m2\,{\rm Gap}(P_{\rm GlauberRC})",
    where="Section 7",
    over=(up_to(UNIFORM, 2, 6, 10), GAPS),
    assumes=[HAS_EDGES, _ONE_OF_EACH],
    origin="ours",
    decoys=[Decoy("0.51 m for m/2", on("path:3", beta=100), factor=fmpq(51, 100))],
)
def half_a_sweep(x: ModelCase, factor: fmpq = fmpq(1, 2)) -> Comparisons:
    return _against_glauber(x, factor * x.m)


def walk_of(x: ModelCase, name: str) -> Move:
    """A whole step of Swendsen-Wang, and the down walk of any other chain."""
    return x.chain(name) if name == "sw-cluster" else x.chain(name).down


@shared
def hardest_against_glauber(x: ModelCase, name: str) -> Vector:
    return hardest_start(x.law("cluster"), walk_of(x, name), walk_of(x, "glauber-cluster"))


def loses_entropy(x: ModelCase, name: str, factor: fmpq) -> Comparisons:
    """For each nu, the largest delta that meets the hypothesis is the share that Glauber takes."""
    nu, law = hardest_against_glauber(x, name), x.law("cluster")
    glauber = entropy_loss(nu, law, walk_of(x, "glauber-cluster"))
    loss = entropy_loss(nu, law, walk_of(x, name))
    yield at_least(loss, factor * glauber, "the hardest nu found", trivially=0)


@claim(
    "lemma-7.2",
    "From any ν, a step of Swendsen-Wang removes at least a quarter of the KL that Glauber's down "
    "walk does. The hardest ν is searched for.",
    r"D_{\rm KL}(\nu P^\downarrow_{\rm Gl}\|\pi P^\downarrow_{\rm Gl})"
    r" \le (1-\delta)D_{\rm KL}(\nu\|\pi) \implies"
    r" D_{\rm KL}(\nu P_{\rm SW}\|\pi) \le (1-\delta/4)D_{\rm KL}(\nu\|\pi)",
    where="Section 7",
    uses=["lemma-7.4", "obs-7.3", "data-processing"],
    over=SEARCHED,
    assumes=[HAS_EDGES],
    constant=Constant(1 / 4, "small"),
    decoys=[Decoy("0.6 for 1/4", on("path:2", beta="1e6"), factor=fmpq(3, 5))],
)
def entropy_against_glauber(x: ModelCase, factor: fmpq = fmpq(1, 4)) -> Comparisons:
    return loses_entropy(x, "sw-cluster", factor)
