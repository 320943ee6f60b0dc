"""The perfect sampler's update of one edge, called on chosen states, to be held against (45).

These run the compiled code that the sampler runs. A threshold is a float or a rational in [0, 1),
and is rounded down to a multiple of 2^-62, as the sampler's own are. Arguments broadcast: states
have the edges along their last axis.
"""

import math
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Vector
from exact.models.model import Model
from exact.sampling.perfect import require_monotone
from exact.sampling.tables import CERTAIN, Bonds, Pair, Stretches, Wiring
from exact.sampling.workers import Pulse
lazy from exact.sampling.kernels.contraction import sweep_each
lazy from exact.sampling.kernels.edge_update import update_each


def edge_opens(model: Model, state: Any, edge: Any, threshold: Any) -> Flags:
    """Whether the update leaves the edge open. By (45) it should if threshold < a(state, edge).

    >>> edge_opens(Model("path:2", beta=2), [0], 0, [0.33, 0.34]).tolist()  # a is 1/3
    [True, False]
    """
    return edge_opens_in_pair(model, state, state, edge, threshold)[0]


def edge_opens_in_pair(
    model: Model, lower: Any, upper: Any, edge: Any, threshold: Any
) -> tuple[Flags, Flags]:
    """The same in two nested states, which the sampler updates together and with shared work."""
    states, edge, scaled = _paired(model, lower, upper), np.asarray(edge), _scaled(threshold)
    if edge.dtype.kind not in "iu" or ((edge < 0) | (edge >= model.m)).any():
        raise InputError(f"an edge is a number from 0 to {model.m - 1}")
    shape = np.broadcast_shapes(states.shape[:-1], edge.shape, scaled.shape)
    rows = np.broadcast_to(states, (*shape, model.m)).flatten().reshape(-1, model.m)
    edges, thresholds = (np.broadcast_to(x, shape).astype(int).flatten() for x in (edge, scaled))
    after = np.empty(len(edges), np.int8)
    wiring = Wiring.of(model, Bonds.of(model))
    update_each(wiring, Pair.empty(model), rows, edges, thresholds, after)
    return _unpaired(after.reshape(shape))


def swept_by_contraction(
    model: Model, lower: Any, upper: Any, thresholds: Any
) -> tuple[Flags, Flags]:
    """Two nested states after edges 0, 1, 2, ... are updated in turn, each at its own threshold.

    On a large graph the sampler finishes a sweep this way when its searches grow long.

    >>> swept_by_contraction(Model("path:3", beta=2), [0, 0], [1, 1], [0.34, 0.33])[0].tolist()
    [False, True]
    """
    states, scaled = np.broadcast_arrays(_paired(model, lower, upper), _scaled(thresholds))
    rows, scaled = (x.flatten().reshape(-1, model.m) for x in (states, scaled))
    wiring, room = Wiring.of(model, Bonds.of(model)), Stretches.empty(model)
    sweep_each(wiring, Pair.empty(model), room, rows, scaled, Pulse.new().stop)
    return _unpaired(rows.reshape(states.shape))


def _paired(model: Model, lower: Any, upper: Any) -> Vector:
    require_monotone(model)
    if not model.m:
        raise InputError("the graph has no edge to update")
    lower, upper = np.asarray(lower, bool), np.asarray(upper, bool)
    if lower.shape[-1:] != (model.m,) or upper.shape[-1:] != (model.m,) or (lower > upper).any():
        raise InputError(f"a state has {model.m} entries, and the lower must lie inside the upper")
    return np.asarray(lower + 2 * upper, np.int8)


def _unpaired(states: Vector) -> tuple[Flags, Flags]:
    return np.asarray(states & 1, bool), np.asarray(states & 2, bool)


def _scaled(given: Any) -> Vector:
    thresholds = np.asarray(given)
    if not ((thresholds >= 0) & (thresholds < 1)).all():
        raise InputError("a threshold must be at least 0 and below 1")
    if thresholds.dtype != object:
        return np.asarray(thresholds * float(CERTAIN)).astype(np.int64)
    floors = [int(math.floor(r * CERTAIN)) for r in thresholds.flat]  # noqa: RUF046 (an fmpz)
    return np.array(floors, np.int64).reshape(thresholds.shape)
