"""The time that the chains of Algorithm 1 take to meet on growing graphs: Theorem 1.3."""

import math

from matplotlib.figure import Figure

from figures.context import Context
from figures.growth import SETTINGS_IN_WORDS, curves, rows_along, with_bars
from figures.plot import Plot, Row, sentences
from verify.claims.feng_guo_wang.trends import Series, meetings


def plot(context: Context) -> Plot:
    caption = sentences(
        "The mean number of steps that the two chains of Algorithm 1 take to meet, over n log n. "
        "Theorem 1.3 allows this ratio to grow as log n. Merely touching every edge makes it about "
        "m/n, which is 2, 3/2 and 1 in the three panels. On a tree with no field that is all it "
        "takes, so two curves coincide there.",
        SETTINGS_IN_WORDS,
        f"Bars are standard errors, from seed {context.seed}.",
    )
    return Plot("The time to meet against n log n", caption, rows_along(context, _measured), _draw)


def _measured(x: Series) -> dict[int, Row]:
    scaled = {n: found.mean.over(n * math.log(n)) for n, found in meetings(x).items()}
    return {n: {"over_n_log_n": value, "error": error} for n, (value, error) in scaled.items()}


def _draw(figure: Figure, rows: list[Row]) -> None:
    for axes, curve, look in curves(figure, rows, r"mean time to meet $/\,(n\,\log n)$"):
        with_bars(axes, curve, "over_n_log_n", look)
