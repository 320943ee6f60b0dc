"""The distance to stationarity, against the bounds on the mixing time."""

from collections.abc import Callable
from functools import partial

import numpy as np
from flint import fmpq
from matplotlib.figure import Figure

from exact.base.errors import TooLarge
from exact.base.numbers import Number, rational
from exact.definitions.chains import CHAINS, Dynamics
from exact.mixing import distance_curve, mixing_time
from exact.models.model import Model
from figures import style
from figures.context import Context
from figures.models import too_large, with_chains
from figures.plot import Plot, Row, column, grouped, sentences
from verify.claims.feng_guo_wang.bounds import glauber_mixing_bound, swendsen_wang_mixing_bound
from verify.sweeps import EDGE_SETS
from verify.sweeps.model_cases import ModelCase

MAX_STATES = 2**10
MAX_EDGE_SETS = 2**16
"""The bounds need the least probability of an edge set."""

_NEAREST = 1e-6
_EPSILONS = np.geomspace(0.99, _NEAREST, 25).tolist()
_THEOREMS: dict[Dynamics, tuple[str, Callable[[ModelCase, fmpq], Number]]] = {
    # On spins, Swendsen-Wang takes one step more than on edge sets, by (15).
    CHAINS["sw"]: ("Theorem 1.1", lambda x, epsilon: swendsen_wang_mixing_bound(x, epsilon) + 1),
    CHAINS["glauber-cluster"]: ("Theorem 6.3", glauber_mixing_bound),
}


def plot(context: Context) -> Plot:
    default = Model("grid:2x3", beta=2, lam="1/2")
    subject, asked = with_chains(context, default, _THEOREMS, EDGE_SETS, MAX_EDGE_SETS)
    x = subject.case
    chains = [chain for chain in asked if chain.law.size(x.graph) <= MAX_STATES]
    if not chains:
        raise TooLarge(f"needs a chain with at most {MAX_STATES:,} states")
    has_bounds = subject.has_bounds and EDGE_SETS.of(x.graph) <= MAX_EDGE_SETS
    rows: list[Row] = []
    titles = {}
    for chain in chains:
        distances = distance_curve(x.model, chain, mixing_time(x.model, chain, _NEAREST)).tolist()
        curves: dict[str, list[tuple[float, float]]] = {"true": list(enumerate(distances))}
        if has_bounds and chain in _THEOREMS:
            titles[chain.name], bound = _THEOREMS[chain]
            curves["bound"] = [(float(bound(x, rational(d))), d) for d in _EPSILONS]
        for curve, points in curves.items():
            named = {"chain": chain.name, "curve": curve}
            rows += [named | {"steps": steps, "distance": distance} for steps, distance in points]
    shown = "Swendsen-Wang on spins and Glauber dynamics on the random-cluster model"
    caption = sentences(
        "The total variation distance from the stationary law after t steps from the worst start, "
        f"for {', '.join(map(str, asked)) if context.chains else shown}.",
        f"The broken curves are what is proved for {' and '.join(titles.values())}, with explicit "
        "constants and the true least probability." * bool(titles),
        subject.text,
        *(
            f"One step takes {row['chain']} below the chart."
            for row in rows
            if row["steps"] == 1 and row["distance"] <= _NEAREST
        ),
        too_large([chain.name for chain in asked if chain not in chains]),
    )
    title = "Distance to stationarity against the bounds"
    return Plot(title, caption, rows, partial(_draw, titles))


def _draw(theorems: dict[str, str], figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(2.7)
    axes = figure.subplots()
    for index, (chain, own) in enumerate(grouped(rows, "chain").items()):
        curves = grouped(own, "curve")
        true, look = curves["true"][1:], style.marked(index, linestyle="-", markevery=0.05)
        label = style.chain_label(chain)
        axes.plot(column(true, "steps"), column(true, "distance"), label=label, **look)
        if bound := curves.get("bound"):
            label, look = theorems[chain], style.line(index, linestyle=("--", "-.")[index % 2])
            axes.plot(column(bound, "steps"), column(bound, "distance"), label=label, **look)
    axes.set(xscale="log", yscale="log", ylim=(_NEAREST, 1.5), xlabel="steps $t$")
    axes.set_xlim(left=0.6)
    axes.set_ylabel(r"${\rm max}_x\, d_{\rm TV}(P^t(x,\cdot),\pi)$")
    labels = axes.get_legend_handles_labels()[1]
    figure.legend(loc="outside upper center", ncols=style.columns(labels, 2))
