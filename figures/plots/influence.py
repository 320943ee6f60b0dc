"""The true constant of spectral independence against that of Remark 5.5."""

from random import Random

from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figures import style
from figures.context import Context
from figures.plot import Plot, Row, column, grouped, sentences
from verify.claims.feng_guo_wang.searched import row_sum
from verify.claims.feng_guo_wang.section5_at_size import path_constant, worst_on_strip
from verify.claims.feng_guo_wang.section5_influences import stated_zeta

DEGREES = (3, 4, 6, 8)
ETAS = (fmpq(1, 16), fmpq(1, 8), fmpq(1, 4), fmpq(1, 2), fmpq(3, 4))
MOVES = 1_000

_BOUND = r"$\zeta$ of Remark 5.5"


def plot(context: Context) -> Plot:
    rng = Random(context.seed)
    rows = [
        {
            "degree": degree,
            "eta_min": float(eta),
            "found": float(row_sum(*worst_on_strip(degree, eta, MOVES, rng))),
            "path": float(path_constant(eta)),
            "bound": float(stated_zeta(eta, degree)),
        }
        for degree in DEGREES
        for eta in ETAS
    ]
    of_path = column(rows, "found") / column(rows, "path")
    slack = column(rows, "bound") / column(rows, "found")
    caption = sentences(
        "The largest row sum of influences found in the subgraph world (marks) and the parameter "
        "ζ of Remark 5.5 (lines), against (a) the weakest field η_min and (b) the degree Δ.",
        "Each mark is the result of a search over the pinning, each p and each η on a strip of "
        f"that degree, with seed {context.seed}, so it is a lower bound on the true constant. One "
        "start of the search leaves only a path free.",
        "The grey lines are (1 − η_min)/η_min, the limit on a long path as p tends to 1/2. The "
        f"marks lie between {of_path.min():.6f} and {of_path.max():.6f} times that, and ζ is "
        f"{slack.min():,.0f} to {slack.max():,.0f} times as large as they are.",
    )
    return Plot("The true constant of spectral independence", caption, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(4.9)
    by_field, by_degree = figure.subplots(2)
    by_field.set_title("(a)")
    by_degree.set_title("(b)")
    by_field.text(0.66, 0.62, _BOUND, transform=by_field.transAxes)
    by_degree.text(0.02, 0.74, _BOUND, transform=by_degree.transAxes)

    for index, (degree, curve) in enumerate(grouped(rows, "degree").items()):
        _series(by_field, curve, "eta_min", index, rf"$\Delta = {degree}$")
    etas = grouped(rows, "eta_min")
    _finish(by_field, r"weakest field $\eta_{\min}$", {eta: _fraction(eta) for eta in etas})

    for index, (eta, curve) in enumerate(list(etas.items())[::2]):
        _series(by_degree, curve, "degree", index, rf"$\eta_{{\min}} = {_fraction(eta)}$")
    _finish(by_degree, r"degree $\Delta$", {d: str(d) for d in grouped(rows, "degree")})


def _series(axes: Axes, curve: list[Row], against: str, index: int, label: str) -> None:
    x = column(curve, against)
    axes.plot(x, column(curve, "path"), **style.GUIDE)
    axes.plot(x, column(curve, "bound"), **style.line(index))
    axes.plot(x, column(curve, "found"), **style.marked(index, linestyle="", markersize=5))
    axes.plot([], [], label=label, **style.marked(index))


def _finish(axes: Axes, label: str, ticks: dict[float, str]) -> None:
    axes.set(xscale="log", yscale="log", xlabel=label, ylabel="row sum of influences")
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set_xticks([], minor=True)
    axes.set_ylim(0.1, 1e7)
    axes.legend(loc="upper center", ncols=4, borderaxespad=0, columnspacing=0.6, handlelength=1.5)
    axes.text(0.02, 0.1, "largest found", transform=axes.transAxes)


def _fraction(value: float) -> str:
    return str(fmpq(*value.as_integer_ratio()))
