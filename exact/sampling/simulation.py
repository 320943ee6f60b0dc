"""Runs of any chain. A step is one step of the chain as it is defined: a whole sweep of
Swendsen-Wang or of the scan, one cluster of Wolff's, or the update of one random vertex or edge.

A chain takes its entry of `FAST_PATHS` if it has one, and is otherwise run from its definition.
A chain on one of the paper's laws on edges also gives spins. Its state is turned into a
random-cluster sample and coloured by (11), so the spins have the Ising law once it has mixed.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Vector, whole_number
from exact.definitions.chains import Dynamics, dynamics_on
from exact.definitions.laws import LAWS, Law
from exact.models.model import Model
from exact.sampling.fast_paths import COLOURINGS, FAST_PATHS, Job
from exact.sampling.from_definition import FromDefinition
from exact.sampling.samples import (
    TRACES,
    RowSource,
    Samples,
    quantities,
    root_key,
    seed_or_fresh,
    value_type,
)
from exact.sampling.workers import MAX_WHOLE, Itinerary, Meter


def simulate(
    model: Model,
    chain: str | Dynamics,
    count: int = 1,
    *,
    steps: int = 1,
    burn_in: int = 0,
    start: Any = None,
    runs: int = 1,
    seed: int | None = None,
    jobs: int | None = None,
    keep: str | Collection[str] | None = None,
) -> Samples:
    """Leave `start`, take `burn_in` steps, then record a row after every `steps` steps.

    Args:
        model: The graph and its parameters.
        chain: Its name, or a chain as `define_chain` returned it.
        count: The rows that each run gives.
        steps: The steps before each row.
        burn_in: Further steps before the first row.
        start: A value for each of the chain's vertices or edges, or one value for all. The default
            is 0 everywhere or, if the law forbids that, the first state that it allows.
        runs: Independent runs, whose rows come one run after another.
        seed: Fixes every row. The default is a fresh one, which the result holds.
        jobs: Threads that share the runs. The default is every processor.
        keep: Some of spins, edges, energy and magnetisation. The default is the spins, energy and
            magnetisation; for a law of your own, its state alone, as spins or edges.

    >>> simulate(Model("path:3", beta=1e20), "glauber-ising", 2, steps=50, start=1).magnetisation
    array([1., 1.])
    """
    source, _ = chain_source(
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
    chain: str | Dynamics,
    count: int,
    *,
    steps: int,
    burn_in: int,
    start: Any,
    runs: int,
    seed: int | None,
    keep: str | Collection[str] | None,
) -> tuple[RowSource, Vector]:
    """The rows of `simulate`, not yet drawn, and the state that each run leaves."""
    dynamics, seed = dynamics_on(model, chain), seed_or_fresh(seed)
    keep = _kept(dynamics, keep)
    count, runs = whole_number("count", count, 0), whole_number("runs", runs, 1)
    steps, burn_in = whole_number("steps", steps, 1), whole_number("the burn-in", burn_in, 0)
    total = runs * (burn_in + max(count, 1) * steps)
    require_size(total, MAX_WHOLE, "these runs take {} steps", "Ask for fewer.")

    state = _as_state(model, dynamics, 0 if start is None else start)
    if dynamics in FAST_PATHS:
        _require_allowed(model, dynamics.law, state)
        runner = FAST_PATHS[dynamics]
    else:
        written = FromDefinition(model, dynamics)
        runner = written.runner
        if start is None:
            state = written.first_allowed()

    itinerary = Itinerary(root_key(seed), count, burn_in, steps, state)
    job = Job(model, dynamics, itinerary, total, wants_spins=keep != ("edges",))
    meter = Meter(dynamics.name, "steps", total)
    source = RowSource(
        model, seed, runs, count, keep, meter, partial(runner, job), values=dynamics.law.base
    )
    return source, state


def _kept(dynamics: Dynamics, keep: str | Collection[str] | None) -> tuple[str, ...]:
    law = dynamics.law
    own = "edges" if law.on_edges else "spins"
    gives_ising_spins = law is LAWS["ising"] or law in COLOURINGS
    default = ("spins", *TRACES) if gives_ising_spins else (own,)
    names = default if keep is None else quantities(keep)
    if "edges" in names and not law.on_edges:
        raise InputError(f"{dynamics} moves on spins, so it has no edges to keep")
    if meaningless := [name for name in names if name not in (own, *default)]:
        raise InputError(
            f"{law.title} gives no Ising spins, so {dynamics} has no {meaningless[0]} to keep; "
            f"keep its {own} ({'--edges' if law.on_edges else '--out'})"
        )
    return names


def _as_state(model: Model, dynamics: Dynamics, start: Any) -> Vector:
    law = dynamics.law
    given = np.asarray(start, object if isinstance(start, list | tuple) else None)
    sites, values = law.sites(model.graph), range(law.base)
    if given.shape not in ((), (sites,)) or not np.isin(given, values).all():
        listed = ", ".join(map(str, values)) if law.base <= 3 else f"0 to {law.base - 1}"
        raise InputError(
            f"the start of {dynamics} is one of {listed}, or a list of "
            f"them for the {sites:,} {'edges' if law.on_edges else 'vertices'}"
        )
    return np.broadcast_to(given, sites).astype(value_type(law.base))


def _require_allowed(model: Model, law: Law, state: Vector) -> None:
    """Refuse a state that one of the paper's laws forbids, without writing the law out."""
    graph = model.graph
    if law.on_edges and (idle := np.flatnonzero((state > 0) & (model.log_beta == 0))).size:
        raise InputError(f"edge {graph.edge_name(idle[0])} has beta 1, so it must start at 0")
    if law.uses_eta:
        odd = np.bincount(graph.edges[state == 1].ravel(), minlength=graph.n) % 2 == 1
        if (barred := np.flatnonzero(odd & (model.log_lam == 0))).size:
            raise InputError(
                f"vertex {graph.labels[barred[0]]} has no field, so it must start with even degree"
            )
