"""The Potts model, its random-cluster model, and a chain on each. There is no field."""

import itertools
import math

import exact


def clusters(x, bonds):
    """For each vertex, the least vertex that open bonds join it to."""
    least = list(range(x.n))
    for is_open, (u, v) in zip(bonds, x.graph.edges, strict=True):
        if is_open:
            low, high = sorted((least[u], least[v]))
            least = [low if label == high else label for label in least]
    return least


def percolation(chances, bonds):
    return math.prod(p if is_open else 1 - p for p, is_open in zip(chances, bonds, strict=True))


@exact.define_law("potts", values="q")
def potts(x, colours, q):
    return math.prod(
        x.beta[e] for e, (u, v) in enumerate(x.graph.edges) if colours[u] == colours[v]
    )


@exact.define_law("bonds", on="edges")
def random_cluster(x, bonds, q):
    return percolation(x.p_cluster, bonds) * q ** len(set(clusters(x, bonds)))


@exact.define_chain("potts-sw", law=potts)
def swendsen_wang(x, colours, q):
    """Open each edge within a colour with chance p, then colour each cluster afresh."""
    agrees = [colours[u] == colours[v] for u, v in x.graph.edges]
    chances = [x.p_cluster[e] if agrees[e] else 0 for e in range(x.m)]
    for bonds in itertools.product(*((0, 1) if may_open else (0,) for may_open in agrees)):
        least = clusters(x, bonds)
        roots = sorted(set(least))
        chance = percolation(chances, bonds) / q ** len(roots)
        for fresh in itertools.product(range(q), repeat=len(roots)):
            yield tuple(fresh[roots.index(root)] for root in least), chance


@exact.define_chain("potts-single-bond", law=random_cluster)
def single_bond(x, bonds, q):
    """Redraw one edge: open with chance p if its ends are in one cluster, and p/q if not."""
    least = clusters(x, bonds)
    for e, (u, v) in enumerate(x.graph.edges):
        chance = x.p_cluster[e] if least[u] == least[v] else x.p_cluster[e] / q
        yield (*bonds[:e], 1, *bonds[e + 1 :]), chance / x.m
        yield (*bonds[:e], 0, *bonds[e + 1 :]), (1 - chance) / x.m
