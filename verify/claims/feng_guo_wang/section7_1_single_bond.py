"""Section 7.1: single-bond dynamics, which lies between Swendsen-Wang and Glauber dynamics."""

from dataclasses import replace

from flint import fmpq

from exact.proving import maximum
from exact.theory.entropy import entropy_loss, hardest_start
from verify.claims.feng_guo_wang.all_values import FREE, FREE_GAPS, UNIFORM, up_to
from verify.claims.feng_guo_wang.contraction import gap_at_least, shrinks_variance_more
from verify.claims.feng_guo_wang.section7_gap import SEARCHED, loses_entropy, walk_of
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import as_ball, at_least, at_most
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.sweeps import GAPS, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_TIGHT = on("path:2", beta=100)
_PATH = on("path:3", beta=2, lam="1/2")


@claim(
    "lemma-7.2/data-processing",
    "A step of Swendsen-Wang leaves no more KL than the down walk of single-bond dynamics, "
    "at the hardest ν found.",
    r"D_{\rm KL}(\nu P_{\rm SW}\|\pi P_{\rm SW})"
    r" \le D_{\rm KL}(\nu P^\downarrow_{\rm SB}\|\pi P^\downarrow_{\rm SB})",
    where="Section 7.1",
    over=SEARCHED,
    assumes=[HAS_EDGES],
    decoys=[Decoy("Glauber's down walk", _TIGHT, other="glauber-cluster")],
)
def entropy_against_single_bond(x: ModelCase, other: str = "single-bond") -> Comparisons:
    law, walks = x.law("cluster"), (walk_of(x, "sw-cluster"), walk_of(x, other))
    nu = hardest_start(law, *walks)
    losses = [entropy_loss(nu, law, walk) for walk in walks]
    yield at_least(losses[0], losses[1], "what each removes from the hardest nu found", trivially=0)


@claim(
    "lemma-7.4",
    "The down walk of single-bond dynamics removes at least a quarter of the KL that Glauber's "
    "does. The hardest ν is searched for.",
    r"\cdots \implies D_{\rm KL}(\nu P^\downarrow_{\rm SB}\|\pi P^\downarrow_{\rm SB})"
    r" \le (1-\delta/4)D_{\rm KL}(\nu\|\pi)",
    where="Section 7.1",
    uses=["lemma-7.6", "lemma-7.7", "eq-43", "eq-35"],
    over=SEARCHED,
    assumes=[HAS_EDGES],
    equations=[37],
    constant=Constant(1 / 4, "small"),
    decoys=[Decoy("0.51 for 1/4", _TIGHT, factor=fmpq(51, 100))],
)
def single_bond_entropy(x: ModelCase, factor: fmpq = fmpq(1, 4)) -> Comparisons:
    return loses_entropy(x, "single-bond", factor)


@claim(
    "remark-7.5",
    "Swendsen-Wang's gap is at least that of single-bond dynamics.",
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \ge {\rm Gap}(P_{\rm SB})",
    where="Section 7.1",
    uses=["obs-7.3", "prop-2.4", "data-processing"],
    over=(FREE_GAPS, UNIFORM, GAPS),
    assumes=[HAS_EDGES],
    decoys=[Decoy("a factor of 1.001", on("path:2", beta=2), factor=fmpq(1001, 1000))],
)
def against_single_bond(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    yield at_least(x.gap("sw-cluster"), factor * x.gap("single-bond"), trivially=0)


@claim(
    "remark-7.5/two-steps",
    "The simpler argument: two steps of Swendsen-Wang beat one of single-bond dynamics. "
    "The gap of two steps is taken as 1 − (1 − Gap)².",
    r"1-\bigl(1-{\rm Gap}(P_{\rm SW}^{\rm wrc})\bigr)^2 \ge {\rm Gap}(P_{\rm SB}),\quad"
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \ge {\rm Gap}(P_{\rm SB})/2",
    over=GAPS,
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "0.385825923528", "0.94740922747"),
        Pin(FORK, "0.1917443", "0.9428358", "squared"),
        Pin(FORK, "0.09587213", "0.7609096", "halved"),
    ],
)
def two_steps(x: ModelCase) -> Comparisons:
    sw, single_bond = as_ball(x.gap("sw-cluster")), x.gap("single-bond")
    squared = at_least(sw * (2 - sw), single_bond, "squared", trivially=0)
    yield replace(squared, terms="trusts that a down-up walk has no negative eigenvalue")
    yield at_least(sw, single_bond / 2, "halved", trivially=0)


@claim(
    "remark-7.5/divergences",
    "Half a step of Swendsen-Wang, and so a whole one, leaves no more χ² than the down walk of "
    "single-bond dynamics: for every ν up to four edges, and beyond that for a random one.",
    r"D_{\chi^2}(\nu Q\|\pi Q)"
    r" \le D_{\chi^2}(\nu P^\downarrow_{\rm SB}\|\pi P^\downarrow_{\rm SB}),\quad"
    r" Q \in \{P_{\rm SW},\,P_{R\to I}\}",
    over=SEARCHED,
    assumes=[HAS_EDGES],
    decoys=[Decoy("Glauber's down walk", _TIGHT, other="glauber-cluster")],
)
def variance_against_single_bond(x: ModelCase, other: str = "single-bond") -> Comparisons:
    swendsen_wang, down = x.chain("sw-cluster"), x.chain(other).down
    yield from shrinks_variance_more(x, swendsen_wang, down, "a whole step")
    yield from shrinks_variance_more(x, swendsen_wang.down, down, "half a step")


@claim(
    "ours/single-bond-gap",
    "Single-bond dynamics against Glauber on the random-cluster model, with p = 1 − 1/β.",
    r"{\rm Gap}(P_{\rm SB}) \ge (1-p_{\max}/2)\,{\rm Gap}(P_{\rm GlauberRC})",
    where="Section 7.1",
    over=(
        up_to(FREE, 2, 3, 3),
        UNIFORM,
        Models(room=1 / 4, larger_room=16, settings=5, limit=2**15),
    ),
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("1.001 times the bound", _TIGHT, factor=fmpq(1001, 1000))],
    pins=[Pin(FORK, "0.1658357", "0.1917443")],
)
def single_bond_against_glauber(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    share = factor * (1 - maximum(x.p_cluster) / 2)
    yield gap_at_least(x, "single-bond", share, "glauber-cluster", trivially=0)


@claim(
    "ours/sw-gap-ceiling",
    "A step of Swendsen-Wang is worth at most m steps of either single-edge chain.",
    r"{\rm Gap}(P_{\rm SW}^{\rm wrc}) \le m\,{\rm Gap}(P_{\rm SB})"
    r" \le m\,{\rm Gap}(P_{\rm GlauberRC})",
    where="Section 7.1",
    over=(up_to(UNIFORM, 2, 2, 2), Models(room=1 / 4, larger_room=16, settings=2, limit=2**15)),
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("0.999 m", on("path:3", beta=2), factor=fmpq(999, 1000))],
)
def at_most_m_times(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """The sweep stops short of the corners with a strong field, where only the costly algebraic
    gaps can tell the sides apart."""
    yield at_most(
        x.gap("sw-cluster"), factor * x.m * x.gap("single-bond"), "single-bond", trivially=1
    )
    if x.is_free:
        yield gap_at_least(x, "glauber-cluster", 1, "single-bond", "Glauber")
    else:
        yield at_most(x.gap("single-bond"), x.gap("glauber-cluster"), "Glauber", trivially=1)
