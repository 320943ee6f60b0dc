"""Each figure's rows, against values worked out in another way."""

import math
from dataclasses import replace

import networkx
import numpy as np
import pytest
from mpmath import mp

from exact import InputError, Model, TooLarge, Undecided, perfect_samples
from exact.definitions.chains import written_out
from exact.spectra.gaps import spectral
from figures import Context, make, models
from figures.plot import column, grouped
from verify.language.verdicts import Verdict

PATH = Model("path:3", beta=2, lam="1/2")


def rows_of(name, model, seed=0):
    return make(name, Context(model=model, seed=seed)).rows


def gap_by_definition(model, name):
    return 1 - np.sort(np.linalg.eigvals(written_out(model, name).matrix.dense()).real)[-2]


def test_gaps_at_the_model_itself():
    (row,) = [row for row in rows_of("gaps", PATH) if row["is_model"]]
    assert row == pytest.approx(
        {
            "lambda_max": 0.5,
            "is_model": True,
            "gap[glauber-grand]": 11 / 28,
            "gap[glauber-cluster]": 55 / 112,
            "gap[sw]": gap_by_definition(PATH, "sw"),
            "bound[lemma-4.1]": 1 / 1296,
            "bound[lemma-6.1]": 1 / 1296,
            "bound[lemma-6.2]": 1 / 12_960_000,
            "bound[lemma-7.1]": 55 / 448,
            "bound[remark-7.5]": gap_by_definition(PATH, "single-bond"),
        }
    )


def test_sweeps_keep_uneven_parameters_in_proportion():
    model = Model("path:3", beta=[2, 5], lam=["1/5", "4/5", "2/5"])
    sweeps = grouped(rows_of("chains", model), "parameter")
    assert [row["value"] for sweep in sweeps.values() for row in sweep if row["is_model"]] == [
        5,
        0.8,
    ]
    references = [
        (sweeps["beta_max"][-1], Model("path:3", beta=["23/4", 20], lam=["1/5", "4/5", "2/5"])),
        (sweeps["lambda_max"][0], Model("path:3", beta=[2, 5], lam=[0.005, 0.02, 0.01])),
    ]
    for row, reference in references:
        for name in ("sw", "single-bond", "glauber-cluster", "glauber-subgraph", "glauber-ising"):
            assert row[f"gap[{name}]"] == pytest.approx(gap_by_definition(reference, name))


@pytest.mark.parametrize("name", ["gaps", "distance", "congestion"])
def test_a_field_towards_spin_one_gives_the_same_data(name):
    swapped = make(name, Context(model=Model("path:3", beta=2, lam=2)))
    assert swapped.rows == rows_of(name, PATH)
    assert "λ = 2" in swapped.caption
    assert "swapped" in swapped.caption


def test_a_coupling_is_half_the_logarithm_of_beta():
    model = Model("path:3", coupling=math.log(2) / 2, field=-math.log(2) / 2)
    (row,) = [row for row in rows_of("gaps", model) if row["is_model"]]
    assert row["gap[glauber-cluster]"] == pytest.approx(55 / 112)


def test_a_chain_that_is_too_large_is_named_and_the_rest_are_kept():
    plot = make("gaps", Context(model=Model("complete:7", beta=1.5)))
    assert "too large: glauber-grand, glauber-cluster, single-bond" in plot.caption
    assert all(row["gap[sw]"] > 0 and row["bound[lemma-7.1]"] is None for row in plot.rows)


def test_a_gap_that_cannot_be_computed_loses_only_its_point(monkeypatch):
    def doubtful(model, name):
        if name.name == "glauber-ising" and model.log_beta.max() > 2:
            raise Undecided("too small")
        return spectral(model, name)

    monkeypatch.setattr(models, "spectral", doubtful)
    plot = make("chains", Context(model=PATH))
    assert "too small to compute for glauber-ising" in plot.caption
    assert [row["gap[glauber-ising]"] is None for row in plot.rows] == [
        row["value"] > math.exp(2) for row in plot.rows
    ]


def test_distances_are_those_of_matrix_powers():
    for name, rows in grouped(rows_of("distance", PATH), "chain").items():
        walk, true = written_out(PATH, name), grouped(rows, "curve")["true"]
        for row in true:
            power = np.linalg.matrix_power(walk.matrix.dense(), row["steps"])
            assert row["distance"] == pytest.approx(abs(power - walk.law).sum(axis=1).max() / 2)
        assert true[-1]["distance"] <= 1e-6 < true[-2]["distance"]


