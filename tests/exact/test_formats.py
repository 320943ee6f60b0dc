import gzip
import io
import json
import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact.base.errors import InputError
from exact.models.formats.graph6 import format_graph6, parse_graph6, read_graph6
from exact.models.formats.labels import distinct, integer_label, integer_labels
from exact.models.graph import Graph
from exact.models.model import Model, read_model
from exact.models.sources import read_graph

PATH = {"vertices": [0, 1, 2], "edges": [[0, 1], [1, 2]], "beta": ["5/2", "3"], "lambda": "1"}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="graph.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def labelled_edges(graph):
    return [(graph.labels[u], graph.labels[v]) for u, v in graph.edges]


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2.5\n1 2 3",
        "  0   1\t5/2  \r\n\r\n1\t2 3e0\r\n",
        "0\t1\t2,5\r1\t2\t3\r",
        "0 1 2,5\n1 2 3\n",
        "0\xa01\xa02.5\n1 2 3\n",
        "# a path\n% of three\n0 1 2.5 # first\n#0 2 9\n1 2 3\n",
        "0, 1, 2.5\n1,\t2,\t3\n",
        "\ufeffSource;Target;Beta\r\n\r\n0;1;2,5\r\n;;\r\n1;2;3\r\n",
        "sep=;\nFROM;TO;BETA;;\n0;1;2.5;;\n1;2;3;;\n",
        "A path\n\nsource,target,beta\n0,1,2.5\nsource,target,beta\n1,2,3\n",
        'beta,note,to,from\n"2,5","one, ""two""\nthree",1,0\n3,,2,1\n',
        '"","from","to","weight"\n"1","0","1",2.5\n"2","1","2",3\n',
        "Source,Target,Type,Id,Label,Weight\n0,1,Undirected,0,,2.5\n1,2,Undirected,1,,3.0\n",
        "source|target|weight|beta\n0|1|7|2.5\n1|2|7|3\n",
        "u v beta\n0 1 2.5\n1 2 3\n",
        "left,right,beta\n0,1,2.5\n1,2,3\n",
        "0.000e+00 1.000e+00 2.500e+00\n1.000e+00 2.000e+00 3.000e+00\n",
        "0,1.0,2.5\n1,2.0,3\n",
        "0 1 {'weight': 2.5, 'colour': 'red'}\n1 2 {'x': 1, 'weight': np.float64(3.0)}\n",
    ],
)
def test_an_edge_list_as_saved_reads_as_the_clean_one(saved, text):
    assert read_model(saved(text), weights="beta").to_json() == PATH


@pytest.mark.parametrize(
    ("text", "labels", "edges"),
    [
        ("0 1\n2\n", [0, 1, 2], [(0, 1)]),
        ("0,1\n2,\n", [0, 1, 2], [(0, 1)]),
        ("10 -2\n2 10\n", [-2, 2, 10], [(10, -2), (2, 10)]),
        ("1e+05,7\n7,100001\n", [7, 100000, 100001], [(100000, 7), (7, 100001)]),
        (",i,j\n0,5,6\n", [5, 6], [(5, 6)]),
        ("sep=;\n5;6\n", [5, 6], [(5, 6)]),
        ("0\n1\n", [0, 1], []),
        ("007 7\n1.10 7\n", ["007", "7", "1.10"], [("007", "7"), ("1.10", "7")]),
        ("Source;Target\nb;a\nc\n", ["b", "a", "c"], [("b", "a")]),
        ("node1,node2\na,b\n", ["a", "b"], [("a", "b")]),
        ("node1,node2\nnode2,x\n", ["node1", "node2", "x"], [("node1", "node2"), ("node2", "x")]),
        ("u v\nv w\n", ["u", "v", "w"], [("u", "v"), ("v", "w")]),
        ("i j\n1 2\n", [1, 2], [(1, 2)]),
        ("source a\na target\n", ["source", "a", "target"], [("source", "a"), ("a", "target")]),
        ("New York,Zürich\nLa Paz,\n", ["New York", "Zürich", "La Paz"], [("New York", "Zürich")]),
        ('"New York" "#1"\n', ["New York", "#1"], [("New York", "#1")]),
        ("New York\tLa Paz\n", ["New York", "La Paz"], [("New York", "La Paz")]),
        ("\xe9 a\nb e\u0301\n", ["\xe9", "a", "b"], [("\xe9", "a"), ("b", "\xe9")]),
        ("0,0 0,1\n", ["0,0", "0,1"], [("0,0", "0,1")]),
        ("gi|1 gi|2\n", ["gi|1", "gi|2"], [("gi|1", "gi|2")]),
        (' "a, b",   "c"\n', ["a, b", "c"], [("a, b", "c")]),
        ("a b {}\n", ["a", "b"], [("a", "b")]),
        ("from,to\nNA,ZA\n", ["NA", "ZA"], [("NA", "ZA")]),
    ],
)
def test_labels_survive(saved, text, labels, edges):
    graph = read_graph(saved(text))
    assert (list(graph.labels), labelled_edges(graph)) == (labels, edges)


