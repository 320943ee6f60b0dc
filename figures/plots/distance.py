"""The distance to stationarity, against the bounds on the mixing time."""

import numpy as np
from flint import fmpq
from matplotlib.figure import Figure

from exact.base.errors import TooLarge
from exact.base.numbers import rational
from exact.definitions.chains import CHAINS
from exact.mixing import distance_curve, mixing_time
from exact.models.model import Model
from figures import style
from figures.context import Context
from figures.models import admitted, too_large
from figures.plot import Plot, Row, column, grouped, sentences
from verify.claims.feng_guo_wang.bounds import glauber_mixing_bound, swendsen_wang_mixing_bound
from verify.sweeps import EDGE_SETS

MAX_STATES = 2**10
MAX_EDGE_SETS = 2**16
"""The bounds need the least probability of an edge set."""

_NEAREST = 1e-6
_EPSILONS = np.geomspace(0.99, _NEAREST, 25).tolist()
_THEOREMS = {"sw": "Theorem 1.1", "glauber-cluster": "Theorem 6.3"}


def plot(context: Context) -> Plot:
    given = context.model or Model("grid:2x3", beta=2, lam="1/2")
    subject = admitted(given, EDGE_SETS, MAX_EDGE_SETS)
    x = subject.case

    def bound(chain: str, epsilon: fmpq) -> float:
        """On spins, Swendsen-Wang takes one step more than on edge sets, by (15)."""
        if chain == "sw":
            return float(swendsen_wang_mixing_bound(x, epsilon) + 1)
        return float(glauber_mixing_bound(x, epsilon))

    chains = [chain for chain in _THEOREMS if CHAINS[chain].law.size(x.graph) <= MAX_STATES]
    if not chains:
        raise TooLarge(f"needs at most {MAX_STATES:,} spin states or edge sets")
    rows: list[Row] = []
    for chain in chains:
        distances = distance_curve(x.model, chain, mixing_time(x.model, chain, _NEAREST)).tolist()
        curves: dict[str, list[tuple[float, float]]] = {
            "true": list(enumerate(distances)),
            "bound": [(bound(chain, rational(epsilon)), epsilon) for epsilon in _EPSILONS],
        }
        for curve, points in curves.items():
            rows += [{"chain": chain, "curve": curve, "steps": t, "distance": d} for t, d in points]
    caption = sentences(
        "The total variation distance from the stationary law after t steps from the worst start, "
        "for Swendsen-Wang on spins and Glauber dynamics on the random-cluster model. The broken "
        "curves are the distances that the proofs of Theorems 1.1 and 6.3 guarantee, with their "
        "explicit constants and the true least probability.",
        subject.text,
        *(
            f"One step takes {row['chain']} below the chart."
            for row in rows
            if row["steps"] == 1 and row["distance"] <= _NEAREST
        ),
        too_large([chain for chain in _THEOREMS if chain not in chains]),
    )
    return Plot("Distance to stationarity against the bounds", caption, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(2.7)
    axes = figure.subplots()
    for chain, own in grouped(rows, "chain").items():
        index, curves = list(_THEOREMS).index(chain), grouped(own, "curve")
        true, bound = curves["true"][1:], curves["bound"]
        for curve, label, look in (
            (true, style.CHAIN_NAMES[chain], style.marked(index, linestyle="-", markevery=0.05)),
            (bound, _THEOREMS[chain], style.line(index, linestyle=("--", "-.")[index])),
        ):
            axes.plot(column(curve, "steps"), column(curve, "distance"), label=label, **look)
    axes.set(xscale="log", yscale="log", ylim=(_NEAREST, 1.5), xlabel="steps $t$")
    axes.set_xlim(left=0.6)
    axes.set_ylabel(r"${\rm max}_x\, d_{\rm TV}(P^t(x,\cdot),\pi)$")
    figure.legend(loc="outside upper center", ncols=2)
