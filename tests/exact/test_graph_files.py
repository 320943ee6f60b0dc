"""Files of the kinds that people publish: each doubt is named, and its advice gives the answer."""

import io
import itertools
import json
import math
import re
from fractions import Fraction
from pathlib import Path

import dimod
import networkx as nx
import numpy as np
import pytest
import scipy
from typer.testing import CliRunner

import exact
from exact import InputError, Model, read_graph, read_matrix, read_model
from exact.__main__ import app

COUPLING, ENERGY, IGNORE = ({"weights": kind} for kind in ("coupling", "energy", "ignore"))
J = np.array([[0, 0.31, 0.12], [0.31, 0, -0.25], [0.12, -0.25, 0]])
TRIANGLE = {(0, 1): 0.31, (0, 2): 0.12, (1, 2): -0.25}
FIELDS = {(0,): 0.2, (1,): -0.1, (0, 1): 0.5, (1, 2): -0.3}
FIELD_ROWS = "1 1 0.2\n2 2 -0.1\n1 2 0.5\n2 3 -0.3\n"
SIGNED_PATH = {(0, 1): 1, (1, 2): -1}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def log_z(n, terms, sign=1):
    """By summing over all states. `terms` maps one vertex or two to a field or a coupling."""
    exponents = [
        sign * sum(value * math.prod(s[v] for v in term) for term, value in terms.items())
        for s in itertools.product([-1, 1], repeat=n)
    ]
    return math.log(sum(map(math.exp, exponents)))


def forest(n, m):
    """log Z at beta 2 of a forest with n vertices and m edges."""
    return math.log(2 ** (n - m) * 3**m)


def by_command(name, settings):
    options = []
    for key, value in settings.items():
        option = key.replace("_", "-")
        options += {True: [f"--{option}"], False: [f"--no-{option}"]}.get(
            value, [f"--{option}", str(value)]
        )
    result = CliRunner().invoke(app, ["partition", "--graph", name, "--json", *options])
    if result.exit_code:
        raise result.exception
    return json.loads(result.stdout)["log_z"]


def by_model_file(name, settings):
    Path("model.json").write_text(json.dumps({"graph": name} | settings))
    return exact.log_partition(read_model("model.json"))


def by_python(name, settings):
    return exact.log_partition(Model(name, **settings))


def market(matrix, **options):
    scipy.io.mmwrite(buffer := io.BytesIO(), matrix, **options)
    return buffer.getvalue().decode()


def rows(matrix, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in matrix)


def gml(graph):
    return "\n".join(nx.generate_gml(graph))


def graphml(graph):
    return "\n".join(nx.generate_graphml(graph))


WEIGHTED = nx.Graph([(0, 1, {"weight": 1.0}), (1, 2, {"weight": -1.0})])
BETA = {"beta": 2}

