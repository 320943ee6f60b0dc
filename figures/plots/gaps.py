"""True spectral gaps against the paper's lower bounds, as the field fades."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from exact.base.numbers import Number
from exact.definitions.chains import CHAINS, Dynamics
from exact.models.model import Model
from figures import style
from figures.context import Context
from figures.models import along_lambda, chains_named, swept_gaps, with_chains
from figures.plot import Plot, Row, column, sentences
from verify.claims.feng_guo_wang.bounds import any_field_gap_bound, cluster_gap_bound
from verify.claims.feng_guo_wang.section4_gap import grand_gap_bound
from verify.claims.feng_guo_wang.section7_gap import against_glauber
from verify.sweeps.model_cases import ModelCase

_PANELS_IN_A_ROW = 3


@dataclass(frozen=True)
class _Bound:
    id: str
    title: str
    factor: Callable[[ModelCase], Number]
    times_gap_of: Dynamics | None = None

    def value(self, x: ModelCase, gaps: Row) -> float | None:
        gap = gaps[self.times_gap_of.name] if self.times_gap_of else 1
        return None if gap is None else float(self.factor(x)) * gap


def _printed_share(x: ModelCase) -> float:
    assert against_glauber.constant
    return against_glauber.constant.printed


_BOUNDS = {
    CHAINS["glauber-grand"]: [_Bound("lemma-4.1", "Lemma 4.1", grand_gap_bound)],
    CHAINS["glauber-cluster"]: [
        _Bound("lemma-6.1", "Lemma 6.1", cluster_gap_bound),
        _Bound("lemma-6.2", "Lemma 6.2", any_field_gap_bound),
    ],
    CHAINS["sw"]: [
        _Bound("lemma-7.1", "Lemma 7.1", _printed_share, CHAINS["glauber-cluster"]),
        _Bound("remark-7.5", "Remark 7.5", lambda x: 1, CHAINS["single-bond"]),
    ],
}
_OUR_CHOICE = (
    "The spectral gaps of Glauber dynamics on the grand model and on the random-cluster model, and "
    "of Swendsen-Wang."
)


def plot(context: Context) -> Plot:
    subject, chains = with_chains(context, Model("grid:2x3", beta=2, lam="1/2"), _BOUNDS)
    panels = {chain.name: _BOUNDS.get(chain, []) * subject.has_bounds for chain in chains}
    bounds = [bound for own in panels.values() for bound in own]
    others = [bound.times_gap_of for bound in bounds if bound.times_gap_of]
    cases = along_lambda(subject.case)
    gaps, left_out = swept_gaps(list(cases.values()), chains_named([*chains, *others]))
    rows = [
        {"lambda_max": lam, "is_model": x is subject.case}
        | {f"gap[{name}]": found[name] for name in panels}
        | {f"bound[{bound.id}]": bound.value(x, found) for bound in bounds}
        for (lam, x), found in zip(cases.items(), gaps, strict=True)
    ]
    vanishing = [bound.title for bound in bounds if rows[-1][f"bound[{bound.id}]"] == 0]
    caption = sentences(
        f"The spectral gap of {', '.join(panels)}." if context.chains else _OUR_CHOICE,
        "The lower bounds are those of Feng, Guo and Wang, and a gap in the shade would refute one."
        if bounds
        else "No bound of Feng, Guo and Wang applies.",
        *(
            f"{bound.title} gives {float(bound.factor(subject.case)):g} times the true gap of "
            f"{bound.times_gap_of}."
            for bound in bounds
            if bound.times_gap_of
        ),
        subject.text,
        "A dot marks it, and along each curve every λ is scaled by the same factor.",
        f"At λ = 1 the scale cannot show the 0 of {' and '.join(vanishing)}." * bool(vanishing),
        left_out,
    )
    return Plot("True gaps against the bounds", caption, rows, partial(_draw, panels))


def _draw(bounds_of: dict[str, list[_Bound]], figure: Figure, rows: list[Row]) -> None:
    width = min(len(bounds_of), _PANELS_IN_A_ROW)
    height = -(-len(bounds_of) // width)
    figure.set_figheight(2.9 * height)
    lam, own = column(rows, "lambda_max"), column(rows, "is_model") == 1
    panels = list(figure.subplots(height, width, sharey=True, squeeze=False).flat)
    for unused in panels[len(bounds_of) :]:
        unused.remove()
    floors, right = [], max(1, lam[-1])
    for axes, (chain, bounds) in zip(panels, bounds_of.items(), strict=False):
        gaps = style.positive(column(rows, f"gap[{chain}]"))
        curves = [style.positive(column(rows, f"bound[{bound.id}]")) for bound in bounds]
        labels = ["true gap", *(bound.title for bound in bounds)]
        for index, (label, curve) in enumerate(zip(labels, [gaps, *curves], strict=True)):
            if not np.isnan(curve).all():
                axes.plot(lam, curve, label=label, **style.line(index))
        axes.plot(lam[own], gaps[own], "o", color=style.BLUE, clip_on=False, in_layout=False)
        floors.append(np.fmax.reduce([np.full_like(lam, np.nan), *curves]))
        if np.isnan(gaps).all():
            why = "too large" if rows[0][f"gap[{chain}]"] is None else "gap 0"
            axes.text(0.5, 0.97, why, ha="center", va="top", transform=axes.transAxes)
        axes.set(yscale="log", xlim=(0, right), xlabel=r"$\lambda_{\max}$")
        ticks = [0, right / 2, right]
        axes.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
        axes.set_title(style.chain_label(chain).replace("(", "\n("), loc="center")
        if entries := axes.get_legend_handles_labels()[0]:
            below = (0.5, -0.19)
            axes.legend(handles=entries, loc="upper center", bbox_to_anchor=below, fontsize=8)
    bottom = min(panels[0].get_ylim()[0], 0.01)
    for axes, floor in zip(panels, floors, strict=False):
        axes.fill_between(lam, bottom, floor, color=style.SHADE, linewidth=0)
    panels[0].set(ylim=(bottom, 2), ylabel=r"${\rm Gap}(P)$")
