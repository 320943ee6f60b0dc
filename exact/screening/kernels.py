"""Compiled loops over many small instances, where a call to numpy would cost more than the work.

The Laplacians are those of `exact.spectra.swendsen_wang` and `exact.spectra.single_site`. A gap is
NaN where Lanczos's method did not converge. Indices in the inner loops are unsigned, since a check
for negative ones would stop vectorisation.
"""

import math

import numpy as np
from numba import uint64

from exact.base.compiler import cached
from exact.base.numbers import Flags, Floats, Integers
from exact.screening.operations import ADD, DIVIDE, MINIMUM, MULTIPLY, POWER, SUBTRACT
from exact.spectra.lanczos import FLOOR

MAX_STEPS = 400
STEPS_A_TEST = 3
ASYMMETRY = 1e-14
_TRIANGLE, _BANDS, _ROWS = np.arange(3)
"""How a Laplacian is stored. For each plain integer, numba would compile `_gap` again."""

# Sums may be reordered, but NaN keeps its meaning.
_compiled = cached(error_model="numpy", fastmath={"reassoc", "contract"})


@_compiled
def replay(
    initial: Floats, steps: Integers, outputs: Integers, inputs: Floats, lanes: int
) -> Floats:
    """Run a `Program` on `lanes` rows of inputs at a time."""
    results, values = np.empty((len(inputs), len(outputs))), np.empty((len(initial), lanes))
    for register in range(len(initial)):
        values[register] = initial[register]
    for start in range(0, len(inputs), lanes):
        used = min(lanes, len(inputs) - start)
        for j in range(used):
            for i in range(inputs.shape[1]):
                values[i, j] = inputs[start + j, i]
        for k in range(len(steps)):
            operation, target, a, b = steps[k, 0], steps[k, 1], steps[k, 2], steps[k, 3]
            if operation == MULTIPLY:
                for j in range(used):
                    values[target, j] = values[a, j] * values[b, j]
            elif operation == ADD:
                for j in range(used):
                    values[target, j] = values[a, j] + values[b, j]
            elif operation == SUBTRACT:
                for j in range(used):
                    values[target, j] = values[a, j] - values[b, j]
            elif operation == DIVIDE:
                for j in range(used):
                    values[target, j] = values[a, j] / values[b, j]
            elif operation == MINIMUM:
                for j in range(used):
                    values[target, j] = np.minimum(values[a, j], values[b, j])
            elif operation == POWER:
                for j in range(used):
                    values[target, j] = values[a, j] ** values[b, j]
            else:
                for j in range(used):
                    values[target, j] = np.log(values[a, j])
        for j in range(used):
            for i in range(len(outputs)):
                results[start + j, i] = values[outputs[i], j]
    return results


@_compiled
def swendsen_wang_gaps(
    phis: Floats, betas: Floats, lams: Floats, is_cut: Flags, start: Floats, tolerance: float
) -> Floats:
    """`is_cut` has a row for each edge and a column for each cut."""
    gaps, cuts = np.empty(len(phis)), uint64(len(start))
    half, everything = np.zeros((cuts, cuts)), uint64(phis.shape[1] - 1)
    for i in range(len(phis)):
        phi, r, g = phis[i], _table_r(lams[i]), _table_g(betas[i], is_cut)
        for s in range(cuts):
            for t in range(s + uint64(1)):
                agreeing = phi[s & t] * phi[everything ^ (s | t)]
                differing = phi[s & ~t] * phi[t & ~s] * g[s ^ t]
                half[s, t] = -r[s] * r[t] * agreeing * differing
            half[s, s] = (1 + half[s, s]) / 2
        gaps[i] = _gap(_TRIANGLE, half, np.empty((0, 0), np.uint32), r * g, start, tolerance)
    return gaps


