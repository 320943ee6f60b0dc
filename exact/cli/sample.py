"""`ising-exact sample`: perfect samples, or a run of a chain, streamed to files."""

from pathlib import Path
from typing import Annotated, Any

from exact.base.errors import InputError
from exact.cli.app import Json, examples, print_json
from exact.cli.chains import CHAIN_NAMES
from exact.cli.model_options import GivenModel, option, with_model
lazy from exact.sampling.files import save
lazy from exact.sampling.perfect import perfect_source
lazy from exact.sampling.samples import TRACES
lazy from exact.sampling.simulation import chain_source

EXAMPLES = examples(
    "ising-exact sample --graph torus:64x64 --beta 2.4 --lambda 0.9 --count 100 --out spins.npy",
    "ising-exact sample --graph grid:16x16 --coupling -0.5 --field 1 --count 1000 --out spins.npy",
    "ising-exact sample --graph petersen --beta 2 --chain sw --steps 10 --count 500 --trace sw.csv",
)


@with_model
def sample(
    model: GivenModel,
    count: Annotated[int, option("--count", "N", "Rows to draw, in each run. Default: 1.")] = 1,
    seed: Annotated[
        int | None, option("--seed", "S", "Default: a fresh one, which is reported.")
    ] = None,
    out: Annotated[
        Path | None, option("--out", "FILE", "Spins, a vertex a column: .npy or .csv.")
    ] = None,
    edges: Annotated[
        Path | None,
        option("--edges", "FILE", "The random-cluster samples, or an edge chain's states."),
    ] = None,
    trace: Annotated[
        Path | None, option("--trace", "FILE", "Energy and magnetisation of each row.")
    ] = None,
    chain: Annotated[
        str | None, option("--chain", "C", f"Run a chain instead: {CHAIN_NAMES}.")
    ] = None,
    steps: Annotated[
        int | None,
        option("--steps", "T", "Steps of the chain before each row. For sw and scan, sweeps."),
    ] = None,
    burn_in: Annotated[
        int | None, option("--burn-in", "B", "Further steps at the start. Default: 0.")
    ] = None,
    start: Annotated[
        int | None,
        option(
            "--start",
            "X",
            "The value that every vertex or edge starts at. Default: 0, if the law allows it.",
        ),
    ] = None,
    runs: Annotated[
        int | None, option("--runs", "R", "Independent runs of the chain. Default: 1.")
    ] = None,
    jobs: Annotated[int | None, option("--jobs", "N", "Threads. Default: every processor.")] = None,
    as_json: Json = False,
) -> None:
    """Draw perfect samples, or run a chain. A seed gives the same rows whatever --jobs is."""
    paths = _given(spins=out, edges=edges, trace=trace)
    if not paths:
        raise InputError("name a file to write, with --out, --edges or --trace")
    keep = [x for name in paths for x in (TRACES if name == "trace" else [name])]
    run = _given(steps=steps, burn_in=burn_in, start=start, runs=runs)
    if chain is None:
        if run:
            option = next(iter(run)).replace("_", "-")
            raise InputError(f"--{option} goes with --chain; perfect samples have no use for it")
        source = perfect_source(model, count, seed=seed, keep=keep)
    elif steps is None:
        raise InputError("--chain needs --steps, the number of steps to take before each row")
    else:
        run = {"burn_in": 0, "start": None, "runs": 1} | run
        source, state = chain_source(model, chain, count, seed=seed, keep=keep, **run)
        run["start"] = int(state[0]) if (state == state[0]).all() else state.tolist()
    save(source, paths, jobs)

    files = {name: str(path) for name, path in paths.items()}
    if as_json:
        report = {"method": chain or "perfect", "seed": source.seed, "rows": source.rows}
        graph = model.graph
        named = {} if isinstance(graph.labels, range) else {"vertices": graph.json_labels()}
        print_json(report | run | {"files": files} | named)
    else:
        plural, names = "s" * (source.rows != 1), ", ".join(files.values())
        kind = f"row{plural} of {chain}" if chain else f"perfect sample{plural}"
        print(f"Wrote {source.rows:,} {kind} to {names}, with seed {source.seed}.")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