@pytest.mark.parametrize(
    "text",
    ["source,target,coupling\n0,1,-1\n", "i j J\n0 1 -1\n", "# i j J\n0 1 -1\n", "0 1 {'J': -1}\n"],
)
def test_a_column_of_couplings(saved, text):
    assert read_model(saved(text)).to_json()["coupling"] == "-1"


def test_weights_that_are_all_one_are_no_betas(saved):
    with pytest.raises(InputError, match="needs beta"):
        read_model(saved("Source,Target,Weight\n0,1,1.0\n1,2,1\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# loop\n\n0 1\n0 0\n", "line 4: edge 0-0 is a self-loop"),
        ('from,to,note\na,b,"x\ny"\nc,c,\n', "line 4: edge c-c is a self-loop"),
        ("a b\nz\nb c\nb a\n", "line 4: edge a-b occurs twice"),
        ("0 1 2\n1 2\n", "line 2 has no weight"),
        ("from,to,beta\n0,1,2\n2,,2\n", "line 3 has a value, but not two vertices"),
        ("0 1 2 3\n", "line 1 has more than 3 cells"),
        ("from,to\n0,1,2\n", "line 2 has more than 2 cells"),
        ("0,1,2,5\n", "line 1 has more than 3 cells"),
        ("0;1;1,200\n", "line 1: the comma in 1,200 may mark decimals or thousands"),
        ("0;1;2,5\n1;2;1.200\n", "may mark decimals or thousands"),
        ("0 1 x\n", "line 1: 'x' is not a number"),
        ("left right\n0 1\n", "is line 1, 'left right', a header?"),
        ("energy,entropy\n-8,0.69\n0,2.48\n", "is line 1, 'energy entropy', a header?"),
        ("0 1\n1 2\nEND\n", "is line 3, 'END', a footer?"),
        ("u,v\nalice,bob\n", "is line 1, 'u v', a header?"),
        ("0,1\nsource,target\n1,2\n", "line 2 is a header below edges"),
        ("a,b\nsource,target\nb,c\n", "line 2 is a header below edges"),
        ("a,b\nb,c\nc;d\n", "line 3: 'c;d' is not split like the other rows"),
        ("My graph\na,b\n", "line 1, 'My graph', may be a title"),
        ("```\na b\n```\n", "line 1: '```' is not split like"),
        ("a-b\nb-c\n", "no row has two vertices"),
        ("0,1\n,2\n", "line 2 lacks its first vertex"),
        ("a,b\n#N/A,b\n", "line 2: '#N/A' cannot be a vertex"),
        ("0 -- 1\n", "line 1: '--' cannot be a vertex"),
        ("0,1\n2,NA\n", "line 2: 'NA' cannot be a vertex"),
        ("#a,#b\nc,#a\n", "line 1: '#a,#b' may be a comment or an edge"),
        ('a,"b\nc,d\n', "line 1: a quoted cell is malformed"),
        ("from,to,beta,J\n0,1,2,3\n", "'beta' and 'J' may both give"),
        ("from,to,lambda\n0,1,2\n", "'lambda' is for vertices"),
        ("a " + "b" * 2000, "line 1: a cell has a line break, or over 1023"),
        ("source,target\n", "no edges or vertices"),
        ("\n# nothing\n", "no edges or vertices"),
        (",,\n", "no edges or vertices"),
        ("0 1\n".encode("utf-32"), "is not UTF-8, UTF-16 or Windows-1252"),
        (b"Z\x81rich Bern\n", "is not UTF-8, UTF-16 or Windows-1252"),
        ("Room # 5,b\nb,c\n", "'# 5,b' may be a comment"),
        ('from,to\n"a\nb",c\n', "line 2: a cell has a line break"),
        ("a b\n" * 60 + 'c "d\n', "line 61: a quoted cell is malformed"),
    ],
)
def test_a_doubtful_edge_list_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_model(saved(text))


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="neither a file nor one of petersen"):
        read_graph("peterson")
    with pytest.raises(InputError, match="cannot read"):
        read_graph(tmp_path)


