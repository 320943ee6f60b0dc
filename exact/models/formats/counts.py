"""The numbers of vertices and edges that open some edge lists, as in Gset's and rudy's."""

import re

from exact.base.errors import InputError
from exact.base.numbers import Flags, Integers
from exact.models.formats.labels import integer_label
from exact.models.formats.sheet import Cells
from exact.models.reading import Reading, doubt


def leading_counts(
    cells: Cells, ends: Integers, is_edge: Flags, reading: Reading, stated: int | None
) -> tuple[int, int] | None:
    """How many rows hold counts, and the number of vertices. `ends` are the rows' two labels,
    with 1 for a label that is missing or is no integer. `stated` is a count in a comment."""
    match [[integer_label(cell.decode()) for cell in row if cell] for row in cells[:2]]:
        case _ if reading.counts is False:
            return None
        case [[int(n)], [int(m)]]:
            rows = 2
        case [[int(n), int(m)], *_]:
            rows = 1
        case [[int(n), int(columns), int(m)], *_] if n == columns:
            rows = 1
        case [[int(n)], _]:
            rows, m = 1, int(is_edge.sum())
        case _:
            return None
    if stated not in (None, n):
        return None
    below, is_edge = ends[rows:], is_edge[rows:]
    edges, loops = int(is_edge.sum()), int((is_edge & (below[:, 0] == below[:, 1])).sum())
    has_m_edges = edges in (m, m + loops) or (edges == 2 * m and not loops)
    least = fewest_vertices(below)
    has_no_weight = cells.shape[1] > 2 and edges and not cells[0, 2] and cells[rows, 2]
    if reading.counts or (has_no_weight and cells[0, 1] and (edges == m or n >= least)):
        if not has_m_edges:
            raise InputError(f"it starts with a count of {m:,} edges, but {edges:,} follow")
        return rows, n
    is_cut_short = n == least and m > n + 1
    if edges and n >= least and (has_m_edges or rows == 2 or is_cut_short):
        raise doubt(f"does it start with counts, of {n:,} vertices and {m:,} edges?", "counts")
    return None


def fewest_vertices(labels: Integers) -> float:
    """How many vertices these labels need, if numbered from 1, or from 0 where that occurs."""
    low, high = labels.min(initial=1), labels.max(initial=1)
    return int(high - low + 1) if low >= 0 else float("inf")


def commented_count(comments: list[str]) -> int | None:
    """The number of vertices in SNAP's `# Nodes: n` or KONECT's `% m n n`."""
    pattern = r"(?m)^# *Nodes: (\d{1,9})\b|^% *\d+ (\d{1,9}) \2\s*$"
    match = re.search(pattern, "\n".join(comments[:50]))
    return int(match[1] or match[2]) if match and not has_two_sides(comments) else None


def has_two_sides(comments: list[str]) -> bool:
    """Whether it is a bipartite graph of KONECT's, which numbers each side from 1."""
    return any(re.match(r"% *bip\b", comment) for comment in comments[:1])
