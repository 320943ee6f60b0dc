"""From a plot to the bytes of a picture. Neither pyplot nor a display is involved."""

import io
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

lazy import matplotlib.style
lazy from matplotlib.figure import Figure

from exact.base.errors import InputError
from figures.style import SETTINGS, WIDTH

_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
FORMATS = tuple(_UNDATED)


class Drawable(Protocol):
    """What is needed of a `Plot`."""

    @property
    def title(self) -> str: ...
    @property
    def rows(self) -> list[Any]: ...
    @property
    def draw(self) -> Callable[[Figure, list[Any]], None]: ...


def require_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")


@contextmanager
def drawn(plot: Drawable) -> Iterator[Figure]:
    """The matplotlib figure. The style holds within the block, whatever the user's settings."""
    # The salt fixes an SVG's ids, which are otherwise random.
    with matplotlib.style.context(["default", SETTINGS, {"svg.hashsalt": plot.title}]):
        figure = Figure((WIDTH, WIDTH))
        plot.draw(figure, plot.rows)
        yield figure


def render(plot: Drawable, format: str = "pdf") -> bytes:
    """The picture as PDF, SVG or PNG. The same plot gives the same bytes."""
    require_format(format)
    picture = io.BytesIO()
    with drawn(plot) as figure:
        figure.savefig(picture, format=format, metadata=_UNDATED[format])
    return picture.getvalue()


def svg_address(svg: bytes) -> str:
    """As an image of its own, an SVG can neither run a script nor clash with another's ids."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
