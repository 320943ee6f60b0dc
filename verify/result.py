"""The result of a run, as plain data. Every report is a view of it, and its JSON is this shape."""

import json
import shlex
from dataclasses import asdict, dataclass, field
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from typing import Any

lazy import msgspec

from exact.base.errors import InputError
from verify.language.paper import Paper
from verify.language.verdicts import Verdict

FORMAT = 1


@dataclass(frozen=True)
class Finding:
    """One comparison on one case. `left` and `right` are exact where they are short."""

    case: str
    witness: dict[str, Any]
    label: str
    left: str
    relation: str
    right: str
    replay: str = ""

    def __str__(self) -> str:
        sides = f"{self.left} against {self.right}" if self.relation else ""
        return ": ".join(filter(None, [self.case, self.label, sides]))


@dataclass(frozen=True)
class ErratumResult:
    grade: str
    where: str
    printed: str
    explanation: str
    consequence: str


@dataclass(frozen=True)
class ClaimResult:
    id: str
    statement: str
    verdict: Verdict
    formula: str = ""
    paper: str = ""
    origin: str = "paper"
    equations: list[int] = field(default_factory=list)
    reason: str = ""
    """Why the claim is untestable, skipped or undecided."""
    evidence: dict[str, int] = field(default_factory=dict)
    instances: int = 0
    vacuous_instances: int = 0
    coverage: str = ""
    terms: list[str] = field(default_factory=list)
    """The tolerances, false-alarm rates and trusted facts that the evidence rests on."""
    decoys: dict[str, int] = field(default_factory=lambda: {"planted": 0, "refuted": 0})
    pins: dict[str, int] = field(default_factory=lambda: {"planted": 0, "matched": 0})
    worst_ratio: float | None = None
    """The side that should be smaller over the other, at its largest. Above 1 is a violation."""
    log10_slack: float | None = None
    """-log10 of the worst ratio, which a double can hold when the ratio is too small for one."""
    tightest: Finding | None = None
    constant: dict[str, float] | None = None
    witness: dict[str, Any] | None = None
    violation: Finding | None = None
    """Where the claim fails or, for an erratum, where the printed form does."""
    erratum: ErratumResult | None = None
    measurements: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    """A statement, with its parts and the steps of its proof."""

    head: ClaimResult
    steps: list[ClaimResult]

    @property
    def verdict(self) -> Verdict:
        """The statement's own, unless a step fails or is undecided."""
        verdicts = {step.verdict for step in (self.head, *self.steps)}
        red = [verdict for verdict in (Verdict.FAILS, Verdict.UNDECIDED) if verdict in verdicts]
        return red[0] if red else self.head.verdict


@dataclass(frozen=True)
class Run:
    format: int
    level: str
    seed: int
    command: str
    """What reproduces the run."""
    versions: dict[str, str]
    model: str | None
    """The user's model, if the claims ran on one."""
    whole: bool
    """Whether every claim of its papers ran on its own sweeps."""
    papers: list[Paper]
    claims: list[ClaimResult]

    def __getitem__(self, id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[id]

    @property
    def exit_status(self) -> int:
        verdicts = {claim.verdict for claim in self.claims}
        if Verdict.FAILS in verdicts:
            return 1
        if Verdict.UNDECIDED in verdicts:
            return 3
        nothing_ran = Verdict.SKIPPED in verdicts and not any(c.instances for c in self.claims)
        return 2 if nothing_ran else 0

    @property
    def sources(self) -> list[str]:
        """The user's files and folder that the claims came from, as the command names them."""
        names = takewhile(lambda word: not word.startswith("--"), shlex.split(self.command))
        return [name for name in names if name.endswith((".py", "/"))]

    @property
    def options(self) -> list[str]:
        """Those of the command: the model, the level, the seed and the files of definitions."""
        return list(dropwhile(lambda word: not word.startswith("--"), shlex.split(self.command)))

    @property
    def definitions(self) -> list[str]:
        """Each `--define` among the options, with its file."""
        return [word for pair in pairwise(self.options) if pair[0] == "--define" for word in pair]

    def rerun(self, id: str) -> str:
        """The command that checks one claim again, as this run did."""
        return shlex.join(["ising-verify", "check", *self.sources, id, *self.options])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def rows(claims: list[ClaimResult]) -> list[Row]:
    """Roll each step up into the statement before it."""
    found: list[Row] = []
    for claim in claims:
        if found and claim.id.startswith(f"{found[-1].head.id}/"):
            found[-1].steps.append(claim)
        else:
            found.append(Row(claim, []))
    return found


def read_run(path: Path | str) -> Run:
    """A run that `ising-verify check --json` saved."""
    try:
        saved = json.loads(Path(path).read_bytes())
        if isinstance(saved, dict) and saved.get("format", FORMAT) != FORMAT:
            raise ValueError(f"it has format {saved['format']}, and this version reads {FORMAT}")
        return msgspec.convert(saved, Run)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} is not a result of `ising-verify check --json`: {error}"
        ) from None
