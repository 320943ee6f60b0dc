"""The three regimes of Swendsen-Wang on the complete graph."""

import numpy as np
from matplotlib.figure import Figure

from figures import style
from figures.context import Context
from figures.growth import level_of
from figures.plot import Plot, Row, column, grouped
from verify.claims.feng_guo_wang.section1_trends import LARGEST, ORDERS, SIZES, Lumped

CAPTION = (
    "Swendsen-Wang on the complete graph with no field and p = c/n, seen through the number of "
    "ones, with no sampling. (a) Its mixing time, interpolated between whole steps, is a lower "
    "bound on that of the chain. Long, Nachmias, Ning and Peres prove the orders 1, n^(1/4) and "
    "log n for c < 2, c = 2 and c > 2. (b) Its gap, the symmetric gap, is an upper bound on the "
    "chain's. (c) The slopes of the logarithms of the mixing time and of the inverse of that gap "
    "against log n, at c = 2. They move towards 1/4 from either side, so slowly that a fit at "
    "these sizes would mislead."
)


def plot(context: Context) -> Plot:
    powers = range(SIZES[0].bit_length() - 1, LARGEST[level_of(context)].bit_length())
    rows = [{"c": c, **Lumped.at(c, 2**k)._asdict()} for c in ORDERS for k in powers]
    return Plot("Swendsen-Wang on the complete graph", CAPTION, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(4.9)
    times, gaps, slopes = figure.subplots(3, sharex=True)
    regimes = grouped(rows, "c")
    for index, (c, curve) in enumerate(regimes.items()):
        look = style.marked(index, label=f"$c = {c}$")
        times.plot(column(curve, "n"), column(curve, "mixing_time"), **look)
        gaps.plot(column(curve, "n"), column(curve, "symmetric_gap"), **look)
    figure.legend(*times.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    times.set(title="(a) mixing time of the number of ones", ylabel="steps", ylim=(0, None))
    gaps.set(title="(b) symmetric gap", ylabel="gap", ylim=(0, 1.05))

    n = column(regimes[2], "n")
    growing = {
        "mixing time": (column(regimes[2], "mixing_time"), style.VERMILION),
        "1/gap": (1 / column(regimes[2], "symmetric_gap"), "none"),
    }
    for label, (values, fill) in growing.items():
        slope = np.diff(np.log(values)) / np.diff(np.log(n))
        look = style.marked(1) | {"markerfacecolor": fill}
        slopes.plot(np.sqrt(n[1:] * n[:-1]), slope, label=label, **look)
    slopes.axhline(1 / 4, **style.GUIDE)
    slopes.legend(loc="upper right", ncols=2)
    slopes.set(title="(c) local slopes at $c = 2$", xscale="log", xlabel="vertices $n$")
    slopes.set(ylabel="slope", ylim=(0, 0.7))
    slopes.set_yticks([0, 1 / 4, 1 / 2], ["0", "1/4", "1/2"])
    slopes.tick_params(which="minor", labelbottom=False)