@given(st.lists(st.text("ab", max_size=20), min_size=1, max_size=300))
def test_distinct_lists_each_cell_once(texts):
    names, positions = distinct(np.array(texts, "S24"))
    assert names.astype(str).tolist() == list(dict.fromkeys(texts))
    assert names[positions].astype(str).tolist() == texts


@given(st.lists(st.text("0179-.e+x", min_size=1, max_size=20), min_size=1))
def test_labels_are_integers_in_bulk_as_they_are_alone(texts):
    values, is_word = integer_labels(np.array(texts, "S"))
    assert np.where(is_word, None, values).tolist() == list(map(integer_label, texts))


@pytest.mark.parametrize("name", [int, "a vertex with the long name {}".format])
def test_a_large_edge_list_matches_networkx(saved, name):
    graph = nx.relabel_nodes(nx.gnm_random_graph(5000, 9000, seed=1), name)
    text = "\n".join([*nx.generate_edgelist(graph, ",", False), *map("{},".format, graph)])
    read = read_graph(saved(text))
    assert (set(read.labels), labelled_edges(read)) == (set(graph), list(graph.edges))


@pytest.mark.parametrize("n", [1, 2, 5, 12, 62, 63, 200])
def test_graph6_matches_networkx_both_ways(n):
    expected = nx.gnp_random_graph(n, 0.4, seed=n)
    code = nx.to_graph6_bytes(expected, header=False).decode().strip()
    graph = parse_graph6(code)
    assert (graph.n, sorted(labelled_edges(graph))) == (n, sorted(expected.edges))
    assert format_graph6(Graph.from_networkx(expected)) == code


@pytest.mark.parametrize("name", ["k3.g6", "k3.txt"])
@pytest.mark.parametrize(
    "text", ["Bw", "\nBw\r\n\r\n", ">>graph6<<Bw\n", "\ufeff>>graph6<<\nBw \n"]
)
def test_graph6_as_saved(saved, text, name):
    assert read_graph(saved(text, name)) == read_graph("complete:3")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("B!", "'!' is outside"),
        ("Bww", "take 2 characters, not 3"),
        ("B", "take 2 characters, not 1"),
        ("B~", "padding"),
        ("", "no vertex count"),
        ("?", "no vertices"),
        ("&BP_", "digraph6"),
        (":~~~~~~~~", "the limit is"),
        ("~~~~~~~~", "68,719,476,735 vertices take"),
    ],
)
def test_invalid_graph6_is_refused(code, message):
    with pytest.raises(InputError, match=message):
        read_graph(f"g6:{code}")


def test_a_graph6_file_with_a_fault_or_many_graphs(saved):
    with pytest.raises(InputError, match="holds 2 graphs"):
        read_graph(saved("Bw\nBg\n"))
    with pytest.raises(InputError, match="no row has two vertices"):
        read_graph(saved("B!\n"))
    graphs = read_graph6(["Bw\n", "\n", "B!\n"])
    assert next(graphs).m == 3
    with pytest.raises(InputError, match="line 3: 'B!' is not graph6"):
        next(graphs)


