"""Compiled loops over many small instances, where a call to numpy would cost more than the work.

The Laplacians are those of `exact.spectra.swendsen_wang` and `exact.spectra.single_site`. A gap is
NaN where Lanczos's method did not converge.
"""

import math

import numpy as np

from exact.base.compiler import cached
from exact.base.numbers import Floats, Integers
from exact.screening.operations import ADD, DIVIDE, MINIMUM, MULTIPLY, POWER, SUBTRACT
from exact.spectra.lanczos import FLOOR

MAX_STEPS = 400
STEPS_A_TEST = 3
ASYMMETRY = 1e-14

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
    phis: Floats, rs: Floats, gs: Floats, start: Floats, tolerance: float
) -> Floats:
    """From the tables phi, r and g of each instance."""
    gaps, cuts = np.empty(len(phis)), rs.shape[1]
    laplacian, dense, everything = np.empty((cuts, cuts)), np.empty((0, 0), np.uint32), 2 * cuts - 1
    for i in range(len(phis)):
        phi, r, g = phis[i], rs[i], gs[i]
        for s in range(cuts):
            for t in range(s + 1):
                both, differ = np.uint32(s & t), np.uint32(s ^ t)
                agreeing = phi[both] * phi[np.uint32(everything ^ (s | t))]
                differing = phi[np.uint32(s & differ)] * phi[np.uint32(t & differ)] * g[differ]
                laplacian[s, t] = -r[s] * r[t] * agreeing * differing
            laplacian[s, s] += 1
        gaps[i] = _gap(laplacian, dense, r * g, start, tolerance)
    return gaps


@_compiled
def single_site_gaps(weights: Floats, betas: Floats, start: Floats, tolerance: float) -> Floats:
    """Of single-bond dynamics or, if `betas` has no columns, of Glauber dynamics."""
    gaps, states = np.empty(len(weights)), weights.shape[1]
    sites = round(math.log2(states))
    laplacian, neighbours = np.empty((states, sites + 1)), np.empty((states, sites), np.uint32)
    for s in range(states):
        for site in range(sites):
            neighbours[s, site] = s ^ 2**site
    for i in range(len(weights)):
        weight, root = weights[i], np.sqrt(weights[i])
        for s in range(states):
            leaving = 0.0
            for site in range(sites):
                t = neighbours[s, site]
                total = betas[i, site] * weight[s & t] if betas.size else weight[s] + weight[t]
                rate = root[t] / (total * sites)
                laplacian[s, site] = -rate * root[s]
                leaving += rate * root[t]
            laplacian[s, sites] = leaving
        gaps[i] = _gap(laplacian, neighbours, root, start, tolerance)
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
    gaps, (states, width) = np.empty(len(roots)), neighbours.shape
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
        gaps[i] = _gap(laplacian, neighbours, root, start, tolerance) if is_reversible else np.nan
    return gaps


@_compiled
def _gap(
    laplacian: Floats, neighbours: Integers, root: Floats, start: Floats, tolerance: float
) -> float:
    """Lanczos's method away from the null vector `root`, to a residual of `tolerance` * gap."""
    size, weight = len(root), _dot(root, root)
    diagonal, coupling = np.empty(MAX_STEPS), np.empty(MAX_STEPS)
    vector, following = np.zeros(size), start.copy()
    length = _deflate(following, root, weight)
    for k in range(MAX_STEPS):
        vector, following = following, vector
        scale = 1 / length
        for s in range(size):
            vector[s] *= scale
            following[s] *= -length
        _add_product(laplacian, neighbours, vector, following)
        diagonal[k] = along = _dot(vector, following)
        for s in range(size):
            following[s] -= along * vector[s]
        coupling[k] = length = _deflate(following, root, weight)
        if not math.isfinite(length):
            break
        if k % STEPS_A_TEST == STEPS_A_TEST - 1 or length < tolerance:
            value: float = _lowest(diagonal[: k + 1], coupling)
            residual = length * _last_entry(diagonal[: k + 1], coupling, value)
            if residual <= max(tolerance * value, FLOOR):
                return value
    return math.nan


@_compiled
def _add_product(laplacian: Floats, neighbours: Integers, vector: Floats, result: Floats) -> None:
    """A row has an entry for each neighbour and then the diagonal, or else the lower triangle."""
    for s in range(len(vector)):
        total, own = 0.0, vector[s]
        if len(neighbours):
            width = neighbours.shape[1]
            for k in range(width):
                total += laplacian[s, k] * vector[neighbours[s, k]]
            total += laplacian[s, width] * own
        else:
            for t in range(s):
                total += laplacian[s, t] * vector[t]
                result[t] += laplacian[s, t] * own
            total += laplacian[s, s] * own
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
def _lowest(diagonal: Floats, coupling: Floats) -> float:
    """The lowest eigenvalue of a tridiagonal matrix, by Laguerre's method from 0 upwards."""
    order, x = len(diagonal), 0.0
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
