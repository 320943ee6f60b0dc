"""The result of a search, as plain data. Its JSON is this shape."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from verify.notebook import Displayed
from verify.result import Finding

FORMAT = 1


@dataclass(frozen=True)
class Coverage:
    """The graphs are taken in order, so those covered are the first `graphs` of `source`."""

    source: str
    domain: str
    graphs: int
    searched: dict[str, int]
    """The number of graphs on which something was compared, by their number of vertices."""
    skipped: dict[str, int]
    """The number of the others, by the reason."""
    points: int
    compared: int
    """The points at which the statement was defined and met its conditions."""
    complete: bool
    timed_out: bool
    too_close: int
    """The points among those at which the sides were within rounding of each other."""
    reached: dict[str, list[float]]
    """The least and the greatest value of each parameter, among the points compared."""


@dataclass(frozen=True, repr=False)
class Search(Displayed):
    format: int
    statement: str
    verdict: Literal["refuted", "survived", "undecided"]
    seed: int
    coverage: Coverage
    witness: dict[str, Any] | None = None
    """The counterexample, in the form of a model file."""
    violation: Finding | None = None
    evidence: str | None = None
    """Of the violation, or of the closest case. All other points were screened in doubles."""
    first_found: str | None = None
    """The graph6 code of the graph that was shrunk to the witness."""
    certificate: dict[str, Any] | None = None
    closest: Finding | None = None
    """The case found nearest to failing, on a graph with an edge."""
    worst_ratio: float | None = None
    """The side that should be smaller over the other, if both are positive."""
    reason: str = ""
    """Why the search is undecided."""
    caveat: str = ""
    """Which quantity was only bounded, if any."""

    @property
    def exit_status(self) -> int:
        return {"survived": 0, "refuted": 1, "undecided": 3}[self.verdict]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
