"""What one claim is to be run on."""

from dataclasses import dataclass, field

from exact.base.errors import InputError
from exact.models.model import Model
from verify.language.declaration import Claim
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import admits, first_unmet
from verify.sweeps.levels import Level


@dataclass(frozen=True)
class Plan:
    claim: Claim
    cases: list[Case] = field(default_factory=list)
    coverage: str = ""
    skipped: str = ""
    """Why the user's model is passed over."""


def plan_sweeps(claim: Claim, level: Level, seed: int) -> Plan:
    cases, descriptions = [], []
    for sweep in claim.over:
        admitted = [x for x in sweep.cases(level, seed) if admits(claim.assumes, x)]
        if admitted:
            cases += admitted
            descriptions.append(sweep.describe(admitted, level))
    return Plan(claim, list({x.key: x for x in cases}.values()), "; ".join(descriptions))


def plan_model(claim: Claim, model: Model, level: Level) -> Plan:
    """The last sweep of a claim that can take the model does, or gives the reason for skipping."""
    reasons = []
    for sweep in reversed(claim.over):
        try:
            case = sweep.adopt(model, level)
        except InputError as reason:
            reasons.append(str(reason))
            continue
        if unmet := first_unmet(claim.assumes, case):
            return Plan(claim, skipped=f"needs {unmet.text}")
        return Plan(claim, [case], sweep.describe_adopted(model, case))
    return Plan(claim, skipped=reasons[0] if reasons else "")
