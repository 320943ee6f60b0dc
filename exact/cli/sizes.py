"""A range of sizes, such as torus:8x8..256x256, as a list of graphs; and slopes along it."""

import re
from contextlib import suppress
from itertools import pairwise

lazy import numpy as np

from exact.base.errors import InputError
from exact.cli.answers import Answer, flattened
from exact.cli.ranges import points_of
lazy from exact.estimation.measured import Measured, local_slope
lazy from exact.models.families import FAMILIES, Family, family_of, named_graph

_SIDES = "[0-9]{1,18}(?:x[0-9]{1,18})*"
_RANGE = re.compile(rf"([^.]*:)({_SIDES})\.\.({_SIDES})(:[^.]*)?")
_MOST_IN_A_ROW = 32

_WITH_SLOPE = (
    "gap",
    "absolute_gap",
    "symmetric_gap",
    "t_mix",
    "t_mix_lower",
    "t_mix_upper",
    "tau_energy",
    "tau_magnetisation",
    "log_z",
    "energy_variance",
    "magnetisation_variance",
)


def is_size_range(spec: str | None) -> bool:
    return spec is not None and ".." in spec and ":" in spec and family_of(spec) is not None


def graphs_of(spec: str, count: int | None, *, geometric: bool) -> list[str]:
    """Both ends and the sizes between. With no `count` they double, if there is room for that.

    >>> graphs_of("torus:4x8..16x32", None, geometric=False)
    ['torus:4x8', 'torus:8x16', 'torus:16x32']
    >>> graphs_of("regular:3:10..20:7", 3, geometric=False)
    ['regular:3:10:7', 'regular:3:16:7', 'regular:3:20:7']
    """
    family, match = family_of(spec), _RANGE.fullmatch(spec.lower())
    if family is None or match is None or match[2].count("x") != match[3].count("x"):
        raise InputError(
            f"write the range {spec!r} with one part as FIRST..LAST, such as complete:16..4096, "
            "torus:8x8..256x256 or regular:3:16..1024"
        )
    first, last = (np.array(end.split("x"), int) for end in (match[2], match[3]))

    def named(sides: np.ndarray) -> str:
        return f"{match[1]}{'x'.join(map(str, sides))}{match[4] or ''}"

    if (first > last).any() or (first == last).all():
        raise InputError(f"in the range {spec!r}, {match[3]} must be larger than {match[2]}")
    smallest, largest = (named_graph(named(end)) for end in (first, last))
    lead = int((last - first).argmax())
    low, high = int(first[lead]), int(last[lead])
    if count is None:
        # A tree's size is exponential in its depth, and a degree or a seed is no size at all.
        is_length = family is not FAMILIES["tree"] and smallest.n != largest.n
        leads = _default_leads(low, high, doubles=is_length and (geometric or high > 3 * low))
    else:
        leads = [round(x) for x in points_of(f"{low}..{high}", count, geometric=geometric)]
    between = (first + np.rint((last - first) * ((x - low) / (high - low))) for x in leads)
    sizes = (sides.astype(int) for sides in between)
    return list(dict.fromkeys(named(x if _exists(family, named(x)) else x + 1) for x in sizes))


def _default_leads(low: int, high: int, *, doubles: bool) -> list[int]:
    if not doubles and high - low < _MOST_IN_A_ROW:
        return list(range(low, high + 1))
    powers = (max(low, 1) * 2**k for k in range(high.bit_length()))
    return [low, *(x for x in powers if x < high), high]


def _exists(family: Family, spec: str) -> bool:
    """No regular graph has an odd degree and an odd number of vertices."""
    with suppress(InputError):
        return bool(family.size(*family.counts(spec)))
    return False


def add_slopes(rows: list[Answer]) -> None:
    """Give each row the slope of log value against log n from the row before, for each quantity."""
    flat = [flattened(row) for row in rows]
    for name in _WITH_SLOPE:
        if all(row.get(name) is None for row in flat):
            continue
        slopes = [None, *(_slope(name, *pair) for pair in pairwise(flat))]
        for row, slope in zip(rows, slopes, strict=True):
            row[f"{name}_slope"] = slope.value if slope else None
            if any(f"{name}_error" in each for each in flat):
                row[f"{name}_slope_error"] = slope.error if slope else None


def _slope(name: str, before: Answer, row: Answer) -> Measured | None:
    if before.get(name) is None or row.get(name) is None:
        return None
    values = (Measured(x[name], x.get(f"{name}_error", 0.0)) for x in (before, row))
    return local_slope((before["n"], row["n"]), *values)
