"""The graphs of a search, as a stream."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

from exact.base.errors import InputError
from exact.base.output import note_input
from exact.models.families import ATLAS_VERTICES, atlas
from exact.models.formats import naming
from exact.models.formats.graph6 import read_graph6
from exact.models.graph import Graph
from exact.models.sources import as_graph


@dataclass
class GraphStream:
    """The atlas up to `max_vertices`, unless `given` is a graph6 file, "-", or any graphs.

    Screening stops at a fault and keeps it in `error`. Workers read ahead, so raising it at once
    would make the outcome depend on how many there are.
    """

    max_vertices: int | None
    given: Any = None
    error: InputError | None = None
    is_exhausted: bool = False
    count: int = 0

    def __post_init__(self) -> None:
        if self.given is not None and self.max_vertices is not None:
            raise InputError("give --max-vertices or --graphs, but not both")
        if isinstance(self.given, str | PathLike):
            note_input(self.given)
        if self.given is None and self.max_vertices is None:
            self.max_vertices = ATLAS_VERTICES
        if self.max_vertices is not None and not 1 <= self.max_vertices <= ATLAS_VERTICES:
            raise InputError(
                f"--max-vertices is {self.max_vertices}, but the atlas has 1 to {ATLAS_VERTICES}. "
                "For more, pipe in graph6, as in: geng -c 8 | ising-verify ... --graphs -"
            )

    def __iter__(self) -> Iterator[Graph]:
        try:
            for graph in self._graphs():
                self.count += 1
                yield graph
            self.is_exhausted = True
        except InputError as error:
            self.error = error

    def __str__(self) -> str:
        if self.given is None:
            return f"the graphs with n ≤ {self.max_vertices}"
        if isinstance(self.given, str | PathLike):
            return f"the graphs in {'standard input' if self.given == '-' else self.given}"
        return "the graphs given"

    def _graphs(self) -> Iterable[Graph]:
        if self.max_vertices is not None:
            # Most searches end among the first few graphs, so the many others are read late.
            yield from (small := atlas(min(self.max_vertices, 5)))
            yield from atlas(self.max_vertices)[len(small) :]
        elif isinstance(self.given, str | PathLike):
            yield from self._read()
        else:
            yield from map(as_graph, self.given)

    def _read(self) -> Iterator[Graph]:
        piped = self.given == "-"
        try:
            file = sys.stdin.fileno() if piped else self.given
            with (
                open(file, encoding="utf-8", errors="replace", closefd=not piped) as lines,
                naming("standard input" if piped else self.given),
            ):
                yield from read_graph6(lines)
        except OSError as error:
            raise InputError(f"cannot read {self.given}: {error.strerror}") from None
