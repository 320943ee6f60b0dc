"""From a stored witness back to the case, if it is one that the claim speaks of."""

from collections.abc import Mapping
from typing import Any

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import rational
from exact.models.formats import naming
from exact.models.formats.model_json import KEYS
from exact.models.model import model_from_json
from verify.conjectures.domain import Domain
from verify.language.declaration import Claim
from verify.sweeps import Models
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.levels import LEVELS
from verify.sweeps.model_cases import ModelCase, Solver


class Outside(Exception):
    """The witness is well formed, but the claim says nothing of it."""


def case_of(
    claim: Claim,
    witness: Mapping[str, Any],
    free: Mapping[str, str],
    seed: int,
    *,
    printed: bool,
    solver: Solver = ModelCase.solver,
) -> Case:
    """An erratum's own witness is exempt from the hypotheses, which are the corrected form's.

    The case has that solver, and has it already when the hypotheses are tested.
    """

    def solved(case: Case) -> Case:
        return case.solved_by(solver) if isinstance(case, ModelCase) else case

    if printed and claim.erratum and claim.erratum.witness.witness() == witness and not free:
        return solved(claim.erratum.witness)
    listed = None if free else _listed(claim, witness, seed)
    case = solved(listed or _adopted(claim, witness, free))
    if unmet := first_unmet(claim.assumes, case):
        raise Outside(f"needs {unmet.text}")
    return case


def _listed(claim: Claim, witness: Mapping[str, Any], seed: int) -> Case | None:
    """Cases that are not models are known only by being in the claim's own list."""
    sweeps = [sweep for sweep in claim.over if not isinstance(sweep, Models)]
    cases = (x for level in LEVELS.values() for sweep in sweeps for x in sweep.cases(level, seed))
    concrete = (each for x in cases for each in (x, *x.specialisations()))
    return next((x for x in concrete if x.witness() == witness), None)


def _adopted(claim: Claim, witness: Mapping[str, Any], free: Mapping[str, str]) -> Case:
    reason = "does not list this case"
    is_model = "edges" in witness and witness.keys() <= set(KEYS)
    if not is_model and not any(isinstance(sweep, Models) for sweep in claim.over):
        raise Outside(reason)
    with naming("the witness"):
        # A model file may name another file for its graph, but a certificate stands alone.
        if not isinstance(witness.get("vertices"), list) or "graph" in witness:
            raise InputError('it must list its "vertices" and "edges"')
        model = model_from_json(dict(witness))
        values = {name: rational(text) for name, text in free.items()}
    for sweep in reversed(claim.over):
        try:
            case = sweep.adopt(model, LEVELS["deep"])
            if isinstance(case, ModelCase) and case.model is not model:
                raise InputError("needs beta and lambda, since a coupling's weight is irrational")
            if isinstance(sweep, Domain):
                return sweep.with_free(model, values)
            if values:
                raise InputError("has no free variables")
            return case
        except TooLarge as error:
            raise TooLarge(f"the witness is too large to recheck: the claim {error}") from None
        except InputError as error:
            reason = str(error)
    raise Outside(reason)