@pytest.mark.parametrize("name", ["graph.graphml", "graph.xml"])
@pytest.mark.parametrize("attribute", ["beta", "weight"])
def test_graphml_from_networkx(saved, name, attribute):
    buffer = io.BytesIO()
    nx.write_graphml(nx.Graph([(0, 1, {attribute: 2.5}), (1, 2, {attribute: 3})]), buffer)
    assert read_model(saved(buffer.getvalue(), name), weights="beta").to_json() == PATH


def graphml(body, keys=""):
    return f'<graphml>{keys}<graph edgedefault="directed">{body}</graph></graphml>'


def test_graphml_defaults_names_and_exact_numbers(saved):
    keys = """<key id="f" for="node" attr.name="Field"><default>-1/3</default></key>
        <key id="n" for="node" attr.name="name"/><key id="j" for="edge" attr.name="J"/>"""
    body = """<node id="n0"><data key="n">a &amp; b</data></node>
        <node id="n1"><data key="n">c</data><data key="f">0</data></node>
        <edge source="n1" target="n0"><data key="j">1.00000000000000000001</data></edge>"""
    assert read_model(saved(graphml(body, keys))).to_json() == {
        "vertices": ["a & b", "c"],
        "edges": [["c", "a & b"]],
        "coupling": f"{10**20 + 1}/{10**20}",
        "field": ["-1/3", "0"],
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<edge source="a" target="b"/><edge source="b" target="a"/>', "edge a-b occurs twice"),
        ('<edge source="a" target="c"/>', "the end 'c', which is not among the vertices"),
        ('<node id="a"/>', "vertex a is listed twice"),
        ('<node id="c"><graph/></node>', "one graph"),
        ("<hyperedge/>", "hyperedges"),
        ("<edge", "not well-formed XML"),
    ],
)
def test_bad_graphml_is_refused(saved, body, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(graphml('<node id="a"/><node id="b"/>' + body)))


@pytest.mark.parametrize(
    "content",
    [
        PATH,
        {"format": 1, "edges": [[0, 1], [1, 2]], "beta": [2.5, 3]},
        {"vertices": 3, "edges": [[0, 1], [1, 2]], "beta": [2.5, 3]},
        {"graph": "path:3", "beta": [2.5, 3], "lambda": {"2": 1, "0": 1, "1": 1}},
        {"graph": "beside.csv", "lambda": 1, "weights": "beta"},
    ],
)
def test_forms_of_a_model_file(saved, content):
    saved("0,1,2.5\n1,2,3\n", "beside.csv")
    assert read_model(saved("\ufeff" + json.dumps(content), "model.json")).to_json() == PATH


