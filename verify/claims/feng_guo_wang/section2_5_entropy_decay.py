"""Section 2.5: spectral independence makes Glauber's down walk shrink the KL divergence."""

from flint import fmpq

from exact.definitions.laws import LAWS
from exact.theory.influence import Pinnings
from verify.claims.feng_guo_wang.bounds import tensorisation_constant
from verify.claims.feng_guo_wang.contraction import entropy_decay
from verify.claims.feng_guo_wang.uneven import WEAK_CHAIN
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps import Models, Size
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

SPIN_PINNINGS = Size("pinnings", lambda graph: 3**graph.n)
SUBGRAPH_PINNINGS = Size("pinnings or spin states", lambda graph: max(2**graph.n, 3**graph.m))
GRAND_PINNINGS = Size("pinnings or spin states", lambda graph: max(2**graph.n, 4**graph.m))


@shared
def pinnings(x: ModelCase, law: str) -> Pinnings:
    return Pinnings(x.law(law), LAWS[law].sites(x.graph), LAWS[law].base)


def _decay(x: ModelCase, law: str, degree: int, factor: fmpq = fmpq(1)) -> Comparisons:
    pinned = pinnings(x, law)
    constant = tensorisation_constant(pinned.spectral_independence, pinned.marginal_bound, degree)
    return entropy_decay(x, f"glauber-{law}", factor / (constant * pinned.sites))


@claim(
    "thm-2.5",
    "Spectral independence, bounded marginals and bounded degree make KL decay. Tried on the "
    "Ising model, with its true ζ and b over all pinnings, at the hardest ν found.",
    r"D_{\rm KL}(\nu P^\downarrow\|\mu P^\downarrow) \le \bigl(1-\tfrac1{Cn}\bigr)"
    r"D_{\rm KL}(\nu\|\mu),\quad C = (D/b)^{1+2\lceil\zeta/b\rceil}",
    where="Section 2.5",
    cited="Chen, Liu and Vigoda; Blanca et al.",
    over=Models(SPIN_PINNINGS, room=1 / 6, larger_room=2, settings=3, limit=3**7),
    decoys=[Decoy("8.01 times the rate", on("empty:2", beta=2), factor=fmpq(801, 100))],
    pins=[Pin(on("path:2", beta=2), "1/54", "0.333"), Pin(WEAK_CHAIN, "1.826416e-21", "0.13")],
)
def decay_from_spectral_independence(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    return _decay(x, "ising", x.graph.max_degree, factor)


@claim(
    "thm-2.5/grand-model",
    "The same on the grand model, where the paper uses it.",
    over=Models(GRAND_PINNINGS, room=1 / 4, settings=3, limit=4**6),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(on("path:2", beta=2, lam="1/2"), "1/21952", "1"),
        Pin(WEAK_CHAIN, "4.164883e-71", None),
    ],
)
def grand_decay_from_spectral_independence(x: ModelCase) -> Comparisons:
    line_graph_degree = int(x.graph.degrees[x.graph.edges].sum(axis=1).max()) - 2
    return _decay(x, "grand", line_graph_degree)
