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
    """`notes` and `definitions` are collected from the modules, as the claims are."""

    name: str
    title: str
    text_checked: str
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
