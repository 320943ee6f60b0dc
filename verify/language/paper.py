"""What a paper's subpackage declares besides its claims."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Note:
    """A slip of notation, or something found only by reading. It is not a verdict."""

    where: str
    text: str


@dataclass(frozen=True)
class Definition:
    """A numbered equation that defines something, and the dotted name of the code that does."""

    equation: int
    what: str
    code: str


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