# The text, what is given at first, each piece of advice in turn, and log Z.
DOUBTS = {
    "unknown header": ("parent,child\nash,elm\nelm,oak\n", BETA, [{"header": True}], forest(3, 2)),
    "first edge apart": ("a,b\nc,d\nd,e\n", BETA, [{"header": False}], forest(5, 3)),
    "R's names": ('"Var1","Var2"\n1,2\n2,3\n', BETA, [{"header": True}], forest(3, 2)),
    "index and unknown header": (",a,b\n0,5,6\n1,6,7\n", BETA, [], forest(3, 2)),
    "title and unknown header": (
        "Trees\nparent,child\nash,elm\nelm,oak\n",
        BETA,
        [{"header": True}],
        forest(3, 2),
    ),
    "footer": ("source,target\na,b\nb,c\nTotal,2\n", BETA, [{"footer": True}], forest(3, 2)),
    "footer among integers": (
        "from,to\n1,2\n2,3\nLinks,2\n",
        BETA,
        [{"footer": True}],
        forest(3, 2),
    ),
    "end mark": ("1 2\n2 3\n-1\n", BETA, [{"footer": True}], forest(3, 2)),
    "end mark of zeros": ("1 2\n2 3\n0 0\n", BETA, [{"footer": True}], forest(3, 2)),
    "pandas with no index": ("0,1\n5,6\n6,7\n", BETA, [{"header": True}], forest(3, 2)),
    "no footer": ("from,to\na,b\nend,b\n", BETA, [{"footer": False}], forest(3, 2)),
    "counts of a tree": ("5 4\n1 2\n2 3\n3 4\n2 5\n", BETA, [{"counts": True}], forest(5, 4)),
    "no counts": ("4 2\n1 2\n2 3\n", BETA, [{"counts": False}], forest(4, 3)),
    "counts on two lines": ("4\n3\n0 1\n1 2\n2 3\n", BETA, [{"counts": True}], forest(4, 3)),
    "a count of vertices": ("5\n0 1\n1 2\n", BETA, [{"counts": True}], forest(5, 2)),
    "counts of a matrix": ("% a\n4 4 2\n2 1\n3 2\n", BETA, [{"counts": True}], forest(4, 2)),
    "counts and a flag": (
        "3 2 1\n1 2 1\n1 3 -1\n2 2 0\n",
        COUPLING,
        [{"counts": True}],
        log_z(3, SIGNED_PATH),
    ),
    "counts of words": ("3 2\na b\nb c\n", BETA, [{"counts": True}], forest(3, 2)),
    "Gset": ("5 2 \n1 2 1\n2 3 -1\n", {}, [COUPLING], log_z(5, SIGNED_PATH)),
    "Gset's graph": ("5 2\n1 2 1\n2 3 -1\n", BETA, [IGNORE], forest(5, 2)),
    "unit weights": ("1 2 1\n2 3 1\n", BETA, [IGNORE], forest(3, 2)),
    "betas": ("1 2 2\n2 3 2\n", {}, [{"weights": "beta"}], forest(3, 2)),
    "weight column": ("from,to,weight\n0,1,1\n1,2,-1\n", {}, [COUPLING], log_z(3, SIGNED_PATH)),
    "unknown column": ("from,to,Jij\n0,1,1\n1,2,-1\n", {}, [COUPLING], log_z(3, SIGNED_PATH)),
    "fields": (FIELD_ROWS, {}, [COUPLING], log_z(3, FIELDS)),
    "fields with counts": ("4 4\n" + FIELD_ROWS, {}, [COUPLING], log_z(4, FIELDS)),
    "dimod": ("# vartype=SPIN\n" + FIELD_ROWS, {}, [ENERGY], log_z(3, FIELDS, -1)),
    "Spin Glass Server": (
        "type: pm\nsize: 3\nname: a small test\n\n1 2 1\n2 3 -1\n",
        {},
        [COUPLING],
        log_z(3, SIGNED_PATH),
    ),
    "SNAP": (
        "# Nodes: 3 Edges: 5\n# FromNodeId\tToNodeId\n0\t7\n7\t0\n7\t7\n7\t9\n9\t7\n",
        BETA,
        [{"simplify": True}],
        forest(3, 2),
    ),
    "KONECT": ("% sym unweighted\n% 2 4 4\n1 2\n2 3\n", BETA, [{"counts": True}], forest(4, 2)),
    "KONECT's two sides": ("% bip unweighted\n% 3 2 2\n1 1\n2 1\n2 2\n", BETA, [], forest(4, 3)),
    "STRING": (
        "protein1 protein2 combined_score\n9.P1 9.P2 490\n9.P2 9.P1 490\n9.P2 9.P3 150\n",
        BETA,
        [{"simplify": True}, IGNORE],
        forest(3, 2),
    ),
    "STRING's export": (
        "#node1\tnode2\tid\tscore\nA\tB\tx\t0.9\nB\tC\ty\t0.4\n",
        BETA,
        [],
        forest(3, 2),
    ),
    "Network Repository": (
        "%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n",
        BETA,
        [],
        forest(4, 2),
    ),
    "R's row names": ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', BETA, [], forest(3, 2)),
    "pandas with no names": (",0,1\n0,5,6\n1,6,7\n2,7,8\n", BETA, [], forest(4, 3)),
    "directed matrix": (
        "0 1 0 0\n0 0 0 0\n0 1 0 1\n0 0 1 0\n",
        BETA,
        [{"simplify": True}],
        forest(4, 3),
    ),
    "a count above fields": ("4\n" + FIELD_ROWS, ENERGY, [{"counts": True}], log_z(4, FIELDS, -1)),
    "Gephi": ("Source,Target,Weight\n0,1,1.0\n1,2,1\n", BETA, [], forest(3, 2)),
    "header in a comment": ("# node_i node_j J\n0 1 1\n1 2 -1\n", {}, [], log_z(3, SIGNED_PATH)),
    "matrix": (rows(J), {}, [COUPLING], log_z(3, TRIANGLE)),
    "matrix below its size": ("3\n" + rows(J), {}, [COUPLING], log_z(3, TRIANGLE)),
    "NetworkX's lattice": (
        "\n".join(nx.generate_edgelist(nx.grid_2d_graph(1, 4))),
        BETA,
        [],
        forest(4, 3),
    ),
    "GML with exponents and sizes": (
        'graph [ node [ id 0 w 9 h 9 label "a 1.5" ] node [ id 1 w 9 h 9 ] # a 5" nail\n'
        "edge [ source 0 target 1 weight 5e-01 ] ]",
        {},
        [COUPLING],
        log_z(2, {(0, 1): 0.5}),
    ),
    "upper triangle": (rows(np.triu(J), " "), {}, [ENERGY], log_z(3, TRIANGLE, -1)),
    "matrix with names": ("a,b,c\n" + rows(J), {}, [COUPLING], log_z(3, TRIANGLE)),
    "matrix with names like ends": (",u,v\nu,0,1\nv,1,0\n", BETA, [], forest(2, 1)),
    "matrix with fields": (
        "0.2 0.5 0\n0.5 -0.1 -0.3\n0 -0.3 0\n",
        {},
        [COUPLING],
        log_z(3, FIELDS),
    ),
    "adjacency matrix": (
        rows(nx.to_numpy_array(nx.path_graph(60), dtype=int)),
        BETA,
        [],
        forest(60, 59),
    ),
    "square of edges": (
        "0 1 2\n1 2 3\n2 3 4\n",
        COUPLING,
        [{"graph_format": "edges"}],
        log_z(4, {(0, 1): 2, (1, 2): 3, (2, 3): 4}),
    ),
    "Matrix Market": (market(scipy.sparse.coo_array(J)), {}, [COUPLING], log_z(3, TRIANGLE)),
    "dense Matrix Market": (market(J), {}, [ENERGY], log_z(3, TRIANGLE, -1)),
    "GML": (gml(WEIGHTED), {}, [COUPLING], log_z(3, SIGNED_PATH)),
    "GML both ways": (
        gml(nx.path_graph(3).to_directed()),
        BETA,
        [{"simplify": True}],
        forest(3, 2),
    ),
    "GraphML": (graphml(WEIGHTED), {}, [COUPLING], log_z(3, SIGNED_PATH)),
    "sparse6": (nx.to_sparse6_bytes(nx.path_graph(5)).decode(), BETA, [], forest(5, 4)),
}


