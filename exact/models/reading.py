"""The settings that say what a graph's file leaves in doubt."""

from dataclasses import dataclass
from typing import Any

from exact.base.errors import InputError

CHOICES: dict[str, tuple[Any, ...]] = {
    "weights": ("beta", "coupling", "energy", "ignore"),
    "graph_format": ("edges", "matrix", "mtx", "graph6", "sparse6", "graphml", "gml"),
}


@dataclass(frozen=True)
class Reading:
    """Each is an option of the commands, a key of a model file and a keyword in Python.

    `weights` says what the graph's numbers are, and `graph_format` what kind of file it is.
    `header` and `footer` say whether the first and last rows are not part of the graph, and
    `counts` whether the file starts with the numbers of vertices and edges. `simplify` drops
    self-loops and keeps one copy of a repeated edge. None leaves the matter to the file.
    """

    weights: str | None = None
    graph_format: str | None = None
    header: bool | None = None
    footer: bool | None = None
    counts: bool | None = None
    simplify: bool | None = None

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if value not in (choices := CHOICES.get(name, (True, False))):
                raise InputError(f"{name} is one of {', '.join(map(str, choices))}, not {value!r}")

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def meaning(self, name: str) -> str | None:
        """The parameter in numbers that are named beta, coupling or weight. None to leave out."""
        if self.weights in (None, "ignore"):
            return None if self.weights else name
        parameter = "beta" if self.weights == "beta" else "coupling"
        if name not in ("weight", parameter):
            raise InputError(f"its numbers are named {name}; leave out --weights {self.weights}")
        return parameter


def doubt(question: str, setting: str) -> InputError:
    """`question` is one that the setting answers by yes or no."""
    return InputError(
        f"{question} Add --{setting} if so, and --no-{setting} if not (in a model file or in "
        f"Python, set {setting} to true or false)."
    )
