"""The figures by name. Each is a module of `figures.plots` with a function `plot(context)`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib import import_module

from exact.base.errors import InputError, Undecided
from exact.base.progress import waiting
lazy from figures.context import Context
lazy from figures.plot import Picture, Plot
lazy from figures.rendering import render
lazy from verify.running.workers import Workers

FIGURES = {
    "gaps": "True spectral gaps against each theorem's bound.",
    "slack": "The slack of every inequality that the suite checks.",
    "chains": "The chains' gaps against beta and lambda.",
    "distance": "The distance to stationarity against the bounds on the mixing time.",
    "ratio": "t(x, p, alpha) of Lemma 7.7, and C(p, alpha) within the limits of (43).",
    "congestion": "The congestion of the canonical paths.",
    "influence": "The largest influences found, against the constant of Remark 5.5.",
    "cost": "The perfect sampler's work against the number of vertices.",
    "conjecture": "Swendsen-Wang on growing graphs, against the conjectured log n.",
    "flipping": "Bounds on the mixing time of edge flipping, against n log n.",
    "meeting": "The time that the chains of Algorithm 1 take to meet, against n log n.",
    "complete": "The three regimes of Swendsen-Wang on the complete graph.",
    "sample": "One perfect sample, as clusters and as spins.",
    "expander": "How well random regular graphs imitate the Curie-Weiss model.",
}
_SLOW = {"chains", "influence", "cost", "conjecture", "flipping", "meeting", "complete", "expander"}
"""Each of these takes longer than a worker does to start."""


def select(names: Iterable[str] = ()) -> list[str]:
    """The names without repeats, or all of them if none is given."""
    chosen = list(dict.fromkeys(names)) or list(FIGURES)
    if unknown := [name for name in chosen if name not in FIGURES]:
        raise InputError(f"there is no figure {unknown[0]!r}; choose from {', '.join(FIGURES)}")
    return chosen


def make(name: str, context: Context | None = None) -> Plot:
    """Compute a figure's data. A model outside its hypotheses or limits raises `InputError`."""
    module = import_module(f"figures.plots.{select([name])[0]}")
    plot: Plot = module.plot(context or Context())
    return plot


def draw_each(
    names: Iterable[str], context: Context, format: str
) -> Iterator[tuple[str, Picture | InputError | Undecided]]:
    """Each name with its picture, or with the reason why there is none, so that no other is lost.

    Several slow figures are shared among the context's processes.
    """
    chosen, draw = select(names), partial(_drawn, context, format)
    workers = Workers(context.jobs)
    if len(_SLOW.intersection(chosen)) < 2:
        workers = Workers(1)
    # `slack` stays in this process, since it may check the claims, with workers of its own.
    with closing(workers.map(draw, [name for name in chosen if name != "slack"])) as shared:
        for name in chosen:
            if name == "slack":
                picture = draw(name)
            else:
                with waiting(f"Drawing {name}"):
                    picture = next(shared)
            yield name, picture


def _drawn(context: Context, format: str, name: str) -> Picture | InputError | Undecided:
    try:
        plot = make(name, context)
    except (InputError, Undecided) as reason:
        return reason
    return Picture(plot, render(plot, format))
