"""Swendsen-Wang on growing graphs, against the conjectured O(log n) of Theorem 1.2."""

import math

from matplotlib.figure import Figure

from figures.context import Context
from figures.growth import SETTINGS_IN_WORDS, curves, rows_along, with_bars
from figures.plot import Plot, Row, sentences
from verify.claims.feng_guo_wang.trends import Series, settling_times


def plot(context: Context) -> Plot:
    caption = sentences(
        "The settling time of Swendsen-Wang over log n. That is the number of steps until runs "
        "from the empty and the full edge set are two standard deviations apart in size, which "
        "estimates a lower bound on the mixing time. The conjectured O(log n) is a level curve. "
        "Theorem 1.2 allows one that rises in proportion to n.",
        SETTINGS_IN_WORDS,
        f"Bars are standard errors, from seed {context.seed}.",
    )
    return Plot("Swendsen-Wang against log n", caption, rows_along(context, _measured), _draw)


def _measured(x: Series) -> dict[int, Row]:
    scaled = {n: time.over(math.log(n)) for n, time in settling_times(x, "sw-cluster").items()}
    return {n: {"over_log_n": value, "error": error} for n, (value, error) in scaled.items()}


def _draw(figure: Figure, rows: list[Row]) -> None:
    for axes, curve, look in curves(figure, rows, r"settling time $/\,\log n$"):
        with_bars(axes, curve, "over_log_n", look)
