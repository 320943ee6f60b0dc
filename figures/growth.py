"""What the figures of growth share: a panel for each family of graphs, and a curve a setting."""

from collections.abc import Callable, Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from exact.base.progress import progress
from figures import style
from figures.context import Context
from figures.plot import Row, column, grouped
from verify.claims.feng_guo_wang.trends import FAMILIES, Series, all_series

_LABELS = {
    "field": r"$\beta_c$, $\lambda = 0.9$",
    "warm": r"$\beta = 2$, $\lambda = 1$",
    "critical": r"$\beta_c$, $\lambda = 1$",
}
SETTINGS_IN_WORDS = (
    "The critical β is 1 + √2 on the tori, and 3 on the other graphs. Of the three settings, only "
    "that with a field meets the theorem's conditions."
)


def level_of(context: Context) -> str:
    """The sizes are those of the run, so that its report and its figures agree."""
    return context.run.level if context.run else "standard"


def rows_along(context: Context, measure: Callable[[Series], dict[int, Row]]) -> list[Row]:
    """`measure` gives the columns for each number of vertices."""
    series, rows = all_series(level_of(context), context.seed), []
    with progress("Growing graphs", len(series)) as advance:
        for x in series:
            setting = {"setting": x.setting, "beta": float(x.beta), "lambda": float(x.lam)}
            rows += [
                {"family": x.family, **setting, "n": n, **row} for n, row in measure(x).items()
            ]
            advance()
    return rows


def curves(figure: Figure, rows: list[Row], label: str) -> Iterator[tuple[Axes, list[Row], Any]]:
    """Each curve's axes, rows and look, for the caller to draw. Then the axes are finished."""
    figure.set_figheight(4.9)
    families = grouped(rows, "family")
    panels = figure.subplots(len(families), sharex=True)
    for letter, axes, (family, own) in zip("abc", panels, families.items(), strict=True):
        for index, (setting, curve) in enumerate(grouped(own, "setting").items()):
            yield axes, curve, style.marked(index, label=_LABELS[setting])
        axes.set(xscale="log", title=f"({letter}) {FAMILIES[family].title}")
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        axes.locator_params(axis="y", nbins=4)
        axes.tick_params(which="minor", labelbottom=False)
    panels[-1].set_xlabel("vertices $n$")
    figure.supylabel(label, fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)


def with_bars(axes: Axes, curve: list[Row], name: str, look: dict[str, Any]) -> None:
    """The column of that name against n, with the standard errors of the column `error`."""
    n, values, errors = (column(curve, c) for c in ("n", name, "error"))
    axes.errorbar(n, values, errors, elinewidth=0.6, **look)
