"""Time whole commands and calls, at a usual size and at a larger one.

Cold is the first run after an install, when numba has nothing cached. Each command runs in a new
process, under a cap on its memory.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.table import duration, head, line, with_table

MEMORY_CAP = 4 * 10**9
PARAMETERS = "--beta 2.4 --lambda 0.9"
PRELUDE = "import exact; model = lambda graph: exact.Model(graph, beta=2.4, lam=0.9)"
DEFINITIONS = Path(__file__).parents[1] / "examples" / "hard_core" / "definitions.py"
COLUMNS = ("command", "usual X", "time", "larger X", "time", "cold", "peak MB")
REFUSED = 2


@dataclass(frozen=True)
class Command:
    """`form` is a command line or a call in Python, with X where the size goes.

    MODEL stands for the graph X with the `PARAMETERS`. It reads the files that `after` writes.
    """

    form: str
    usual: str
    larger: str
    status: int = 0
    after: Command | None = None

    @property
    def title(self) -> str:
        shown = self.form.replace("MODEL", "--graph X").partition(" > ")[0]
        return f"`{shown}`" + ", refused" * (self.status == REFUSED)

    def words(self, size: str) -> tuple[list[str], str]:
        """The interpreter's arguments, and the file for its output."""
        text = self.form.replace("MODEL", f"--graph X {PARAMETERS}").replace("X", size)
        if text.startswith("exact."):
            return ["-c", f"{PRELUDE}; {text}"], "output"
        text, _, output = text.partition(" > ")
        return ["-m", *shlex.split(text.removeprefix("ising-"))], output or "output"


CHECK = Command("ising-verify check --level X --json > X.json", "quick", "standard")
PROVE = Command(
    "ising-verify prove 'gap(sw) >= 0.45 if uniform' --max-vertices X --certificate X.json",
    "4",
    "5",
)
SAMPLE = Command(
    "ising-exact sample MODEL --count 200 --seed 1 --out X.npy", "torus:32x32", "torus:100x100"
)
COMMANDS = [
    Command("ising-verify X", "--help", "list"),
    Command("ising-verify show X", "thm-1.1", "lemma-7.7"),
    CHECK,
    Command("ising-verify check MODEL", "cycle:4", "petersen"),
    Command("ising-verify search 'gap(sw) >= gap(glauber_cluster) / 4' --max-vertices X", "4", "5"),
    PROVE,
    Command("ising-verify recheck X.json", "4", "5", after=PROVE),
    Command("ising-verify minimise 'gap(sw) if uniform' --max-vertices X", "4", "5"),
    Command(
        "ising-verify maximise 'gap(single_bond) if uniform and m >= 2' --max-vertices X", "3", "4"
    ),
    Command("ising-verify audit X.npy MODEL", "torus:32x32", "torus:100x100", after=SAMPLE),
    Command("ising-exact partition MODEL", "grid:6x6", "grid:20x20"),
    Command("ising-exact partition --exact MODEL", "grid:10x10", "complete:700"),
    Command("ising-exact marginals MODEL", "grid:5x5", "grid:16x16"),
    Command("ising-exact observables MODEL", "grid:5x5", "grid:16x16"),
    Command("ising-exact gap --chain sw MODEL", "petersen", "regular:3:14"),
    Command("ising-exact gap --chain glauber-cluster MODEL", "petersen", "cycle:19"),
    Command("ising-exact gap --chain sw --certify MODEL", "cycle:9", "regular:3:12"),
    Command(
        "ising-exact gap --chain sw --symmetric --coupling 1/n --graph X",
        "complete:16..256",
        "complete:16..4096",
    ),
    Command(
        "ising-exact gap --define definitions.py --chain glauber-hard-core MODEL",
        "petersen",
        "grid:4x4",
    ),
    Command("ising-exact gap --matrix X.csv", "100x100", "1000x1000"),
    Command("ising-exact spectrum --chain glauber-ising --top 5 MODEL", "petersen", "grid:4x4"),
    Command("ising-exact spectrum --chain sw --formula --graph X", "cycle:4", "path:5"),
    Command("ising-exact mixing --chain glauber-ising MODEL", "cycle:6", "grid:3x4"),
    Command("ising-exact stationary --matrix X.csv", "100x100", "1000x1000"),
    Command("ising-exact estimate --chain sw --seed 1 MODEL", "torus:8x8", "torus:24x24"),
    SAMPLE,
    Command(
        "ising-exact sample --chain sw --steps 100 --out run.npy MODEL",
        "torus:64x64",
        "torus:512x512",
    ),
    Command("ising-exact compare aX.json bX.json", "10", "18"),
    Command("ising-exact imitate --degrees 4,8 --vertices X", "20", "1024"),
    Command("ising-figures X --result standard.json --out plots", "slack", "", after=CHECK),
    Command(
        "ising-figures report --no-figures --result X.json --out report.html",
        "quick",
        "standard",
        after=CHECK,
    ),
    Command("exact.law(model('X'), 'cluster')", "petersen", "cycle:20"),
    Command("exact.moments(model('X'))", "grid:4x4", "grid:4x6"),
    Command("exact.poisson_solution(model('cycle:X'), range(2**X))", "12", "20"),
    Command("exact.spectral_independence(model('X'))", "petersen", "grid:3x4"),
    Command("ising-exact gap --chain sw MODEL", "torus:8x8", "torus:4000x4000", REFUSED),
    Command("ising-exact mixing --chain wolff MODEL", "complete:100", "complete:10000", REFUSED),
    Command("ising-exact partition MODEL", "torus:50x50", "torus:500x500", REFUSED),
]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


