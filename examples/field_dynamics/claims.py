from definitions import field
from flint import fmpq

from verify import SPINS, Decoy, Hypothesis, Models, at_least, claim, equal, on

THETAS = (fmpq(1, 4), fmpq(2, 3))
SMALL = Models(SPINS, limit=2**3, settings=2)


@claim(
    "lemma-1",
    "With no edges, the gap of the field dynamics is that of its slowest vertex.",
    r"{\rm Gap}(P_\theta) = \min_v \frac{\theta (1 + \lambda_v)}{1 + \theta \lambda_v}",
    over=SMALL,
    assumes=[Hypothesis("no edges", lambda x: x.m == 0)],
    decoys=[Decoy("an edge", on("path:2", beta=3, lam="1/2"))],
)
def no_edges(x):
    for theta in THETAS:
        slowest = min(theta * (1 + lam) / (1 + theta * lam) for lam in x.lam)
        yield equal(x.gap(field(theta=theta)), slowest, f"θ = {theta}")


@claim(
    "thm-2",
    "Glauber's gap is at least that of the field dynamics times the least gap of Glauber "
    "dynamics on a law that it redraws from.",
    r"{\rm Gap}(P_{\rm Glauber}) \ge {\rm Gap}(P_\theta) "
    r"\min_K {\rm Gap}(P_{\rm Glauber}^{\theta, K})",
    over=SMALL,
    decoys=[Decoy("thrice the bound", on("path:2", beta=2, lam="1/2"), factor=3)],
)
def comparison(x, factor=1):
    for theta in THETAS:
        # The last set keeps every vertex, which leaves nothing to redraw.
        inner = [x.gap(f"glauber-tilted(theta={theta}, kept={k})") for k in range(2**x.n - 1)]
        bound = factor * x.gap(field(theta=theta)) * min(inner, key=float)
        yield at_least(x.gap("glauber-ising"), bound, f"θ = {theta}", trivially=0)
