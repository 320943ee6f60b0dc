"""The result of an audit, as plain data and as text."""

import textwrap
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from verify.auditing.means import Mean
from verify.auditing.residuals import POWER
from verify.views.phrases import printable

type Verdict = Literal["consistent", "biased", "inconclusive"]

_EXIT_STATUS = {"consistent": 0, "biased": 1, "inconclusive": 3}
_BIASES = {
    "couplings": lambda size: f"all couplings off by {_percent(size)}",
    "fields": lambda size: f"all fields off by {_percent(size)}",
    "stray_field": lambda size: f"a uniform field H of {size:.2g}",
    "state": lambda size: f"one state's probability off by {size:.2g}",
}


@dataclass(frozen=True)
class Audit:
    verdict: Verdict
    p_value: float
    """Of all the tests together. The verdict is `biased` if it is below `false_alarm`."""
    false_alarm: float
    samples: int
    burn_in: int
    effective_samples: float
    findings: list[str]
    """What is off, or why the audit cannot tell."""
    tests: dict[str, float] = field(default_factory=dict)
    """The p-value of each test that ran."""
    not_tested: list[str] = field(default_factory=list)
    detectable: dict[str, float] = field(default_factory=dict)
    """About the smallest bias of each kind that the audit would see nine times in ten."""
    means: dict[str, Mean] = field(default_factory=dict)
    """The energy and the magnetisation, where there is something to compare them with."""

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS[self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}

    def __str__(self) -> str:
        seen = [_BIASES[kind](size) for kind, size in self.detectable.items()]
        if self.verdict == "consistent" and not seen:
            seen = ["only a gross fault"]
        counts = f"{self.samples:,}, of which {self.burn_in:,} are set aside as burn-in"
        details = {
            "Samples": f"{counts}; the rest are worth about {self.effective_samples:,.0f}",
            **{f"Mean {name}": str(mean) for name, mean in self.means.items()},
            "Tested": ", ".join(self.tests),
            "Not tested": "; ".join(self.not_tested),
            f"Would see, with power {POWER:.0%}": "; ".join(seen),
        }
        lines = [
            f"{self.verdict} (p = {self.p_value:.2g}, false-alarm rate {self.false_alarm:g})",
            *(
                f"- {finding[0].upper()}{finding[1:]}" + "." * (finding[-1] != "?")
                for finding in map(printable, self.findings)
            ),
            *(f"{title}: {text}." for title, text in details.items() if text),
        ]
        return "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)


def _percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"
