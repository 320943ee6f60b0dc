"""The models on which loose bounds are pinned.

No two of a model's betas or lambdas are alike, and n, m and the largest degree all differ. So a
minimum taken for a maximum, or one count for another, changes the value of a bound. In FORK and
WEAK_CHAIN, min{p_min, 1 - p_max} is set by the weakest edge and N by the fields. In CHAIN they are
set by the strongest edge and by n. STRONG_CHAIN has 1 - 2p below p eta_u eta_v on every edge.
"""

from exact.models.graph import Graph
from verify.sweeps.model_cases import on

FORK = on(
    Graph(5, [(0, 1), (0, 2), (0, 3), (3, 4)]),
    beta=["3/2", 2, "5/2", "7/4"],
    lam=["1/2", "1/3", "3/5", "1/4", "2/5"],
)
CHAIN = on("path:4", beta=[3, 9, 5], lam=["9/10", "1/2", "2/3", "3/4"])
STRONG_CHAIN = on("path:4", beta=[50, 90, 70], lam=["1/20", "1/10", "1/30", "1/40"])
WEAK_CHAIN = on("path:4", beta=["3/2", 2, "5/2"], lam=["1/2", "1/3", "3/5", "1/4"])
