"""The models on which loose bounds are pinned: weak couplings of both signs, no two alike."""

from exact.models.graph import Graph
from verify.claims.bresler_nagaraj.signed import Pair
from verify.sweeps.model_cases import on

_FORK = Graph(5, [(0, 1), (0, 2), (0, 3), (3, 4)])
_ON_FORK, _ON_PATH = ["5/4", "2/3", "3/2", "7/8"], ["4/3", "6/5", "4/5", "3/2"]

UNEVEN = on(_FORK, beta=_ON_FORK)
UNEVEN_PAIR = Pair(UNEVEN, on("path:5", beta=_ON_PATH))
UNEVEN_FIELDS = Pair(
    on(_FORK, beta=_ON_FORK, lam=["1/2", 2, "3/4", 1, "3/2"]),
    on("path:5", beta=_ON_PATH, lam=["2/3", "3/2", 1, "4/5", 2]),
)
