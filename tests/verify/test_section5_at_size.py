"""Section 5's bounds earn a pass only where a law could have violated them."""

from dataclasses import replace

import numpy as np
import pytest
from flint import fmpq

from exact import Model
from exact.models.graph import Graph
from verify import check
from verify.catalogue import built_in
from verify.claims.feng_guo_wang.section5_at_size import strip
from verify.claims.feng_guo_wang.section5_influences import stated_zeta
from verify.sweeps.levels import LEVELS

IDS = ["lemma-5.3", "lemma-5.4", "remark-5.5"]


def result_of(claim, **options):
    return check(claim, level="quick", jobs=1, **options)[claim.id]


@pytest.mark.parametrize("id", IDS)
def test_no_law_could_violate_the_bounds_on_the_small_graphs_alone(id):
    claim = built_in()[id]
    small, _ = claim.over
    result = result_of(replace(claim, over=(small,)))
    assert result.verdict == "vacuous"
    assert result.instances > 0


@pytest.mark.parametrize("id", IDS)
def test_the_large_graphs_earn_a_pass_and_say_that_they_were_searched(id):
    claim = built_in()[id]
    _, large = claim.over
    result = result_of(replace(claim, over=(large,)), seed=3)
    assert (result.verdict, result.vacuous_instances) == ("holds", 0)
    assert list(result.evidence) == ["certified"]
    assert "that a search found" in result.coverage


@pytest.mark.parametrize("level", ["standard", "deep"])
def test_every_large_graph_has_room_for_a_violation_and_uneven_fields(level):
    _, large = built_in()["remark-5.5"].over
    for x in large.cases(LEVELS[level], 0):
        assert x.m - 1 > stated_zeta(min(x.eta), x.graph.max_degree), str(x)
        assert len(set(x.lam)) > 2


def test_edges_that_are_out_of_reach_earn_nothing():
    stars = Graph(160, [(v - v % 4, v) for v in range(160) if v % 4])
    result = result_of(built_in()["remark-5.5"], model=Model(stars, beta=9, lam="1/100"))
    assert result.verdict == "vacuous"


@pytest.mark.parametrize(
    ("graph", "beta", "lam", "verdict"),
    [
        ("grid:2x20", 9, "1/100", "holds"),
        ("grid:2x20", 9, "1/2", "vacuous"),
        ("grid:2x20", "1e300", "1e-300", "holds"),
        ("grid:2x20", 1 + fmpq(1, 10**30), 1 - fmpq(1, 10**400), "vacuous"),
        ("grid:2x20", 9, 1, "skipped"),
        ("grid:2x20", "1/2", "1/2", "skipped"),
        ("torus:20x20", 9, "1/100", "skipped"),
    ],
)
def test_a_users_narrow_model_is_searched(graph, beta, lam, verdict):
    result = result_of(built_in()["remark-5.5"], model=Model(graph, beta=beta, lam=lam))
    assert result.verdict == verdict, result.reason


def test_a_users_model_is_searched_only_if_it_is_too_large_for_all_pinnings():
    claim = built_in()["lemma-5.4"]
    assert result_of(claim, model=Model("star:4", beta=2, lam="1/2")).coverage == "your model"
    wide = result_of(claim, model=Model("torus:9x9", beta=2, lam="1/2"))
    assert "Use a narrower" in wide.reason


def test_growth_is_measured_at_the_quickest_level():
    result = result_of(built_in()["remark-5.5/growth"])
    assert result.verdict == "holds"
    assert "3.0000, 3.0000. Remark 5.5 allows 1109, 1967" in result.measurements[1]


@pytest.mark.parametrize("degree", range(3, 13))
def test_a_strip_has_its_degree_and_begins_with_a_path(degree):
    graph = strip(degree, 40)
    assert graph.max_degree == np.median(graph.degrees) == degree
    assert graph.edges[:39].tolist() == [[v, v + 1] for v in range(39)]
