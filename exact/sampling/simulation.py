"""Runs of the seven chains. A step is one step of the chain as it is defined: a whole
sweep of Swendsen-Wang, or the update of one random vertex or edge for the others.

A chain on edges also gives spins. Its state is turned into a random-cluster sample and coloured by
(11), so the spins have the Ising law once the chain has mixed.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Vector, whole_number
from exact.definitions.chains import PAPER_CHAINS, Dynamics, dynamics_on
from exact.models.model import Model
from exact.sampling.samples import (
    TRACES,
    Fill,
    RowSource,
    Samples,
    quantities,
    root_key,
    seed_or_fresh,
)
from exact.sampling.tables import Adjacency, Bonds, Forest, Network, Pair
from exact.sampling.workers import MAX_WHOLE, Meter, Pulse
lazy from exact.sampling.kernels import dynamics
lazy from exact.sampling.kernels.runs import Plan


def simulate(
    model: Model,
    chain: str,
    count: int = 1,
    *,
    steps: int = 1,
    burn_in: int = 0,
    start: Any = 0,
    runs: int = 1,
    seed: int | None = None,
    jobs: int | None = None,
    keep: str | Collection[str] = ("spins", *TRACES),
) -> Samples:
    """Leave `start`, take `burn_in` steps, then record a row after every `steps` steps.

    `start` is a value for each of the chain's vertices or edges, or one value for all. Each of the
    independent `runs` gives `count` rows, one run after another; `jobs` threads share the runs.
    `keep` names some of spins, energy, magnetisation and, for a chain on edges, edges.

    >>> simulate(Model("path:3", beta=1e20), "glauber-ising", 2, steps=50, start=1).magnetisation
    array([1., 1.])
    """
    source = chain_source(
        model,
        chain,
        count,
        steps=steps,
        burn_in=burn_in,
        start=start,
        runs=runs,
        seed=seed,
        keep=keep,
    )
    return source.gather(jobs)


def chain_source(
    model: Model,
    chain: str,
    count: int,
    *,
    steps: int,
    burn_in: int,
    start: Any,
    runs: int,
    seed: int | None,
    keep: str | Collection[str],
) -> RowSource:
    dynamics, keep, seed = dynamics_on(model, chain), quantities(keep), seed_or_fresh(seed)
    if dynamics.name not in PAPER_CHAINS:
        raise InputError(f"{dynamics} has no kernel to run it")
    count, runs = whole_number("count", count, 0), whole_number("runs", runs, 1)
    steps, burn_in = whole_number("steps", steps, 1), whole_number("the burn-in", burn_in, 0)
    total = runs * (burn_in + max(count, 1) * steps)
    require_size(total, MAX_WHOLE, "these runs take {} steps", "Ask for fewer.")
    state, wants_spins = _start_state(model, dynamics, start), keep != ("edges",)
    if "edges" in keep and not dynamics.law.on_edges:
        raise InputError(f"{chain} moves on spins, so it has no edges to keep")
    if dynamics.law.uses_eta and wants_spins:
        _require_fields(model, chain)

    def prepare() -> Callable[[Pulse], Fill]:
        kernel = _kernel_maker(model, chain)
        plan = partial(Plan, root_key(seed), count, burn_in, steps, state, wants_spins)
        return lambda pulse: partial(kernel(), plan(pulse))

    return RowSource(model, seed, runs, count, keep, Meter(chain, "steps", total), prepare)


def _kernel_maker(model: Model, chain: str) -> Callable[[], Callable[..., None]]:
    """Builds the tables. Each call of the result binds them, and new scratch, to the kernel."""

    def blank(size: int, dtype: type = np.int8) -> Vector:
        return np.zeros(size, dtype)

    if chain == "glauber-ising":
        adjacency, log_beta = Adjacency.of(model), np.empty(2 * model.m)
        log_beta[adjacency.slots] = model.log_beta[:, None]
        on_spins = partial(dynamics.glauber_on_spins, adjacency, log_beta, np.array(model.log_lam))
        return lambda: partial(on_spins, blank(model.n))
    bonds = Bonds.of(model)
    if chain in ("sw", "sw-cluster"):
        sweeps = partial(dynamics.swendsen_wang, bonds)
        return lambda: partial(sweeps, Forest.empty(model), chain == "sw-cluster", blank(model.n))
    if chain in ("single-bond", "glauber-cluster"):
        on_clusters = partial(dynamics.single_edge_on_clusters, Network.of(model, bonds), bonds)
        rule = chain == "glauber-cluster", model.opposed_fields() is None
        return lambda: partial(on_clusters, Pair.empty(model), Forest.empty(model), *rule)
    p, q = -np.expm1(-model.log_beta) / 2, np.exp(-model.log_beta)
    weights = p, q, np.tanh(np.abs(model.log_lam) / 2), chain == "glauber-grand"
    on_subgraphs = partial(dynamics.glauber_on_subgraphs, bonds)
    return lambda: partial(
        on_subgraphs, Forest.empty(model), *weights, blank(model.m), blank(model.n, bool)
    )


def _start_state(model: Model, dynamics: Dynamics, start: Any) -> Vector:
    law, graph = dynamics.law, model.graph
    given = np.asarray(start, object if isinstance(start, list) else None)
    sites, values = law.sites(graph), range(law.base)
    if given.shape not in ((), (sites,)) or not np.isin(given, values).all():
        raise InputError(
            f"the start of {dynamics.name} is one of {', '.join(map(str, values))}, or a list of "
            f"them for the {sites:,} {'edges' if law.on_edges else 'vertices'}"
        )
    state = np.broadcast_to(given, sites).astype(np.int8)
    if law.on_edges and (idle := np.flatnonzero((state > 0) & (model.log_beta == 0))).size:
        raise InputError(f"edge {graph.edge_name(idle[0])} has beta 1, so it must start at 0")
    if law.uses_eta:
        odd = np.bincount(graph.edges[state == 1].ravel(), minlength=graph.n) % 2 == 1
        if (barred := np.flatnonzero(odd & (model.log_lam == 0))).size:
            raise InputError(
                f"vertex {graph.labels[barred[0]]} has no field, so it must start with even degree"
            )
    return state


def _require_fields(model: Model, chain: str) -> None:
    """No single edge can change the parity of a vertex with no field, though two together could."""
    degrees = np.bincount(model.graph.edges[model.log_beta > 0].ravel(), minlength=model.n)
    if (stuck := np.flatnonzero((degrees > 1) & (model.log_lam == 0))).size:
        raise InputError(
            f"vertex {model.graph.labels[stuck[0]]} has no field, so {chain} need not reach its "
            "law and its spins would be biased; keep only the edges, or use another chain"
        )
