"""LaTeX as MathML, which browsers typeset without a script.

Not every browser breaks a formula across lines. So a formula is cut into *clauses* at its wide
spaces, a clause into *sides* before each relation, and a side into *terms* before each sum. A line
ends inside one of these only if it is too long for a line of its own.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

MAX_LENGTH = 4000
"""A longer formula could nest deeply enough to overflow the converter's stack."""

CHANGED = r"{\color[RGB]{171,1,2}%s}"
"""Marks a part of a formula as changed. It is a colour that the style sheet replaces."""

_RELATIONS = frozenset("=≠<>≤≥≷⪯⟹⟺")
_SUMS = frozenset("+−")
_CLOSERS = frozenset(")]}|⟩⌉")


def typeset(latex: str) -> list[list[list[Markup]]]:
    r"""The terms of each side of each clause, as <math> elements. Empty if it is not valid LaTeX.

    >>> [[len(side) for side in clause] for clause in typeset(r"a \le b + c,\quad a = -1")]
    [[1, 2], [1, 1]]
    >>> typeset(r"\frac{1")
    []
    """
    if len(latex) > MAX_LENGTH:
        return []
    try:
        mathml = LatexToMathML().convert_with_local_state(latex, displaystyle=False)
        math = ElementTree.fromstring(mathml.replace("&ApplyFunction;", "\N{FUNCTION APPLICATION}"))
        for element in math.iter():
            if "ab0102" in element.get("style", "").lower():
                del element.attrib["style"]
                element.set("class", "changed")
        return [
            [list(map(_written, _cut(side, _SUMS))) for side in _cut(clause, _RELATIONS)]
            for clause in _clauses(math)
        ]
    except LatexError, ElementTree.ParseError, UnicodeError, RecursionError:
        return []


def _clauses(math: Element) -> list[list[Element]]:
    clauses: list[list[Element]] = [[]]
    for element in math:
        if element.tag == "mspace" and element.get("width") in ("1em", "2em"):
            clauses.append([])
        else:
            clauses[-1].append(element)
    return [clause for clause in clauses if clause]


def _cut(elements: list[Element], signs: frozenset[str]) -> list[list[Element]]:
    parts = [elements[:1]]
    for element in elements[1:]:
        before = parts[-1][-1]
        follows_term = before.tag != "mo" or before.text in _CLOSERS
        if element.tag == "mo" and element.text in signs and follows_term:
            # First in its part, the sign would otherwise be spaced as a prefix.
            element.set("form", "infix")
            parts.append([])
        parts[-1].append(element)
    return parts


def _written(term: list[Element]) -> Markup:
    math = Element("math", displaystyle="true")
    math.extend(term)
    return Markup(ElementTree.tostring(math, encoding="unicode", short_empty_elements=False))
