"""The results of `prove`, `minimise` and `maximise`, as plain data. Their JSON is this shape."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from verify.notebook import Displayed
from verify.result import Finding

FORMAT = 1
EXIT_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}
AS_NUMBERED = (
    "Your definitions were given the vertices and edges in the order of each graph6 code. If they "
    "depend on that order, nothing is proved for another."
)


@dataclass(frozen=True)
class Left:
    """A part of a graph's parameters on which the statement is neither proved nor refuted."""

    region: str
    reason: str


@dataclass
class Graphs:
    """Each graph by its graph6 code. They are taken in order, and are the first of `source`."""

    source: str
    complete: bool = False
    """Whether they are all of it. If not, time ran out."""
    proved: list[str] = field(default_factory=list)
    refuted: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    """The number of graphs of which the statement says nothing, by the reason."""
    as_numbered: bool = False
    """Whether a user's definition is used, which may tell a graph from a renumbering of it."""

    def __len__(self) -> int:
        return len(self.proved + self.refuted + self.undecided) + sum(self.skipped.values())


@dataclass(frozen=True, repr=False)
class ProofResult(Displayed):
    format: int
    statement: str
    verdict: Literal["proved", "refuted", "undecided"]
    domain: str
    graphs: Graphs
    left: dict[str, list[Left]] = field(default_factory=dict)
    """For each undecided graph, what is not settled."""
    witness: dict[str, Any] | None = None
    """A counterexample on the first refuted graph, in the form of a model file."""
    violation: Finding | None = None
    evidence: str | None = None
    """Of the violation."""
    certificate: dict[str, Any] | None = None
    """Of the proof, or of the counterexample."""
    reason: str = ""
    """Why it is undecided."""
    has_undefined: bool = False
    """Whether the statement is undefined on a part of the domain of a proved graph."""

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, repr=False)
class Optimum(Displayed):
    """The best constant lies between `lower` and `upper`: fractions, or None where not proved."""

    format: int
    term: str
    sense: Literal["minimum", "maximum"]
    verdict: Literal["proved", "undecided"]
    """`proved` if both bounds are, and they are within the tolerance of each other."""
    lower: str | None
    upper: str | None
    domain: str
    graphs: Graphs
    """Their states in the last attempt to prove the bound."""
    left: dict[str, list[Left]] = field(default_factory=dict)
    witness: dict[str, Any] | None = None
    """The model that gives `upper` for a minimum, and `lower` for a maximum."""
    free: dict[str, str] = field(default_factory=dict)
    """The values of the number variables at the witness."""
    case: str = ""
    """The witness, in words."""
    certificate: dict[str, Any] | None = None
    """Of the bound on the other side."""
    reason: str = ""

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