def test_json_numbers_are_not_rounded(saved):
    model = Model(saved('{"graph": "path:2", "beta": 1.00000000000000000001}'))
    assert model.log_beta[0] == 1e-20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"graph": "path:2", "beta": 2, "lamda": 3}', 'no key "lamda"; did you mean "lambda"?'),
        ('{"nodes": [], "edges": []}', 'did you mean "vertices"?'),
        ('{"graph": "path:2", "J": 1}', 'did you mean "coupling"?'),
        ('{"graph": "path:2", "zzz": 1}', "the keys are vertices"),
        ('{"graph": "path:2", "beta": 2, "beta": 3}', "'beta' occurs twice"),
        ('{"graph": "path:2", "beta": 2, "field": 3}', "do not mix"),
        ('{"graph": "path:2", "beta": 2, "lambda": null}', '"lambda" must be one number'),
        ('{"graph": "path:2", "beta": NaN}', "not a finite number"),
        ('{"graph": "path:2", "beta": true}', "not a finite number"),
        ('{"graph": "path:2", "coupling": 1e-999}', "out of range"),
        ('{"graph": "path:2", "edges": [], "beta": 2}', "not both"),
        ('{"graph": "model.json", "beta": 2}', "a graph is needed here"),
        ('{"graph": 3, "beta": 2}', '"graph" must be a name'),
        ('{"vertices": [0, 1], "edges": [["0", "1"]]}', "the end '0', which is not among"),
        ('{"vertices": ["a", "a"], "edges": []}', "vertex a is listed twice"),
        ('{"vertices": "ab", "edges": []}', "a list of labels"),
        ('{"edges": [[0, 1, 2]]}', "a pair of vertex labels, not [0, 1, 2]"),
        ('{"edges": [[0, true]]}', "not true"),
        ('{"edges": [[0, 1], ["1", 2]]}', "vertex 1 is written both as a number and as text"),
        ('{"vertices": [1, "1"], "edges": []}', "vertex 1 is written both as a number"),
        ('{"edges": [[0, 1]], "coupling": 1, "weights": "energy"}', "weights is for the file"),
        ('{"graph": "path:2", "coupling": 1, "weights": "energy"}', "has no numbers"),
        ('{"graph": "path:2", "header": "yes"}', "header is one of True, False"),
        ('{"beta": 2}', 'needs "edges"'),
        ('{"format": 2, "new": 1}', "format 2"),
        ("[1]", "a JSON object"),
        ('{"beta": two}', "line 1 column 10"),
    ],
)
def test_bad_model_files_are_refused(saved, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_model(saved(text, "model.json"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pairs.txt", "(0, 1)\n(1, 2)\n", "line 1 is in brackets"),
        ("array.txt", "[[0 1]\n [1 2]]\n", "line 1 is in brackets"),
        ("counts.txt", "4 5\n1 2\n1 3\n2 3\n3 4\n1 4\n", "does it start with counts"),
        ("counts.txt", "4 5\n0 1\n0 2\n1 2\n2 3\n0 3\n", "does it start with counts"),
        ("star.adjlist", "0 1 2\n1\n2\n", "adjacency list format"),
        ("path.net", "*Vertices 3\n*Edges\n1 2\n2 3\n", "Pajek format"),
        ("cycle.txt", "1: 2 3\n2: 1 3\n3: 1 2\n", "adjacency list format"),
        ("a.txt", "MARKOV\n2\n2 2\n1\n2 0 1\n", "UAI format"),
        ("a.txt", "1\n\n2\n0 1\n2 2\n4\n0 2.0\n1 1.0\n", "libDAI format"),
        ("a.txt", "c hello\np qubo 0 2 2 1\n0 0 1\n", "QUBO format"),
        ("a.coo", "# vartype=BINARY\n0 1 2.0\n", "QUBO format"),
        ("a.txt", "c hello\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS format"),
        ("a.tra", "2 2\n0 1 1\n1 0 1\n", "PRISM .tra format"),
        ("a.graph", "3 3\n2 3\n1 3\n1 2\n", "METIS format"),
        ("path.txt", "4 3\n2\n1 3\n2 4\n3\n", "METIS format"),
        ("cycle.txt", "% a comment\n4 4\n2 4\n1 3\n2 4\n3 1\n", "METIS format"),
        ("isolated.txt", "4 2\n2\n1 4\n\n2\n", "METIS format"),
        ("a.txt", "1 pp 2\n2 pd 3\n", "SIF format"),
        ("a.json", '{"nodes": [{"id": 0}], "links": []}', "node-link JSON format"),
        ("a.txt.gz", gzip.compress(b"0 1"), "a compressed file; unpack it"),
        ("a.xlsx", b"PK\3\4", "a workbook"),
        ("path.dot", "graph G {\na -- b;\n}\n", "DOT format"),
        (
            "path.mtx",
            "%%MatrixMarket matrix coordinate\n3 3 1\n2 1\n",
            "cannot be read as Matrix Market",
        ),
    ],
)
def test_another_format_does_not_pass_for_an_edge_list(saved, name, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_graph(saved(text, name))


@pytest.mark.parametrize("text", ["2 3\n2 1\n1 0\n", "(a) (b)\n(b) (c)\n(c) (d)\n"])
def test_edges_that_only_resemble_another_format_are_read(saved, text):
    graph = read_graph(saved(text))
    assert (graph.n, graph.m) == (4, 3)
