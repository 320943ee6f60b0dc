"""Small samplers of the kind that people write: four correct ones, and some with one slip each.

Each advances spins of -1 and +1 by one row's worth. On a regular graph, `near[v]` lists the
neighbours of v, `j[v]` their couplings and `h[v]` the field.
"""

# ruff: noqa: NPY002 (in compiled code these calls reach numba's own generator)

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import randint, random

from exact import Model

compiled = njit(cache=True)


class Lattice(NamedTuple):
    near: np.ndarray
    j: np.ndarray
    h: np.ndarray

    @classmethod
    def of(cls, model: Model) -> Lattice:
        edges = model.graph.edges.astype(np.int64)
        by_vertex = np.argsort(edges.ravel(), kind="stable").reshape(model.n, -1)
        couplings = np.repeat(model.log_beta / 2, 2)
        return cls(edges[:, ::-1].ravel()[by_vertex], couplings[by_vertex], model.log_lam / 2)


def run(sampler: Callable, model: Model, rows: int, seed: int) -> np.ndarray:
    """From a random start, and after a burn-in of 100 rows."""
    _seed(seed)
    x, s = Lattice.of(model), np.random.default_rng(seed).choice([-1, 1], model.n)
    kept = np.empty((rows, model.n), np.int8)
    for row in range(-100, rows):
        sampler(s, *x)
        kept[max(row, 0)] = s
    return kept


@compiled
def _seed(seed):
    np.random.seed(seed)


@compiled
def _field(s, near, j, h, v):
    total = h[v]
    for k in range(near.shape[1]):
        total += j[v, k] * s[near[v, k]]
    return total


@compiled
def _ratio(s, near, j, h, v):
    """Of the weights after and before flipping v."""
    return math.exp(-2 * s[v] * _field(s, near, j, h, v))


@compiled
def _flip_if(s, v, condition):
    if condition:
        s[v] = -s[v]
    return condition


@compiled
def _cluster(s, near, j, root, taken, retry=True):
    """Grow Wolff's cluster among the vertices not yet taken."""
    members, taken[root] = [root], True
    for v in members:
        for k, u in enumerate(near[v]):
            if not taken[u] and j[v, k] * s[u] * s[v] > 0:
                if random() < 1 - math.exp(-2 * abs(j[v, k])):
                    members.append(u)
                    taken[u] = True
                elif not retry:
                    taken[u] = True
    return np.array(members)


@compiled
def _wolff_step(s, near, j, h, retry=True):
    members = _cluster(s, near, j, randint(len(s)), np.zeros(len(s), np.bool_), retry)
    if random() < math.exp(-2 * np.sum(h[members] * s[members])):
        s[members] = -s[members]
    return len(members)


@compiled
def _swendsen_wang(s, near, j, h, whole_field):
    taken = np.zeros(len(s), np.bool_)
    for root in range(len(s)):
        if not taken[root]:
            members = _cluster(s, near, j, root, taken)
            felt = members if whole_field else members[:1]
            if random() < 1 / (1 + math.exp(2 * np.sum(h[felt] * s[felt]))):
                s[members] = -s[members]


@compiled
def metropolis(s, near, j, h):
    for v in randint(0, len(s), len(s)):
        _flip_if(s, v, random() < _ratio(s, near, j, h, v))


@compiled
def heat_bath_scan(s, near, j, h):
    for v in range(len(s)):
        _flip_if(s, v, random() < 1 / (1 + 1 / _ratio(s, near, j, h, v)))


def wolff(s, near, j, h):
    for _ in range(4):
        _wolff_step(s, near, j, h)


def swendsen_wang(s, near, j, h):
    _swendsen_wang(s, near, j, h, True)


@compiled
def counts_only_accepted_moves(s, near, j, h):
    accepted = 0
    while accepted < len(s):
        v = randint(len(s))
        accepted += _flip_if(s, v, random() < _ratio(s, near, j, h, v))


