"""Screening a statement. Python's parser gives the tree, and only what is listed here is let in.

statement:  relations [for NAME in (LOW, HIGH) | for NAME in edges]... [if conditions]
"""

import ast
import difflib
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import rational
from verify.conjectures import terms
from verify.conjectures.one_sided import require_refutable
from verify.conjectures.quantities import QUANTITIES, Subject
from verify.conjectures.ranges import Range
from verify.conjectures.rigorous import Undefined, constant
from verify.conjectures.terms import Arguments, Term

MAX_LENGTH = 1000
MAX_DEPTH = 30
MAX_EXPONENT = 100
MAX_FREE = 4
MAX_EDGE_VARIABLES = 2

_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "^": "**", "β": "beta", "λ": "lambda"}
_ALIASES = {"degree": "max_degree", "mixing_time": "t_mix", "tmix": "t_mix", "Z": "z", "ln": "log"}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}
_REVERSED = {ast.Gt: "<", ast.GtE: "<="}
_CHANGES = {"beta": "set beta", "lam": "set lambda", "without": "without"}
_VALUES = (*terms.COUNTS, *terms.PARAMETERS, "p_min", "p_max")
_CALLS = (*QUANTITIES, *terms.FUNCTIONS)
_RESERVED = (*_VALUES, *_CALLS, *terms.PROPERTIES, *terms.DOMAIN_WORDS, *_ALIASES, "lam", "inf")
_RESERVED += ("number", "free")
_EXAMPLE = "gap(sw) >= gap(glauber_cluster) / 4 if connected and m >= 2"


@dataclass
class Parsed:
    conclusion: Term
    conditions: list[Term] = field(default_factory=list)
    domain_words: set[str] = field(default_factory=set)
    free: dict[str, Range] = field(default_factory=dict)
    edges: list[str] = field(default_factory=list)
    """The variables that range over the edges."""


def parse(text: str) -> Parsed:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the statement has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    source = " ".join(text.translate(str.maketrans(_SPELLINGS)).split())
    if stray := re.search(r"[^ A-Za-z0-9_.,()<>=!+*/-]", source):
        raise InputError(f"a statement cannot contain {stray[0]!r}; write one like {_EXAMPLE}")
    source = re.sub(r"\blambda\b", "lam", source)
    # A loop of our own makes any statement a generator expression, whatever clauses follow.
    head, *clauses = re.split(r"(?=\b(?:for|if)\b)", source, maxsplit=1)
    source = f"({head} for _ in _ {''.join(clauses)})"
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except SyntaxError, RecursionError, MemoryError:
        tree = None
    if not isinstance(tree, ast.GeneratorExp) or tree.col_offset:
        outside_keywords = re.sub(r",\s*\w+\s*=", "", source)
        hint = "write == for equality, and " * bool(re.search(r"[^<>=!]=[^=]", outside_keywords))
        raise InputError(f"cannot read the statement; {hint}write it like {_EXAMPLE}")
    if _depth(tree) > MAX_DEPTH:
        raise InputError(f"the statement is nested over {MAX_DEPTH} deep; put it in a Python file")
    parsed = _Reader(source).statement(tree)
    require_refutable(parsed.conclusion, parsed.conditions, parsed.free)
    return parsed


