"""What a command is asked about, a model or a range of models, and where its answer goes."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from exact.base.errors import InputError, Undecided
from exact.base.output import written
from exact.base.progress import progress
from exact.cli.answers import Answer, AnswerTable
from exact.cli.app import Json, print_json
from exact.cli.model_options import Command, GivenModel, ModelOptions, gathered, option
from exact.cli.ranges import DEFAULT_POINTS, points_of
from exact.cli.sizes import add_slopes, graphs_of, is_size_range
from exact.cli.user_code import prints_aside
lazy from exact.base.numbers import rational
lazy from exact.models.families import named_graph
lazy from exact.models.graph_data import GraphData
lazy from exact.models.model import Model

type Solver = Callable[[Model], Answer]


class _Point(NamedTuple):
    """A row of a range: its first columns, and how to build its model."""

    columns: Answer
    model: Callable[[], GivenModel]


@dataclass(frozen=True)
class Question(ModelOptions):
    points: Annotated[
        int | None,
        option(
            "--points",
            "N",
            f"Values in a range like --beta 1.1..10 (default: {DEFAULT_POINTS}) or "
            "--graph cycle:8..64 (default: doubling).",
        ),
    ] = None
    geometric: Annotated[
        bool, Option("--geometric", help="Space a range by equal ratios, not equal steps.")
    ] = False
    csv: Annotated[Path | None, option("--csv", "FILE", "Write the table to this file.")] = None
    as_json: Json = False

    def answer(self, solve: Solver) -> None:
        ranged = ["graph"] * is_size_range(self.graph)
        ranged += [name for name, text in self.values().items() if ".." in text]
        if len(ranged) > 1:
            raise InputError(f"--{ranged[0]} and --{ranged[1]} are both ranges; vary one at a time")
        if ranged:
            points = self._sizes() if ranged == ["graph"] else self._values_of(ranged[0])
            self._answer_range(solve, ranged[0], points)
        elif self.points is not None or self.geometric:
            raise InputError("--points and --geometric go with a range, such as --beta 1.1..10")
        else:
            self.report(lambda: solve(self.model()))

    def model_on(self, data: GraphData, values: Mapping[str, str]) -> Model:
        """A coupling or a field may be divided by the number of vertices, as in 1/n."""
        scaled = {
            name: str(rational(text.removesuffix("/n")) / data.graph.n)
            for name, text in values.items()
            if name in ("coupling", "field") and text.endswith("/n")
        }
        return super().model_on(data, {**values, **scaled})

    def report(self, compute: Callable[[], Answer]) -> None:
        """The file is opened first, so that a bad path does not cost a long computation."""
        with written(self.csv) if self.csv else nullcontext() as file:
            with prints_aside():
                answer = compute()
            table = (
                AnswerTable.of_many(answer["rows"])
                if "rows" in answer
                else AnswerTable.of_one(answer)
            )
            if file:
                table.write_csv(file)
        if self.as_json:
            print_json(answer)
        elif not self.csv:
            table.print()

    def _values_of(self, name: str) -> list[_Point]:
        network, values = self.network(), self.values()
        points = points_of(values[name], self.points, geometric=self.geometric)
        for end in values[name].split(".."):
            self.model_on(network, values | {name: end})
        return [
            _Point({name: float(x)}, partial(self.model_on, network, values | {name: str(x)}))
            for x in points
        ]

    def _sizes(self) -> list[_Point]:
        specs = graphs_of(str(self.graph), self.points, geometric=self.geometric)
        return [
            _Point({"graph": spec, "n": named_graph(spec).n}, replace(self, graph=spec).model)
            for spec in specs
        ]

    def _answer_range(self, solve: Solver, name: str, points: list[_Point]) -> None:
        """A point with no answer gets a row that says why, and sets the exit status at the end."""
        failures: list[Exception] = []

        def compute() -> Answer:
            rows = []
            with progress(f"values of {name}", len(points)) as advance:
                for point in points:
                    try:
                        answer = solve(point.model())
                    except (InputError, Undecided) as error:
                        failures.append(error)
                        answer = {"error": str(error)}
                    rows.append(point.columns | answer)
                    advance()
            if len(failures) == len(points):
                raise failures[0]
            if name == "graph":
                add_slopes(rows)
            return {"parameter": name, "rows": rows}

        self.report(compute)
        if failures:
            kind = Undecided if any(isinstance(x, Undecided) for x in failures) else InputError
            raise kind(f"no answer at {len(failures)} of {len(points)} points; their rows say why")


def with_question(command: Command) -> Command:
    """Give a command the options of the kind of `Question` that it takes as `question`."""
    return gathered(command, "question", command.__annotations__["question"], lambda typed: typed)
