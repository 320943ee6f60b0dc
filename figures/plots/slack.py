"""The slack of every inequality in a run: its larger side over its smaller, where tightest.

The slack runs from 1 to numbers with millions of digits, so the scale is linear in its logarithm
up to 10 and logarithmic in its logarithm beyond.
"""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from exact.base.errors import InputError
from exact.base.numbers import Floats
from figures import style
from figures.context import Context
from figures.plot import Plot, Row, column, grouped, sentences
from verify import result
from verify.running.runner import check
from verify.views.conclusion import headline
from verify.views.phrases import plural

_ROW_HEIGHT = 0.108
_MAX_NAMED = 76
"""So many rows fill a page."""

_LAST_DECADE = 4
"""Every slack above 10^(10^4) is drawn in one place at the right."""

_TICKS = {0: "1", 1: "10", 10: "$10^{10}$", 100: "$10^{100}$", 1000: "$10^{1000}$"}
_MARKS: dict[str, dict[str, Any]] = {
    "statement": {"marker": "o", "color": style.BLUE},
    "part or step": {
        "marker": "|",
        "color": style.BLACK,
        "markersize": 5.5,
        "markeredgewidth": 0.8,
    },
    "vacuous": {"marker": "D", "color": style.GREEN, "markerfacecolor": "none"},
    "fails": {"marker": "X", "color": style.VERMILION, "markersize": 5.5},
}


def plot(context: Context) -> Plot:
    run = context.run or check(model=context.model, seed=context.seed, jobs=context.jobs)
    rows = [
        {
            "statement": row.head.id,
            "claim": claim.id,
            "verdict": str(claim.verdict),
            "log10_slack": claim.log10_slack,
            "tightest_case": claim.tightest.case if claim.tightest else None,
        }
        for row in result.rows(run.claims)
        for claim in (row.head, *row.steps)
        if claim.log10_slack is not None
    ]
    if not rows:
        raise InputError("no inequality was checked in this run; `ising-verify check` says why")
    slacks = column(rows, "log10_slack")
    where = f"on {run.model}" if run.model else "at the tightest instance swept"
    caption = sentences(
        f"For each of {plural(len(rows), 'inequality', 'inequalities')}, the side that should be "
        f"larger over the other, {where}, at level {run.level} with seed {run.seed}. A row holds a "
        "statement with its parts and the steps of its proof, and an erratum stands in its "
        "corrected form. A slack of 1 is sharp, and one in the shade is a violation. Slack is "
        f"within 1% of 1 for {(abs(slacks) < math.log10(1.01)).sum()} of them, and above a million "
        f"for {(slacks > 6).sum()}. The scale is logarithmic up to 10 and doubly so beyond. "
        "An inequality that is derived in symbols, or has a side of 0, has no ratio to show.",
        "Any slack above 10^10000 is drawn past the dotted line." * bool(slacks.max() > 1e4),
        headline(run),
    )
    return Plot("The slack of every inequality", caption, rows, _draw)


def _place(log10_slack: Floats) -> Floats:
    """Where on the axis. A violation is held within the shade, however large it is."""
    doubly = 1 + np.log10(np.maximum(log10_slack, 1))
    beyond = np.where(doubly > 1 + _LAST_DECADE, 1.25 + _LAST_DECADE, doubly)
    return np.where(log10_slack > 1, beyond, np.maximum(log10_slack, -0.3))


def _kind(row: Row) -> str:
    if row["verdict"] in _MARKS:
        return str(row["verdict"])
    return "statement" if row["claim"] == row["statement"] else "part or step"


def _draw(figure: Figure, rows: list[Row]) -> None:
    statements = list(grouped(rows, "statement"))
    named = len(statements) <= _MAX_NAMED
    figure.set_figheight(0.85 + _ROW_HEIGHT * (min(len(statements), _MAX_NAMED) + 1))
    axes = figure.subplots()
    kinds = grouped([row | {"kind": _kind(row)} for row in rows], "kind")
    for kind, look in _MARKS.items():
        if own := kinds.get(kind):
            heights = [statements.index(row["statement"]) + 1 for row in own]
            places = _place(column(own, "log10_slack"))
            axes.plot(places, heights, linestyle="none", label=kind, **look)
    _scale(axes)
    if named:
        names = [name if len(name) <= 26 else f"{name[:25]}…" for name in statements]
        axes.set_yticks(range(1, len(names) + 1), names, fontsize=style.SMALL, parse_math=False)
    else:
        axes.set_ylabel("statement, numbered in the order of the data")
    axes.set_ylim(len(statements) + 0.7, 0.3)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(color="#D0D0D0", linewidth=0.4)
    figure.legend(loc="outside upper right", ncols=4, handlelength=0.8)


def _scale(axes: Axes) -> None:
    axes.set_xticks(_place(np.array(list(_TICKS), float)), list(_TICKS.values()))
    between = np.concatenate([np.log10(range(2, 10)), range(2, 10)])
    axes.set_xticks(_place(between), minor=True)
    axes.set(xlim=(-0.4, 1.5 + _LAST_DECADE), xlabel="slack: larger side / smaller side")
    axes.tick_params(axis="x", which="both", top=True, labeltop=True)
    axes.spines["top"].set_visible(True)
    axes.axvspan(-0.4, 0, color=style.SHADE, linewidth=0)
    axes.axvline(1 + _LAST_DECADE, linestyle=":", **style.GUIDE)