@pytest.mark.parametrize("route", [by_command, by_model_file, by_python])
@pytest.mark.parametrize("name", DOUBTS)
def test_following_the_advice_gives_the_right_answer(name, route):
    text, settings, steps, expected = DOUBTS[name]
    Path("graph.txt").write_text(text)
    for step in steps:
        [(key, value)] = step.items()
        with pytest.raises(InputError, match=key.replace("_", "-")) as refusal:
            route("graph.txt", settings)
        assert value is not False or f"--no-{key}" in str(refusal.value)
        settings = settings | step
    assert route("graph.txt", settings) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "message", "mended"),
    [
        ("from,to\n#a,b\nb,c\n", "put the label in quotes", 'from,to\n"#a",b\nb,c\n'),
        ("from,to\n#x,y\na,b\nb,c\n", "put a blank after the #", "from,to\n# x,y\na,b\nb,c\n"),
        (
            "1 2 1 99\n2 3 1 99\n",
            "need a header",
            "source target weight time\n1 2 1 99\n2 3 1 99\n",
        ),
        ("Edges\na b\nb c\n", "put # before it", "# Edges\na b\nb c\n"),
        ("from,to\nname,id\n1,2\n2,3\n", "second header; remove it", "from,to\n1,2\n2,3\n"),
        ("a to b\nb to c\n", "need a header", "source kind target\na to b\nb to c\n"),
    ],
)
def test_advice_to_edit_the_file(text, message, mended):
    Path("graph.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_graph("graph.txt")
    Path("graph.txt").write_text(mended)
    assert by_python("graph.txt", BETA) == pytest.approx(forest(3, 2))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("4 3\n1 2 1\n2 3 1\n", COUPLING, "a count of 3 edges, but 2 follow"),
        ("4 2\n1 2 1\n2 9 1\n", COUPLING, "counts 4 vertices, but they are not numbered 1 to 4"),
        ("a b\nb c\n", {"counts": True}, "does not start with the numbers"),
        (
            "1 2 1\n2 1 3\n",
            COUPLING | {"simplify": True},
            "line 2: an edge is repeated with another",
        ),
        ("1 1 1\n1 1 3\n1 2 1\n3 2 1\n", COUPLING, "vertex 1 has two fields"),
        ("u v beta\n1 2 3\n", COUPLING, "named beta; leave out --weights"),
        ("1 2 0.3\n", {"weights": "beta"}, "edge 1-2 has a beta below 1"),
        ("1 2\n", COUPLING, "has no numbers"),
        ("1 2 1\n", {"weights": "J"}, "weights is one of beta, coupling, energy, ignore"),
        ("a,b,c,d\n0,1,x,0\n" + "1,0,0,0\n" * 3, COUPLING, "line 2, entry 3: 'x'"),
        ("1,2,\n2,3,1\n3,4,1\n1,4,2\n5,4,1\n", COUPLING, "line 1 has no weight"),
        (
            "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 1.5\n",
            COUPLING,
            "Matrix Market",
        ),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 1,5\n",
            COUPLING,
            "Matrix Market",
        ),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 2/3\n",
            COUPLING,
            "Matrix Market",
        ),
        (
            "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1 5\n",
            COUPLING,
            "Matrix Market",
        ),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n",
            COUPLING,
            "Matrix Market",
        ),
        ("a,b\nb,c\nTotal,2\nMean,1\n", {"footer": True}, "may be a second footer"),
        ("0 1 2\n1 2\n2\n", IGNORE, "line 2 has no weight"),
        ("0 0.3\n0.4 0\n", COUPLING, "is not a whole number"),
        (rows(np.arange(16).reshape(4, 4)), COUPLING, "not symmetric"),
        ("id,friend,km\n1,5,6\n2,6,7\n", {}, "which columns are the ends"),
        ("e 1 2\ne 2 3\n", IGNORE, "DIMACS format"),
        ("k,a,b\n1,x,y\n2,y,z\n", {"header": True}, "which columns are the ends"),
        (graphml(nx.Graph([(0, 1, {"weight": 1}), (1, 2)])), {}, "edge 1-2 has no weight"),
        (graphml(nx.Graph([(0, 1, {"weight": math.nan})])), {}, "weight at edge 0-1: 'nan'"),
        (graphml(nx.Graph([(0, 1)], **{"lambda": 0.5})), {}, "whole has the attribute 'lambda'"),
        (gml(nx.Graph([(0, 1)], beta=2)), {}, "whole has the attribute 'beta'"),
        ("graph [ node [ id 0 ] edge [ source 0", {}, "not valid GML"),
    ],
)
def test_faults_are_named(text, settings, message):
    Path("graph.txt").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        read_model("graph.txt", **settings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("labels", [["Zürich", "Città", "a\\n"], ["é", "à", "€"]])
def test_encodings(encoding, labels):
    Path("graph.txt").write_text("{0} {1}\r\n{1} {2}\r\n".format(*labels), encoding)
    assert list(read_graph("graph.txt").labels) == labels


def test_override_replaces_numbers_of_unknown_meaning():
    Path("graph.txt").write_text("0 1 7\n1 2 9\n")
    assert by_command("graph.txt", BETA | {"override": True}) == pytest.approx(forest(3, 2))


def test_objects_mean_what_their_files_do():
    with_fields = J + np.diag([0.2, 0, -0.1])
    np.save("J.npy", with_fields)
    scipy.sparse.save_npz("J.npz", scipy.sparse.csr_array(with_fields))
    expected = log_z(3, TRIANGLE | {(0,): 0.2, (2,): -0.1}, -1)
    for source in (with_fields, "J.npy", "J.npz", nx.from_numpy_array(with_fields)):
        assert by_python(source, ENERGY) == pytest.approx(expected)


def test_a_dimod_model_has_its_own_energies():
    model = dimod.BQM({"b": 0.2, "a": -1, "c": 0}, {("a", "b"): 0.5, ("c", "b"): 2}, 3, "SPIN")
    qubo = dimod.BQM.from_qubo({(0, 0): -1, (0, 1): 2, (1, 2): -0.5})
    for form in (model, model.change_vartype("BINARY", inplace=False), qubo):
        expected = scipy.special.logsumexp(-dimod.ExactSolver().sample(form).record.energy / 2)
        assert by_python(form, {"temperature": 2}) == pytest.approx(expected)
        saved = exact.model_from_json(Model(form, temperature=2).to_json())
        assert exact.log_partition(saved) == pytest.approx(expected)
    with pytest.raises(InputError, match="both beta and constant"):
        exact.model_from_json({"graph": "path:2", "beta": 2, "constant": 1})


@pytest.mark.parametrize("route", [by_command, by_model_file, by_python])
def test_a_temperature_divides_the_files_energies_and_a_given_field(route):
    Path("graph.txt").write_text("0 1 1\n1 2 1\n0 2 1\n")
    terms = dict.fromkeys(TRIANGLE, -1) | dict.fromkeys([(0,), (1,), (2,)], 0.5)
    found = route("graph.txt", ENERGY | {"field": 0.5, "temperature": 3})
    assert found == pytest.approx(log_z(3, terms, 1 / 3))


def test_a_temperature_keeps_numbers_exact():
    model = Model("path:3", coupling=[1, "0.1"], field=1, temperature=3)
    assert (model.to_json()["coupling"], model.to_json()["field"]) == (["1/3", "1/30"], "1/3")
    assert list(map(str, model.edge_values.rationals())) == ["1/3", "1/30"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"beta": 2, "temperature": 2}, "this model has beta"),
        ({"coupling": 1, "temperature": 0}, "must be positive"),
        ({"coupling": 1e200, "temperature": 1e-200}, "out of range"),
    ],
)
def test_bad_temperatures(parameters, message):
    with pytest.raises(InputError, match=message):
        Model("path:2", **parameters)


