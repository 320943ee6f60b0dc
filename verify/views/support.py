"""What a result rests on: the statements that its proof uses, each marked by its evidence."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from verify.language.names import lineage, title
from verify.language.verdicts import Evidence, Verdict
from verify.result import ClaimResult, Run
from verify.views.errata import notes
from verify.views.phrases import plural

OUR_READING = (
    "Which statement uses which is our reading of the proofs. Each statement is checked on its "
    "own, and nothing checks that one follows from the others."
)


class Mark(Enum):
    """From the strongest to the weakest. Each has its words, and what they mean."""

    DERIVED = "derived for all values", "By a derivation that covers its whole domain."
    PROVED = "proved on small graphs", "For all parameters, on each of the small graphs counted."
    PARAMETRIC = (
        "partly proved on small graphs",
        "For all values of a few parameters, such as one β and one λ, on each graph counted.",
    )
    SAMPLED = "sampled", "It held at each setting of the parameters that was tried."
    TREND = "seen only as a trend", "No instance could have refuted it, but something was measured."
    VACUOUS = "vacuous", "Its bound says nothing on any instance tried."
    UNCHECKED = "unchecked", "No finite computation bears on it."
    CITED = "cited and unchecked", "It is taken from elsewhere, and no instance could refute it."
    NOT_RUN = "not checked in this run", "It was not asked for, or it skips the model."
    UNDECIDED = "undecided", "The suite could not tell, for it or for one of its steps."
    FAILS = "fails", "It is violated, or one of its steps is."

    def __init__(self, words: str, meaning: str) -> None:
        self.words, self.meaning = words, meaning

    @property
    def weakness(self) -> int:
        return list(Mark).index(self)


UNTESTED = (Mark.TREND, Mark.VACUOUS, Mark.UNCHECKED, Mark.CITED)

_FOR_ALL_VALUES = {"derived": Mark.DERIVED, "symbolic": Mark.PROVED, "parametric": Mark.PARAMETRIC}


@dataclass(frozen=True)
class Link:
    """One statement. `claim` is None if the run left it out."""

    id: str
    name: str
    claim: ClaimResult | None
    steps: list[ClaimResult]
    errata_by_reading: int

    @property
    def uses(self) -> list[str]:
        return self.claim.uses if self.claim else []

    @cached_property
    def mark(self) -> Mark:
        claim = self.claim
        family = [claim, *self.steps] if claim else self.steps
        verdicts = {each.verdict for each in family}
        if Verdict.FAILS in verdicts:
            return Mark.FAILS
        if Verdict.UNDECIDED in verdicts:
            return Mark.UNDECIDED
        if claim is None or claim.verdict is Verdict.SKIPPED:
            return Mark.NOT_RUN
        if claim.instances > claim.vacuous_instances:
            general = (mark for kind, mark in _FOR_ALL_VALUES.items() if telling(claim, kind))
            return next(general, Mark.SAMPLED)
        if any(each.measurements for each in family):
            return Mark.TREND
        if claim.cited:
            return Mark.CITED
        return Mark.UNCHECKED if claim.verdict is Verdict.UNTESTABLE else Mark.VACUOUS

    @property
    def looseness(self) -> int:
        """The power of ten by which its bound was loose, even where it was tightest."""
        return max(0, math.floor(self.claim.log10_slack or 0)) if self.claim else 0

    @property
    def is_loose(self) -> bool:
        """Whether it was tested, but with a hundredfold to spare."""
        return self.mark.weakness <= Mark.SAMPLED.weakness and self.looseness >= 2

    @property
    def remarks(self) -> list[str]:
        """What the mark leaves unsaid."""
        claim, mark = self.claim, self.mark
        if claim is None:
            return []
        is_tested = mark.weakness <= Mark.SAMPLED.weakness
        in_doubles = telling(claim, Evidence.NUMERIC) == claim.instances - claim.vacuous_instances
        errata = sum(each.verdict is Verdict.ERRATUM for each in (claim, *self.steps))
        errata += self.errata_by_reading
        said = {
            "vacuous": claim.verdict is Verdict.VACUOUS and mark is not Mark.VACUOUS,
            f"loose by 10^{self.looseness}": self.is_loose,
            "in floating point": is_tested and in_doubles,
            f"cited from {claim.cited}": bool(claim.cited),
            f"{plural(errata, 'formula')} corrected": errata > 0,
        }
        return [text for text, applies in said.items() if applies]


def telling(claim: ClaimResult, kind: str) -> int:
    """The instances with that evidence on which the claim says something."""
    return claim.evidence.get(kind, 0) - claim.vacuous_evidence.get(kind, 0)


@dataclass(frozen=True)
class Branch:
    """The graph as a tree. A statement hangs where it is first used, and is named elsewhere."""

    link: Link
    children: list[Branch]
    also: list[Link]

    @property
    def weakness(self) -> int:
        return max([self.link.mark.weakness, *(child.weakness for child in self.children)])


class Support:
    """A claim, and all that its proof uses at any depth."""

    def __init__(self, run: Run, claim: ClaimResult) -> None:
        paper, results = run.paper_of(claim), {each.id: each for each in run.claims}
        self.links: dict[str, Link] = {}
        self._first_user: dict[str, str] = {claim.id: ""}
        read = [note.about for note in notes(run, paper) if note.printed] if paper else []
        waiting = [claim.id]
        for id in waiting:
            steps = [each for each in run.claims if each.id.startswith(f"{id}/")]
            name = title(id, paper.prefix if paper else "")
            by_reading = sum(id in lineage(about) for about in read)
            self.links[id] = Link(id, name, results.get(id), steps, by_reading)
            for used in self.links[id].uses:
                if used not in self._first_user:
                    self._first_user[used] = id
                    waiting.append(used)
        self.claim = claim
        self.root, *self.used = self.links.values()

    @cached_property
    def weakest(self) -> list[Link]:
        """Those with the weakest mark and, if some of those have very loose bounds, only these.

        If all the statements used are alike, none stands out.
        """
        weakness = max((link.mark.weakness for link in self.used), default=0)
        found = [link for link in self.used if link.mark.weakness == weakness]
        found = [link for link in found if link.is_loose] or found
        is_telling = len(found) < len(self.used) or weakness > Mark.SAMPLED.weakness
        return sorted(found, key=lambda link: -link.looseness) if is_telling else []

    def is_weakest(self, link: Link) -> bool:
        return any(link is each for each in self.weakest)

    @cached_property
    def counts(self) -> dict[Mark, int]:
        counts = Counter(link.mark for link in self.used)
        return {mark: counts[mark] for mark in Mark if counts[mark]}

    @property
    def tree(self) -> Branch:
        return self._branch(self.root)

    def _branch(self, link: Link) -> Branch:
        """The way to the weakest link comes first."""
        own = [id for id in link.uses if self._first_user[id] == link.id]
        children = sorted((self._branch(self.links[id]) for id in own), key=lambda b: -b.weakness)
        return Branch(link, children, [self.links[id] for id in link.uses if id not in own])

    def drawn(self, above: Collection[str] = ()) -> str:
        """The tree in plain text, a line for each statement.

        `above` has the ids in earlier trees. What they use is drawn again only on the way to a
        weakest link.
        """
        stumps = {id for id in above if id in self.links and self._can_be_cut(self.links[id])}
        rows = list(_rows(self.tree, "", "", stumps))
        width = max(len(label) for label, _ in rows)
        lines = []
        for label, branch in rows:
            link = branch.link
            also = [f"also uses {', '.join(x.name for x in branch.also)}"] * bool(branch.also)
            if link.id in stumps:
                also = ["see above"]
            pointer = ">>" if self.is_weakest(link) else "  "
            said = "; ".join([link.mark.words, *link.remarks, *also])
            lines.append(f"{label:{width}} {pointer} {said}")
        return "\n".join(lines)

    def _can_be_cut(self, link: Link) -> bool:
        _, *under = _rows(self._branch(link), "", "", ())
        return bool(under) and not any(self.is_weakest(branch.link) for _, branch in under)


def _rows(
    branch: Branch, stem: str, indent: str, stumps: Collection[str]
) -> Iterator[tuple[str, Branch]]:
    yield stem + branch.link.name, branch
    if branch.link.id in stumps:
        return
    for child in branch.children:
        fork, trunk = ("└ ", "  ") if child is branch.children[-1] else ("├ ", "│ ")
        yield from _rows(child, indent + fork, indent + trunk, stumps)
