"""The ratio t(x, p, alpha) of Lemma 7.7, and its limit C(p, alpha) within the bounds of (43)."""

from collections.abc import Callable

import numpy as np
import scipy
from flint import arb
from matplotlib.figure import Figure

from exact.base.precision import working_precision
from exact.theory.entropy_ratio import entropy_ratio, limiting_ratio
from figures import style
from figures.context import Context
from figures.plot import Plot, Row, column, grouped

_BITS = 256
"""Doubles cancel next to x = 1 and p = 1."""

_XS = np.geomspace(1e-4, 1e6, 100).tolist()
"""These pass close to x = 1, where t is 0/0, but not through it."""

_PS = scipy.special.expit(np.linspace(-1, 0.5, 100) * np.log(1e8)).tolist()
_T_AT_P = (0.001, 0.1, 0.5, 0.99)
_C_AT_ALPHA = (1.0, 0.5, 0.1)


def plot(context: Context) -> Plot:
    rows: list[Row] = [
        {"function": "t", "x": x, "p": p, "alpha": 1.0, "value": _precisely(entropy_ratio, x, p, 1)}
        | {"limit": _precisely(limiting_ratio, p, 1)}
        for p in _T_AT_P
        for x in _XS
    ]
    rows += [
        {"function": "C", "x": None, "p": p, "alpha": alpha}
        | {"value": _precisely(limiting_ratio, p, alpha), "limit": None}
        for alpha in _C_AT_ALPHA
        for p in _PS
    ]
    caption = (
        "(a) At α = 1, t(x, p, α) falls with x, as Lemma 7.7 says, towards its limit C(p, α), "
        "which a thin line marks. (b) The limit stays out of the shade, between the 1/2 and 2 of "
        "(43), and at α = 1 approaches both. The scale of p is logistic. The values were "
        f"computed with {_BITS} bits."
    )
    return Plot("The entropy ratio and its limit", caption, rows, _draw)


def _precisely(function: Callable[..., arb], *arguments: float) -> float:
    with working_precision(_BITS):
        return float(function(*map(arb, arguments), arb.log))


def _draw(figure: Figure, rows: list[Row]) -> None:
    figure.set_figheight(4.4)
    ratios, limits = figure.subplots(2)
    functions = grouped(rows, "function")
    for index, (p, curve) in enumerate(grouped(functions["t"], "p").items()):
        look = style.line(index)
        ratios.plot(column(curve, "x"), column(curve, "value"), label=f"$p = {p:g}$", **look)
        ratios.axhline(curve[0]["limit"], xmin=0.5, **style.GUIDE)
    ratios.set(title="(a)", xscale="log", xlabel="$x$", ylabel=r"$t(x,p,1)$", ylim=(0.4, 2.1))
    ratios.margins(x=0)
    ratios.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)

    for index, (alpha, curve) in enumerate(grouped(functions["C"], "alpha").items()):
        label = rf"$\alpha = {alpha:g}$"
        limits.plot(column(curve, "p"), column(curve, "value"), label=label, **style.line(index))
    for edge, beyond in ((0.5, 0.4), (2, 2.1)):
        limits.axhspan(edge, beyond, color=style.SHADE, linewidth=0)
        limits.axhline(edge, **style.GUIDE)
    limits.set(title="(b)", xscale="logit", xlabel="$p$", ylabel=r"$C(p,\alpha)$", ylim=(0.4, 2.1))
    limits.set_xticks([1e-8, 1e-4, 0.5, 1 - 1e-4], ["$10^{-8}$", "$10^{-4}$", "0.5", "$1-10^{-4}$"])
    limits.minorticks_off()
    limits.set_xlim(_PS[0], _PS[-1])
    limits.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
