"""Identities that hold on any graph, for couplings and fields of any sign.

Given the other spins, s_v has mean tanh(H_v + sum J s_u). So the difference has mean 0, and still
has when multiplied by any function of the others. In the same way, given a connected component up
to flipping all of it, which way it points has mean tanh(sum H_v s_v).
"""

import math

import numpy as np
import scipy

from exact.base.numbers import Flags, Floats
from verify.auditing.residuals import Block, Sums, Test, Weights, chance_of_opposite
from verify.language.tails import smallest_of

VERTEX, EDGE, FLIP = "each vertex", "each edge", "flipping all spins"
SELDOM = 30
"""A phase seen in fewer effective samples does not show how long a visit to it lasts."""


class LocalLaws:
    """Each spin against its neighbours. A run that is stuck in one phase passes these."""

    def __init__(self, weights: Weights) -> None:
        self._weights, graph = weights, weights.model.graph
        self._ends = np.ascontiguousarray(graph.edges.T, np.intp)
        reach = float(abs(weights.couplings).sum(axis=1).max())
        self._couplings = Sums(
            "all couplings",
            2 * reach or 1,
            lambda _, high: f"spins follow their neighbours too {'much' if high else 'little'}",
            overlap=2,
        )
        self._fields = Sums(
            "all fields",
            2 * float(abs(weights.direction).max()),
            lambda _, high: (
                f"spins follow the field too {'much' if high else 'little'}"
                if weights.has_field
                else f"spins are 1 too {_often(high)}"
            ),
        )
        self._vertices = Sums(
            VERTEX,
            2,
            lambda v, high: f"vertex {graph.labels[v]} is 1 too {_often(high)} for its neighbours",
        )
        self._edges = Sums(
            EDGE,
            2,
            lambda e, high: f"the ends of edge {graph.edge_name(e)} agree too {_often(high)}",
            overlap=2,
        )
        on_edges = [self._couplings, self._edges] if reach else []
        self.sums = [self._fields, self._vertices, *on_edges]

    def see(self, block: Block) -> list[Floats]:
        """Returns the two pooled residuals of each sample."""
        direction, (u, v) = self._weights.direction, self._ends
        spins, pull = block.spins, block.pull
        residuals = 2 * block.flip
        variances = residuals * (2 - residuals)
        residuals *= spins
        pooled = [np.einsum("vr,vr->r", pull, residuals), direction @ residuals]
        by_vertex = variances.sum(axis=1)
        self._couplings.add(pooled[0].sum(), np.einsum("vr,vr,vr->", pull, pull, variances))
        self._fields.add(pooled[1].sum(), direction**2 @ by_vertex)
        self._vertices.add(residuals.sum(axis=1), by_vertex)
        ways = ((spins.take(a, axis=0), residuals.take(b, axis=0)) for a, b in ((u, v), (v, u)))
        for way in ways:
            self._edges.add(np.einsum("er,er->e", *way))
        return pooled

    def tests(self, time: float) -> list[Test]:
        self._edges.variance = self._vertices.variance[self._ends].sum(axis=0)
        return [sums.test(time) for sums in self.sums]

    def detectable(self, time: float, level: float) -> dict[str, float]:
        """A change x in a parameter shifts its sum by x times the variance, at first. But it may
        also freeze the spins, as exp(-2 x f) where f is their local field's slope in x."""
        fields, sizes = "fields" if self._weights.has_field else "stray_field", {}
        for kind, sums, most in (("couplings", self._couplings, 0.5), (fields, self._fields, 1)):
            if (variance := float(sums.variance[0])) > 0:
                decay = 2 * math.sqrt(variance / self._vertices.variance.sum())
                left = 1 - decay * sums.visible(time, level) / variance
                if left > math.exp(-decay * most):
                    sizes[kind] = -math.log(left) / decay
        return sizes


