"""Time the product against its baselines. Exits with 1 if an answer is wrong."""

import argparse
import sys
from pathlib import Path

from benchmarks.measure import measure, rows
from benchmarks.row import Row
from benchmarks.table import (
    COMPARED_COLUMNS,
    REACH_COLUMNS,
    Outcome,
    head,
    machine_and_versions,
    with_table,
)

TOPICS = (
    "gaps",
    "certified",
    "symmetry",
    "definitions",
    "elimination",
    "sampling",
    "dynamics",
    "estimates",
    "search",
    "stein",
    "files",
    "proving",
)


def run(topic: str, index: int, row: Row) -> Outcome:
    ours = measure(topic, index, baseline=False)
    theirs = measure(topic, index, baseline=True) if row.baseline else None
    agrees = row.agree(ours.answer, theirs.answer) if row.agree and theirs else True
    passes = row.check(ours.answer) if row.check else True
    return Outcome(row, ours, theirs, bool(agrees and passes))


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose work contains this")
    parser.add_argument("--write", type=Path, metavar="PAGE", help="put the table in this page")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"no topic is named {min(unknown)}; choose from {', '.join(TOPICS)}")
    if options.write:
        try:
            with_table(options.write.read_text("utf-8"), "")
        except (OSError, ValueError) as error:
            parser.error(str(error))
    chosen = [
        (topic, index, row)
        for topic in options.topics or TOPICS
        for index, row in enumerate(rows(topic))
        if options.only in row.work
    ]
    if not chosen:
        parser.error(f"no row's work contains {options.only!r}")

    lines, correct = [], True

    def show(text: str) -> None:
        lines.append(text)
        print(text, flush=True)

    show(machine_and_versions())
    for columns, is_compared in ((COMPARED_COLUMNS, True), (REACH_COLUMNS, False)):
        table = [
            (topic, index, row) for topic, index, row in chosen if bool(row.baseline) == is_compared
        ]
        if table:
            show("\n" + head(columns))
        for choice in table:
            outcome = run(*choice)
            correct &= outcome.correct
            show(outcome.line())
    if options.write and correct:
        page = with_table(options.write.read_text("utf-8"), "\n".join(lines))
        options.write.write_text(page, "utf-8")
    return 0 if correct else 1


if __name__ == "__main__":
    sys.exit(main())