CHAIN = [[0.7, 0.3], [0.1, 0.9]]


@pytest.mark.parametrize(
    "text",
    [
        '"a","b"\n"a",0.7,0.3\n"b",0.1,0.9\n',
        '"1" "2"\n"1" 0.7 0.3\n"2" 0.1 0.9\n',
        '"","V1","V2"\n"1",0.7,0.3\n"2",0.1,0.9\n',
        ",V1,V2\nwet,0.7,0.3\ndry,0.1,0.9\n",
        "state,to_dry,to_wet\nfrom_wet,0.3,0.7\nfrom_dry,0.9,0.1\n",
        ",Bear (t+1),Bull (t+1)\nBull (t),0.3,0.7\nBear (t),0.9,0.1\n",
        "regime,1.0,0.0\n0,0.3,0.7\n1,0.9,0.1\n",
        '"","dry","very.wet"\n"very wet",0.3,0.7\n"dry",0.9,0.1\n',
        "wet,0.7,0.3\ndry,0.1,0.9\n",
        "Weather\n\n0,1\n0.7,0.3\n0.1,0.9\n",
        "2\n0.7 0.3\n0.1 0.9\n",
        "0,7 0,3\n0,1 0,9\n",
        market(np.array(CHAIN)),
        market(scipy.sparse.coo_array(CHAIN)),
    ],
)
def test_a_transition_matrix_as_saved(text):
    Path("chain.txt").write_text(text)
    assert scipy.sparse.coo_array(read_matrix("chain.txt")).toarray().tolist() == CHAIN


def test_fractions_in_a_matrix_stay_exact():
    Path("chain.csv").write_text("1/3,2/3\n0.1,0.9\n")
    assert Fraction(read_matrix("chain.csv")[0, 0]) == Fraction(1, 3)


def test_no_damage_to_a_compressed_matrix_escapes_as_another_error():
    np.savez_compressed("chain.npz", CHAIN)
    whole = Path("chain.npz").read_bytes()
    refused = 0
    for k in range(len(whole)):
        Path("chain.npz").write_bytes(whole[:k] + bytes([whole[k] ^ 0x55]) + whole[k + 1 :])
        try:
            assert read_matrix("chain.npz").tolist() == CHAIN
        except InputError:
            refused += 1
    assert refused > len(whole) / 2
