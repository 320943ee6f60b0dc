import math

import exact


@exact.define_law("hard-core")
def hard_core(x, state):
    """Occupied vertices are never neighbours, and each weighs its lambda."""
    if any(state[u] and state[v] for u, v in x.graph.edges):
        return 0
    return math.prod(x.lam[v] for v in range(x.n) if state[v])
