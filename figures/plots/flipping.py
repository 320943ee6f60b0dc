"""The mixing time of edge flipping on growing graphs, against the O(n log n) of Theorem 6.3."""

import math

from matplotlib.figure import Figure

from figures.context import Context
from figures.growth import SETTINGS_IN_WORDS, curves, rows_along, with_bars
from figures.plot import Plot, Row, column, sentences
from verify.claims.feng_guo_wang.trends import CONFIDENCE, Series, meetings, settling_times


def plot(context: Context) -> Plot:
    caption = sentences(
        "The mixing time of Glauber dynamics on the random-cluster model, over n log n, lies "
        "between the two curves of each colour. The upper one, with filled marks, is from the "
        f"times that coupled runs take to meet, and each point has {CONFIDENCE:.0%} confidence. "
        "The lower one is the time until runs from the empty and the full edge set are two "
        "standard deviations apart in size, with its standard error. Theorem 6.3 says that the "
        "ratio is bounded.",
        SETTINGS_IN_WORDS,
        f"The seed is {context.seed}.",
    )
    return Plot("Edge flipping against n log n", caption, rows_along(context, _measured), _draw)


def _measured(x: Series) -> dict[int, Row]:
    rows = {}
    for n, time in settling_times(x, "glauber-cluster").items():
        lower, error = time.over(n * math.log(n))
        upper = meetings(x)[n].mixing_bound / (n * math.log(n))
        rows[n] = {"lower": lower, "error": error, "upper": upper}
    return rows


def _draw(figure: Figure, rows: list[Row]) -> None:
    for axes, curve, look in curves(figure, rows, r"bounds on $T_{\rm mix}\,/\,(n\,\log n)$"):
        with_bars(axes, curve, "lower", look)
        filled = look | {"label": None, "markerfacecolor": look["color"]}
        axes.plot(column(curve, "n"), column(curve, "upper"), **filled)
