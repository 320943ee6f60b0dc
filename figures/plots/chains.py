"""The chains' gaps against beta and against lambda."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from exact.models.model import Model
from figures import style
from figures.context import Context
from figures.models import along_beta, along_lambda, swept_gaps, with_chains
from figures.plot import Plot, Row, bracketed, column, grouped, sentences
from verify.sweeps.hypotheses import FERROMAGNETIC

_CHAINS = ("sw", "single-bond", "glauber-cluster", "glauber-subgraph", "glauber-ising")
_OUR_CHOICE = (
    "The spectral gap of Swendsen-Wang, of single-bond dynamics, and of Glauber dynamics on the "
    "random-cluster model, the subgraph world and the spins. A step of Swendsen-Wang updates the "
    "whole graph, and a step of the others one edge or vertex."
)


def plot(context: Context) -> Plot:
    subject, chains = with_chains(context, Model("grid:3x3", beta=2, lam="0.9"), _CHAINS)
    sweeps = {"beta_max": along_beta(subject.case), "lambda_max": along_lambda(subject.case)}
    places = [(name, value, x) for name, cases in sweeps.items() for value, x in cases.items()]
    gaps, left_out = swept_gaps([x for *_, x in places], chains)
    rows = [
        {"parameter": name, "value": value, "is_model": x is subject.case}
        | {f"gap[{chain}]": gap for chain, gap in found.items()}
        for (name, value, x), found in zip(places, gaps, strict=True)
    ]
    names = [chain.name for chain in chains]
    stuck = [name for name in names if any(found[name] == 0 for found in gaps)]
    scaled = "β − 1" if FERROMAGNETIC.test(subject.case) else "β"
    caption = sentences(
        f"The spectral gap of {', '.join(names)}." if context.chains else _OUR_CHOICE,
        subject.text,
        f"A vertical line marks it. In (a) every {scaled} is scaled by the same factor, and in (b) "
        "every λ.",
        *(f"Where {name} never mixes, its gap of 0 is not drawn." for name in stuck),
        left_out,
    )
    return Plot("The chains' gaps against β and λ", caption, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(4.4)
    by_beta, by_lambda = figure.subplots(2)
    for axes, sweep in zip((by_beta, by_lambda), grouped(rows, "parameter").values(), strict=True):
        values = column(sweep, "value")
        for index, chain in enumerate(bracketed(rows, "gap")):
            if any(row[f"gap[{chain}]"] for row in rows):
                gaps = style.positive(column(sweep, f"gap[{chain}]"))
                axes.plot(values, gaps, label=style.chain_label(chain), **style.line(index))
        axes.axvline(next(row["value"] for row in sweep if row["is_model"]), **style.GUIDE)
        axes.set(yscale="log", ylabel=r"${\rm Gap}(P)$")
        axes.set_ylim(min(axes.get_ylim()[0], 0.08), 1.2)
    by_beta.set(title="(a)", xscale="log", xlabel=r"$\beta_{\max}$")
    by_beta.set_xlim(left=min(1, rows[0]["value"]))
    if by_beta.get_xlim()[1] < 200:
        by_beta.xaxis.set_major_formatter(LogFormatter(minor_thresholds=(3, 0)))
        by_beta.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(3, 0)))
    by_lambda.set(
        title="(b)", xlim=(0, 1.01 * max(1, rows[-1]["value"])), xlabel=r"$\lambda_{\max}$"
    )
    handles, labels = by_beta.get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside upper center", ncols=style.columns(labels, 3))
