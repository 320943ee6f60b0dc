"""Which kernel runs which chain. Each function here builds the tables that all threads share."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Vector
from exact.definitions.chains import CHAINS, Dynamics
from exact.definitions.laws import LAWS, Law
from exact.models.model import Model
from exact.sampling.samples import Fill
from exact.sampling.tables import (
    LOW_DEGREE,
    Block,
    Bonds,
    Forest,
    Pair,
    Plugs,
    Quartets,
    Sockets,
    Subgraphs,
    Wiring,
)
from exact.sampling.vertex_tables import (
    HEAT_BATH,
    METROPOLIS,
    MONOTONE_HEAT_BATH,
    Lookup,
    Pulls,
    blank_spins,
)
from exact.sampling.workers import Itinerary, Pulse
lazy from exact.sampling.kernels import edge_chains, vertex_chains
lazy from exact.sampling.kernels.swendsen_wang import swendsen_wang
lazy from exact.sampling.kernels.wolff import wolff

type Runner = Callable[[Pulse], Fill]
"""Gives a thread its `Fill`, with scratch arrays of its own."""


class Job(NamedTuple):
    """The runs that are asked for. `steps` counts those of all the runs together."""

    model: Model
    dynamics: Dynamics
    itinerary: Itinerary
    steps: int
    wants_spins: bool


def _swendsen_wang(job: Job) -> Runner:
    model, bonds = job.model, Bonds.of(job.model)

    def fill_for(pulse: Pulse) -> Fill:
        room = Forest.empty(model), job.dynamics.law.on_edges, np.zeros(model.n, np.int8)
        return partial(swendsen_wang, bonds, *room, job.itinerary, pulse)

    return fill_for


def _wolff(job: Job) -> Runner:
    model, quartets = job.model, Quartets.of(job.model)

    def fill_for(pulse: Pulse) -> Fill:
        room = np.zeros(model.n, np.uint8), np.empty(model.n + 1, np.uint32)
        return partial(wolff, quartets, *room, job.itinerary, pulse)

    return fill_for


def _on_vertices(job: Job, *, rule: int, in_order: bool = False) -> Runner:
    model, pulls = job.model, Pulls.of(job.model, rule)
    updates = job.steps * model.n if in_order else job.steps
    lookup = Lookup.of(model, pulls, updates, in_order=in_order)
    kernel = vertex_chains.scan if in_order else vertex_chains.random_vertices

    def fill_for(pulse: Pulse) -> Fill:
        room = Block.empty(), blank_spins(model)
        return partial(kernel, pulls, lookup, *room, job.itinerary, pulse)

    return fill_for


def _on_clusters(job: Job, *, heat_bath: bool) -> Runner:
    model, bonds = job.model, Bonds.of(job.model)
    wiring = Wiring.of(model, bonds)
    mixed_fields = bonds.log_lam if model.opposed_fields() else None

    def on_any_graph(pulse: Pulse) -> Fill:
        tables = wiring, mixed_fields, heat_bath, Pair.empty(model)
        return partial(edge_chains.on_clusters, *tables, job.itinerary, pulse)

    if mixed_fields is not None or model.graph.max_degree > LOW_DEGREE:
        return with_spins(job, on_any_graph)
    sockets = Sockets.of(model, wiring)

    def at_low_degree(pulse: Pulse) -> Fill:
        tables = sockets, heat_bath, Plugs.empty(model, sockets), Block.empty()
        return partial(edge_chains.on_clusters_of_low_degree, *tables, job.itinerary, pulse)

    return with_spins(job, at_low_degree)


def _on_subgraphs(job: Job, *, grand: bool) -> Runner:
    if job.wants_spins:
        _require_fields(job.model, job.dynamics)
    model = job.model
    tables = Bonds.of(model), Subgraphs.of(model), grand

    def fill_for(pulse: Pulse) -> Fill:
        room = np.zeros(model.m, np.int8), np.zeros(model.n, bool)
        return partial(edge_chains.on_subgraphs, *tables, *room, job.itinerary, pulse)

    return with_spins(job, fill_for)


def _require_fields(model: Model, dynamics: Dynamics) -> None:
    """No single edge can change the parity of a vertex with no field, though two together could."""
    degrees = np.bincount(model.graph.edges[model.log_beta > 0].ravel(), minlength=model.n)
    if (stuck := np.flatnonzero((degrees > 1) & (model.log_lam == 0))).size:
        raise InputError(
            f"vertex {model.graph.labels[stuck[0]]} has no field, so {dynamics} need not reach its "
            "law and its spins would be biased; keep only the edges, or use another chain"
        )


FAST_PATHS: dict[Dynamics, Callable[[Job], Runner]] = {
    CHAINS["sw"]: _swendsen_wang,
    CHAINS["sw-cluster"]: _swendsen_wang,
    CHAINS["single-bond"]: partial(_on_clusters, heat_bath=False),
    CHAINS["glauber-ising"]: partial(_on_vertices, rule=HEAT_BATH),
    CHAINS["glauber-cluster"]: partial(_on_clusters, heat_bath=True),
    CHAINS["glauber-subgraph"]: partial(_on_subgraphs, grand=False),
    CHAINS["glauber-grand"]: partial(_on_subgraphs, grand=True),
    CHAINS["metropolis"]: partial(_on_vertices, rule=METROPOLIS),
    CHAINS["scan"]: partial(_on_vertices, rule=MONOTONE_HEAT_BATH, in_order=True),
    CHAINS["wolff"]: _wolff,
}


def _subgraph_colouring(model: Model, *, grand: bool) -> Callable[..., None]:
    return partial(edge_chains.colour_subgraphs, Subgraphs.of(model), grand)


COLOURINGS: dict[Law, Callable[[Model], Callable[..., None]]] = {
    LAWS["cluster"]: lambda model: edge_chains.colour_clusters,
    LAWS["subgraph"]: partial(_subgraph_colouring, grand=False),
    LAWS["grand"]: partial(_subgraph_colouring, grand=True),
}
"""The laws on edges whose samples can be turned into Ising spins, and the kernel that does it."""


def with_spins(job: Job, runner: Runner) -> Runner:
    """A runner of a chain on edges, followed by the colouring of its rows if spins are wanted."""
    if not job.wants_spins:
        return runner
    colour, bonds = COLOURINGS[job.dynamics.law](job.model), Bonds.of(job.model)

    def fill_for(pulse: Pulse) -> Fill:
        fill_edges, forest = runner(pulse), Forest.empty(job.model)

        def fill(first: int, spins: Vector, edges: Vector) -> None:
            fill_edges(first, spins, edges)
            colour(bonds, forest, job.itinerary, first, spins, edges)

        return fill

    return fill_for