def _depth(tree: ast.AST) -> int:
    depth, layer = 0, [tree]
    while layer := [child for node in layer for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth


def _unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    known = [word.replace("-", "_") for word in known]
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
    if kind in ("chain", "law") and not close:
        hint += ", or load the file that defines it with --define"
    return InputError(f"there is no {kind} {name!r}; {hint}")


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._parsed = Parsed(Term(""))

    def statement(self, tree: ast.GeneratorExp) -> Parsed:
        for loop in tree.generators[1:]:
            self._declare(loop)
        self._parsed.conclusion = self._relations(tree.elt, as_condition=False)
        for loop in tree.generators:
            for condition in loop.ifs:
                self._condition(condition)
        return self._parsed

    def _text(self, node: ast.expr) -> str:
        return re.sub(r"\blam\b", "lambda", self._source[node.col_offset : node.end_col_offset])

    def _declare(self, loop: ast.comprehension) -> None:
        name, parsed = self._text(loop.target), self._parsed
        if not name.isidentifier() or name in (*_RESERVED, *parsed.free, *parsed.edges):
            raise InputError(f"{name} cannot name a new variable; write `for t in (1, 10)`")
        match loop.iter:
            case ast.Name("edges"):
                parsed.edges.append(name)
            case ast.Tuple([low, high]):
                parsed.free[name] = Range(self._end(low, "-inf"), self._end(high, "inf"))
            case _:
                raise InputError(f"write `for {name} in (LOW, HIGH)` or `for {name} in edges`")
        if len(parsed.free) > MAX_FREE or len(parsed.edges) > MAX_EDGE_VARIABLES:
            raise InputError(
                f"a statement can range over {MAX_FREE} numbers and {MAX_EDGE_VARIABLES} edges at "
                "most; put it in a Python file"
            )

    def _end(self, node: ast.expr, infinite: str) -> fmpq | None:
        return None if self._text(node) == infinite else self._rational(node)

    def _rational(self, node: ast.expr) -> fmpq:
        if (term := self._number(node)).operator != "number":
            raise InputError(f"{self._text(node)} must be a plain number here, such as 1/4")
        return rational(term.value)

    def _condition(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(ast.And(), values):
                for value in values:
                    self._condition(value)
            case ast.Name(word) if word in terms.DOMAIN_WORDS:
                self._parsed.domain_words.add(word)
            case _:
                term = self._relations(node, as_condition=True)
                self._parsed.conditions += term.operands if term.operator == "and" else [term]

    def _relations(self, node: ast.expr, *, as_condition: bool) -> Term:
        text = self._text(node)
        match node:
            case ast.BoolOp(word, values):
                parts = tuple(self._relations(v, as_condition=as_condition) for v in values)
                return Term("and" if isinstance(word, ast.And) else "or", parts, text=text)
            case ast.Compare(first, signs, others):
                pairs = zip(signs, pairwise([first, *others]), strict=True)
                links = tuple(self._relation(sign, *sides, as_condition) for sign, sides in pairs)
                return Term("and", links, text=text) if len(links) > 1 else links[0]
            case ast.Name(word) | ast.UnaryOp(ast.Not(), ast.Name(word)) if as_condition:
                if word in terms.DOMAIN_WORDS:
                    raise InputError(f"{word} sets the domain, so join it only with `and`")
                if word not in terms.PROPERTIES:
                    raise _unknown("condition", word, [*terms.PROPERTIES, *terms.DOMAIN_WORDS])
                return Term("property", value=(word, isinstance(node, ast.Name)), text=text)
        raise InputError(f"{text} is not a comparison; write one like {_EXAMPLE}")

    def _relation(
        self, sign: ast.cmpop, left: ast.expr, right: ast.expr, as_condition: bool
    ) -> Term:
        """The smaller side comes first. So it does in a conclusion's text, which labels them."""
        if type(sign) not in (*_RELATIONS, *_REVERSED, ast.NotEq):
            raise InputError("the comparisons are <, <=, ==, >= and >")
        between = self._source[left.end_col_offset : right.col_offset].strip("() ")
        text = f"{self._text(left)} {between} {self._text(right)}"
        sides = self._number(left), self._number(right)
        if isinstance(sign, ast.NotEq):
            if not as_condition:
                raise InputError(
                    "!= can only be a condition. To look for a tie, make it one: "
                    f"1 < 0 if {text.replace('!=', '==')}"
                )
            return Term("or", (Term("<", sides), Term("<", sides[::-1])), text=text)
        if turned := _REVERSED.get(type(sign)):
            text = text if as_condition else f"{self._text(right)} {turned} {self._text(left)}"
            return Term(turned, sides[::-1], text=text)
        return Term(_RELATIONS[type(sign)], sides, text=text)

    def _number(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int() | float()):
                return Term("number", value=rational(self._text(node)))
            case ast.Name(name):
                return self._named("lambda" if name == "lam" else _ALIASES.get(name, name))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return self._applied("-", node, _whole(0), self._number(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                operands = self._number(left), self._number(right)
                return self._applied(_ARITHMETIC[type(sign)], node, *operands)
            case ast.Call(ast.Name(name)):
                return self._call(_ALIASES.get(name, name), node)
        raise InputError(f"a statement cannot use {self._text(node)} as a number")

    def _named(self, name: str) -> Term:
        if name in self._parsed.free:
            return Term("free", value=name)
        if name in self._parsed.edges:
            raise InputError(f"{name} is an edge; use it as in gap(sw, without={name})")
        if name in ("p_min", "p_max"):
            return Term("-", (_whole(1), Term("/", (_whole(1), Term(f"beta{name[1:]}")))))
        if name in _CALLS:
            raise InputError(f"{name} needs an argument, as in gap(sw), z(ising) or log(n)")
        if name not in _VALUES:
            raise _unknown("quantity", name, [*_VALUES, *self._parsed.free])
        return Term(name)

    def _applied(self, operator: str, node: ast.expr, *operands: Term) -> Term:
        """Rational constants are worked out now, so that they are held to the limits."""
        term, last = Term(operator, operands), operands[-1]
        if operator == "**" and last.operator == "number" and abs(last.value) > MAX_EXPONENT:
            raise InputError(f"the exponent in {self._text(node)} is past {MAX_EXPONENT}")
        divides_by_zero = operator == "/" and last == _whole(0)
        if not divides_by_zero and any(operand.operator != "number" for operand in operands):
            return term
        try:
            value = constant(Term("/", (last, last)) if divides_by_zero else term)
        except Undefined as reason:
            raise InputError(f"{self._text(node)} is not defined: {reason}") from None
        return Term("number", value=rational(value)) if isinstance(value, fmpq) else term

    def _call(self, name: str, node: ast.Call) -> Term:
        if name in QUANTITIES:
            return self._quantity(name, node)
        if name not in terms.FUNCTIONS:
            raise _unknown("function", name, _CALLS)
        several = name in ("min", "max")
        if node.keywords or not node.args or (len(node.args) > 1) != several:
            raise InputError(f"{name} takes {'two numbers or more' if several else 'one number'}")
        operands = [self._number(argument) for argument in node.args]
        if name == "sqrt":
            return self._applied("**", node, *operands, Term("number", value=fmpq(1, 2)))
        return self._applied(name, node, *operands)

    def _quantity(self, kind: str, node: ast.Call) -> Term:
        quantity = QUANTITIES[kind]
        if not 1 <= len(node.args) <= 1 + (quantity.epsilon is not None):
            raise InputError(f"write {self._text(node)} like {quantity.usage}")
        # Its own parameters may follow a name, as `--chain` has them, or stand among the keywords.
        named, inner = node.args[0], list[ast.keyword]()
        if isinstance(named, ast.Call) and not named.args:
            inner, named = named.keywords, named.func
        written = self._text(named)
        if (name := written.replace(" ", "").replace("_", "-")) not in quantity.names:
            raise _unknown(quantity.about, written, quantity.names)
        subject = quantity.subject(name)
        epsilon = self._rational(node.args[1]) if node.args[1:] else quantity.epsilon
        if epsilon is not None and not 0 < epsilon < 1:
            raise InputError(f"epsilon is {epsilon}, but must lie strictly between 0 and 1")
        changes = [self._setting(keyword, subject) for keyword in inner]
        changes += [self._change(keyword, subject) for keyword in node.keywords]
        keys = {(each.operator, each.operator == "own" and each.value) for each in changes}
        if len(keys) < len(changes):
            raise InputError(f"{self._text(node)} repeats a keyword")
        term = Term(kind, tuple(changes), Arguments(name, epsilon), self._text(node))
        for key, default in subject.settings.items():
            if default is None and key not in term.settings:
                raise InputError(
                    f"{written} needs a value for {key}; write {kind}({written}, {key}=...)"
                )
        return term

    def _setting(self, keyword: ast.keyword, subject: Subject) -> Term:
        key, value = keyword.arg or "**", self._parameter(keyword.value)
        if value.operator == "number" or key not in subject.settings:
            subject.at({key: value.value})
        elif value.varies:
            try:
                subject.at({key: fmpq(1, 2)})
            except InputError:
                raise InputError(f"{key} of {subject.family} is whole, so it cannot vary") from None
        return Term("own", (value,), key)

    def _change(self, keyword: ast.keyword, subject: Subject) -> Term:
        if keyword.arg in subject.settings and keyword.arg in _CHANGES:
            raise InputError(
                f"{keyword.arg} could be the model's or that of {subject.family}; for the second, "
                f"write {subject.family}({keyword.arg}=...)"
            )
        if keyword.arg in subject.settings:
            return self._setting(keyword, subject)
        if keyword.arg not in _CHANGES:
            known = ["beta", "lambda", "without", *subject.settings]
            raise _unknown("keyword", keyword.arg or "**", known)
        text = self._text(keyword.value)
        if keyword.arg == "without":
            if text not in self._parsed.edges:
                raise InputError(f"{text} is not an edge; add `for {text} in edges`")
            return Term("without", value=text)
        return Term(_CHANGES[keyword.arg], (self._parameter(keyword.value),))

    def _parameter(self, node: ast.expr) -> Term:
        value = self._number(node)
        if not all(map(_stays_rational, value.walk())):
            raise InputError(
                f"{self._text(node)} can be irrational, but a model's parameters are rational"
            )
        return value


def _whole(value: int) -> Term:
    return Term("number", value=fmpq(value))


def _stays_rational(term: Term) -> bool:
    if term.operator == "**":
        exponent = term.operands[1]
        is_whole = exponent.operator == "number" and exponent.value.q == 1
        return is_whole or exponent.operator in terms.COUNTS
    return term.operator not in ("log", "exp", *QUANTITIES)
