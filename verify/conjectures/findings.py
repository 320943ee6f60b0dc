"""What a search has found so far. It is plain data, which a journal can hold."""

from dataclasses import dataclass, field
from typing import Self

from flint import fmpq

from exact.models.formats.graph6 import format_graph6, parse_graph6
from exact.models.graph import Graph
from verify.conjectures.domain import Exact

KEPT_CLOSEST = 4


@dataclass(frozen=True)
class Lead:
    """A rational point of a graph."""

    graph6: str
    values: list[str]
    score: float = 0
    doubt: str = ""
    """Why it leaves the search undecided, if it does."""

    @classmethod
    def at(cls, graph: Graph, point: Exact, score: float = 0, doubt: str = "") -> Self:
        return cls(format_graph6(graph), list(map(str, point)), score, doubt)

    @property
    def point(self) -> Exact:
        return tuple(map(fmpq, self.values))

    @property
    def graph(self) -> Graph:
        return unnamed(self.graph6)

    @property
    def size(self) -> tuple[int, int]:
        return self.graph.n, self.graph.m


@dataclass
class Findings:
    """Of consecutive graphs. Its size does not grow with their number."""

    searched: dict[str, int] = field(default_factory=dict)
    """The number of graphs, by their number of vertices."""
    skipped: dict[str, int] = field(default_factory=dict)
    """The number of graphs, by the reason."""
    points: int = 0
    compared: int = 0
    too_close: int = 0
    unmet: int = 0
    """The graphs with an edge on which points were tried, and nothing was compared."""
    reached: dict[str, list[float]] = field(default_factory=dict)
    """The least and the greatest value of each parameter, among the points compared."""
    closest: list[Lead] = field(default_factory=list)
    """At most one for a graph."""
    refuted: Lead | None = None
    doubtful: Lead | None = None

    @property
    def graphs(self) -> int:
        return sum(self.searched.values()) + sum(self.skipped.values())

    def add(self, later: Findings) -> None:
        for counts, more in ((self.searched, later.searched), (self.skipped, later.skipped)):
            for key, count in more.items():
                counts[key] = counts.get(key, 0) + count
        self.points += later.points
        self.compared += later.compared
        self.unmet += later.unmet
        self.too_close += later.too_close
        for name, ends in later.reached.items():
            both = self.reached.get(name, []) + ends
            self.reached[name] = [min(both), max(both)]
        best = {lead.graph6: lead for lead in self.closest}
        for lead in later.closest:
            if lead.score > best.setdefault(lead.graph6, lead).score:
                best[lead.graph6] = lead
        # Rounding lets the smallest of graphs that are equally close stay in front.
        ranked = sorted(best.values(), key=lambda lead: -round(lead.score, 6))
        self.closest = ranked[:KEPT_CLOSEST]
        self.refuted = later.refuted or self.refuted
        self.doubtful = self.doubtful or later.doubtful


def unnamed(graph6: str) -> Graph:
    """The graph with its edges in graph6's order, and no name."""
    named = parse_graph6(graph6)
    return Graph(named.n, named.edges)