class Bench:
    """A folder to run commands in, with the files that they read."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._cache = folder, folder / "cache"
        self._rows: dict[Command, str] = {}
        _write_inputs(folder)

    def row(self, command: Command) -> str:
        if command not in self._rows:
            if command.after:
                self.row(command.after)
            shutil.rmtree(self._cache, ignore_errors=True)
            cold, larger = self._until_warm(command, command.larger)
            _, usual = self._until_warm(command, command.usual)
            self._rows[command] = line(
                command.title,
                f"`{command.usual}`",
                duration(usual.seconds),
                f"`{command.larger}`" if command.larger else "all",
                duration(larger.seconds),
                duration(cold.seconds) if cold else "",
                f"{larger.megabytes:,.0f}",
            )
        return self._rows[command]

    def _until_warm(self, command: Command, size: str) -> tuple[Timing | None, Timing]:
        """The first run, if it compiled something, and a run that had no need to."""
        compiling: list[Timing] = []
        while True:
            compiled = set(self._cache.rglob("*.nbc"))
            timing = self._run(command, size)
            if set(self._cache.rglob("*.nbc")) == compiled:
                return next(iter(compiling), None), timing
            compiling.append(timing)

    def _run(self, command: Command, size: str) -> Timing:
        words, output = command.words(size)
        errors = self._folder / "errors"
        with (self._folder / output).open("w") as stdout, errors.open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, *words],
                cwd=self._folder,
                env=os.environ
                | {"NUMBA_CACHE_DIR": str(self._cache), "PYTHONDONTWRITEBYTECODE": ""},
                stdout=stdout,
                stderr=stderr,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP,) * 2),
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode, said = os.waitstatus_to_exitcode(status), errors.read_text()
        # A mistake in the command line has the status of a refusal too.
        if process.returncode != command.status or (command.status and "limit" not in said):
            sys.exit(f"{said}{shlex.join(words)} exited with {process.returncode}")
        return Timing(seconds, usage.ru_maxrss * 1024 / 1e6)


def _write_inputs(folder: Path) -> None:
    shutil.copy(DEFINITIONS, folder)
    for n in (10, 18):
        for name, coupling in (("a", "0.2"), ("b", "0.21")):
            model = {"graph": f"regular:3:{n}", "coupling": coupling}
            (folder / f"{name}{n}.json").write_text(json.dumps(model))
    for n in (100, 1000):
        weights = np.random.default_rng(n).random((n, n))
        flows = weights + weights.T
        np.savetxt(folder / f"{n}x{n}.csv", flows / flows.sum(axis=1, keepdims=True), delimiter=",")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=__doc__)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--only", default="", metavar="TEXT", help="the commands that contain this")
    either.add_argument("--write", type=Path, metavar="PAGE", help="put the table in this page")
    options = parser.parse_args()
    chosen = [command for command in COMMANDS if options.only in command.title]
    if not chosen:
        parser.error(f"no command contains {options.only!r}")
    lines = [head(COLUMNS)]
    print(*lines, sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for command in chosen:
            lines.append(bench.row(command))
            print(lines[-1], flush=True)
    if page := options.write:
        page.write_text(with_table(page.read_text("utf-8"), "\n".join(lines), "commands"), "utf-8")


if __name__ == "__main__":
    main()
