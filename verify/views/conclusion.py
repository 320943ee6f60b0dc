"""What a run shows, in sentences. All of it follows from the results."""

from collections import Counter
from collections.abc import Sequence

from verify.language.paper import Paper
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, Run
from verify.views import phrases
from verify.views.errata import entries
from verify.views.phrases import plural
from verify.views.support import UNTESTED, Mark, Support, telling

_MOST_NAMED = 3


def headline(run: Run) -> str:
    """A sentence on the whole run."""
    if run.exit_status == 2:
        return "Nothing was checked: every claim skips this model."
    if run.exit_status:
        red = {
            verdict: ", ".join(claim.id for claim in run.claims if claim.verdict is verdict)
            for verdict in (Verdict.FAILS, Verdict.UNDECIDED)
        }
        return " ".join(f"{verdict.capitalize()}: {ids}." for verdict, ids in red.items() if ids)
    found = [entry for paper in (*run.papers, None) for entry in entries(run, paper)]
    footnotes = sum(entry.is_footnote for entry in found)
    kinds = [(len(found) - footnotes, "erratum", "errata"), (footnotes, "edge case", "edge cases")]
    mended = " and ".join(plural(*kind) for kind in kinds if kind[0])
    text = "No claim fails."
    if found:
        text = f"No claim fails once {mended} {'is' if len(found) == 1 else 'are'} corrected."
    if not any(claim.instances > claim.vacuous_instances for claim in run.claims):
        return f"{text} But none was put to a test that it could have failed."
    return text


def main_results(run: Run, paper: Paper) -> list[Support]:
    """Those of the paper's main results that the run has."""
    claims = {claim.id: claim for claim in run.claims_of(paper)}
    return [Support(run, claims[id]) for id in paper.main_results if id in claims]


def shown(support: Support) -> str:
    """What was shown of a result itself. It completes a sentence that starts with its name."""
    claim, link = support.claim, support.root
    text = _fared(claim)
    if claim.verdict is Verdict.HOLDS and link.looseness >= 1:
        text += f", but its bound was loose by a factor of 10^{link.looseness} or more"
    if link.mark is Mark.TREND:
        text += "; only a trend was measured"
    if not claim.verdict.is_red and (red := [s.id for s in link.steps if s.verdict.is_red]):
        trouble = "fails" if link.mark is Mark.FAILS else "is undecided"
        text += f". But a step of its proof {trouble}: {_listed(red)}"
    return f"{'(reconstructed) ' * (claim.origin == 'reconstructed')}{text}."


def rests_on(support: Support) -> str:
    """How strong the statements under a result are. Empty if it declares none."""
    if not support.used:
        return ""
    counts = ", ".join(f"{count} {mark.words}" for mark, count in support.counts.items())
    text = f"It rests on {plural(len(support.used), 'statement')}: {counts}."
    return " ".join(filter(None, [text, weakest_link(support), _also_untested(support)]))


def weakest_link(support: Support) -> str:
    """Empty unless some of the statements used are weaker than others."""
    if not (weakest := support.weakest):
        return ""
    start = "The weakest link is" if len(weakest) == 1 else "The weakest links are"
    loose = f", and loose by 10^{weakest[-1].looseness} or more" * weakest[-1].is_loose
    return f"{start} {_listed([link.name for link in weakest])}: {weakest[0].mark.words}{loose}."


def sentences(support: Support) -> str:
    return f"{support.root.name} {shown(support)} {rests_on(support)}".strip()


def overview(run: Run, paper: Paper) -> str:
    """The counts of a paper's claims, and what was found besides its main results."""
    claims = run.claims_of(paper)
    text = plural(len(claims), "claim")
    if listed := phrases.statements(claims):
        counts = phrases.verdict_counts(row.verdict for row in listed)
        text += f" in {plural(len(listed), 'statement')} ({counts})"
    parts = [f"{text}."]
    if paper.is_excerpt:
        counted = Counter(phrases.origin(c.origin, paper).partition(":")[0] for c in claims)
        parts.append(f"Claims {'; '.join(f'{x}: {count}' for x, count in counted.items())}.")
    vacuous = [c.id for c in claims if c.verdict is Verdict.VACUOUS]
    if others := [id for id in vacuous if id not in paper.main_results]:
        parts.append(f"These bounds say nothing on any instance tried: {', '.join(others)}.")
    errata = [claim for claim in claims if claim.verdict is Verdict.ERRATUM]
    if untested := [c.id for c in errata if c.instances == c.vacuous_instances]:
        parts.append(f"These corrected forms were not put to a test: {', '.join(untested)}.")
    if remarks := sum(claim.verdict is Verdict.ASYMPTOTIC for claim in claims):
        parts.append(f"{plural(remarks, 'remark')} on large graphs can fail on a small one.")
    return " ".join(parts)


def _also_untested(support: Support) -> str:
    """One unchecked statement must not hide a whole branch that is vacuous."""
    names = [x.name for x in support.used if x.mark in UNTESTED and not support.is_weakest(x)]
    return f"Also untested: {_listed(names)}." if names else ""


def _fared(claim: ClaimResult) -> str:
    match claim.verdict:
        case Verdict.VACUOUS:
            return "was not tested: its bound is vacuous on every instance tried"
        case Verdict.UNTESTABLE:
            return "was not tested: no finite computation bears on it"
        case Verdict.FAILS:
            return "fails"
        case Verdict.SKIPPED | Verdict.UNDECIDED:
            return f"is {claim.verdict}"
    held = _held(claim)
    return (
        held if claim.verdict is Verdict.HOLDS else f"is false as printed; as corrected it {held}"
    )


def _held(claim: ClaimResult) -> str:
    if telling(claim, "derived"):
        return "was derived for all values"
    every, some = telling(claim, "symbolic"), telling(claim, "parametric")
    sampled = claim.instances - claim.vacuous_instances - every - some
    said = {
        f"was proved for all parameters on {plural(every, 'small graph')}": every,
        f"was proved for a range of parameters on {plural(some, 'small graph')}": some,
        f"held on {plural(sampled, 'instance')}": sampled,
    }
    return " and ".join(text for text, count in said.items() if count) or "was not tested"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    *first, last = [*names[:_MOST_NAMED], f"{more} more"] if more > 1 else names
    return f"{', '.join(first)} and {last}" if first else last
