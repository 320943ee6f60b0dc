"""Roughly the microseconds that one point takes, by method and size.

A search shares out its points by these. They are fixed rules, fitted once, so that searches repeat.
"""

from exact.definitions.chains import Dynamics

IN_A_BATCH = 4
"""What a point costs in any batch, however small its chain."""
ONE_CALL = 2500
"""Of the ordinary solver, which takes one model."""
SENT_ALONE = 400
"""A point's share of those that a batch must leave to the ordinary solver."""
PLAIN_MOVE = 15
"""Of one move that a plain function yields in exact arithmetic."""

CACHED_STATES = 2**12
"""A larger chain outgrows the processor's cache, and is reckoned as if it went alone."""

SQUARINGS = 10
SQUARINGS_IF_SLOW = 40


def can_be_slow(dynamics: Dynamics) -> bool:
    """A chain on vertices often has a tiny gap at large beta."""
    return not dynamics.law.on_edges and not dynamics.needs_ferromagnet


def often_alone(dynamics: Dynamics) -> float:
    """A batch leaves out tiny gaps, and points at which some state has no weight."""
    return SENT_ALONE if can_be_slow(dynamics) or dynamics.law.uses_eta else 0


def sparse_gap(states: int) -> float:
    entries, entries_a_microsecond = states * states.bit_length(), 12
    return IN_A_BATCH + entries / entries_a_microsecond


def gap_on_cuts(cuts: int) -> float:
    cuts_a_microsecond, entries_a_microsecond = 4, 300
    return IN_A_BATCH + cuts / cuts_a_microsecond + cuts**2 / entries_a_microsecond


def gap_on_cuts_alone(cuts: int) -> float:
    entries_a_microsecond = 60
    return cuts**2 / entries_a_microsecond


def gap_alone(states: int, dynamics: Dynamics) -> float:
    per_state = PLAIN_MOVE * states.bit_length() if dynamics.is_plain else 2
    return ONE_CALL + per_state * states


def dense_eigenvalues(states: int) -> float:
    entries_a_microsecond = 2
    return IN_A_BATCH + states**2 / entries_a_microsecond


def mixing_time(states: int, dynamics: Dynamics) -> float:
    squarings = SQUARINGS_IF_SLOW if can_be_slow(dynamics) else SQUARINGS
    per_squaring, entries_a_microsecond = 2, 80
    alone = 2 * SENT_ALONE if dynamics.law.uses_eta else 0
    return alone + squarings * (per_squaring + states**2 / entries_a_microsecond)


def mixing_time_alone(states: int, dynamics: Dynamics) -> float:
    squarings = SQUARINGS_IF_SLOW if can_be_slow(dynamics) else SQUARINGS
    per_squaring, products_a_microsecond = 300, 20_000
    writing = gap_alone(states, dynamics) if dynamics.is_plain else 0
    return writing + squarings * (per_squaring + states**3 / products_a_microsecond)


def weights(states: int) -> float:
    states_a_microsecond = 50
    return 1 + states / states_a_microsecond


def weights_alone(states: int) -> float:
    states_a_microsecond = 4
    return states / states_a_microsecond
