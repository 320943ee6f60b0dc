import numpy as np
import pytest
import scipy
from flint import fmpq
from hypothesis import given
from scipy.special import rel_entr

from exact.definitions.chains import written_out
from exact.models.model import Model
from exact.strategies import graphs, models
from exact.theory.divergences import kullback_leibler
from exact.theory.entropy import conditional_entropy, entropy_loss, hardest_start


def loss(nu, law, walk):
    return rel_entr(nu, law).sum() - rel_entr(nu @ walk, law @ walk).sum()


def test_conditional_entropy_is_the_mean_over_the_classes():
    rng = np.random.default_rng(0)
    law, f, known = rng.dirichlet(np.ones(12)), rng.random(12), np.arange(12) % 3 * 5
    f[known == 5] = f[0] = 0
    expected = sum(
        (law * f)[known == value].sum()
        * scipy.stats.entropy((law * f)[known == value], law[known == value])
        for value in (0, 10)
    )
    assert conditional_entropy(f, law, known) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "name", "against"),
    [
        (Model("path:2", beta=2), "glauber-ising", None),
        (Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"]), "glauber-ising", None),
        (Model("path:3", beta=5, lam="9/10"), "glauber-grand", None),
        (Model("complete:3", beta=4, lam="2/3"), "single-bond", "glauber-cluster"),
        (Model("complete:3", beta=4, lam="2/3"), "sw-cluster", "single-bond"),
    ],
)
def test_the_search_does_as_well_as_a_general_optimiser(model, name, against):
    exact, rounded = written_out(model, name, arithmetic="rational"), written_out(model, name)
    law, walk = rounded.law, rounded.down.dense()
    other = written_out(model, against).down.dense() if against else np.ones((len(law), 1))

    def ratio(nu):
        return loss(nu, law, walk) / loss(nu, law, other) if loss(nu, law, other) > 1e-6 else 9

    starts = np.random.default_rng(0).normal(0, 2, (3, len(law)))
    runs = (scipy.optimize.minimize(lambda y: ratio(scipy.special.softmax(y)), s) for s in starts)
    rival = written_out(model, against, arithmetic="rational").down if against else None
    found = hardest_start(exact.law, exact.down, rival)
    assert ratio(found.astype(float)) <= 1.001 * min(run.fun for run in runs)


@given(models(graphs(max_vertices=3, min_edges=1)))
def test_the_start_is_a_rational_law_and_as_hard_as_any_point_mass(model):
    walk = written_out(model, "glauber-cluster", arithmetic="rational")

    def share(nu):
        return float(entropy_loss(nu, walk.law, walk.down) / kullback_leibler(nu, walk.law))

    nu = hardest_start(walk.law, walk.down)
    points = np.identity(len(nu), dtype=object) * fmpq(1)
    assert nu.sum() == 1
    assert min(nu) >= 0
    assert share(nu) <= min(map(share, points)) + 1e-5


@pytest.mark.parametrize(("beta", "lam"), [("1e200", 1), (2, "1e-200"), ("1." + "0" * 99 + "1", 1)])
def test_laws_beyond_the_range_of_doubles_still_give_a_start(beta, lam):
    walk = written_out(
        Model("complete:3", beta=beta, lam=lam), "single-bond", arithmetic="rational"
    )
    nu = hardest_start(walk.law, walk.down)
    assert nu.sum() == 1
    assert any(nu != walk.law)
