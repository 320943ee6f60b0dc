"""Proofs for all parameters, against the SMT solvers Z3 and cvc5.

The solvers get the easiest form of the problem that we know. The form L - dV is definite at one
point, so it is definite everywhere if no irreducible factor of its determinant has a zero. Each
factor is one question in two variables. Their time includes making the factors, with our code.
There is a row only where the solver finishes: cvc5 does not keep to its time limit on cycle:4.
"""

from flint import fmpq
lazy import cvc5
lazy import z3

import verify
from benchmarks.row import Baseline, Row
from exact.models.families import atlas, named_graph
from exact.proving import (
    Budget,
    Goal,
    gap,
    maximum,
    minimum,
    model_domain,
    parameters,
    prove,
)
from exact.proving.budget import Meter
from exact.proving.cells import Cell
from exact.proving.gaps import floor_of
from exact.proving.goals import CellProver
from exact.proving.signs import at_centre, factored

FLOOR = fmpq(45, 100)
PEER_SECONDS = 60


def domain_of(graph, uniform=True):
    return model_domain(graph, uniform_beta=uniform, uniform_field=uniform)


def is_proved(claim, graph, uniform=True):
    outcome = prove(domain_of(graph, uniform), lambda values: claim(parameters(graph, values)))
    return outcome.verdict == "proved"


def above_floor(x):
    yield Goal(gap(x, "sw"), ">=", FLOOR)


def margin(x):
    return minimum(minimum(x.p_subgraph), 1 - 2 * maximum(x.p_subgraph)) / x.graph.m**2


PAPER = [
    lambda x: [Goal(gap(x, "glauber-grand"), ">=", minimum(x.eta) ** 4 * margin(x))],
    lambda x: [Goal(gap(x, "glauber-cluster"), ">=", minimum(x.eta) ** 4 * margin(x))],
    lambda x: [Goal(gap(x, "glauber-cluster"), ">=", margin(x) / (10 * x.graph.n) ** 4)],
    lambda x: [Goal(gap(x, "sw-cluster"), ">=", gap(x, "glauber-cluster") / 4)],
    lambda x: [Goal(gap(x, "sw-cluster"), ">=", gap(x, "single-bond"))],
]
"""(23), Lemmas 6.1, 6.2 and 7.1, and Remark 7.5."""


def by_command(statement):
    """On the 142 connected graphs with 2 to 6 vertices."""
    text = f"{statement} if connected and uniform and n >= 2"
    return lambda: lambda: verify.prove(text, max_vertices=6, jobs=1)


def all_are_proved(found):
    return found.verdict == "proved" and len(found.graphs.proved) == 142


def paper():
    cases = [(g, uniform) for uniform in (True, False) for g in atlas(3 + uniform) if g.m]
    return lambda: all(is_proved(claim, *case) for claim in PAPER for case in cases)


def least_gap():
    text = "gap(sw) if connected and uniform and n == 5"
    return lambda: verify.minimise(text, max_vertices=5, tolerance="1e-6", jobs=1)


def determinant(form):
    """Of the form's matrix without its last state, by Bareiss's elimination."""
    zero = form.polynomials[0] * 0
    rows = [[zero] * form.size for _ in range(form.size)]
    for x, y, index in form.pairs:
        weight = form.polynomials[index]
        rows[x][y] = rows[y][x] = -weight
        rows[x][x], rows[y][y] = rows[x][x] + weight, rows[y][y] + weight
    rows, previous = [row[:-1] for row in rows[:-1]], 1
    while len(rows) > 1:
        (pivot, *first), *rest = rows
        assert at_centre(pivot) > 0
        rows = [
            [(pivot * a - row[0] * b) / previous for a, b in zip(row[1:], first, strict=True)]
            for row in rest
        ]
        previous = pivot
    assert at_centre(rows[0][0]) > 0
    return rows[0][0]


def questions(graph):
    search = CellProver(Cell.whole(domain_of(graph)), Meter(Budget()))
    leaf = gap(parameters(graph, search.values), "sw")
    form, _ = floor_of(leaf, search.field.number(FLOOR), joint=False)
    for factor, _ in factored(determinant(form))[1]:
        terms = " ".join(
            f"(* {c if c > 0 else f'(- {-c})'} 1{' b' * i}{' l' * j})"
            for (i, j), c in factor.terms()
        )
        yield (
            "(set-logic QF_NRA) (declare-const b Real) (declare-const l Real) "
            f"(assert (and (> b 0) (>= l 0) (= (+ 0 {terms}) 0)))"
        )


def z3_refutes(question):
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=1000 * PEER_SECONDS)
    solver.from_string(question)
    return solver.check() == z3.unsat


def cvc5_refutes(question):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(1000 * PEER_SECONDS))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, question, "question")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return solver.checkSat().isUnsat()


def side(solve, spec):
    def prepared():
        solve(named_graph("path:2"))
        graph = named_graph(spec)
        return lambda: solve(graph)

    return prepared


def compared(spec, name, refutes):
    return Row(
        f"Proof of Gap(SW) >= 0.45 on {spec}",
        side(lambda graph: is_proved(above_floor, graph), spec),
        Baseline(name, side(lambda graph: all(map(refutes, questions(graph))), spec)),
        agree=lambda ours, theirs: ours and theirs,
        speedup=100,
    )


ROWS = [
    compared("complete:3", "Z3", z3_refutes),
    compared("complete:3", "cvc5", cvc5_refutes),
    compared("path:3", "Z3", z3_refutes),
    compared("path:3", "cvc5", cvc5_refutes),
    compared("path:4", "cvc5", cvc5_refutes),
    Row(
        "Proof of Gap(SW) >= 0.45, 142 graphs",
        by_command("gap(sw) >= 0.45"),
        check=all_are_proved,
        seconds=30,
    ),
    Row(
        "Least Gap(SW) on 5 vertices, to 1e-6",
        least_gap,
        check=lambda least: least.verdict == "proved",
        seconds=10,
    ),
    Row("Proofs of five gap bounds of the paper", paper, check=bool, seconds=30),
]
