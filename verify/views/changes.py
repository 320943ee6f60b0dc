"""Marking what differs between a printed formula and its correction. Both are LaTeX."""

import re
from difflib import SequenceMatcher
from functools import cache

lazy from math_core import LatexError, LatexToMathML

_COMMAND = r"\\(?:[A-Za-z]+|.)"
_TOKEN = re.compile(
    rf"""\\(?:text[a-z]*|math[a-z]+|operatorname|begin|end)\s*(?:\{{[^{{}}]*\}}|[A-Za-z])
    | \{{\\rm\s[^{{}}]*\}}
    | \\(?:[Bb]igg?[lrm]?|left|right|middle)(?![A-Za-z])\s*(?:{_COMMAND}|.)
    | {_COMMAND} | \s+ | .""",
    re.VERBOSE | re.DOTALL,
)
_LONGEST = 2000
_LEAST_ALIKE = 0.5
"""Formulas that share less than this have been rewritten, and marks would only distract."""


def marked(printed: str, corrected: str, mark: str) -> tuple[str, str]:
    r"""Both formulas, with each run of changed symbols in the place of the `%s` in `mark`.

    >>> print(*marked(r"x_{i \in C} + 1", r"x_{i \notin C} + 1", "{<%s>}"), sep="\n")
    x_{i {<\in>} C} + 1
    x_{i {<\notin>} C} + 1
    """
    if max(len(printed), len(corrected)) > _LONGEST:
        return printed, corrected
    forms = [_TOKEN.findall(form) for form in (printed, corrected)]
    before, after = ([i for i, token in enumerate(form) if token.strip()] for form in forms)
    symbols = [forms[0][i] for i in before], [forms[1][i] for i in after]
    matcher = SequenceMatcher(None, *symbols, autojunk=False)
    if matcher.ratio() < _LEAST_ALIKE:
        return printed, corrected
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    removed = {i for _, start, stop, _, _ in changes for i in before[start:stop]}
    added = {i for *_, start, stop in changes for i in after[start:stop]}
    return _with_marks(forms[0], removed, mark), _with_marks(forms[1], added, mark)


def _with_marks(tokens: list[str], changed: set[int], mark: str) -> str:
    """Each mark takes the longest run that is a formula by itself, so the whole stays valid."""
    pieces, start = [], 0
    while start < len(tokens):
        stop = start
        if start in changed and tokens[start] not in "{^_'":
            ends = _ends_of_run(tokens, changed, start)
            stop = next((end for end in ends[::-1] if _is_formula(tokens[start:end])), start)
        if stop > start:
            pieces.append(mark % "".join(tokens[start:stop]))
        else:
            pieces.append(tokens[start])
        start = max(stop, start + 1)
    return "".join(pieces)


def _ends_of_run(tokens: list[str], changed: set[int], start: int) -> list[int]:
    """Where a mark may end. In a script or a fraction with no braces, one symbol is an argument."""
    earlier = [token for token in tokens[:start] if token.strip()]
    if _takes_argument(earlier[-1:]) or any(token.endswith("frac") for token in earlier[-2:]):
        return [start + 1]
    ends = []
    for index in range(start, len(tokens)):
        if index in changed:
            ends.append(index + 1)
        elif tokens[index].strip():
            break
    return ends


def _takes_argument(token: list[str]) -> bool:
    return bool(token) and token[0] not in "{}" and not _is_formula(["x", *token])


def _is_formula(tokens: list[str]) -> bool:
    return _converts(" ".join(tokens))


@cache
def _converts(latex: str) -> bool:
    try:
        LatexToMathML().convert_with_local_state(latex, displaystyle=False)
    except LatexError, UnicodeError:
        return False
    return True
