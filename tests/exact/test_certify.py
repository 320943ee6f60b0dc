from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from exact import strategies
from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.numbers import ends
from exact.certify import eigenvalue
from exact.certify.algebraic import Algebraic, algebraic_gap
from exact.certify.enclosure import Enclosure, _deflated, bounds_in_doubles, certified_gap
from exact.certify.named import certifiable
from exact.certify.precise import precise_gap
from exact.certify.rounding import UNIT
from exact.definitions.chains import CHAINS, PAPER_CHAINS, written_out
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.gaps import gap

PATH = Model("path:3", beta=2, lam="1/2")
TRIANGLE = Model(Graph(3, [(0, 1), (0, 2), (1, 2)]), beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
SMALL_GRAPHS = strategies.graphs(max_vertices=4, min_edges=1, max_edges=3)
ORDINARY = strategies.models(SMALL_GRAPHS)
CORNERS = strategies.models(
    SMALL_GRAPHS,
    beta=st.sampled_from(["1e12", "1.000000001", "1e200", "7/3", 1]),
    lam=st.sampled_from(["1e-9", "0.999999999", "1e-200", "2/5", 1]),
)
MODELS = ORDINARY | CORNERS
NAMES = st.sampled_from(list(PAPER_CHAINS))


def fraction(value):
    return Fraction(int(value.p), int(value.q))


def eigenvalues_below(model, name, bound):
    """Of I - P as defined, exactly: the sign changes of its characteristic polynomial there."""
    matrix = written_out(model, name, arithmetic="rational").matrix.dense()
    shift = 1 - fmpq(*bound.as_integer_ratio())
    polynomial = fmpq_mat((matrix - shift * np.eye(len(matrix), dtype=object)).tolist()).charpoly()
    signs = np.array([c > 0 for c in polynomial.coeffs() if c])
    return np.count_nonzero(signs[1:] != signs[:-1])


def assert_encloses(model, name, lower, upper):
    if lower == upper:
        assert algebraic_gap(model, name) == fmpq(*lower.as_integer_ratio())
    elif len(written_out(model, name, arithmetic="rational").law) > 1:
        assert eigenvalues_below(model, name, lower) <= 1 < eigenvalues_below(model, name, upper)


def gap_by_mpmath(model, name, digits):
    with ctx.workdps(digits + 20), mpmath.workdps(digits):
        matrix = written_out(model, name, arithmetic="ball").matrix.dense()
        rows = [[mpmath.mpf(arb(x).mid().str(digits, radius=False)) for x in row] for row in matrix]
        symmetric = mpmath.matrix((np.array(rows) * np.array(rows).T).tolist()).apply(mpmath.sqrt)
        return Fraction(str(1 - sorted(mpmath.eigsy(symmetric, eigvals_only=True))[-2]))


@given(MODELS, st.sampled_from([name for name in PAPER_CHAINS if not name.startswith("sw")]))
def test_a_single_site_kernel_is_the_definition(model, name):
    defined, source = written_out(model, name, arithmetic="rational"), certifiable(model, name)
    kernel = source.kernel("rational")
    assert kernel.matrix().tolist() == defined.matrix.dense().tolist()
    assert kernel.law.tolist() == defined.law.tolist()
    laplacian = fmpq_mat((np.diag(kernel.escape) - kernel.moves).tolist())
    assert source.classes == len(kernel.law) - laplacian.rank()


@given(MODELS)
def test_the_kernel_on_cuts_is_the_definition_lumped(model):
    matrix = written_out(model, "sw", arithmetic="rational").matrix.dense()
    lumped = (matrix + matrix[:, ::-1])[: len(matrix) // 2, : len(matrix) // 2]
    assert certifiable(model, "sw").kernel("rational").matrix().tolist() == lumped.tolist()


@given(MODELS, NAMES)
def test_doubles_have_no_more_roundings_than_claimed(model, name):
    exact, rounded = (certifiable(model, name).kernel(kind) for kind in ("rational", "float"))
    assert np.count_nonzero(rounded.moves, axis=1).max() <= rounded.terms
    truths, doubles = np.append(exact.law, exact.moves), np.append(rounded.law, rounded.moves)
    for truth, double in zip(map(fraction, truths), map(Fraction, doubles), strict=True):
        assert (
            abs(double - truth) <= rounded.roundings * Fraction(UNIT) * truth + Fraction(2) ** -1000
        )


@pytest.mark.parametrize("name", PAPER_CHAINS)
@given(MODELS)
def test_bounds_enclose_the_gap_tightly(name, model):
    bounds = certified_gap(model, name)
    assert bounds.relative_width < 1.2e-10
    assert_encloses(model, name, bounds.lower, bounds.upper)


@given(MODELS, NAMES, st.sampled_from([10, 53, 150]))
def test_precise_gap_has_the_bits_asked_for(model, name, bits):
    lower, upper = map(fraction, ends(precise_gap(model, name, bits)))
    assert (upper - lower) * 2**bits <= upper + lower
    assert_encloses(model, name, lower, upper)


@pytest.mark.parametrize("name", PAPER_CHAINS)
@pytest.mark.parametrize(("coupling", "field"), [("0.4", "0.3"), (12, "-0.1"), ("1e-9", "1e-3")])
def test_couplings_and_fields_against_mpmath(name, coupling, field):
    model = Model("path:3", coupling=coupling, field=field)
    bounds = certified_gap(model, name)
    assert bounds.lower < gap_by_mpmath(model, name, 60) < bounds.upper
    assert bounds.relative_width < 1e-10


def test_mixed_signs_and_inconsistent_fields():
    model = Model("complete:3", coupling=[-1, "0.5", 2], field=[1, -2, 0])
    bounds = certified_gap(model, "glauber-ising")
    assert bounds.lower < gap_by_mpmath(model, "glauber-ising", 40) < bounds.upper
    with pytest.raises(InputError, match="antiferromagnetic"):
        certified_gap(model, "sw")


@pytest.mark.parametrize(
    ("name", "on_path", "on_triangle"),
    [
        ("sw", 0.770673218911, 0.6140908028),
        ("sw-cluster", 0.770673218911, 0.6140908028),
        ("single-bond", 0.385825923528, 0.2195723463),
        ("glauber-ising", 0.201950755736, 0.0939531836),
        ("glauber-cluster", 55 / 112, 0.2816364618),
        ("glauber-subgraph", 11 / 28, 0.0694061875),
        ("glauber-grand", 11 / 28, 0.0694061875),
    ],
)
def test_reference_gaps(name, on_path, on_triangle):
    for model, value, digits in ((PATH, on_path, 1e-12), (TRIANGLE, on_triangle, 1e-10)):
        bounds = certified_gap(model, name)
        answers = [method(model, name) for method in (gap, precise_gap, algebraic_gap)]
        answers += [bounds.lower, bounds.upper]
        assert list(map(float, answers)) == pytest.approx([value] * 5, abs=digits)


@pytest.mark.parametrize(
    ("model", "name", "gap"),
    [
        (Model("path:2", beta="1e20"), "glauber-ising", fmpq(1, 10**20 + 1)),
        (Model("path:2", beta=999999), "glauber-ising", fmpq(1, 10**6)),
        (Model("path:3", beta=2, lam=["1/2", 1, "1/2"]), "glauber-grand", fmpq(0)),
        (Model("path:3", beta=2), "glauber-subgraph", fmpq(1)),
        (Model(Graph(1), beta=2, lam=3), "glauber-ising", fmpq(1)),
        (Model(Graph(1), beta=2, lam=3), "sw", fmpq(1)),
        (Model(Graph(4), beta=2, lam=3), "sw", fmpq(1)),
        (Model("path:2", beta=2, lam=2), "sw", fmpq(7, 9)),
        (Model("path:2", beta=2), "sw", fmpq(3, 4)),
        (Model("path:2", beta=2), "glauber-cluster", fmpq(1)),
        (Model("complete:3", beta=6), "sw", fmpq(143, 288)),
        (Model("complete:3", beta=11), "sw", fmpq(651, 1331)),
        (Model("complete:3", beta=12), "sw", fmpq(1127, 2304)),
        (Model("complete:3", beta="11/10"), "sw", fmpq(1263, 1331)),
        (Model("complete:3", beta="11/10", lam="2/3"), "sw", fmpq(82057, 86515)),
        (PATH, "glauber-cluster", fmpq(55, 112)),
        (PATH, "glauber-grand", fmpq(11, 28)),
    ],
)
def test_rational_gaps(model, name, gap):
    bounds = certified_gap(model, name)
    assert bounds.lower <= fraction(gap) <= bounds.upper
    assert bounds.relative_width < 1e-10
    lower, upper = ends(precise_gap(model, name))
    assert lower <= gap <= upper
    assert algebraic_gap(model, name) == gap


def test_an_eigenvalue_repeated_eight_times():
    model = Model(Graph(8), beta=2)
    bounds = certified_gap(model, "glauber-ising")
    assert bounds.lower < Fraction(1, 8) < bounds.upper < bounds.lower + Fraction(1, 10**11)


def test_deleting_an_edge_can_lower_the_gap():
    square = [(0, 1), (1, 2), (2, 3), (0, 3)]
    gaps = [certified_gap(Model(Graph(4, e), beta=7), "sw") for e in (square, [*square, (0, 2)])]
    assert [float(x.lower) for x in gaps] == pytest.approx([0.482030884533, 0.484381326674], 1e-11)


@pytest.mark.parametrize(("graph", "beta"), [("complete:12", "1e5"), ("complete:7", "1e20")])
def test_large_beta_does_not_overflow(graph, beta):
    bounds = certified_gap(Model(graph, beta=beta), "sw")
    assert [float(bounds.lower), float(bounds.upper)] == pytest.approx([0.5, 0.5], abs=1e-10)


def test_coupling_1000():
    model = Model("path:2", coupling=1000)
    with ctx.workprec(200):
        truth = 1 / (1 + arb(2000).exp())
    bounds = certified_gap(model, "glauber-ising")
    assert bounds.ball.contains(truth)
    assert bounds.relative_width < 1e-10
    assert precise_gap(model, "glauber-ising", 100).contains(truth)


def test_a_tiny_gap_on_256_states():
    """With no field, Glauber's gap on a ring is (1 - tanh 2J) / n."""
    bounds = certified_gap(Model("cycle:8", beta="1e20"), "glauber-ising")
    assert bounds.lower < Fraction(2, 8 * (10**40 + 1)) < bounds.upper
    assert bounds.relative_width < 1e-10


def test_a_tiny_gap_out_of_reach_is_plainly_wide():
    for model in Model("cycle:11", beta="1e20"), Model("path:2", coupling="1e300"):
        bounds = certified_gap(model, "glauber-ising")
        assert bounds.lower == 0 < bounds.upper < 1e-10
        assert bounds.relative_width == 1


@pytest.mark.parametrize("solve", [certified_gap, precise_gap, algebraic_gap])
def test_refusals(solve):
    with pytest.raises(TooLarge, match="the limit is"):
        solve(Model("complete:40", beta=2), "sw")
    with pytest.raises(InputError, match="has none"):
        solve(Model(Graph(2), beta=2), "single-bond")


def test_an_exact_gap_needs_rational_weights():
    with pytest.raises(InputError, match="irrational"):
        algebraic_gap(Model("path:2", coupling=1), "sw")


def plant(monkeypatch, estimate):
    monkeypatch.setattr(
        eigenvalue, "_estimates", lambda matrix: [estimate(np.linalg.eigh(matrix)[1])]
    )


@pytest.mark.parametrize(
    "estimate",
    [
        lambda vectors: vectors[:, 1],
        lambda vectors: vectors[:, 0] + 1e-5 * vectors[:, -1],
        lambda vectors: vectors[:, 0] * np.nan,
        lambda vectors: vectors[:, 0] * 1e-170,
    ],
)
def test_a_wrong_estimate_is_not_certified(monkeypatch, estimate):
    plant(monkeypatch, estimate)
    with pytest.raises(Undecided):
        certified_gap(TRIANGLE, "glauber-ising")


@pytest.mark.parametrize("noise", np.logspace(-9, -6.75, 10))
def test_a_slightly_wrong_estimate_never_gives_wrong_bounds(monkeypatch, noise):
    plant(monkeypatch, lambda vectors: vectors[:, 0] + noise * vectors[:, -1])
    bounds = bounds_in_doubles(certifiable(TRIANGLE, "glauber-ising").kernel("float"))
    assert_encloses(TRIANGLE, "glauber-ising", *map(fraction, bounds))


@given(MODELS, NAMES)
def test_a_sparse_kernel_gives_bounds_as_narrow_as_a_dense_one(model, name):
    kernel = certifiable(model, name).kernel("float")
    if len(kernel.law) > 2 and kernel.escape.any():
        lower, upper = bounds_in_doubles(replace(kernel, moves=csr_array(kernel.moves)))
        assert_encloses(model, name, fraction(lower), fraction(upper))
        assert upper - lower < fmpq(1, 10**11)


@pytest.mark.parametrize("name", ["glauber-cluster", "single-bond", "glauber-subgraph"])
def test_a_sparse_factor_is_found_below_the_gap_and_not_above(name):
    model = Model("grid:2x4", beta=np.linspace(1.5, 6, 10), lam=np.linspace(0.2, 0.9, 8))
    kernel = certifiable(model, name).sparse_kernel()
    matrix, estimate = _deflated(kernel, 2 * np.sqrt(kernel.law)), gap(model, name)
    assert matrix.slack_below(estimate * (1 - 1e-9)) < 1e-11
    assert matrix.slack_below(estimate * (1 + 1e-9)) is None


@given(st.fractions(0, 2), st.fractions(1, 10), st.integers(1, 400))
def test_rounding_is_outward_and_short(lower, mantissa, exponent):
    width = mantissa / 10**exponent
    bounds = Enclosure.around(*(fmpq(*x.as_integer_ratio()) for x in (lower, lower + width)))
    assert bounds.lower <= lower < lower + width <= bounds.upper <= bounds.lower + width * 9 / 8
    assert 10 ** (exponent + 3) % bounds.lower.denominator == 0


@given(MODELS, NAMES)
def test_the_exact_gap_is_the_gap(model, name):
    gap, bounds = algebraic_gap(model, name), certified_gap(model, name)
    if isinstance(gap, Algebraic):
        assert_encloses(model, name, *map(fraction, ends(gap.ball(100))))
    else:
        assert bounds.lower <= fraction(gap) <= bounds.upper
        matrix = written_out(model, name, arithmetic="rational").matrix.dense()
        assert gap == 1 or fmpq_mat(matrix.tolist()).charpoly()(1 - gap) == 0


@pytest.mark.parametrize("lam", [1, "1/2", [3, 2, 9, "5/4"], ["1/2", 1, "1/3", "1/9"]])
@pytest.mark.parametrize("beta", [1, [1, 1, 7, 1], [2, 1, 4, "1e6"], "1.000001"])
def test_the_grand_model_has_its_gap_as_defined(beta, lam):
    model = Model("cycle:4", beta=beta, lam=lam)
    values = np.linalg.eigvals(written_out(model, "glauber-grand").matrix.dense()).real
    expected = pytest.approx(1 - np.sort([0, *values])[-2], abs=1e-9)
    assert gap(model, "glauber-grand") == expected
    for method in (certified_gap, precise_gap):
        assert float(method(model, "glauber-grand")) == expected


def test_a_tie_on_81_states_and_a_near_miss():
    beta, lam = [2, 3, 4, "11/7"], ["1/2", "1/3", "3/4", "2/9"]
    as_defined = replace(CHAINS["glauber-grand"], name="with no fast path")
    grand = algebraic_gap(Model("cycle:4", beta=beta, lam=lam), as_defined)
    subgraph = algebraic_gap(Model("cycle:4", beta=beta, lam=lam), "glauber-subgraph")
    assert grand.compare(subgraph) == subgraph.compare(grand) == 0
    hair = fmpq(1, 10**60)
    assert (grand.compare(subgraph + hair), grand.compare(subgraph - hair)) == (-1, 1)


def test_arithmetic_with_rationals():
    gap = algebraic_gap(TRIANGLE, "sw")

    def formula(x):
        return (3 - fmpq(2, 7) / (x - 1) * -5) / 4 + 1

    with ctx.workprec(200):
        assert formula(gap).ball(100).overlaps(formula(gap.ball(100)))
    assert formula(gap).ball(100).rel_accuracy_bits() >= 99
    assert (1 / (fmpq(1) / gap)).compare(gap) == (fmpq(1, 2) * (2 + gap) * 2 - 2).compare(gap) == 0
    assert [gap.compare(x) for x in (0, fmpq(614, 1000), fmpq(615, 1000), 1)] == [1, 1, -1, -1]
    assert gap * 0 == 0 / gap == 0


def test_conjugates_are_told_apart():
    gap = algebraic_gap(PATH, "sw")
    conjugate = -gap.polynomial[1] / gap.polynomial[2] - gap
    assert (conjugate.polynomial % gap.polynomial).is_zero()
    assert (gap.compare(conjugate), conjugate.compare(gap)) == (-1, 1)
