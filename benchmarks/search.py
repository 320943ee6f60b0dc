"""The search, against hypothesis with `target()` over the textbook construction.

The baseline builds Swendsen-Wang's two half steps from their definitions, vectorised and in
doubles, and takes the eigenvalues of their product. It draws a boolean for each pair of vertices,
which suits the hill climbing of `target()`. It is told the number of vertices, and it stops at the
first violation in doubles. Our time includes the smaller graphs, shrinking and certifying.

The baseline is cut off if it has found nothing, so the ratio of that row is a lower bound.
"""

import time
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.row import Baseline, Row
from exact.definitions.chains import written_out
from exact.models.families import atlas
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.threads import serial_blas
from verify import recheck, search

TRUE, FALSE = 0.25, 0.4528
"""Bounds on the gap. Up to 6 vertices only K6 falls below the second, with beta near 2.1."""

INSTANCES, EXAMPLES = 156_000, 500
PATIENCE_SECONDS = 400


def textbook_gap(model):
    roots = np.sqrt(written_out(model, "sw").matrix.dense())
    return 1 - np.linalg.eigvalsh(roots * roots.T)[-2]


class Stop(BaseException):
    """Not an `Exception`, so hypothesis spends no time on replaying and shrinking."""


def by_hypothesis(bound, examples=10**6):
    """The lowest gap seen, once it is below the bound or the examples or the patience run out."""
    from hypothesis import HealthCheck, given, seed, settings, target
    from hypothesis import strategies as st

    pairs, gaps = np.array(list(combinations(range(6), 2))), []
    deadline = time.perf_counter() + PATIENCE_SECONDS

    @seed(0)
    @settings(max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))
    @given(
        st.tuples(*[st.booleans()] * 15),
        st.tuples(*[st.floats(1.001, 20)] * 15),
        st.tuples(*[st.floats(0.001, 1)] * 6),
    )
    def test(present, beta, lam):
        kept = np.array(present)
        gaps.append(textbook_gap(Model(Graph(6, pairs[kept]), beta=np.array(beta)[kept], lam=lam)))
        if gaps[-1] < bound or len(gaps) == examples or time.perf_counter() > deadline:
            raise Stop
        target(-gaps[-1])

    with suppress(Stop):
        test()
    return min(gaps)


def theirs(bound, **options):
    def side():
        by_hypothesis(bound, 20)
        return lambda: by_hypothesis(bound, **options)

    return side


def ours(bound, vertices=None, *, jobs=1, journal=False, **options):
    """On the graphs with that many vertices, or else on the atlas in order."""

    def side():
        search(f"gap(sw) >= {TRUE}", graphs=["complete:6"], jobs=1)
        graphs = vertices and [graph for graph in atlas(vertices) if graph.n == vertices]

        def call():
            with TemporaryDirectory() as folder, serial_blas():
                file = Path(folder, "journal") if journal else None
                text = f"gap(sw) >= {bound}"
                return search(text, graphs=graphs, jobs=jobs, journal=file, **options)

        return call

    return side


ROWS = [
    Row(
        f"Search, {INSTANCES:,} SW gaps on the graphs with 6 vertices",
        ours(TRUE, 6, points=INSTANCES // 156),
        Baseline(
            f"hypothesis, at its rate over {EXAMPLES}",
            theirs(TRUE, examples=EXAMPLES),
            INSTANCES / EXAMPLES,
        ),
        agree=lambda found, lowest: TRUE / found.worst_ratio <= lowest,
        check=lambda found: found.verdict == "survived" and found.coverage.compared >= INSTANCES,
        speedup=100,
    ),
    Row(
        f"Search, refuting gap(sw) >= {FALSE} on 6 vertices",
        ours(FALSE),
        Baseline(f"hypothesis, cut off at {PATIENCE_SECONDS} s", theirs(FALSE)),
        check=lambda found: len(found.witness["edges"]) == 15 and recheck(found.certificate).valid,
        speedup=100,
    ),
    Row(
        "Search of the graphs with 7 vertices, with a journal",
        ours(TRUE, 7, jobs=2, journal=True),
        Baseline("one core", ours(TRUE, 7, journal=True)),
        agree=lambda two, one: two == one and two.coverage.searched == {"7": 1044},
        speedup=1.9,
        threads=2,
    ),
]
