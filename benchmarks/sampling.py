"""Swendsen-Wang sweeps and perfect samples."""

import contextlib
import io
import math
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from benchmarks.row import Baseline, Foreign, Row, close
from exact.definitions.laws import law
from exact.definitions.states import numbered
from exact.models.model import Model
from exact.sampling.perfect import FEW_EDGES, perfect_samples
from exact.sampling.simulation import simulate

CRITICAL = 1 + math.sqrt(2)
COUPLING = math.log(CRITICAL) / 2
LAMBDA = 0.9
SITE_UPDATES = 2**23
"""Of each timed run of sweeps."""
SETTLING_SWEEPS = 20

Call = Callable[[], Any]


def critical_torus(side: int, lam: float = LAMBDA) -> Model:
    return Model(f"torus:{side}x{side}", beta=CRITICAL, lam=lam)


def our_sweeps(side: int, lam: float) -> Call:
    """Each side starts with all spins equal and carries on from call to call. Ours builds its
    tables again in every call."""
    model, seeds, spins = critical_torus(side, lam), count(), np.zeros(side**2, np.int8)

    def sweep(steps: int) -> Any:
        run = simulate(model, "sw", steps=steps, start=spins, seed=next(seeds), keep="spins")
        spins[:] = run.spins[0]
        return spins

    sweep(SETTLING_SWEEPS)
    return partial(sweep, SITE_UPDATES // side**2)


def mcising_sweeps(side: int, sweeps: int) -> Foreign:
    return Foreign("sweeps.mcising", lambda: (side, COUPLING, SETTLING_SWEEPS, sweeps))


def openjij_sweeps(side: int, sweeps: int) -> Foreign:
    def arguments() -> tuple[Any, ...]:
        graph = critical_torus(side).graph
        return graph.n, graph.edges, COUPLING, math.log(LAMBDA) / 2, SETTLING_SWEEPS, sweeps

    return Foreign("sweeps.openjij", arguments)


def agreement(spins: Any) -> float:
    """The share of a square torus's edges whose ends agree."""
    grid = np.reshape(spins, (math.isqrt(np.size(spins)), -1))
    return float(np.mean([grid == np.roll(grid, 1, axis) for axis in (0, 1)]))


def same_agreement(side: int) -> Callable[[Any, Any], bool]:
    """One state of each, so within about five standard deviations of their difference."""
    return lambda ours, theirs: close(0, 7 / side)(agreement(ours), agreement(theirs))


def perfect(make: Callable[[], Model], samples: int = 1) -> Call:
    model = make()
    perfect_samples(Model(f"path:{min(model.m, FEW_EDGES) + 1}", beta=2), 1)
    return lambda: perfect_samples(model, samples, seed=1, jobs=1).spins


def whole_command() -> Call:
    from exact.__main__ import app

    def command() -> Any:
        model = f"--graph torus:1000x1000 --beta {CRITICAL} --lambda {LAMBDA}"
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            out = Path(folder, "spins.npy")
            app(["sample", *model.split(), "--seed=1", f"--out={out}"], standalone_mode=False)
            return np.load(out)

    return command


def locally_right(make: Callable[[], Model]) -> Callable[[Any], bool]:
    """A spin less its mean given its neighbours averages 0, also when weighted by that mean."""

    def check(rows: Any) -> bool:
        model, s = make(), 2.0 * rows[0] - 1
        (u, v), pull = model.graph.edges.T, np.array(model.log_lam)
        pull += np.bincount(u, model.log_beta * s[v], model.n)
        pull += np.bincount(v, model.log_beta * s[u], model.n)
        mean = np.tanh(pull / 2)
        return all(abs(np.mean((s - mean) * by)) < 6 / math.sqrt(model.n) for by in (1, mean))

    return check


def petersen() -> Model:
    return Model("petersen", beta=2, lam=LAMBDA)


def has_petersens_law(rows: Any) -> bool:
    expected = law(petersen()) * len(rows)
    observed = np.bincount(numbered(rows.T), minlength=len(expected))
    return bool(scipy.stats.chisquare(observed, expected).pvalue > 1e-5)


def sweep_rows(side: int) -> list[Row]:
    sweeps = SITE_UPDATES // side**2
    work = f"{sweeps:,} SW sweeps, critical {side}x{side} torus"
    return [
        Row(
            work,
            partial(our_sweeps, side, 1),
            Baseline("mcising", mcising_sweeps(side, sweeps)),
            agree=same_agreement(side),
            speedup=2,
        ),
        Row(
            f"{work}, lambda {LAMBDA}",
            partial(our_sweeps, side, LAMBDA),
            Baseline("OpenJij", openjij_sweeps(side, sweeps)),
            agree=same_agreement(side),
            speedup=8,
        ),
    ]


MILLION = partial(critical_torus, 1000)
OTHER_GRAPHS: dict[str, Callable[[], Model]] = {
    "critical 256x256 torus, no field": partial(critical_torus, 256, 1),
    "3-regular, 10^5 vertices, beta 3, lambda 0.9": lambda: Model(
        "regular:3:100000", beta=3, lam=LAMBDA
    ),
}

ROWS = [
    *(row for side in (64, 1024) for row in sweep_rows(side)),
    Row(
        "Perfect sample, critical 1000x1000 torus, lambda 0.9",
        partial(perfect, MILLION),
        Baseline("100 mcising sweeps", mcising_sweeps(1000, 20), times=5),
        check=locally_right(MILLION),
        speedup=1,
    ),
    Row(
        "Perfect sample, critical 1000x1000 torus, lambda 0.9, as a whole command",
        whole_command,
        check=locally_right(MILLION),
        megabytes=1000,
    ),
    Row(
        "Perfect sample, growth from 10^4 to 10^6 vertices",
        partial(perfect, MILLION),
        Baseline(
            "ours at 10^4, scaled by n log^2 n",
            partial(perfect, partial(critical_torus, 100), 25),
            times=100 * (6 / 4) ** 2 / 25,
        ),
        check=locally_right(MILLION),
        speedup=1,
    ),
    Row(
        "10^6 perfect samples, Petersen graph",
        partial(perfect, petersen, 10**6),
        check=has_petersens_law,
    ),
    *(
        Row(f"Perfect sample, {title}", partial(perfect, make), check=locally_right(make))
        for title, make in OTHER_GRAPHS.items()
    ),
]
