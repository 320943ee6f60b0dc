"""A figure as plain data, before anything is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.figure import Figure

from exact.base.numbers import Floats
from figures.rendering import render, svg_address

type Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Plot:
    """`title` and `caption` are plain text, which may hold a user's labels."""

    title: str
    caption: str
    rows: list[Row] = field(repr=False)
    """What the picture shows. Each row has the same keys, and None where it has no value."""
    draw: Callable[[Figure, list[Row]], None] = field(repr=False)
    """Draws the rows on an empty figure, and sets its height."""

    def _repr_html_(self) -> str:
        """For a notebook."""
        address = svg_address(render(self, "svg"))
        image = f'<img src="{address}" alt="{escape(self.title)}" style="width: 30em">'
        caption = f"<b>{escape(self.title)}.</b> {escape(self.caption)}"
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


class Picture(NamedTuple):
    plot: Plot
    content: bytes
    """What `render` made of it."""


def column(rows: list[Row], name: str) -> Floats:
    """The numbers of one column, with NaN for None, which matplotlib passes over."""
    return np.array([row[name] for row in rows], float)


def grouped(rows: list[Row], name: str) -> dict[Any, list[Row]]:
    """The rows by their value in one column, in the order that the values first occur."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[name], []).append(row)
    return groups


def bracketed(rows: list[Row], kind: str) -> list[str]:
    """The NAME of each column that is called `kind[NAME]`."""
    return [key[len(kind) + 1 : -1] for key in rows[0] if key.startswith(f"{kind}[")]


def sentences(*texts: str) -> str:
    """A caption, from those of the texts that are not empty."""
    return " ".join(filter(None, texts))