@_compiled
def _table_r(lam: Floats) -> Floats:
    """For each cut, the root of the sum over its two sides of the product of their fields."""
    fields = np.ones(2 ** len(lam))
    for v in range(len(lam)):
        size = 2**v
        for s in range(size):
            fields[size + s] = fields[s] * lam[v]
    r = np.empty(len(fields) // 2)
    for s in range(len(r)):
        r[s] = math.sqrt(fields[s] + fields[-1 - s])
    return r


@_compiled
def _table_g(beta: Floats, is_cut: Flags) -> Floats:
    """For each cut, the root of the product of 1/beta over its edges."""
    g = np.ones(is_cut.shape[1])
    for edge in range(len(beta)):
        factor = 1 / math.sqrt(beta[edge])
        for s in range(len(g)):
            g[s] *= factor if is_cut[edge, s] else 1.0
    return g


@_compiled
def single_site_gaps(weights: Floats, betas: Floats, start: Floats, tolerance: float) -> Floats:
    """Of single-bond dynamics or, if `betas` has no columns, of Glauber dynamics."""
    gaps, states = np.empty(len(weights)), uint64(weights.shape[1])
    sites = round(math.log2(states))
    bands = np.zeros((sites + 1, weights.shape[1]))
    for i in range(len(weights)):
        weight, root = weights[i], np.sqrt(weights[i])
        for s in range(states):
            bands[sites, s] = 0
        for site in range(sites):
            bit = uint64(2**site)
            for block in range(uint64(0), states, bit + bit):
                for s in range(block, block + bit):
                    t = s + bit
                    total = betas[i, site] * weight[s] if betas.size else weight[s] + weight[t]
                    rate = 1 / (total * sites)
                    bands[site, s] = -rate * root[s] * root[t]
                    bands[sites, s] += rate * weight[t]
                    bands[sites, t] += rate * weight[s]
        gaps[i] = _gap(_BANDS, bands, np.empty((0, 0), np.uint32), root, start, tolerance)
    return gaps


@_compiled
def listed_gaps(
    roots: Floats,
    chances: Floats,
    neighbours: Integers,
    there: Integers,
    back: Integers,
    start: Floats,
    tolerance: float,
) -> Floats:
    """Of any chain, from the root of its law and its chances. NaN where it is not reversible."""
    gaps, (states, width) = np.full(len(roots), np.nan), neighbours.shape
    laplacian = np.empty((states, width + 1))
    for i in range(len(roots)):
        root, chance, is_reversible = roots[i], chances[i], True
        for s in range(states):
            leaving = 0.0
            for k in range(width):
                ratio, forward = root[s] / root[neighbours[s, k]], chance[there[s, k]]
                laplacian[s, k] = -forward * ratio
                is_reversible &= abs(forward * ratio - chance[back[s, k]] / ratio) < ASYMMETRY
                leaving += forward
            laplacian[s, width] = leaving
        if is_reversible:
            gaps[i] = _gap(_ROWS, laplacian, neighbours, root, start, tolerance)
    return gaps


@_compiled
def _gap(
    form: int,
    laplacian: Floats,
    neighbours: Integers,
    root: Floats,
    start: Floats,
    tolerance: float,
) -> float:
    """Lanczos's method away from the null vector `root`, to a residual of `tolerance` * gap."""
    size, weight = len(root), _dot(root, root)
    diagonal, coupling = np.empty(MAX_STEPS), np.empty(MAX_STEPS)
    vector, following = np.zeros(size), start.copy()
    length, below = _deflate(following, root, weight), 0.0
    for k in range(MAX_STEPS):
        vector, following = following, vector
        scale = 1 / length
        for s in range(size):
            vector[s] *= scale
            following[s] *= -length
        if form == _TRIANGLE:
            _add_by_triangle(laplacian, vector, following)
        elif form == _BANDS:
            _add_by_bands(laplacian, vector, following)
        else:
            _add_by_rows(laplacian, neighbours, vector, following)
        diagonal[k] = along = _dot(vector, following)
        for s in range(size):
            following[s] -= along * vector[s]
        coupling[k] = length = _deflate(following, root, weight)
        if not math.isfinite(length):
            break
        if k % STEPS_A_TEST == STEPS_A_TEST - 1 or length < tolerance:
            value: float = _lowest(diagonal[: k + 1], coupling, below)
            if value == below:
                value = _lowest(diagonal[: k + 1], coupling, 0.0)
            residual = length * _last_entry(diagonal[: k + 1], coupling, value)
            if residual <= max(tolerance * value, FLOOR):
                return value
            # From afar a cluster of eigenvalues takes dozens of Laguerre's steps, from here few.
            below = value - residual if residual < value else 0.0
    return math.nan


@_compiled
def _add_by_triangle(half: Floats, vector: Floats, result: Floats) -> None:
    """The Laplacian is the lower triangle `half` plus its transpose. Four rows go at once."""
    for s in range(0, len(vector), 4):
        a, b, c, d = uint64(s), uint64(s + 1), uint64(s + 2), uint64(s + 3)
        at_a, at_b, at_c, at_d = vector[a], vector[b], vector[c], vector[d]
        to_a = to_b = to_c = to_d = 0.0
        for t in range(uint64(s + 4)):
            to_a += half[a, t] * vector[t]
            to_b += half[b, t] * vector[t]
            to_c += half[c, t] * vector[t]
            to_d += half[d, t] * vector[t]
            from_a_and_b = half[a, t] * at_a + half[b, t] * at_b
            result[t] += from_a_and_b + half[c, t] * at_c + half[d, t] * at_d
        result[a] += to_a
        result[b] += to_b
        result[c] += to_c
        result[d] += to_d


@_compiled
def _add_by_bands(bands: Floats, vector: Floats, result: Floats) -> None:
    """Row k has the entries that lie 2^k from the diagonal, and the last row has the diagonal."""
    size, sites = uint64(len(vector)), len(bands) - 1
    for s in range(size):
        result[s] += bands[sites, s] * vector[s]
    for site in range(sites):
        offset = uint64(2**site)
        for s in range(size - offset):
            result[s] += bands[site, s] * vector[s + offset]
        for s in range(size - offset):
            result[s + offset] += bands[site, s] * vector[s]


@_compiled
def _add_by_rows(rows: Floats, neighbours: Integers, vector: Floats, result: Floats) -> None:
    """A row has an entry for each neighbour, and then the diagonal."""
    width = neighbours.shape[1]
    for s in range(len(vector)):
        total = rows[s, width] * vector[s]
        for k in range(width):
            total += rows[s, k] * vector[neighbours[s, k]]
        result[s] += total


@_compiled
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for s in range(len(first)):
        total += first[s] * second[s]
    return total


@_compiled
def _deflate(vector: Floats, root: Floats, weight: float) -> float:
    """Remove the part along `root`, and return the length that is left."""
    along = _dot(vector, root) / weight
    for s in range(len(vector)):
        vector[s] -= along * root[s]
    return math.sqrt(_dot(vector, vector))


@_compiled
def _lowest(diagonal: Floats, coupling: Floats, x: float) -> float:
    """The lowest eigenvalue of a tridiagonal matrix, by Laguerre's method from x upwards.

    It is x itself if that is not below every eigenvalue.
    """
    order = len(diagonal)
    for _ in range(100):
        # The pivots of the matrix less x multiply to its determinant. `slope` and `bend` are a
        # pivot's two derivatives over itself; the sums are of 1/(eigenvalue - x) and its square.
        link = slope = bend = first_sum = second_sum = 0.0
        for j in range(order):
            pivot = diagonal[j] - x - link
            if pivot <= 0:
                return x
            inverse = 1 / pivot
            slope, bend = (link * slope - 1) * inverse, link * (bend - 2 * slope**2) * inverse
            first_sum -= slope
            second_sum += slope**2 - bend
            link = coupling[j] ** 2 * inverse
        # Close eigenvalues make this difference cancel, and too small a one would overshoot.
        spread = max(order * second_sum - first_sum**2, 0.0) + 1e-12 * first_sum**2
        step = order / (first_sum + math.sqrt((order - 1) * spread))
        x += step
        if step < 1e-15 * x:
            break
    return x


@_compiled
def _last_entry(diagonal: Floats, coupling: Floats, value: float) -> float:
    """Of the unit eigenvector. It decays, so the recurrence is stable from the end backwards."""
    entry, after, norm = 1.0, 0.0, 1.0
    for j in range(len(diagonal) - 1, 0, -1):
        before = ((value - diagonal[j]) * entry - coupling[j] * after) / coupling[j - 1]
        entry, after = before, entry
        norm += entry**2
    return 1 / math.sqrt(norm)