class Phases:
    """Which way each component points: whether most of its spins agree with `pattern`."""

    def __init__(self, weights: Weights, pattern: Floats) -> None:
        model = weights.model
        component = model.graph.components(model.log_beta != 0)
        first = np.unique(component, return_index=True)[1]
        votes = pattern.copy()
        votes[first] *= 1.5  # No ties.
        places = component, np.arange(model.n)
        self._votes, self._fields = (
            scipy.sparse.csr_array((values, places)) for values in (votes, weights.fields)
        )
        self._rows, self._least_lead = 0, np.full(len(first), np.inf)
        self._ups, self._leads = np.zeros((2, len(first)))

        def describe(c: int, _: bool) -> str:
            seen, due = (count[c] / self._rows for count in (self._ups, self._due()))
            part = f" connected to vertex {model.graph.labels[first[c]]}" * (len(first) > 1)
            way = "are 1" if (pattern > 0).all() else "agree with the middle sample"
            cause = "the run looks stuck in one phase: " if min(seen, 1 - seen) < 0.01 else ""
            return f"{cause}most spins{part} {way} in {seen:.1%} of the samples, not {due:.1%}"

        self.sums = Sums(FLIP, 2, describe)

    def see(self, block: Block) -> list[Floats]:
        """Returns the way that the components point in each sample, added up."""
        leads, flip = self._votes @ block.spins, chance_of_opposite(self._fields @ block.spins)
        ways = np.sign(leads)
        self._leads += leads.sum(axis=1)
        self._least_lead = np.minimum(self._least_lead, abs(leads).min(axis=1))
        self.sums.add(2 * (ways * flip).sum(axis=1), 4 * (flip * (1 - flip)).sum(axis=1))
        self._rows += ways.shape[1]
        self._ups += (ways > 0).sum(axis=1)
        return [ways.sum(axis=0)]

    def has_gap(self, time: float, visits: float) -> bool:
        seen, due = (np.append(ups, self._rows - ups) for ups in (self._ups, self._due()))
        return is_seldom_seen(seen, due, time, visits)

    def trapped(self) -> Flags:
        """The components that never turned, nor even went a quarter of the way there."""
        far = self._least_lead >= 0.75 * abs(self._leads) / self._rows + 2
        return np.asarray(far & (self._ups % self._rows == 0))

    def _due(self) -> Floats:
        return np.asarray(self._ups - self.sums.total / 2).clip(0, self._rows)


def is_seldom_seen(seen: Floats, due: Floats, time: float, visits: float) -> bool:
    """Whether some phase was seen clearly less than is due, even allowing for how many phases there
    are, and in fewer effective samples than `visits`."""
    short = due - seen > np.sqrt(due * time * (2 + 2 * np.log(len(due))))
    return bool((short & (seen < visits * time)).any())


class Movement:
    """How the spins change from each sample to the next."""

    def __init__(self, weights: Weights, *, of_edges: bool) -> None:
        self._graph = weights.model.graph
        self._ends = self._graph.edges[(weights.model.log_beta != 0) & of_edges].T
        self._edge_changes = np.zeros(self._ends.shape[1])
        self._last: Flags | None = None
        self._steps = 0
        self._changes, self._flips = np.zeros((2, self._graph.n))

    def see(self, block: Block) -> None:
        up = block.spins > 0
        joined = up if self._last is None else np.hstack([self._last, up])
        changed, (u, v) = joined[:, 1:] != joined[:, :-1], self._ends
        self._changes += changed.sum(axis=1)
        self._edge_changes += (changed[u] != changed[v]).sum(axis=1)
        self._flips += block.flip.sum(axis=1)
        self._steps += joined.shape[1] - 1
        self._last = up[:, -1:]

    def time(self) -> float:
        """The autocorrelation time of a chain that changes this few spins, even if it changed
        none. At worst, a sampler is taken to update one vertex between samples."""
        return float(
            np.clip(2 * self._flips.sum() / (self._changes.sum() + 1) - 1, 1, 2 * self._graph.n)
        )

    def has_laggard(self, ones: Floats | float, visits: float) -> bool:
        """Whether some spin changed too seldom to have found its mean, given its chance of 1."""
        return _changes_seldom(self._changes, ones, visits)

    def has_lagging_edge(self, agreements: Floats, visits: float) -> bool:
        """The same of whether an edge's ends agree, which flipping whole clusters may not alter."""
        return _changes_seldom(self._edge_changes, agreements, visits)

    def frozen(self) -> Test:
        """Far fewer changes than the slowest sampler would make, even if it were lazy."""
        changes, due = int(self._changes.sum()), float(self._flips.mean())
        finding = (
            f"the run is frozen: spins change {changes:,} times, where a single update a row would "
            f"make about {due:,.0f} changes. Are the couplings far too strong, as when β is used "
            "for J = log(β)/2, or is one array saved in every row?"
        )
        p_value = float(scipy.special.pdtr(changes, due / 2)) if changes < due / 10 else 1.0
        return Test("frozen spins", p_value, finding)

    def periodic(self, time: float) -> Test:
        """A spin that had a chance f of being otherwise does as predicted with chance 1 - f."""
        surprise = np.where(self._changes == self._steps, self._flips, 0)
        v = int(surprise.argmax())
        finding = (
            f"the run does not mix: vertex {self._graph.labels[v]} flips between every two "
            "samples, as a free spin does in a Metropolis sweep"
        )
        return Test("periodic spins", smallest_of(2 * np.exp(-surprise / time)), finding)


def _changes_seldom(changes: Floats, chances: Floats | float, visits: float) -> bool:
    """An event that comes or goes c times is worth at most c / (4 p (1 - p)) samples."""
    return bool((changes + 1 < visits * 4 * chances * (1 - chances)).any())


def _often(is_high: bool) -> str:
    return "often" if is_high else "seldom"
