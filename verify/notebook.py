"""How results show themselves in a notebook. All text is escaped."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from html import escape
from typing import Any

_NOT_SHOWN = ("verdict", "certificate")
_MOST_LISTED = 8
_STYLE = "text-align: left; vertical-align: top"


class Displayed:
    """For the result of a search or a proof: a dataclass with `repr=False`, and a `verdict`.

    Its second field says what was asked. A certificate is too long to show.
    """

    def __repr__(self: Any) -> str:
        return f"<{self.verdict}: {getattr(self, fields(self)[1].name)}>"

    def _repr_html_(self: Any) -> str:
        shown = (each.name for each in fields(self)[2:] if each.name not in _NOT_SHOWN)
        facts = [(name.replace("_", " "), _told(getattr(self, name))) for name in shown]
        return html_facts(repr(self)[1:-1], facts)


def html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table with no heading row if `headings` is empty."""
    lines = [_row("th", headings)] if headings else []
    lines += [_row("td", cells) for cells in rows]
    title = f'<caption style="{_STYLE}; caption-side: top"><b>{escape(caption)}</b></caption>'
    return f"<table>{title}{''.join(lines)}</table>"


def html_facts(caption: str, facts: Iterable[tuple[str, object]]) -> str:
    """Named values, without those that are empty."""
    return html_table(caption, (), [(name, str(value)) for name, value in facts if value])


def _told(value: object) -> str:
    if is_dataclass(value) and type(value).__str__ is object.__str__:
        value = vars(value)
    if isinstance(value, dict):
        return "; ".join(f"{key}: {told}" for key, item in value.items() if (told := _told(item)))
    if isinstance(value, list):
        more = f", and {len(value) - _MOST_LISTED} more" * (len(value) > _MOST_LISTED)
        return f"[{', '.join(map(_told, value[:_MOST_LISTED]))}{more}]" if value else ""
    return "" if value is None or value is False else str(value)


def _row(tag: str, cells: Sequence[str]) -> str:
    marked = (f'<{tag} style="{_STYLE}">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(marked)}</tr>"
