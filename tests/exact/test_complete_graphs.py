import json
import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from flint import arb, arb_mat, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import exact
from exact import Model, TooLarge, Undecided
from exact.__main__ import app
from exact.definitions.chains import CHAINS
from exact.spectra import gaps
from exact.symmetry import complete
from exact.symmetry.complete import Complete

SIZES = st.integers(2, 7)
FERROMAGNETS = st.sampled_from([1, "1.000000001", "4/3", 3, "1e5", "1e20"])
BETAS = FERROMAGNETS | st.sampled_from(["1e-9", "1/2"])
LAMBDAS = st.sampled_from(["1e-30", "1/3", 1, "1.000000001", 5, "1e12"])


def both_ways(compute):
    """By the general methods, and by counts, which small graphs do not usually get."""
    general = compute()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(complete, "MIN_VERTICES", 2)
        return general, compute()


def critical(n):
    return Model(f"complete:{n}", beta=Fraction(n, n - 2))


def answer(command):
    result = CliRunner().invoke(app, [*command.split(), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("dynamics", gaps.ON_COMPLETE_GRAPHS, ids=str)
@given(SIZES, BETAS, FERROMAGNETS, LAMBDAS)
def test_sectors_give_what_the_general_methods_do(dynamics, n, beta, ferromagnetic, lam):
    n = min(n, 5) if dynamics.law.on_edges else n
    beta = ferromagnetic if dynamics.needs_ferromagnet else beta
    model = Model(f"complete:{n}", beta=beta, lam=lam)
    for top in (None, 1, 2, n, 11):
        general, by_sectors = both_ways(lambda top=top: exact.spectrum(model, dynamics, top))
        assert by_sectors == pytest.approx(general, abs=2e-12)
    for quantity in (exact.gap, exact.symmetric_gap):
        general, by_sectors = both_ways(lambda quantity=quantity: quantity(model, dynamics))
        assert by_sectors == pytest.approx(general, rel=1e-9, abs=0)


@given(SIZES, BETAS, LAMBDAS, st.booleans())
def test_counts_give_what_elimination_does(n, beta, lam, is_rational):
    model = Model(f"complete:{n}", beta=beta, lam=lam)
    if is_rational:
        general, by_counts = both_ways(lambda: exact.partition_function(model))
        assert by_counts == general
    else:
        model = Model(model.graph, coupling=model.log_beta[0], field=model.log_lam[0])

    def numbers():
        found = vars(exact.observables(model, [(0, 1), (1, 1)])).values()
        return np.hstack([exact.log_partition(model), exact.marginals(model), *found])

    general, by_counts = both_ways(numbers)
    assert by_counts == pytest.approx(general, rel=1e-9, abs=0)


def chances_of_one_set(n, beta, lam):
    """[a][i]: a class of a vertices sends i given ones to 1. phi comes from the rows' sums."""
    phi = [arb(1)]

    def chance(a, i):
        return lam**i * phi[i] * phi[a - i] / beta ** (i * (a - i))

    for a in range(1, n + 1):
        phi.append((1 - sum(math.comb(a, i) * chance(a, i) for i in range(1, a))) / (1 + lam**a))
    return [[chance(a, i) for i in range(a + 1)] for a in range(n + 1)]


@pytest.mark.parametrize(
    ("beta", "lam"), [(fmpq(64, 62), 1), (fmpq(11, 10), fmpq(9, 10)), (fmpq(3), fmpq(7))]
)
def test_the_spectrum_has_the_traces_of_the_matrix_and_its_square(beta, lam):
    """Tiny eigenvalues of the last sectors, with huge multiplicities, make up most of a trace."""
    n, comb = 64, math.comb
    with ctx.workprec(1000):
        to = chances_of_one_set(n, arb(beta), arb(lam))
        trace = sum(comb(n, a) * to[a][a] * to[n - a][0] for a in range(n + 1))
        of_square = sum(
            comb(n, a) * comb(a, i) * comb(n - a, j)
            * (to[a][i] * to[n - a][j] * to[i + j][i] * to[n - i - j][a - i])
            for a in range(n + 1) for i in range(a + 1) for j in range(n - a + 1)
        )  # fmt: skip
    values, counts = exact.spectrum(Model(f"complete:{n}", beta=beta, lam=lam), "sw", distinct=True)
    assert sum(counts) == 2**n
    assert (np.diff(values) < 0).all()
    assert values @ np.array(counts, float) == pytest.approx(float(trace), rel=1e-9)
    assert values**2 @ np.array(counts, float) == pytest.approx(float(of_square), rel=1e-9)


@pytest.mark.parametrize(
    ("n", "expected"), [(16, 0.5306047080), (64, 0.4601953744), (1024, 0.2967743422)]
)
def test_critical_symmetric_gaps(n, expected):
    assert exact.symmetric_gap(critical(n), "sw") == pytest.approx(expected, abs=1e-10)


def test_swendsen_wang_at_the_least_size_and_at_extremes():
    model = Model("complete:11", beta=2, lam="1/3")
    general = gaps.FAST_PATHS[CHAINS["sw"]](model, CHAINS["sw"])
    assert exact.spectrum(model, "sw", 70) == pytest.approx(general.spectrum(70), abs=1e-12)
    assert exact.gap(Model("complete:40", coupling="1e300"), "sw") == pytest.approx(0.5)
    assert exact.gap(Model("complete:40", coupling=1, field="-1e300"), "sw") == pytest.approx(1)


@pytest.mark.parametrize("coupling", ["1/40", "1/4"])
def test_tiny_glauber_gaps_keep_their_digits(coupling):
    n = 40
    with ctx.workprec(1500):
        up = [1 / (1 + (arb(fmpq(coupling)) * 2 * (n - 1 - 2 * a)).exp()) for a in range(n)]
        laplacian = arb_mat(n + 1, n + 1)
        for a in range(n):
            for x, y, rate in ((a, a + 1, (n - a) * up[a]), (a + 1, a, (a + 1) * (1 - up[a]))):
                laplacian[x, x] += rate / n
                laplacian[x, y] -= rate / n
        characteristic = laplacian.charpoly()
        found = exact.gap(Model(f"complete:{n}", coupling=coupling), "glauber-ising")
        signs = [characteristic(arb(found) * x) > 0 for x in (1e-30, 1 - 1e-11, 1 + 1e-11)]
    assert signs[0] == signs[1] != signs[2]


def test_a_gap_below_doubles_is_undecided():
    with pytest.raises(Undecided, match="positive but below"):
        exact.gap(Model("complete:2000", coupling="1/100"), "glauber-ising")


def test_a_hundred_thousand_vertices_need_no_edges():
    n = 100_000
    model = Model(f"complete:{n}", coupling=Fraction(1, 2 * n))
    assert n * exact.gap(model, "glauber-ising") == pytest.approx(1 / 2, rel=1e-4)
    assert exact.spectrum(model, "glauber-ising", 3) == pytest.approx([1, 1 - 0.5 / n, 1 - 1 / n])
    found = answer(f"observables --graph complete:{n} --coupling 1/{2 * n} --pair 0,1")
    assert n * found["magnetisation_variance"] == pytest.approx(2, rel=1e-4)
    assert found["pair_correlations"] == pytest.approx([exact.curie_weiss_moments(n, 0.5, 2)[2]])
    assert "edges" not in vars(model.graph)


@pytest.mark.parametrize("n", [513, 10_000, 100_000])
def test_every_sector_of_a_huge_graph_is_refused(n):
    model = Model(f"complete:{n}", coupling="1e-5")
    with pytest.raises(TooLarge, match="the limit is"):
        exact.gap(model, "sw")
    assert "edges" not in vars(model.graph)


def test_a_complete_graph_is_known_by_its_edges_and_exact_values(tmp_path):
    pairs = list(combinations("abcdefghijklmnopqrstuvwxyz", 2))[::-1]
    path = tmp_path / "graph.csv"
    path.write_text("source,target,beta\n" + "".join(f"{v},{u},1.25\n" for u, v in pairs))
    assert exact.gap(Model(path), "sw") == exact.gap(Model("complete:26", beta="5/4"), "sw")
    uneven = ["1.25"] * len(pairs)
    uneven[7] = "1.25000000000000000001"
    assert Complete.of(Model(pairs, beta=uneven)) is None
    assert Complete.of(Model(pairs[1:], beta=2)) is None


def test_the_commands():
    model = "--graph complete:32 --beta 32/30 --chain sw"
    symmetric = answer(f"gap {model} --symmetric")
    assert "gap" not in symmetric
    assert symmetric["symmetric_gap"] == pytest.approx(answer(f"gap {model}")["gap"])
    whole = answer(f"spectrum {model}")
    assert whole == answer(f"spectrum {model} --distinct")
    assert sum(whole["multiplicities"]) == 2**32
    top = answer(f"spectrum {model} --top 40")["eigenvalues"]
    counts = np.minimum(whole["multiplicities"][:9], 40)
    assert top == pytest.approx(np.repeat(whole["eigenvalues"][:9], counts)[:40])
