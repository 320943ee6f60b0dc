"""The Poisson equation of Glauber dynamics, against SciPy's conjugate gradients.

The baseline stores the symmetric Laplacian as CSR, written straight into its arrays, and uses
Jacobi's preconditioner. Direct solvers fill in on the cube, and are far slower at this size.
"""

import numpy as np
import scipy

from benchmarks.row import Baseline, Row
from exact.models.model import Model
from exact.stein.cube import set_sizes
from exact.stein.poisson import poisson_solution


def by_scipy(model, f):
    n, size = model.n, 2**model.n
    states = np.arange(size, dtype=np.int32)
    spins = [(2 * (states >> i & 1) - 1).astype(np.int8) for i in range(n)]
    logs = sum(field / 2 * spin for field, spin in zip(model.log_lam, spins, strict=True))
    for (u, v), log_beta in zip(model.graph.edges, model.log_beta, strict=True):
        logs += log_beta / 2 * (spins[u] * spins[v])
    root = np.exp((logs - logs.max()) / 2)
    root /= np.linalg.norm(root)
    columns = states[:, None] ^ np.append(0, 1 << np.arange(n)).astype(np.int32)
    ratio = root[columns] / root[:, None]
    entries = -ratio / (n * (1 + ratio**2))
    entries[:, 0] = diagonal = -np.einsum("ij,ij->i", entries[:, 1:], ratio[:, 1:])
    starts = np.arange(0, entries.size + 1, n + 1, dtype=np.int32)
    laplacian = scipy.sparse.csr_array((entries.ravel(), columns.ravel(), starts))
    jacobi = scipy.sparse.diags_array(1 / diagonal)
    solution, _ = scipy.sparse.linalg.cg(laplacian, root * (f - root**2 @ f), rtol=1e-12, M=jacobi)
    return solution / root - root @ solution


def side(solve, graph, coupling):
    def problem(graph):
        model = Model(graph, coupling=coupling, field=0.05)
        return model, np.abs(2.0 * set_sizes(model.n) / model.n - 1)

    def prepared():
        solve(*problem("grid:4x4"))
        model, f = problem(graph)
        return lambda: solve(model, f)[::101].copy()

    return prepared


def agree(ours, theirs):
    return np.abs(ours - theirs).max() < 1e-6 * np.abs(ours).max()


ROWS = [
    Row(
        "Poisson equation, 2^20 states: Glauber dynamics on grid:4x5",
        side(poisson_solution, "grid:4x5", 0.3),
        Baseline("CSR and scipy cg", side(by_scipy, "grid:4x5", 0.3)),
        agree=agree,
        speedup=2,
    )
]