def test_bounds_on_the_distance_are_the_proofs():
    """On this path N = 2, m = 2, the margin is 1/4 and the rarest edge set has chance 3/22."""
    for row in grouped(rows_of("distance", PATH), "curve")["bound"]:
        glauber = 10**4 * 2**4 * 2**2 * 4 * math.log(22 / 3 / row["distance"] ** 2)
        expected = 40 * glauber + 1 if row["chain"] == "sw" else glauber
        assert row["steps"] == pytest.approx(expected, rel=1e-12)


def test_the_entropy_ratio_keeps_its_digits_next_to_one(plots):
    def g(x, p):
        return p * x * mp.log(x) - (p * x + 1 - p) * mp.log(p * x + 1 - p)

    functions = grouped(plots["ratio"].rows, "function")
    with mp.workdps(100):
        for row in functions["t"]:
            x, p = mp.mpf(row["x"]), mp.mpf(row["p"])
            assert row["value"] == pytest.approx(float(g(x, p) / g(x, p / (2 - p))), rel=1e-15)
            assert row["limit"] == pytest.approx(
                float(g(1e60, p) / g(1e60, p / (2 - p))), rel=1e-15
            )
    limits = column(functions["C"], "value")
    assert 0.5 < limits.min() < 0.501
    assert 1.9 < limits.max() < 2


def test_congestion_on_a_path():
    rows = rows_of("congestion", PATH)
    assert len({(row["state"], row["edge"], row["to"]) for row in rows}) == len(rows) == 9 * 2 * 2
    assert max(column(rows, "congestion")) == pytest.approx(56 / 11)
    assert (rows[0]["inverse_gap"], rows[0]["bound"]) == pytest.approx((28 / 11, 1296))
    for row in rows:
        assert int(row["state"].split()[["0-1", "1-2"].index(row["edge"])]) == row["from"]


def test_the_cost_is_at_least_that_of_touching_every_edge(plots):
    for row in plots["cost"].rows:
        harmonic = sum(1 / k for k in range(1, row["m"] + 1))
        least = harmonic if row["schedule"] == "printed" else 1
        assert least - 3 * row["standard_error"] < row["updates_per_edge"] < 20


def test_the_influences_found_are_those_of_a_path_at_every_degree(plots):
    quarter = grouped(plots["influence"].rows, "eta_min")[0.25]
    assert column(quarter, "found") == pytest.approx([3] * 4, abs=1e-3)
    zetas = [8 / math.tanh(math.atanh(0.25) / degree) ** 2 for degree in (3, 4, 6, 8)]
    assert column(quarter, "bound") == pytest.approx(zetas)


def test_the_figures_of_growth_on_a_tree_with_no_field(plots):
    """Its edges are independent, so they meet once each is drawn, and settle in half that time."""
    rows = (plots[name].rows for name in ("meeting", "flipping", "conjecture"))
    meeting, flipping, sweeps = (grouped(grouped(x, "family")["tree"], "setting") for x in rows)
    met, bounds = meeting["critical"][0], flipping["critical"][0]
    n, m = met["n"], met["n"] - 1
    coupons = m * sum(1 / k for k in range(1, n)) / (n * math.log(n))
    assert met["over_n_log_n"] == pytest.approx(coupons, abs=3 * met["error"])
    assert bounds["lower"] == pytest.approx(1 / 2, abs=3 * bounds["error"] + 0.02)
    assert bounds["upper"] > coupons
    # Under Swendsen-Wang an edge remembers a third of its state at each step.
    assert column(sweeps["critical"], "over_log_n") == pytest.approx(1 / math.log(9), abs=0.08)


def test_the_critical_complete_graph_has_its_known_symmetric_gaps(plots):
    gaps = column(grouped(plots["complete"].rows, "c")[2], "symmetric_gap")
    assert gaps[[0, 2]] == pytest.approx([0.5306047080, 0.4601953744])


def test_expanders_beat_cliques_and_improve_with_the_degree(plots):
    sparse, dense = grouped(plots["expander"].rows, "order")[2]
    assert dense["high"] < sparse["low"] <= sparse["high"] < sparse["cliques"]


