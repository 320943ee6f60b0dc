"""What a paper declares besides its claims."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Note:
    """A slip of notation, or something found only by reading. It is not a verdict.

    With a `printed` and a `corrected` form, both in LaTeX, reports list it among the errata.
    """

    where: str
    text: str
    printed: str = ""
    corrected: str = ""
    grade: str = "misprint"
    """As for an `Erratum`."""
    about: str = ""
    """The id of the claim that it goes with."""


@dataclass(frozen=True)
class Definition:
    """A numbered equation that defines something, and the dotted name of the code that does."""

    equation: int
    what: str
    code: str
    where: str = ""
    checked_by: str = ""
    """The id of a claim that would fail if the code were wrong."""


@dataclass(frozen=True)
class Paper:
    """A paper. Its `notes` and `definitions` are collected from its modules, as its claims are."""

    name: str
    """What reports call it, such as its authors."""
    title: str
    text_checked: str = ""
    """Completes "The text checked is ...", as in "version 2 of the preprint"."""
    main_results: list[str] = field(default_factory=list)
    """The ids of the claims that the conclusion reports one by one."""
    prefix: str = ""
    """What the ids of its claims start with."""
    equations: int = 0
    """How many numbered equations it has, if all of them are to be accounted for."""
    is_excerpt: bool = False
    """Whether only part of it was to be had. Reports then say where every claim comes from."""
    notes: list[Note] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
