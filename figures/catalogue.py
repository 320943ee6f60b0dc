"""The figures by name. Each is a module of `figures.plots` with a function `plot(context)`."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from exact.base.errors import InputError, Undecided
lazy from figures.context import Context
lazy from figures.plot import Plot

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


def make_each(
    names: Iterable[str], context: Context
) -> Iterator[tuple[str, Plot | InputError | Undecided]]:
    """Each name with its plot, or with the reason why there is none, so that no other is lost."""
    for name in select(names):
        try:
            yield name, make(name, context)
        except (InputError, Undecided) as reason:
            yield name, reason
