"""Each allowance for rounding in `exact.certify`, dropped or made too small."""

import ast
import contextlib
import io
import pkgutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytest

from tests.faults.planting import Fault, definition_of

TESTS = Path(__file__).parents[1] / "exact" / "test_allowances.py"

WRONG = {
    ("enclosure.bounds_in_doubles", "a_kernel"): [
        ("(matrix, error)", "(matrix, 0.0)"),
        ("2 * kernel.roundings", "0"),
        ("2 * kernel.roundings", "kernel.roundings"),
        (" + kernel.terms", ""),
        (" + 12", ""),
        (") * ceiling", ")"),
    ],
    ("eigenvalue.least_eigenvalue", "eigenvalue"): [
        (" + as_fmpq(above)", ""),
        ("relative_error(2 * n + 2) * size", "0"),
        ("2 * n + 2", "n + 2"),
        ("2 * n + 2", "2 * n"),
        (" + relative_error(n + 1) * abs(quotient)", ""),
        (" - as_fmpq(below)", ""),
        (" - margin", ""),
        (" + margin", ""),
        (" + as_fmpq(NEGLIGIBLE)", ""),
    ],
    ("eigenvalue._slack_below", "factorisation"): [
        ("relative_error(len(matrix) + 2) * growth.max()", "0"),
        ("len(matrix) + 2", "len(matrix)"),
        (" + rounded", ""),
    ],
    ("deflated.cholesky_growth", "factorisation"): [("np.abs(factor, out=factor)", "pass")],
    ("deflated.Deflated.slack_below", "sparse_factor"): [
        ("len(self) + 3", "len(self) + 2"),
        (" + rounded", ""),
        (" + lift * lift.sum()", ""),
        (" + abs(rows).T @ sums", ""),
        ("pivots * sums", "0"),
        ("growth + abs", "abs"),
    ],
    ("powers.Powers._margins", "mixing_time"): [
        ("epsilon - slack", "epsilon"),
        ("epsilon + slack", "epsilon"),
        ("(time + 3)", "3"),
        ("(time + 3)", "time"),
        ("walk.roundings + ", ""),
        (" + len(walk.step) + 1", ""),
        (" + 2 * len(walk.law)", ""),
        (" + walk.law_error", ""),
    ],
    ("stepping.Stepping.pursue", "stepping"): [
        ("epsilon + slack", "epsilon"),
        ("epsilon - slack", "epsilon"),
        ("walk.roundings + 3", "3"),
        (" + walk.law_error", ""),
    ],
    ("stepping._Rows._judge", "stepping"): [("limit + slack", "limit"), ("limit - slack", "limit")],
    ("stepping._Rows._roundings", "stepping"): [
        ("time * each_step", "each_step"),
        ("each_step = walk.roundings + ", "each_step = "),
        ("self._owner.terms + 2", "2"),
        ("self._owner.terms + 2", "self._owner.terms"),
        ("each_step + walk.roundings", "each_step"),
        (" + 4 * coarse", ""),
        (" + 2 * len(walk.law)", ""),
        (" + 6", ""),
    ],
    ("stepping._Rows._slack", "stepping"): [(" + self._walk.law_error", "")],
    ("stepping._bounds", "stepping"): [
        ("forecast.remainders + ", ""),
        (" + forecast.errors(steps)", ""),
        (" + slack", ""),
        ("sizes - doubt", "sizes"),
        ("sizes + doubt", "sizes"),
    ],
    ("hubs.norm_bounds", "hubs"): [
        (" + 4 * slacks[0]", ""),
        (" + bounded", ""),
        ("ERRORS * slack", "8 * slack"),
    ],
    ("modes.coarseness", "stepping"): [(" / 2 / ", " / 4 / ")],
    ("modes.Modes.of", "stepping"): [
        (" + rounding", ""),
        ("walk.roundings + ", ""),
        (" + terms", ""),
        (" + 4", ""),
    ],
    ("modes.Forecast.errors", "stepping"): [
        ("modes.defects * lifetimes", "modes.defects"),
        (" + rounding)", ")"),
        ("2 * len(modes.rates) + ", ""),
        (" * coarseness(self.excess)", ""),
        (" + 2 * len(self.excess)", ""),
        ("modes.sizes @ amounts + 2", "2"),
    ],
    ("precise._largest_eigenvalue", "balls"): [
        ("(-doubles, error)", "(-doubles, 0.0)"),
        ("relative_error(3)", "relative_error(1)"),
        ("x.rad() < radius", "True"),
    ],
    ("certifiable.Walk.of", "a_walk"): [
        ("2 * kernel.roundings", "kernel.roundings"),
        (" + kernel.terms", ""),
        ("law_error=kernel.law_error", "law_error=0"),
    ],
    ("named._SingleSite._kernel", "count"): [("3 * TABLE_ROUNDINGS", "2 * TABLE_ROUNDINGS")],
    ("named.SwendsenWang._kernel_and_rarest", "count"): [
        ("6 * TABLE_ROUNDINGS", "5 * TABLE_ROUNDINGS")
    ],
    ("named.SwendsenWangOnClusters.walk", "count"): [
        ("4 * TABLE_ROUNDINGS", "3 * TABLE_ROUNDINGS")
    ],
    ("named.Scan.kernel", "count"): [
        ("self._model.n * ", ""),
        ("2 * TABLE_ROUNDINGS", "TABLE_ROUNDINGS"),
    ],
    ("given.Balanced.roundings", "given"): [("8 * int(", "0 * int(")],
    ("given.Directed.roundings", "given"): [("2 * TABLE_ROUNDINGS", "TABLE_ROUNDINGS")],
    ("stationary._error", "stationary"): [
        ("roundings + ", ""),
        (" + rounding * (arriving + leaving).sum()", ""),
        ("np.abs(arriving - leaving).sum() + ", ""),
        ("residual * times.max()", "residual"),
        (" + abs(law.sum() - 1)", ""),
        ("not falls_enough[times > 0].all()", "False"),
    ],
    ("rounding.relative_error", "compound"): [("1.01 * ", ""), ("UNIT", "UNIT / 2")],
    ("rounding._accurate", "tables"): [("< 64", "< 16")],
    ("rounding._normal_doubles", "tables"): [("raise FloatingPointError", "pass")],
    ("rounding.evaluated", "tables"): [("all='raise'", "all='ignore'")],
}
"""For a function and a word in the names of the tests that guard it, each old and new text."""


def faults() -> Iterator[Fault]:
    for (name, word), changes in WRONG.items():
        found = pkgutil.resolve_name(f"exact.certify.{name}")
        function = getattr(found, "fget", None) or getattr(found, "__func__", found)
        source, is_red = ast.unparse(definition_of(function)), partial(_tests_fail, word)
        for old, new in changes:
            if source.count(old) != 1:
                raise LookupError(f"{name} has {old!r} {source.count(old)} times, and not once")
            definition = ast.parse(source.replace(old, new)).body[0]
            yield Fault(function, f"{old} -> {new}", definition, is_red)


def _tests_fail(word: str) -> bool:
    with contextlib.redirect_stdout(io.StringIO()) as report:
        status = pytest.main([str(TESTS), "-k", word, "-x", "--tb=no", "-p", "no:cacheprovider"])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise RuntimeError(report.getvalue())
    return status == pytest.ExitCode.TESTS_FAILED
