"""A claim: a statement, the cases to try it on, the check, and proof that the check can fail."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from exact.base.errors import InputError
from verify.language.comparison import Comparison, Measurement
from verify.language.verdicts import Verdict
from verify.sweeps import Models, Sweep
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import Hypothesis

type Comparisons = Iterable[Comparison | Measurement]
type Check = Callable[..., Comparisons | Comparison]
type Origin = Literal["paper", "ours", "reconstructed"]
type Grade = Literal["misprint", "edge case", "false sentence", "true in the limit"]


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

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", self.id):
            raise InputError(f"{self.id!r} is not an id; write one like lemma-7.7/convexity")

    def is_under(self, id: str) -> bool:
        return f"{self.id}/".startswith(f"{id.rstrip('/')}/")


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
) -> Callable[[Check], Claim]:
    """Declare a claim. The function takes a case, and returns or yields comparisons.

    `statement` is plain text and `formula` is LaTeX. `equations` are the paper's numbered equations
    that the claim settles. `untestable` is the reason why no computation can: the function then
    only yields measurements.
    """
    sweeps = (over,) if isinstance(over, Sweep) else tuple(over)
    return lambda check: Claim(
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
    )


def untestable(
    id: str, statement: str, formula: str = "", *, because: str, equations: Sequence[int] = ()
) -> Claim:
    """A statement on which no finite computation bears."""
    return Claim(id, statement, formula, None, equations=tuple(equations), untestable=because)