def test_the_sample_is_the_samplers_and_its_clusters_are_those_of_its_edges():
    model = Model("petersen", beta=2, lam=0.9)
    kinds = grouped(rows_of("sample", model, seed=5), "kind")
    sample = perfect_samples(model, 1, seed=5, keep=["spins", "edges"])
    assert [row["spin"] for row in kinds["vertex"]] == sample.spins[0].tolist()
    assert [row["open"] for row in kinds["edge"]] == sample.edges[0].tolist()
    opened = networkx.empty_graph(10)
    opened.add_edges_from((row["u"], row["v"]) for row in kinds["edge"] if row["open"])
    for cluster in grouped(kinds["vertex"], "cluster").values():
        members = networkx.node_connected_component(opened, cluster[0]["number"])
        assert {row["number"] for row in cluster} == members
        assert {row["cluster_size"] for row in cluster} == {len(members)}


def test_neighbours_in_a_lattice_are_neighbours_in_its_image():
    model = Model("grid:3x5", beta=2)
    rows = rows_of("sample", model)
    places = np.column_stack([column(rows, "x"), column(rows, "y")])
    assert places.max(axis=0).tolist() == [4, 2]
    assert (abs(np.diff(places[model.graph.edges], axis=1)).sum(axis=2) == 1).all()


@pytest.mark.parametrize("name", ["sample", "cost", "expander"])
def test_the_seed_fixes_the_data(name, plots, make_small):
    assert make_small(name).rows == plots[name].rows != make_small(name, seed=1).rows


def test_slack_has_a_row_for_each_ratio_of_the_run(plots, short_run):
    slacks = {row["claim"]: row["log10_slack"] for row in plots["slack"].rows}
    assert slacks == {c.id: c.log10_slack for c in short_run.claims if c.log10_slack is not None}
    assert slacks["lemma-7.1"] == pytest.approx(
        math.log10(gap_by_definition(PATH, "sw") * 448 / 55)
    )
    assert slacks["thm-1.2"] > 10**5


def test_slack_names_the_claims_that_fail_or_are_undecided(short_run):
    first, second, *rest = short_run.claims
    claims = [
        replace(first, verdict=Verdict.FAILS, log10_slack=None),
        replace(second, verdict=Verdict.UNDECIDED),
        *rest,
    ]
    caption = make("slack", Context(run=replace(short_run, claims=claims))).caption
    assert f"Fails: {first.id}. Undecided: {second.id}." in caption


def test_slack_needs_an_inequality(short_run):
    with pytest.raises(InputError, match="no inequality"):
        make("slack", Context(run=replace(short_run, claims=[])))


@pytest.mark.parametrize(
    ("name", "graph", "parameters", "error", "cause"),
    [
        ("gaps", "cycle:4", {"coupling": -1}, InputError, "beta > 1"),
        ("gaps", "empty:2", {"beta": 2}, InputError, "one edge"),
        ("gaps", "complete:14", {"beta": 2}, TooLarge, "65,536"),
        ("chains", "path:3", {"beta": 2, "lam": [2, 1, 0.5]}, InputError, "same way"),
        ("chains", "torus:300x300", {"beta": 2, "lam": 2}, TooLarge, "too many"),
        ("distance", "path:13", {"beta": 2}, TooLarge, "1,024"),
        ("congestion", "path:3", {"beta": 2}, InputError, "lambda < 1"),
        ("congestion", "path:8", {"beta": 2, "lam": 0.5}, TooLarge, "2,187"),
        ("congestion", "path:3", {"beta": "1e200", "lam": 0.5}, TooLarge, "milder"),
        ("sample", "cycle:4", {"coupling": -1}, InputError, "antiferromagnetic"),
        ("sample", "cycle:2001", {"beta": 2}, TooLarge, "2,001 vertices"),
        ("sample", "complete:201", {"beta": 2}, TooLarge, "20,100 edges"),
        ("sample", "grid:513x512", {"beta": 2}, TooLarge, "262,144"),
    ],
)
def test_refusals_name_their_cause(name, graph, parameters, error, cause):
    with pytest.raises(error, match=cause):
        make(name, Context(model=Model(graph, **parameters)))
