"""How results show themselves in a notebook. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = "text-align: left; vertical-align: top"


def html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table with no heading row if `headings` is empty."""
    lines = [_row("th", headings)] if headings else []
    lines += [_row("td", cells) for cells in rows]
    title = f'<caption style="{_STYLE}; caption-side: top"><b>{escape(caption)}</b></caption>'
    return f"<table>{title}{''.join(lines)}</table>"


def html_facts(caption: str, facts: Iterable[tuple[str, object]]) -> str:
    """Named values, without those that are empty."""
    return html_table(caption, (), [(name, str(value)) for name, value in facts if value])


def _row(tag: str, cells: Sequence[str]) -> str:
    marked = (f'<{tag} style="{_STYLE}">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(marked)}</tr>"
