"""Two forms that identities often take."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from exact.base.numbers import Vector, is_zero
from verify.language.comparison import Comparison, equal


def line_by_line(*lines: Any, label: str = "") -> Iterator[Comparison]:
    """A display of several lines, each equal to the next."""
    for number, (above, below) in enumerate(pairwise(lines), 1):
        yield equal(above, below, ", ".join(filter(None, [label, f"equality {number}"])))


def same_law(found: Vector, expected: Vector, label: str = "") -> Comparison:
    """Two vectors of weights are proportional. The first state of any weight fixes the factor."""
    first = np.flatnonzero(~is_zero(found))[0]
    return equal(found * (expected[first] / found[first]), expected, label)
