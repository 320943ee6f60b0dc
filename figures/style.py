"""The one style: a journal's single column, and series that differ by more than their colour."""

from typing import Any

import numpy as np

from exact.base.numbers import Floats

WIDTH = 3.4
"""In inches. Fonts have their stated size when the figure is printed this wide."""

SMALL = 7
"""The size in points of labels that must crowd. It is too small for subscripts."""

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
BLACK, GREY, SHADE = "#000000", "#666666", "#E8E8E8"

_COLOURS = (BLUE, VERMILION, GREEN, BLACK, ORANGE)
_MARKERS = "os^xD"
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)))

SETTINGS: dict[str, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.5 for axis in "xy"},
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.25,
    "legend.borderpad": 0.1,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 450,
    "pdf.fonttype": 42,
}

_SYMBOLS = {
    "sw": r"$P_{\rm SW}$",
    "single-bond": r"$P_{\rm SB}$",
    "glauber-cluster": r"$P_{\rm GlauberRC}$",
    "glauber-subgraph": r"$P_{\rm GlauberSG}$",
    "glauber-ising": r"$P_{\rm GlauberIsing}$",
    "glauber-grand": r"$P_{\rm GlauberGM}$",
}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "zorder": 1}
"""The look of a line that is there for reference."""


def chain_label(name: str) -> str:
    """The paper's symbol for a chain, or else its name."""
    return _SYMBOLS.get(name, name)


def columns(labels: list[str], most: int) -> int:
    """How many columns of a legend fit the width. A symbol in mathematics is narrow."""
    widest = max(10 if label.startswith("$") else len(label) for label in labels)
    return max(1, min(most, 54 // (widest + 7)))


def line(index: int, **changes: Any) -> dict[str, Any]:
    """The look of the curve of that number. When the colours run out, they take other dashes."""
    turn, colour = divmod(index, len(_COLOURS))
    dash = (colour + turn) % len(_DASHES)
    return {"color": _COLOURS[colour], "linestyle": _DASHES[dash], **changes}


def marked(index: int, **changes: Any) -> dict[str, Any]:
    """The same, with a mark at each point."""
    return line(index, marker=_MARKERS[index % len(_MARKERS)], markerfacecolor="none", **changes)


def positive(values: Floats) -> Floats:
    """For a logarithmic scale, on which a curve would plunge off the page towards a 0."""
    return np.where(values > 0, values, np.nan)
