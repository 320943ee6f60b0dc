"""Time whole commands and calls, cold and warm, at a usual size and at ten times it or more.

Cold is the first run after an install, when numba has nothing cached. Each command runs under a cap
on its memory, in a folder of its own.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.table import duration, line, with_table

MEMORY_CAP = 4 * 10**9
PARAMETERS = "--beta 2.4 --lambda 0.9"
SURVIVOR = "'gap(sw) >= gap(glauber_cluster) / 4'"

SIZED = {
    "exact partition --graph {}": ("grid:6x6", "grid:20x20"),
    "exact partition --exact --graph {}": ("petersen", "grid:10x10"),
    "exact marginals --graph {}": ("grid:5x5", "grid:16x16"),
    "exact gap --chain sw --graph {}": ("petersen", "regular:3:14"),
    "exact gap --chain glauber-cluster --graph {}": ("petersen", "cycle:19"),
    "exact gap --chain sw --certify --graph {}": ("cycle:9", "regular:3:12"),
    "exact spectrum --chain glauber-ising --top 5 --graph {}": ("petersen", "grid:4x4"),
    "exact mixing --chain glauber-ising --graph {}": ("cycle:6", "petersen"),
    "exact sample --count 200 --seed 1 --out {0}.npy --graph {0}": ("torus:32x32", "torus:100x100"),
    "verify audit {0}.npy --graph {0}": ("torus:32x32", "torus:100x100"),
}
COMMANDS = [
    "verify --help",
    "verify list",
    "verify check --level quick",
    "verify check --json",
    f"verify check --graph petersen {PARAMETERS}",
    "verify search 'gap(sw) >= 1/2' --certificate cx.json",
    "verify recheck cx.json",
    f"verify search {SURVIVOR} --max-vertices 6",
    *(f"{form.format(graph)} {PARAMETERS}" for form, graphs in SIZED.items() for graph in graphs),
    "exact compare a10.json b10.json",
    "exact compare a18.json b18.json",
    "figures --result run.json --out plots",
    "figures report --result run.json --out report.html",
]
SIZED_CALLS = {
    "law(model('{}'), 'cluster')": ("petersen", "cycle:20"),
    "chain(model('{}'), 'sw').matrix": ("complete:4", "grid:2x4"),
    "distance_curve(model('{}'), 'glauber-ising', 100)": ("cycle:6", "petersen"),
    "TransitionMatrix(exact.chain(model('{}'), 'glauber-ising').matrix.dense()).gap()": (
        "cycle:8",
        "cycle:12",
    ),
    "simulate(model('{}'), 'sw', 100)": ("torus:64x64", "torus:256x256"),
    "moments(model('{}'))": ("grid:4x4", "grid:4x6"),
    "wasserstein(model('cycle:{0}'), model('path:{0}'))": (6, 10),
    "poisson_solution(model('cycle:{0}'), range(2**{0}))": (12, 20),
    "dobrushin_norms(model('regular:3:{}'))": (1000, 100_000),
    "expansion('regular:3:{}')": (1000, 100_000),
    "curie_weiss_moments({}, 1.5, 8)": (10_000, 10**6),
    "imitation({}, [4, 8], sweeps=2000)": (16, 1024),
}
"""The public functions of `exact` that no command above reaches."""

CALLS = [form.format(size) for form, sizes in SIZED_CALLS.items() for size in sizes]
PRELUDE = "import exact; model = lambda graph: exact.Model(graph, beta=2.4, lam=0.9)"
COLUMNS = ("command", "cold", "warm", "peak MB")


def timed(command: str, folder: Path, cache: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    words = (
        ["-c", f"{PRELUDE}; exact.{command}"] if command in CALLS else ["-m", *shlex.split(command)]
    )
    with (folder / ("run.json" if "--json" in command else "output")).open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *words],
            cwd=folder,
            env=os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""},
            stdout=output,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != ("--certificate" in command):
        sys.exit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def write_models(folder: Path) -> None:
    for n in (10, 18):
        for name, coupling in (("a", "0.2"), ("b", "0.21")):
            model = {"graph": f"regular:3:{n}", "coupling": coupling}
            (folder / f"{name}{n}.json").write_text(json.dumps(model))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=__doc__)
    parser.add_argument("--write", type=Path, metavar="PAGE", help="put the table in this page")
    page = parser.parse_args().write
    lines = [line(*COLUMNS), line(*["---"] * len(COLUMNS))]
    print(*lines, sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        write_models(Path(folder))
        for command in [*COMMANDS, *CALLS]:
            cache = tempfile.mkdtemp(dir=folder)
            (cold, _), (warm, peak) = (timed(command, Path(folder), cache) for _ in range(2))
            program = "exact." if command in CALLS else "ising-"
            shown = f"`{program}{command.removesuffix(PARAMETERS).strip()}`"
            lines.append(line(shown, duration(cold), duration(warm), f"{peak:,.0f}"))
            print(lines[-1], flush=True)
    if page:
        page.write_text(with_table(page.read_text("utf-8"), "\n".join(lines), "commands"), "utf-8")


if __name__ == "__main__":
    main()
