"""Measurements held against their goals, as a Markdown table."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.foreign.versions import described
from benchmarks.measure import Measurement
from benchmarks.row import FOREIGN_PYTHON, Foreign, Row

COMPARED_COLUMNS = ("work", "baseline", "ours", "theirs", "ratio", "goal", "peak MB")
REACH_COLUMNS = ("work with no baseline", "time", "goal", "peak MB")
LIBRARIES = ("ising-verify", "numpy", "scipy", "numba", "python-flint")


@dataclass(frozen=True)
class Outcome:
    row: Row
    ours: Measurement
    theirs: Measurement | None
    correct: bool

    @property
    def ratio(self) -> float | None:
        if not (self.theirs and self.row.baseline):
            return None
        return self.row.baseline.times * self.theirs.seconds / self.ours.seconds

    def goals(self) -> dict[str, bool]:
        """Each goal in words, and whether it was met."""
        row, ours, goals = self.row, self.ours, {}
        if row.speedup and self.ratio:
            goals[f"{row.speedup:.3g}x"] = self.ratio >= row.speedup
        if row.seconds:
            goals[duration(row.seconds)] = ours.seconds <= row.seconds
        if row.megabytes:
            goals[f"{row.megabytes:,g} MB"] = ours.megabytes <= row.megabytes
        if row.memory_share and self.theirs:
            added, allowed = ours.added_megabytes, row.memory_share * self.theirs.added_megabytes
            goals[f"{row.memory_share:.0%} of the added memory"] = added <= allowed
        return goals

    def line(self) -> str:
        row = self.row
        work = row.work + (f", on {row.threads} cores" if row.threads > 1 else "")
        goals = ", ".join(
            goal if met else f"**missed** {goal}" for goal, met in self.goals().items()
        )
        times = [duration(self.ours.seconds)]
        if row.baseline and self.theirs:
            theirs = duration(row.baseline.times * self.theirs.seconds)
            times = [row.baseline.name, *times, theirs, f"{self.ratio:.3g}x"]
        memory = " / ".join(self._memory(side) for side in (self.ours, self.theirs) if side)
        return line(work, *times, goals if self.correct else "**wrong answer**", memory)

    def _memory(self, side: Measurement) -> str:
        added = f" ({side.added_megabytes:,.0f} added)" if self.row.memory_share else ""
        return f"{side.megabytes:,.0f}{added}"


def machine_and_versions() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    versions = described([*LIBRARIES, *_listed("peers.txt")])
    if FOREIGN_PYTHON.exists():
        theirs = Foreign("versions.described", lambda: [_listed("peers-foreign.txt")]).run()
        versions += f". In an interpreter of their own: {theirs}"
    name = processor[0] if processor else platform.machine()
    return f"{name}, {os.cpu_count()} logical cores, {memory:.0f} GB. {versions}."


def head(columns: tuple[str, ...]) -> str:
    return f"{line(*columns)}\n{line(*['---'] * len(columns))}"


def with_table(page: str, table: str, name: str = "benchmarks") -> str:
    """The page with `table` in place of whatever stood between the markers of that name."""
    opening, closing = f"<!-- {name}:start -->", f"<!-- {name}:end -->"
    before, start, rest = page.partition(opening)
    _, end, after = rest.partition(closing)
    if not (start and end):
        raise ValueError(f"the page needs the markers {opening} and {closing}")
    return f"{before}{opening}\n{table}\n{closing}{after}"


def _listed(file: str) -> list[str]:
    return re.findall(r"^[\w.-]+", Path(__file__).with_name(file).read_text(), re.M)


def line(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
