import itertools
import math

import exact


def above(state):
    """The states that have spin 1 wherever this one does."""
    return itertools.product(*((1,) if spin else (0, 1) for spin in state))


def below(state):
    return itertools.product(*((0, 1) if spin else (0,) for spin in state))


@exact.define_chain("field", law="ising")
def field(x, state, theta):
    """Keep each 1 with chance 1 - theta, and redraw the rest in the field theta * lambda."""
    for kept in below(state):
        chance = (1 - theta) ** sum(kept) * theta ** (sum(state) - sum(kept))
        weights = {target: x.weight(target) * theta ** sum(target) for target in above(kept)}
        total = sum(weights.values())
        for target, weight in weights.items():
            yield target, chance * weight / total


@exact.define_law("tilted")
def tilted(x, state, theta, kept):
    """The law that a step redraws from. Vertex v is kept if digit v of `kept` is 1."""
    if any(kept // 2**v % 2 and not state[v] for v in range(x.n)):
        return 0
    edges = (x.beta[e] for e, (u, v) in enumerate(x.graph.edges) if state[u] == state[v])
    return math.prod(edges) * math.prod(theta * x.lam[v] for v in range(x.n) if state[v])
