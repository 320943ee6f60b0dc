"""With a fault planted in a copy of `exact`, the claims that rest on it must turn the run red."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import exact
from tests.faults import allowances, bounds

FAULTS = {
    "ising weight": (
        "definitions/weights.py",
        "product(lam, spins))",
        "product(lam, ~spins))",
        "prop-2.3",
    ),
    "cluster weight": (
        "definitions/weights.py",
        "*= 1 + product(lam",
        "*= 2 + product(lam",
        "lemma-3.3",
    ),
    "odd vertices": (
        "definitions/states.py",
        "parity[u] ^= present",
        "parity[u] |= present",
        "lemma-3.4",
    ),
    "grand weight": (
        "definitions/weights.py",
        "odd(graph, state == 1)",
        "odd(graph, state > 0)",
        "lemma-4.1",
    ),
    "edge rule": (
        "definitions/joint.py",
        "product(x.p_cluster, self",
        "product(x.p_subgraph, self",
        "prop-2.3",
    ),
    "eigenvalue": (
        "spectra/solvers.py",
        "(laplacian.dense())[1]",
        "(laplacian.dense())[-1]",
        "eq-16",
    ),
    "certified eigenvalue": ("certify/enclosure.py", "ceiling = 2 *", "ceiling = 0.1 *", "eq-16"),
    "single-bond rule": (
        "definitions/joint.py",
        "= 1 / self._x.beta[e]",
        "= self._x.p_cluster[e]",
        "detailed-balance",
    ),
    "glauber rule": (
        "definitions/chains.py",
        "law[state] / sum_by(rest, law[state],",
        "law[state] ** 2 / sum_by(rest, law[state] ** 2,",
        "detailed-balance",
    ),
    "sampler's update": (
        "sampling/kernels/edge_update.py",
        "margin * (1 + x * y)",
        "margin * (1 + x * x)",
        "alg-1/update",
    ),
    "sampler's restarts": (
        "sampling/kernels/coupling.py",
        "now = draw(key, t)",
        "now = draw(key, t + steps - 1)",
        "remark-8.3/replay",
    ),
}


def run_with(tmp_path, file, old, new, id):
    copy = shutil.copytree(Path(exact.__file__).parent, tmp_path / "exact")
    source = (copy / file).read_text()
    assert source.count(old) == 1
    (copy / file).write_text(source.replace(old, new))
    command = [sys.executable, "-m", "verify", "check", id, "--level=quick", "--jobs=1", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)["claims"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_turns_the_run_red(tmp_path, fault):
    status, claims = run_with(tmp_path, *FAULTS[fault])
    assert status in (1, 3)
    assert not any("raised" in claim["reason"] for claim in claims)


@pytest.mark.parametrize(
    "name",
    [
        "bounds.edge_margin: maximum(x.p_subgraph) -> min(x.p_subgraph)",
        "bounds.any_field_gap_bound: x.m ** 2 -> x.m * 2",
        "bounds.effective_size: max(x.lam) -> min(x.lam)",
    ],
)
def test_a_slip_in_a_bound_turns_its_claim_red(name):
    fault = next(fault for fault in bounds.faults() if str(fault) == name)
    assert (fault.turns_red(), fault.is_noticed()) == (True, False)


def test_the_tables_of_faults_fit_the_code():
    names = [str(fault) for fault in (*bounds.faults(), *allowances.faults())]
    assert [start for start in bounds.HARMLESS if not any(n.startswith(start) for n in names)] == []


def test_the_copy_is_green_without_a_fault(tmp_path):
    file, old, _, id = FAULTS["ising weight"]
    assert run_with(tmp_path, file, old, old, id)[0] == 0