def misses_a_neighbour_on_one_side(s, near, j, h):
    j = j.copy()
    j[: math.isqrt(len(s)), -1] = 0
    metropolis(s, near, j, h)


@compiled
def reuses_the_number_that_chose_the_site(s, near, j, h):
    for r in random(len(s)):
        v = int(r * len(s))
        _flip_if(s, v, r < _ratio(s, near, j, h, v))


@compiled
def shares_a_number_between_two_sites(s, near, j, h):
    numbers = random(len(s))
    for v in range(len(s)):
        s[v] = 1 if numbers[v // 2] < (1 + math.tanh(_field(s, near, j, h, v))) / 2 else -1


@compiled
def updates_all_sites_at_once(s, near, j, h):
    old = s.copy()
    for v in range(len(s)):
        s[v] = 1 if random() < (1 + math.tanh(_field(old, near, j, h, v))) / 2 else -1


@compiled
def updates_a_tenth_of_the_sites_at_once(s, near, j, h):
    for _ in range(10):
        old = s.copy()
        for v in np.flatnonzero(random(len(s)) < 0.1):
            _flip_if(s, v, random() < _ratio(old, near, j, h, v))


def drops_the_two_in_the_energy_change(s, near, j, h):
    metropolis(s, near, j / 2, h / 2)


@compiled
def never_picks_the_last_site(s, near, j, h):
    for v in randint(0, len(s) - 1, len(s)):
        _flip_if(s, v, random() < _ratio(s, near, j, h, v))


@compiled
def draws_whole_percents(s, near, j, h):
    for v in randint(0, len(s), len(s)):
        _flip_if(s, v, randint(100) < 100 * _ratio(s, near, j, h, v))


@compiled
def favours_restless_sites_without_hastings(s, near, j, h):
    for v in randint(0, len(s), len(s)):
        if _ratio(s, near, j, h, v) < 1 and random() < 0.05:
            v = randint(len(s))
        _flip_if(s, v, random() < _ratio(s, near, j, h, v))


@compiled
def flips_a_pair_without_its_own_bond(s, near, j, h):
    metropolis(s, near, j, h)
    for v in randint(0, len(s), len(s) // 4):
        u = near[v, 0]
        if random() < _ratio(s, near, j, h, v) * _ratio(s, near, j, h, u):
            s[u], s[v] = -s[u], -s[v]


def has_a_temperature_two_percent_off(s, near, j, h):
    metropolis(s, near, j / 1.02, h / 1.02)


def drops_the_two_in_the_cluster_probability(s, near, j, h):
    wolff(s, near, j / 2, h)


def tries_each_site_once_not_each_bond(s, near, j, h):
    for _ in range(4):
        _wolff_step(s, near, j, h, False)


def measures_after_enough_spins_flipped(s, near, j, h):
    flipped = 0
    while flipped < len(s):
        flipped += _wolff_step(s, near, j, h)


def flips_clusters_whatever_the_field(s, near, j, h):
    metropolis(s, near, j, h)
    _wolff_step(s, near, j, 0 * h)


def gives_a_cluster_the_field_of_one_site(s, near, j, h):
    _swendsen_wang(s, near, j, h, False)


CORRECT = [metropolis, heat_bath_scan, wolff, swendsen_wang]
NEED_A_FIELD = [flips_clusters_whatever_the_field, gives_a_cluster_the_field_of_one_site]
SLIPS = [
    counts_only_accepted_moves,
    misses_a_neighbour_on_one_side,
    reuses_the_number_that_chose_the_site,
    shares_a_number_between_two_sites,
    updates_all_sites_at_once,
    updates_a_tenth_of_the_sites_at_once,
    drops_the_two_in_the_energy_change,
    never_picks_the_last_site,
    draws_whole_percents,
    favours_restless_sites_without_hastings,
    flips_a_pair_without_its_own_bond,
    has_a_temperature_two_percent_off,
    drops_the_two_in_the_cluster_probability,
    tries_each_site_once_not_each_bond,
    measures_after_enough_spins_flipped,
    *NEED_A_FIELD,
]
