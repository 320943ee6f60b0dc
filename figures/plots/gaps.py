"""True spectral gaps against the paper's lower bounds, as the field fades."""

import numpy as np
from matplotlib.figure import Figure

from exact.models.model import Model
from figures import style
from figures.context import Context
from figures.models import admitted_to_sweeps, along_lambda, swept_gaps
from figures.plot import Plot, Row, column, sentences
from verify.claims.feng_guo_wang.bounds import any_field_gap_bound, cluster_gap_bound
from verify.claims.feng_guo_wang.section4_gap import grand_gap_bound
from verify.claims.feng_guo_wang.section7_gap import against_glauber

_PANELS = {
    "glauber-grand": {"lemma-4.1": "Lemma 4.1"},
    "glauber-cluster": {"lemma-6.1": "Lemma 6.1", "lemma-6.2": "Lemma 6.2"},
    "sw": {"lemma-7.1": "Lemma 7.1", "remark-7.5": "Remark 7.5"},
}


def plot(context: Context) -> Plot:
    subject = admitted_to_sweeps(context.model or Model("grid:2x3", beta=2, lam="1/2"))
    cases = along_lambda(subject.case)
    gaps, left_out = swept_gaps(list(cases.values()), [*_PANELS, "single-bond"])
    assert against_glauber.constant
    quarter = against_glauber.constant.printed
    rows = [
        {
            "lambda_max": lam,
            "is_model": x is subject.case,
            **{f"gap[{chain}]": found[chain] for chain in _PANELS},
            "bound[lemma-4.1]": float(grand_gap_bound(x)),
            "bound[lemma-6.1]": float(cluster_gap_bound(x)),
            "bound[lemma-6.2]": float(any_field_gap_bound(x)),
            "bound[lemma-7.1]": found["glauber-cluster"] and quarter * found["glauber-cluster"],
            "bound[remark-7.5]": found["single-bond"],
        }
        for (lam, x), found in zip(cases.items(), gaps, strict=True)
    ]
    caption = sentences(
        "The spectral gaps of Glauber dynamics on the grand model and on the random-cluster "
        "model, and of Swendsen-Wang, with the lower bounds of Feng, Guo and Wang. A gap in the "
        "shade would refute a bound. Lemma 7.1 gives a quarter of the true gap of the middle "
        "panel, and Remark 7.5 the true gap of single-bond dynamics.",
        subject.text,
        "A dot marks it, and along each curve every λ is scaled by the same factor.",
        "At λ = 1 the bounds of Lemmas 4.1 and 6.1 are 0, which the scale cannot show."
        * (max(subject.case.lam) == 1),
        left_out,
    )
    return Plot("True gaps against the bounds", caption, rows, _draw)


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(2.9)
    lam, own = column(rows, "lambda_max"), column(rows, "is_model") == 1
    panels = figure.subplots(1, len(_PANELS), sharex=True, sharey=True)
    floors = []
    for axes, (chain, bounds) in zip(panels, _PANELS.items(), strict=True):
        gaps = style.positive(column(rows, f"gap[{chain}]"))
        curves = [style.positive(column(rows, f"bound[{id}]")) for id in bounds]
        labels = ["true gap", *bounds.values()]
        for index, (label, curve) in enumerate(zip(labels, [gaps, *curves], strict=True)):
            if not np.isnan(curve).all():
                axes.plot(lam, curve, label=label, **style.line(index))
        axes.plot(lam[own], gaps[own], "o", color=style.BLUE, clip_on=False, in_layout=False)
        floors.append(np.fmax.reduce(curves))
        if np.isnan(gaps).all():
            axes.text(0.5, 0.97, "too large", ha="center", va="top", transform=axes.transAxes)
        axes.set(yscale="log", xlim=(0, 1), xlabel=r"$\lambda_{\max}$")
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_title(style.CHAIN_NAMES[chain], loc="center")
        if entries := axes.get_legend_handles_labels()[0]:
            below = (0.5, -0.19)
            axes.legend(handles=entries, loc="upper center", bbox_to_anchor=below, fontsize=8)
    bottom = min(panels[0].get_ylim()[0], 0.01)
    for axes, floor in zip(panels, floors, strict=True):
        axes.fill_between(lam, bottom, floor, color=style.SHADE, linewidth=0)
    panels[0].set(ylim=(bottom, 2), ylabel=r"${\rm Gap}(P)$")
