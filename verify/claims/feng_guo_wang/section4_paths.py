"""Section 4.1: the canonical paths of the grand model, built for every pair of configurations."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpq_mat

from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Integers, Number, vector
from exact.definitions.states import digits, numbered, odd, subsets
from exact.models.graph import Graph
from exact.proving import maximum, minimum
from exact.theory.canonical_paths import canonical_paths, decomposition, ones
from exact.theory.congestion import Paths
from verify.claims.feng_guo_wang.all_values import FREE, UNIFORM, up_to, with_fields
from verify.claims.feng_guo_wang.uneven import CHAIN, WEAK_CHAIN
from verify.language.comparison import at_most, equal, true
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_EACH_GRAPH = Models(GRAND_STATES, room=1 / 2, settings=1, limit=3**6)
ALL_PAIRS = (Models(GRAND_STATES, room=1 / 16, limit=3**6), _EACH_GRAPH)
"""The smallest graphs at every setting, and the rest at one."""

_PATH = on("path:3", beta=2, lam="1/2")
_TRIANGLE = on("complete:3", beta=2, lam="1/2")
_TIGHT = on("path:2", beta="1.000001", lam="1e-6")

NOTES = [
    Note(
        "Proof of Lemma 4.2",
        "That Z agrees with X in stage 1 wherever Z is not 1 is true only outside D, which is "
        "where it is needed. The second map is named φ′ and then defined as φ.",
    )
]


class _Steps:
    """Each step (Z, Z') of each path from X to Y, with its edge and the image U under (26)."""

    def __init__(self, graph: Graph, paths: Paths) -> None:
        self.paths, self.values, self.ones = paths, digits(graph.m, base=3), ones(graph)
        self.edge = np.searchsorted(
            3 ** np.arange(1, graph.m), abs(paths.target - paths.source), "right"
        )
        self.conflicts = self.ones[paths.start] ^ self.ones[paths.end]
        self.first_stage = self.ones[paths.source] != self.ones[paths.target]
        self.odd = odd(graph, self.values == 1).astype(np.int8)

    def sides(self) -> dict[str, Integers]:
        return {"Z": self.paths.source, "Z'": self.paths.target}

    def image(self, z: Integers) -> Integers:
        """Numbers add as their digits do, since `lemma-4.2/eq-26` finds each digit in range."""
        return self.paths.start + self.paths.end - z

    def excess(self, table: Integers, z: Integers) -> Integers:
        """A quantity at X and Y, less the same at U and Z."""
        x, y, u = self.paths.start, self.paths.end, self.image(z)
        return np.asarray(table[..., x] + table[..., y] - table[..., u] - table[..., z])


@lru_cache(maxsize=2)
def _steps(graph: Graph, wound: bool = True) -> _Steps:
    """A decoy mends the edges in their own order, with no winding."""
    return _Steps(graph, canonical_paths(graph) if wound else Paths.mending(graph.m, base=3))


@shared
def loads(x: ModelCase) -> Matrix:
    """Summed over a common denominator, which saves reducing a fraction at each step."""
    if x.is_free:
        weighed = canonical_paths(x.graph).loads(x.weights("grand"))
        return weighed.map(lambda values: values / x.z("grand") ** 2)
    numerators, denominator = fmpq_mat([x.law("grand").tolist()]).numer_denom()
    return canonical_paths(x.graph).loads(vector(numerators.entries())) / fmpq(denominator) ** 2


def moves_a_one(x: ModelCase, transitions: Matrix) -> Flags:
    """Whether the edge that changes is at 1 before or after."""
    sets = ones(x.graph)
    return np.asarray(sets[transitions.rows] != sets[transitions.columns])


@shared
def _relative_loads(x: ModelCase) -> tuple[Number, Number]:
    """The largest load over min{pi(Z), pi(Z')}, for the transitions of (24) and of (25)."""
    load, law = loads(x), x.law("grand")
    relative = load.values / law[np.array([load.rows, load.columns])]
    first_stage = moves_a_one(x, load)
    return maximum(relative[:, first_stage].flat), maximum(relative[:, ~first_stage].flat)


def _largest_ratio(x: ModelCase) -> float:
    """On one edge a transition is a whole path, so no law has a relative load or ratio above 1."""
    return 1 if x.m == 1 else math.inf


@claim(
    "lemma-4.2",
    "The grand model has canonical paths of length at most m that load no transition heavily.",
    r"\lvert\gamma_{XY}\rvert \le m,\quad \sum_{\gamma\ni(Z,Z')}w(\gamma)"
    r" \le \eta_{\min}^{-4}\min\{\pi_{\rm gm}(Z),\pi_{\rm gm}(Z')\}",
    where="Section 4.1",
    over=(with_fields(up_to(FREE, 2, 3, 3)), *ALL_PAIRS),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    equations=[24],
    constant=Constant(1, "large"),
    pins=[
        Pin(_PATH, "9/11", "81", "load"),
        Pin(CHAIN, "10850/7401", "130321", "load"),
        Pin(WEAK_CHAIN, "2201/1883", "256", "load"),
    ],
    decoys=[Decoy("0.999 times the bound", _TIGHT, factor=fmpq(999, 1000))],
)
def light_loads(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    yield true(canonical_paths(x.graph).longest <= x.m, "length")
    yield at_most(
        _relative_loads(x)[0], factor / minimum(x.eta) ** 4, "load", trivially=_largest_ratio(x)
    )


@claim(
    "lemma-4.2/eq-25",
    "A transition between 0 and 2 carries no more than the lesser of its two probabilities.",
    r"\sum_{\gamma\ni(Z,Z')}w(\gamma) \le \min\{\pi_{\rm gm}(Z),\pi_{\rm gm}(Z')\}",
    over=(with_fields(up_to(FREE, 2, 3, 3)), *ALL_PAIRS),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    equations=[25],
    pins=[
        Pin(_PATH, "7/11", "1"),
        Pin(CHAIN, "49220/66609", "1"),
        Pin(WEAK_CHAIN, "2895/3766", "1"),
    ],
    decoys=[Decoy("0.999 times the bound", _TIGHT, factor=fmpq(999, 1000))],
)
def second_stage_loads(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    yield at_most(_relative_loads(x)[1], factor, trivially=_largest_ratio(x))


@claim(
    "lemma-4.2/decomposition",
    "An edge set with 2k odd vertices splits into exactly k paths, and cycles.",
    over=Models(room=1 / 16, larger_room=2, settings=1, limit=2**10),
    assumes=[HAS_EDGES],
    decoys=[Decoy("paths alone", _TRIANGLE, cycles=False)],
)
def splitting(x: ModelCase, cycles: bool = True) -> Comparisons:
    ends = [set(pair) for pair in x.graph.edges.tolist()]
    for present, parity in zip(subsets(x.m).T, odd(x.graph, subsets(x.m)).T, strict=True):
        edges = np.flatnonzero(present).tolist()
        trails = [t for t in decomposition(x.graph, edges) if cycles or not t.is_cycle]
        facts = {
            "each edge once": sorted(e for t in trails for e in t.edges) == edges,
            "k paths": 2 * sum(not t.is_cycle for t in trails) == parity.sum(),
            "no vertex twice": all(
                len(set(t.vertices)) == len(t.vertices) - t.is_cycle for t in trails
            ),
            "joined up": all(
                [ends[e] for e in t.edges] == list(map(set, pairwise(t.vertices))) for t in trails
            ),
        }
        yield from (true(fact, f"{name}, edges {edges}") for name, fact in facts.items())


@claim(
    "lemma-4.2/stages",
    "Each path leads from X to Y one edge at a time: first those at 1 in just one of them, then "
    "the others in their order.",
    over=_EACH_GRAPH,
    assumes=[HAS_EDGES],
    decoys=[Decoy("the edges in their own order", _PATH, wound=False)],
)
def stages(x: ModelCase, wound: bool = True) -> Comparisons:
    steps = _steps(x.graph, wound)
    paths, first = steps.paths, steps.first_stage
    same = np.diff(paths.pair) == 0
    begins, ends = np.append(True, ~same), np.append(~same, True)
    changed = steps.values[:, paths.source] != steps.values[:, paths.target]
    yield equal(begins.sum(), paths.size * (paths.size - 1), "a path for each pair")
    yield true(
        np.all(paths.source == np.where(begins, paths.start, np.roll(paths.target, 1))), "joined up"
    )
    yield true(np.all(paths.target[ends] == paths.end[ends]), "ends at Y")
    yield true(np.all(numbered(changed) == 1 << steps.edge), "one edge at a time")
    yield true(np.all(first == steps.conflicts >> steps.edge & 1), "just the edges of D pass 1")
    in_order = ~first[1:] & (np.diff(steps.edge) > 0)
    yield true(np.all(in_order[same & ~first[:-1]]), "stage 2 comes last, in order")


@claim(
    "lemma-4.2/eq-26",
    "For each transition, X + Y − Z is a configuration that determines the pair whose path uses "
    "it. So is X + Y − Z′.",
    r"\varphi_{Z,Z'}(X,Y) = X+Y-Z \ \text{ is injective}",
    over=_EACH_GRAPH,
    assumes=[HAS_EDGES],
    equations=[26],
    decoys=[Decoy("only the edges at 1 of the image", _PATH, whole=False)],
)
def injection(x: ModelCase, whole: bool = True) -> Comparisons:
    steps = _steps(x.graph)
    paths, values = steps.paths, steps.values
    for name, z in steps.sides().items():
        u = values[:, paths.start] + values[:, paths.end] - values[:, z]
        yield true(0 <= u.min() <= u.max() <= 2, f"{name}: a configuration")
        image = numbered(u, base=3) if whole else numbered(u == 1)
        keys = np.sort(paths.transition * paths.size + image)
        yield true(np.diff(keys).all(), f"{name}: injective")


@claim(
    "lemma-4.2/recovery",
    "U + Z shows which edges each stage mends, and in stage 1 Z agrees with X outside D.",
    r"D = \{e : U(e)+Z(e)\in\{1,3\}\},\quad Z(e) = X(e)\ \text{ for } e\notin D"
    r"\text{ in stage 1}",
    over=_EACH_GRAPH,
    assumes=[HAS_EDGES],
    decoys=[Decoy("the edges in their own order", _PATH, wound=False)],
)
def recovery(x: ModelCase, wound: bool = True) -> Comparisons:
    steps = _steps(x.graph, wound)
    paths = steps.paths
    states = paths.start, paths.end, paths.source, steps.image(paths.source)
    start, end, z, u = (steps.values[:, state] for state in states)
    in_d = subsets(x.m)[:, steps.conflicts]
    untouched = ~in_d & steps.first_stage
    yield true(np.all(z[untouched] == start[untouched]), "Z agrees with X")
    yield true(np.all(in_d == np.isin(u + z, (1, 3))), "the edges of stage 1")
    yield true(np.all((~in_d & (start != end)) == ((u + z == 2) & (z != 1))), "those of stage 2")


@claim(
    "lemma-4.2/eq-27",
    "At each edge U and Z hold the two values of X and Y, so the edge factors cancel. So do the "
    "vertex factors, but for squares at the front of the winding and at the start of its cycle.",
    r"\frac{{\rm wt}(X)\,{\rm wt}(Y)}{{\rm wt}(U)\,{\rm wt}(Z)} = \eta_{\rm front}^{a}\,"
    r"\eta_{\rm start}^{b},\quad a,b\in\{-2,0,2\}",
    over=_EACH_GRAPH,
    assumes=[HAS_EDGES],
    equations=[27],
    decoys=[Decoy("nothing left at the start of a cycle", _TRIANGLE, at_start=False)],
)
def cancellation(x: ModelCase, at_start: bool = True) -> Comparisons:
    """Two numbers are known from their sum, which (26) keeps, and the sum of their squares."""
    steps = _steps(x.graph)
    spared = np.full((2**x.m, x.m, 3), -1, np.int8)
    for conflicts, present in enumerate(subsets(x.m).T):
        for trail in decomposition(x.graph, np.flatnonzero(present).tolist()):
            start = trail.vertices[0] if trail.is_cycle and at_start else -1
            spared[conflicts, trail.edges] = [(*pair, start) for pair in pairwise(trail.vertices)]
    *fronts, starts = spared[steps.conflicts, steps.edge].T
    vertices = np.arange(x.n)[:, None]
    for (name, z), front in zip(steps.sides().items(), fronts, strict=True):
        yield true(not steps.excess(steps.values**2, z).any(), f"{name}: edge values")
        powers = steps.excess(steps.odd, z)
        allowed = ((vertices == front) | (vertices == starts)) & (abs(powers) == 2)
        yield true(not powers[~allowed].any(), f"{name}: vertex factors")


@lru_cache(maxsize=2)
def _representatives(graph: Graph) -> list[tuple[str, bool, Integers]]:
    """X, Y, U and Z at one step for each monomial in p and eta that the ratio (27) can be."""
    steps, found = _steps(graph), []
    exponents = numbered(np.vstack([np.sign(steps.values), steps.odd]), base=5)
    for name, z in steps.sides().items():
        monomials = steps.excess(exponents, z)
        states = np.array([steps.paths.start, steps.paths.end, steps.image(z), z])
        for first in (True, False):
            stage = np.flatnonzero(steps.first_stage == first)
            chosen = stage[np.unique(monomials[stage], return_index=True)[1]]
            found.append((name, first, states[:, chosen]))
    return found


@claim(
    "lemma-4.2/eq-28",
    "The ratio is at most η_min⁻⁴ in stage 1, and exactly 1 in stage 2.",
    r"\frac{\pi_{\rm gm}(X)\pi_{\rm gm}(Y)}{\pi_{\rm gm}(U)\pi_{\rm gm}(Z)} \le \eta_{\min}^{-4}",
    over=(with_fields(up_to(FREE, 2, 4, 4)), *ALL_PAIRS),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    equations=[28],
    decoys=[Decoy("the power 3", _TRIANGLE, power=3)],
    pins=[Pin(WEAK_CHAIN, "16", "256", "Z: stage 1")],
)
def ratio(x: ModelCase, power: int = 4) -> Comparisons:
    for name, first_stage, states in _representatives(x.graph):
        start, end, u, z = x.law("grand")[states]
        ratios, bound = start * end / (u * z), 1 / minimum(x.eta) ** power
        if first_stage:
            yield at_most(ratios, bound, f"{name}: stage 1", trivially=_largest_ratio(x))
        else:
            yield equal(ratios, 1, f"{name}: stage 2")


@claim(
    "lemma-4.2/summation",
    "Summing (28) over the paths through a transition gives (24), since their images have total "
    "probability at most 1. The same holds with Z′ for Z.",
    r"\sum_{\gamma\ni(Z,Z')}w(\gamma) \le \eta_{\min}^{-4}\sum_{X,Y}\pi_{\rm gm}(Z)\,"
    r"\pi_{\rm gm}(\varphi_{Z,Z'}(X,Y)) \le \eta_{\min}^{-4}\pi_{\rm gm}(Z)",
    over=(
        with_fields(up_to(UNIFORM, 2, 3, 4)),
        Models(GRAND_STATES, room=1 / 16, settings=3, limit=3**5),
    ),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("no power of eta", _PATH, power=0)],
    pins=[
        Pin(WEAK_CHAIN, "1556/161", "256", "Z: by (28)"),
        Pin(CHAIN, None, "130321", "Z: by (28)"),
    ],
)
def summation(x: ModelCase, power: int = 4) -> Comparisons:
    steps, law, load = _steps(x.graph), x.law("grand"), loads(x)
    for (name, z), ends in zip(steps.sides().items(), (load.rows, load.columns), strict=True):
        images = Matrix.of(load.shape, steps.paths.source, steps.paths.target, law[steps.image(z)])
        largest = maximum(load.values / (law[ends] * images.values))
        yield at_most(largest, 1 / minimum(x.eta) ** power, f"{name}: by (28)")
        yield at_most(images.values, 1, f"{name}: by the injection")
