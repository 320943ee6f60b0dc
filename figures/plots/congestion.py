"""The congestion of each transition under the canonical paths of Section 4."""

import numpy as np
from flint import fmpq
from matplotlib.figure import Figure

from exact.base.errors import TooLarge
from exact.definitions.states import digits
from exact.models.model import Model
from exact.spectra.gaps import gap
from exact.theory.canonical_paths import congestion
from exact.theory.congestion import MAX_STATES
from figures import style
from figures.context import Context
from figures.models import admitted
from figures.plot import Plot, Row, column, sentences
from verify.claims.feng_guo_wang.section4_gap import grand_gap_bound
from verify.sweeps import GRAND_STATES
from verify.sweeps.hypotheses import FIELD_EVERYWHERE
from verify.views.phrases import three_digits

_SMALLEST = fmpq(1, 10**100)
"""A path weighs a product of two probabilities, which must not underflow."""


def plot(context: Context) -> Plot:
    given = context.model or Model("complete:4", beta=2, lam="1/2")
    subject = admitted(given, GRAND_STATES, MAX_STATES, FIELD_EVERYWHERE)
    x = subject.case
    if min(*x.law("grand"), grand_gap_bound(x)) < _SMALLEST:
        raise TooLarge("needs milder parameters: these give probabilities too small for doubles")
    found, values = congestion(x.model), digits(x.m, base=3).T
    least, most = 1 / gap(x.model, "glauber-grand"), float(1 / grand_gap_bound(x))
    rows = []
    for before, after, value in zip(
        values[found.rows], values[found.columns], found.values.tolist(), strict=True
    ):
        (edge,) = np.flatnonzero(before != after)
        rows.append(
            {
                "state": " ".join(map(str, before)),
                "edge": x.graph.edge_name(int(edge)),
                "from": int(before[edge]),
                "to": int(after[edge]),
                "congestion": value,
                "inverse_gap": least,
                "bound": most,
            }
        )
    caption = sentences(
        f"The congestion of each of the {len(rows):,} transitions of Glauber dynamics on the grand "
        "model under the paths of Lemma 4.2, largest first. The largest is "
        f"ϱ(Γ) = {three_digits(found.values.max())}. By (17) it is at least the inverse of the "
        f"gap, {three_digits(least)}, and the proof of Lemma 4.1 bounds it by "
        f"{three_digits(most)}.",
        subject.text,
    )
    return Plot("Congestion of the canonical paths", caption, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(2.8)
    axes = figure.subplots()
    meets_one = (column(rows, "from") == 1) | (column(rows, "to") == 1)
    kinds = {"moves to or from 1": meets_one, "moves between 0 and 2": ~meets_one}
    for index, (label, kind) in enumerate(kinds.items()):
        values = np.sort(column(rows, "congestion")[kind])[::-1]
        shares = np.linspace(0, 100, len(values) + 1)
        heights = style.positive(np.append(values, values[-1]))
        axes.step(shares, heights, where="post", label=label, **style.line(index))
    axes.axhline(rows[0]["bound"], label="bound of Lemma 4.1", **style.line(2))
    inverse_gap = r"$1/{\rm Gap}(P_{\rm GlauberGM})$"
    axes.axhline(rows[0]["inverse_gap"], label=inverse_gap, **style.line(3))
    axes.set(yscale="log", xlim=(0, 100), xlabel="transitions of each kind (%)")
    axes.set_ylabel("congestion")
    figure.legend(loc="outside upper center", ncols=2)
