"""The result of a run, as plain data. Every report is a view of it, and its JSON is this shape."""

import json
import shlex
from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from typing import Any

lazy import msgspec
lazy import pandas

from exact.base.errors import InputError
from verify.language.argument import Argument
from verify.language.names import Label, ids_named
from verify.language.paper import Paper
from verify.language.verdicts import Evidence, Verdict
from verify.notebook import html_facts, html_table

FORMAT = 1

_COLUMNS = (
    *("id", "verdict", "statement", "paper", "where", "origin", "reason", "coverage"),
    *("instances", "vacuous_instances", "worst_ratio", "log10_slack"),
)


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
    corrected: str = ""
    sides: list[str] = field(default_factory=list)
    slip: str = ""


@dataclass(frozen=True, repr=False)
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
    where: str = ""
    uses: list[str] = field(default_factory=list)
    """The ids of the statements that its proof uses."""
    cited: str = ""
    vacuous_evidence: dict[str, int] = field(default_factory=dict)
    """The part of `evidence` that is from vacuous instances."""
    derivation: list[Argument] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{self.id}: {', '.join(filter(None, [self.verdict, self._counted()]))}>"

    def _repr_html_(self) -> str:
        return html_facts(
            f"{self.id}: {self.verdict}",
            [
                ("claim", self.statement),
                ("where", self.where),
                ("reason", self.reason),
                ("evidence", self._counted()),
                ("covers", self.coverage),
                ("tightest", self.tightest),
                ("witness", self.violation),
                *(("measured", text) for text in self.measurements),
            ],
        )

    def _counted(self) -> str:
        return ", ".join(f"{kind} {count:,}" for kind, count in self.evidence.items())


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


@dataclass(frozen=True, repr=False)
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

    def __getitem__(self, name: str) -> ClaimResult:
        """By its id, or by the paper's name for it."""
        found = {claim.id: claim for claim in self.claims}
        if name in found:
            return found[name]
        for paper in (*self.papers, None):
            labels = [Label(c.id, c.equations, c.where) for c in self.claims_of(paper)]
            if ids := ids_named(name, labels, paper):
                return found[ids[0]]
        raise KeyError(name)

    def __repr__(self) -> str:
        return f"<Run: {self._counted()}>"

    def _repr_html_(self) -> str:
        listed = rows(self.claims) if self.whole else [Row(claim, []) for claim in self.claims]
        cells = (
            (row.head.id, row.verdict, row.head._counted(), row.head.statement) for row in listed
        )
        return html_table(self._counted(), ("claim", "verdict", "evidence", "statement"), cells)

    def _counted(self) -> str:
        counts = Counter(claim.verdict for claim in self.claims)
        verdicts = ", ".join(f"{each} {counts[each]}" for each in Verdict if counts[each])
        return f"{verdicts}, at level {self.level} with seed {self.seed}"

    def claims_of(self, paper: Paper | None) -> list[ClaimResult]:
        """With None, those that belong to no paper."""
        return [claim for claim in self.claims if claim.paper == (paper.name if paper else "")]

    def paper_of(self, claim: ClaimResult) -> Paper | None:
        return next((paper for paper in self.papers if paper.name == claim.paper), None)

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

    def to_frame(self) -> pandas.DataFrame:
        """A row for each claim, indexed by id. It needs pandas, which the extra `notebook` has."""
        records = [
            {name: getattr(claim, name) for name in _COLUMNS}
            | {"verdict": str(claim.verdict)}
            | {str(kind): claim.evidence.get(kind, 0) for kind in Evidence}
            | {"tightest": claim.tightest and claim.tightest.case}
            | {"witness": claim.violation and claim.violation.case}
            for claim in self.claims
        ]
        numbers = dict.fromkeys(("worst_ratio", "log10_slack"), float)
        return pandas.DataFrame(records).set_index("id").astype(numbers)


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
