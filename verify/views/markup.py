"""The pieces of Markdown that the referee's page is made of. Text stays text in each of them."""

import re
from collections.abc import Iterable, Sequence

from verify.views.phrases import printable
from verify.views.prose import with_scripts


def text(plain: str) -> str:
    return _escaped(_one_line(plain))


def prose(plain: str) -> str:
    """Text in which C_e has a subscript and 10^6 a power."""
    return with_scripts(_one_line(plain), _escaped, "<sub>%s</sub>", "<sup>%s</sup>")


def code(plain: str) -> str:
    """It may stand in a table's cell."""
    return f"<code>{text(plain)}</code>" if re.search(r"[`|\n]", plain) else f"`{plain}`"


def small(markdown: str) -> str:
    return f"<br><sub>{markdown}</sub>" if markdown else ""


def math(latex: str) -> str:
    """A bar would end a table's cell, and a backtick the formula."""
    safe = " ".join(latex.split()).replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    return f"$`{safe.replace('`', '')}`$" if latex else ""


def block(content: str, language: str = "sh") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", content)), default=0))
    return f"{fence}{language}\n{content}\n{fence}"


def table(headings: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if len(lines) > 2 else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def folded(summary: str, *blocks: str) -> str:
    """Empty if the last block is. The summary is HTML."""
    body = "\n\n".join(filter(None, blocks))
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if blocks[-1] else ""


def _one_line(plain: str) -> str:
    return " ".join(printable(plain).split())


def _escaped(plain: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~@]", r"\\\g<0>", plain)
