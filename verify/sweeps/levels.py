"""How much work each level may do. This is the one place where that is set."""

from dataclasses import dataclass

from exact.base.errors import InputError


@dataclass(frozen=True)
class Level:
    name: str
    states: int
    """The budget: the size of the state space of one instance in a sweep."""
    own_model_states: int
    """The budget for a user's model, which is one instance and not hundreds."""
    vertices: int
    """Sweeps take every graph with at most this many vertices that the budget allows."""
    symbolic_vertices: int
    settings: int
    """How many settings of the parameters each graph gets."""


LEVELS = {
    level.name: level
    for level in (
        Level("quick", 2**6, 2**10, vertices=5, symbolic_vertices=3, settings=3),
        Level("standard", 2**10, 2**15, vertices=5, symbolic_vertices=4, settings=10),
        Level("deep", 2**16, 2**20, vertices=6, symbolic_vertices=5, settings=14),
    )
}


def level_named(name: str) -> Level:
    if name not in LEVELS:
        raise InputError(f"there is no level {name!r}; choose from {', '.join(LEVELS)}")
    return LEVELS[name]
