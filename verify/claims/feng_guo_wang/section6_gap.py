"""Section 6: the gap and the mixing time of Glauber dynamics on the random-cluster model."""

from flint import fmpq

from verify.claims.feng_guo_wang.all_values import FREE_GAPS, UNIFORM
from verify.claims.feng_guo_wang.bounds import (
    EPSILONS,
    any_field_gap_bound,
    cluster_entropy_constant,
    cluster_gap_bound,
    glauber_mixing_bound,
    glauber_relaxation_bound,
    grand_entropy_constant,
)
from verify.claims.feng_guo_wang.contraction import (
    entropy_decay_everywhere,
    mixes_by_its_gap,
    variance_decay,
)
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_most
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.sweeps import GAPS, Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_EDGE = on("path:2", beta=2, lam="1/2")


@claim(
    "lemma-6.1",
    "The grand model's rates of decay carry over to the random-cluster model. First, that of χ².",
    r"D_{\chi^2}(\nu P^\downarrow\|\pi P^\downarrow) \le (1-\alpha/m^2)D_{\chi^2}(\nu\|\pi),\quad"
    r"\alpha = \bigl(\tfrac{1-\lambda_{\max}}{1+\lambda_{\max}}\bigr)^4"
    r"\min\{p_{\min},1-2p_{\max}\}",
    where="Section 6",
    uses=["lemma-4.1", "lemma-6.4", "lemma-3.2"],
    over=(FREE_GAPS, UNIFORM, GAPS),
    assumes=[HAS_EDGES],
    constant=Constant(1, "small"),
    decoys=[Decoy("3.01 times the rate", on("path:2", beta=3, lam="1e-6"), factor=fmpq(301, 100))],
    pins=[
        Pin(_PATH, "1/1296", "55/112", "every nu"),
        Pin(FORK, "1/24576", "0.2369081", "every nu"),
        Pin(CHAIN, "1/10556001", "0.3304881", "every nu"),
    ],
)
def projected_variance_decay(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    return variance_decay(x, "glauber-cluster", factor * cluster_gap_bound(x))


@claim(
    "lemma-6.1/entropy",
    "Second, that of KL.",
    r"D_{\rm KL}(\nu P^\downarrow\|\pi P^\downarrow) \le \bigl(1-\tfrac1{Cn}\bigr)"
    r"D_{\rm KL}(\nu\|\pi),\quad C = \Delta\Bigl(\frac{8\Delta}{\delta^2\mu}\Bigr)"
    r"^{2+256\Delta^2/(\delta^4\mu)},\quad\delta = 1-\lambda_{\max},\quad"
    r"\mu = \min\{1-2p_{\max},p_{\min}\}",
    uses=["lemma-5.1", "remark-5.2", "lemma-6.4", "lemma-3.2"],
    over=Models(room=1 / 16, larger_room=2, settings=3, limit=2**11),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_EDGE, "9.044975e-34530", "1"),
        Pin(FORK, "9.126967e-1595299", "0.03769350", "every nu"),
        Pin(CHAIN, "3.226167e-383234697", "0.05999933", "every nu"),
    ],
)
def projected_entropy_decay(x: ModelCase) -> Comparisons:
    constant = cluster_entropy_constant(x, x.graph.max_degree)
    return entropy_decay_everywhere(x, "glauber-cluster", 1 / (constant * x.n))


@claim(
    "lemma-6.1/constant",
    "Its C is at least that of Remark 5.2, because η is at least (1 − λ)/2.",
    r"\log C_{\text{Remark 5.2}} \le \log C",
    over=Models(larger_room=2**12),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_EDGE, "22178.79", "79505.37"),
        Pin(FORK, "1.405883e6", "3.673308e6"),
        Pin(CHAIN, "7.110445e8", "8.824305e8"),
        Pin(FORK, "1/5", "1/4", "eta"),
    ],
)
def projected_constant(x: ModelCase) -> Comparisons:
    constant = cluster_entropy_constant(x, x.graph.max_degree)
    yield at_most(grand_entropy_constant(x).log(), constant.log())
    yield at_most((1 - x.lam) / 2, x.eta, "eta")


@claim(
    "lemma-6.2",
    "On the random-cluster model, χ² decays at a polynomial rate even with no field.",
    r"D_{\chi^2}(\nu P^\downarrow\|\pi P^\downarrow)"
    r" \le \Bigl(1-\frac{\min\{p_{\min},1-2p_{\max}\}}{10^4n^4m^2}\Bigr)D_{\chi^2}(\nu\|\pi)",
    where="Section 6",
    uses=["lemma-6.1", "lemma-6.5", "lemma-6.6", "lemma-3.3", "prop-2.4", "eq-16"],
    over=(FREE_GAPS, UNIFORM, GAPS),
    assumes=[HAS_EDGES],
    constant=Constant(1e-4, "small"),
    pins=[
        Pin(_PATH, "1/12960000", "55/112", "every nu"),
        Pin(FORK, "1/600000000", "0.2369081", "every nu"),
        Pin(CHAIN, "1/207360000", "0.3304881", "every nu"),
    ],
)
def variance_decay_for_all_fields(x: ModelCase) -> Comparisons:
    return variance_decay(x, "glauber-cluster", any_field_gap_bound(x))


@claim(
    "thm-6.3",
    "Glauber on edge sets has a polynomial mixing time, with any fields: its proof's bound.",
    r"T_{\rm mix}(P_{\rm GlauberRC},\varepsilon)"
    r" \le \frac{10^4N^4m^2}{\min\{p_{\min}/2,1-p_{\max}\}}\log\frac1{\varepsilon^2\pi_{\min}}",
    where="Section 6",
    uses=["lemma-6.1", "lemma-6.2", "thm-6.3/least-probability", "data-processing", "eq-8"],
    over=(UNIFORM, Models(limit=2**12)),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "7", "2.867909e7", "epsilon 1/100"),
        Pin(FORK, "18", "5.060797e8", "epsilon 1/100"),
        Pin(CHAIN, "12", "2.637316e9", "epsilon 1/100"),
    ],
)
def glauber_mixing(x: ModelCase) -> Comparisons:
    if x.is_free:
        yield mixes_by_its_gap(x, "glauber-cluster", glauber_relaxation_bound(x))
        return
    for epsilon, time in zip(EPSILONS, x.mixing_times("glauber-cluster", *EPSILONS), strict=True):
        bound, longest = glauber_mixing_bound(x, epsilon), longest_time(x, "glauber-cluster")
        yield at_most(time, bound, f"epsilon {epsilon}", trivially=longest)
