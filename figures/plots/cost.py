"""The work of coupling from the past against the size of the graph. It is counted, not timed."""

import math

import numpy as np
import scipy
from matplotlib.figure import Figure

from exact.base.progress import progress
from exact.models.model import Model
from exact.sampling.perfect import Schedule, coalescence_times
from figures import style
from figures.context import Context
from figures.plot import Plot, Row, column, grouped

SAMPLES = 24
SIDES: dict[Schedule, tuple[int, ...]] = {"printed": (4, 8, 16, 32), "sweep": (4, 8, 16, 32, 64)}

_CRITICAL_BETAS = {"torus": 1 + math.sqrt(2), "3-regular": 3.0}
_LAMBDAS = (1.0, 0.9)


def plot(context: Context) -> Plot:
    settings = [
        (schedule, family, lam, side)
        for schedule, sides in SIDES.items()
        for family in _CRITICAL_BETAS
        for lam in _LAMBDAS
        for side in sides
    ]
    rows = []
    with progress("Coupling from the past", len(settings)) as advance:
        for setting in settings:
            rows.append(_measured(*setting, context.seed))
            advance()
    caption = (
        "How far back coupling from the past must start for its two chains to meet, in updates "
        "per edge: (a) by Algorithm 1, which updates a random edge, and (b) by the sweeps over all "
        "edges that this package uses. The graphs are square tori at β = 1 + √2 and random "
        "3-regular graphs at β = 3, which are critical when λ = 1. The thin line is the mean time "
        f"to pick every edge of the torus once. Each point is the mean of {SAMPLES} samples, with "
        f"its standard error, from seed {context.seed}. Algorithm 1 doubles its start, so it "
        "makes up to four times as many updates, and an update may search a cluster."
    )
    return Plot("The perfect sampler's cost against n", caption, rows, _draw)


def _measured(schedule: Schedule, family: str, lam: float, side: int, seed: int) -> Row:
    graph = f"torus:{side}x{side}" if family == "torus" else f"regular:3:{side**2}:{seed}"
    model = Model(graph, beta=_CRITICAL_BETAS[family], lam=lam)
    steps = coalescence_times(model, SAMPLES, seed=seed, schedule=schedule)
    per_edge = steps / (model.m if schedule == "printed" else 1)
    return {
        "schedule": schedule,
        "family": family,
        "beta": _CRITICAL_BETAS[family],
        "lambda": lam,
        "n": model.n,
        "m": model.m,
        "updates_per_edge": float(per_edge.mean()),
        "standard_error": float(per_edge.std(ddof=1)) / math.sqrt(SAMPLES),
    }


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(2.8)
    panels = figure.subplots(1, 2, sharey=True)
    labelled = [row | {"label": rf"{row['family']}, $\lambda = {row['lambda']:g}$"} for row in rows]
    for axes, own in zip(panels, grouped(labelled, "schedule").values(), strict=True):
        for index, (label, curve) in enumerate(grouped(own, "label").items()):
            n, mean, error = (column(curve, c) for c in ("n", "updates_per_edge", "standard_error"))
            look = style.marked(index)
            axes.errorbar(n, mean, error, label=label, elinewidth=0.6, **look)
        axes.set(xscale="log", xlabel="vertices $n$")
        axes.tick_params(which="minor", labelbottom=False)
    printed, swept = panels
    tori = grouped(grouped(rows, "schedule")["printed"], "family")["torus"]
    n, m = np.unique([column(tori, "n"), column(tori, "m")], axis=1)
    printed.plot(n, scipy.special.digamma(m + 1) + np.euler_gamma, **style.GUIDE)
    printed.set(title="(a) random edges", ylabel="updates per edge, $T/m$", ylim=(0, None))
    printed.locator_params(axis="y", integer=True, nbins=5)
    swept.set_title("(b) sweeps")
    figure.legend(*swept.get_legend_handles_labels(), loc="outside upper center", ncols=2)
