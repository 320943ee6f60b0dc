"""Glauber dynamics on the grand model, 3^m states, has the gap that it has on the subgraph world.

An edge's values 0 and 2 have weights in a fixed ratio, whatever the other edges hold. So on
functions that do not tell them apart, the chain acts as it does in the subgraph world. The
functions orthogonal to those are sums of contrasts between 0 and 2 on sets of edges, and redrawing
an edge of the set averages a contrast to 0. Their eigenvalues are therefore at most 1 - 1/m.

The subgraph world's gap is at most 1/m too, by the function that reads one edge. That needs an edge
which can take both values, as every edge with beta > 1 can if no lambda is 1.
"""

from exact.models.model import Model


def has_the_subgraph_gap(model: Model) -> bool:
    return bool(model.log_lam.all())
