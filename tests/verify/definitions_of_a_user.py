"""Laws and chains as a user would write them, for `--define`."""

import math

import exact


def flip(state, v):
    return (*state[:v], 1 - state[v], *state[v + 1 :])


@exact.define_law("hard-core")
def hard_core(x, state):
    if any(state[u] and state[v] for u, v in x.graph.edges):
        return 0
    return math.prod(x.lam[v] for v in range(x.n) if state[v])


@exact.define_law("potts", values="q")
def potts(x, state, q):
    return math.prod(x.beta[e] for e, (u, v) in enumerate(x.graph.edges) if state[u] == state[v])


@exact.define_law("first-degree")
def first_degree(x, state):
    """It depends on which vertex comes first."""
    return int(x.graph.degrees[0])


@exact.define_chain("barker")
def barker(x, state):
    for v in range(x.n):
        chance = x.weight(flip(state, v)) / (x.weight(flip(state, v)) + x.weight(state))
        yield flip(state, v), chance / x.n
        yield state, (1 - chance) / x.n


@exact.define_chain("slowed")
def slowed(x, state, theta):
    """Its gap is theta times Glauber's. It is a chain for every model only if theta <= 1."""
    for v in range(x.n):
        chance = theta * x.weight(flip(state, v)) / (x.weight(flip(state, v)) + x.weight(state))
        yield flip(state, v), chance / x.n
        yield state, (1 - chance) / x.n


@exact.define_chain("blind")
def blind(x, state):
    """It ignores the edges, so it is right only where there are none."""
    for v in range(x.n):
        chance = (1 if state[v] else x.lam[v]) / (1 + x.lam[v])
        yield flip(state, v), chance / x.n
        yield state, (1 - chance) / x.n
