"""`spectrum --formula`, against the eigenvalues at a point."""

import json

import numpy as np
import pytest
import sympy

import exact
from exact.__main__ import app
from exact.cli.app import run

SYMBOLS = {name: sympy.Symbol(name) for name in ("t", "beta", "lam")}


def formula(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        run(app, ["spectrum", "--formula", "--json", *words])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize(
    ("graph", "chain"), [("path:3", "sw"), ("path:4", "sw"), ("path:3", "glauber-cluster")]
)
def test_sympy_reads_factors_whose_roots_are_the_eigenvalues(capsys, graph, chain):
    status, output, _ = formula(capsys, "--graph", graph, "--chain", chain)
    assert status == 0
    point, roots = {SYMBOLS["beta"]: 3, SYMBOLS["lam"]: sympy.Rational(2, 7)}, []
    for text in json.loads(output)["factors"]:
        roots += sympy.Poly(sympy.sympify(text, locals=SYMBOLS).subs(point)).nroots()
    eigenvalues = exact.spectrum(exact.Model(graph, beta=3, lam="2/7"), chain)
    assert np.allclose(sorted(map(float, roots)), sorted(eigenvalues))


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--graph", "path:3"], "--chain"),
        (["--graph", "path:3", "--chain", "sw", "--beta", "2"], "leave out --beta"),
        (["--graph", "path:3", "--chain", "sw", "--csv", "a.csv"], "no table"),
        (["--graph", "petersen", "--chain", "sw"], "the limit is 64"),
    ],
)
def test_bad_input(capsys, words, reason):
    status, _, errors = formula(capsys, *words)
    assert status == 2
    assert reason in errors
