"""What a command is asked about, a model or a range of models, and where its answer goes."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from exact.base.errors import InputError, Undecided
from exact.base.output import written
from exact.base.progress import progress
from exact.cli.answers import Answer, AnswerTable
from exact.cli.app import Json, print_json
from exact.cli.model_options import Command, ModelOptions, gathered, option
from exact.cli.ranges import DEFAULT_POINTS, points_of
from exact.cli.user_code import prints_aside
lazy from exact.models.model import Model

type Solver = Callable[[Model], Answer]


@dataclass(frozen=True)
class Question(ModelOptions):
    points: Annotated[
        int | None,
        option(
            "--points", "N", f"Values in a range like --beta 1.1..10. Default: {DEFAULT_POINTS}."
        ),
    ] = None
    geometric: Annotated[
        bool, Option("--geometric", help="Space a range by equal ratios, not equal steps.")
    ] = False
    csv: Annotated[Path | None, option("--csv", "FILE", "Write the table to this file.")] = None
    as_json: Json = False

    def answer(self, solve: Solver) -> None:
        ranged = [name for name, text in self.values().items() if ".." in text]
        if len(ranged) > 1:
            raise InputError(f"--{ranged[0]} and --{ranged[1]} are both ranges; vary one at a time")
        if ranged:
            self._answer_range(solve, ranged[0])
        elif self.points is not None or self.geometric:
            raise InputError("--points and --geometric go with a range, such as --beta 1.1..10")
        else:
            self.report(lambda: solve(self.model()))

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

    def _answer_range(self, solve: Solver, name: str) -> None:
        """A point with no answer gets a row that says why, and sets the exit status at the end."""
        network, values = self.network(), self.values()
        points = points_of(values[name], self.points, geometric=self.geometric)
        for end in values[name].split(".."):
            self.model_on(network, values | {name: end})
        failures: list[Exception] = []

        def compute() -> Answer:
            rows = []
            with progress(f"values of {name}", len(points)) as advance:
                for point in points:
                    try:
                        answer = solve(self.model_on(network, values | {name: str(point)}))
                    except (InputError, Undecided) as error:
                        failures.append(error)
                        answer = {"error": str(error)}
                    rows.append({name: float(point)} | answer)
                    advance()
            if len(failures) == len(points):
                raise failures[0]
            return {"parameter": name, "rows": rows}

        self.report(compute)
        if failures:
            kind = Undecided if any(isinstance(x, Undecided) for x in failures) else InputError
            raise kind(f"no answer at {len(failures)} of {len(points)} points; their rows say why")


def with_question(command: Command) -> Command:
    """Give a command the options of the kind of `Question` that it takes as `question`."""
    return gathered(command, "question", command.__annotations__["question"], lambda typed: typed)
