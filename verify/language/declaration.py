"""A claim: a statement, the cases to try it on, the check, and proof that the check can fail."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, get_args

from exact.base.errors import InputError
from verify.language.comparison import Comparison, Measurement
from verify.language.verdicts import Verdict
from verify.sweeps import Models, Sweep
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import Hypothesis

type Comparisons = Iterable[Comparison | Measurement]
type Check = Callable[..., Comparisons | Comparison]
type Origin = Literal["paper", "ours", "reconstructed"]
type Grade = Literal[
    "wrong statement", "false sentence", "misprint", "edge case", "true in the limit"
]

GRADES: tuple[str, ...] = get_args(Grade.__value__)
"""From the gravest to the least. A wrong statement is that of a numbered result."""


def require_grade(grade: str) -> None:
    if grade not in GRADES:
        raise InputError(f"there is no grade {grade!r}; choose from {', '.join(GRADES)}")


class Decoy:
    """A near miss that the same check must refute on `case`, when given `changes` as keywords.

    With no changes, the case itself is the near miss: it breaks a hypothesis.
    """

    def __init__(self, what: str, case: Case, /, **changes: Any) -> None:
        self.what, self.case, self.changes = what, case, changes


@dataclass(frozen=True)
class Pin:
    """Both sides of a loose bound at one case, worked out independently.

    They are those of the first comparison with this `label`, or of the very first. A fraction must
    match exactly, and a decimal to its last digit. A side that is None is not pinned.
    """

    case: Case
    small: str | None
    large: str | None
    label: str | None = None

    def __str__(self) -> str:
        return f"{self.small or 'any value'} against {self.large or 'any value'}"


@dataclass(frozen=True)
class Erratum:
    """What is false as printed. The claim itself states the corrected form.

    Its check takes the keyword `printed`. If that is true, it must fail rigorously on `witness`.

    A remark that is only "true in the limit" is checked in the same way, against a form that holds
    at every size. It is no error: its verdict is `asymptotic`, and reports keep it apart.
    """

    grade: Grade
    where: str
    printed: str
    """The formula as printed, in LaTeX."""
    witness: Case
    explanation: str
    """What is wrong, so that a reader can confirm it at the witness by hand."""
    consequence: str
    """Whether any result depends on it."""
    corrected: str = ""
    """The printed formula with the least change that mends it. By default, the claim's formula."""
    sides: Sequence[str] = ()
    """Names for the witness's two numbers. In an inequality, first the one that should be less."""
    slip: str = ""
    """A heading that errata share if they come from one slip. Reports give them one entry."""

    def __post_init__(self) -> None:
        require_grade(self.grade)
        if self.sides and (isinstance(self.sides, str) or len(self.sides) != 2):
            raise InputError(f"give the erratum in {self.where} two names as its sides")

    @property
    def verdict(self) -> Verdict:
        return Verdict.ASYMPTOTIC if self.grade == "true in the limit" else Verdict.ERRATUM


@dataclass(frozen=True)
class Constant:
    """A printed constant that multiplies one side, to be shown beside the sharpest one found."""

    printed: float
    side: Literal["small", "large"]

    def sharpest(self, worst_ratio: float) -> float:
        return self.printed / worst_ratio if self.side == "small" else self.printed * worst_ratio


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    statement: str
    formula: str
    check: Check | None
    over: tuple[Sweep, ...] = ()
    assumes: tuple[Hypothesis, ...] = ()
    decoys: tuple[Decoy, ...] = ()
    pins: tuple[Pin, ...] = ()
    erratum: Erratum | None = None
    constant: Constant | None = None
    equations: tuple[int, ...] = ()
    origin: Origin = "paper"
    untestable: str = ""
    uses: tuple[str, ...] = ()
    where: str = ""
    cited: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", self.id):
            raise InputError(f"{self.id!r} is not an id; write one like lemma-7.7/convexity")

    def is_under(self, id: str) -> bool:
        return f"{self.id}/".startswith(f"{id.rstrip('/')}/")


_declarations: ContextVar[list[tuple[str, str]]] = ContextVar("declarations")


@contextmanager
def declarations() -> Iterator[list[tuple[str, str]]]:
    """For each use of `claim` in this block: the module that was being run, and the id."""
    with _declarations.set([]):
        yield _declarations.get()


def _noted(claim: Claim) -> Claim:
    if (noted := _declarations.get(None)) is not None:
        frames = (frame for frame, _ in traceback.walk_stack(None))
        running = next(frame for frame in frames if frame.f_code.co_name == "<module>")
        noted.append((running.f_globals.get("__name__", ""), claim.id))
    return claim


def claim(
    id: str,
    statement: str,
    formula: str = "",
    *,
    over: Sweep | Sequence[Sweep] = (Models(),),
    assumes: Sequence[Hypothesis] = (),
    decoys: Sequence[Decoy] = (),
    pins: Sequence[Pin] = (),
    erratum: Erratum | None = None,
    constant: Constant | None = None,
    equations: Sequence[int] = (),
    origin: Origin = "paper",
    untestable: str = "",
    uses: Sequence[str] = (),
    where: str = "",
    cited: str = "",
) -> Callable[[Check], Claim]:
    """Declare a claim. The function takes a case, and returns or yields comparisons.

    Args:
        id: Its place in the paper, as in `lemma-7.7`. A step hangs under it: `lemma-7.7/signs`.
        statement: What it says, in plain text.
        formula: The same in LaTeX.
        over: The sweep that gives its cases, or several.
        assumes: Hypotheses. A case that does not meet them is passed over.
        decoys: Near misses that the function must refute.
        pins: Values that its sides must have.
        erratum: What is false as printed. The claim then states the corrected form.
        constant: A printed constant, to be shown beside the sharpest one found.
        equations: The paper's numbered equations that it settles.
        origin: Whether it is the paper's, reconstructed from an excerpt, or an addition.
        untestable: Why no computation can decide it. The function then only yields measurements.
        uses: The statements that its proof uses, by id or by the paper's name.
        where: Where it stands, as in "Section 7.2". By default, where its statement does.
        cited: The source, if the paper takes it from elsewhere without a proof.
    """
    sweeps = (over,) if isinstance(over, Sweep) else tuple(over)
    return lambda check: _noted(
        Claim(
            id,
            statement,
            formula,
            check,
            sweeps,
            tuple(assumes),
            tuple(decoys),
            tuple(pins),
            erratum,
            constant,
            tuple(equations),
            origin,
            untestable,
            _names(uses),
            where,
            cited,
        )
    )


def untestable(
    id: str,
    statement: str,
    formula: str = "",
    *,
    because: str,
    equations: Sequence[int] = (),
    uses: Sequence[str] = (),
    where: str = "",
    cited: str = "",
) -> Claim:
    """A statement on which no finite computation bears, `because` says why. See `claim`."""
    return Claim(
        id,
        statement,
        formula,
        None,
        equations=tuple(equations),
        untestable=because,
        uses=_names(uses),
        where=where,
        cited=cited,
    )


def _names(uses: Sequence[str]) -> tuple[str, ...]:
    return (uses,) if isinstance(uses, str) else tuple(uses)
