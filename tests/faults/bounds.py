"""Every slip in every bound: those written in a claim's own check, and the shared ones below."""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from functools import partial
from types import FunctionType

from tests.faults.planting import Fault, definition_of, replaced
from tests.faults.slips import formulas, inequalities, slips
from verify.catalogue import built_in
from verify.running.runner import check
from verify.running.tally import broken_control, run_controls

SHARED = {
    "feng_guo_wang.bounds.edge_margin": "lemma-6.2",
    "feng_guo_wang.bounds.cluster_margin": "thm-6.3/least-probability",
    "feng_guo_wang.bounds.beta_sum": "thm-1.3/eq-44",
    "feng_guo_wang.bounds.stands_for_margin": "thm-1.3/eq-44",
    "feng_guo_wang.bounds.effective_size": "thm-6.3",
    "feng_guo_wang.bounds.cluster_gap_bound": "lemma-6.1",
    "feng_guo_wang.bounds.any_field_gap_bound": "lemma-6.2",
    "feng_guo_wang.bounds.swendsen_wang_mixing_bound": "thm-1.1",
    "feng_guo_wang.bounds.glauber_mixing_bound": "thm-6.3",
    "feng_guo_wang.bounds.glauber_relaxation_bound": "thm-6.3",
    "feng_guo_wang.bounds.marginal_floor": "remark-5.2/from-thm-2.5",
    "feng_guo_wang.bounds.influence_ceiling": "lemma-5.4",
    "feng_guo_wang.bounds.tensorisation_constant": "remark-5.2/from-thm-2.5 thm-2.5",
    "feng_guo_wang.bounds.grand_entropy_constant": "lemma-6.1/constant remark-5.2",
    "feng_guo_wang.bounds.cluster_entropy_constant": "lemma-6.1/constant",
    "feng_guo_wang.bounds.bounded_degree_mixing_bound": "thm-6.3/bounded-degree",
    "feng_guo_wang.contraction.variance_decay_once": "thm-1.1/variance",
    "feng_guo_wang.contraction.entropy_decay": "thm-2.5",
    "feng_guo_wang.contraction.entropy_decay_everywhere": "lemma-6.1/entropy",
    "feng_guo_wang.perfect.overhead": "thm-8.1/constant",
    "feng_guo_wang.perfect.stated_steps": "thm-8.1/constant",
    "feng_guo_wang.section1_theorems._mixes_within": "thm-1.1",
    "feng_guo_wang.section2_5_entropy_decay._decay": "thm-2.5",
    "feng_guo_wang.section4_gap.grand_gap_bound": "lemma-4.1/eq-23",
    "feng_guo_wang.section5_entropy_decay._constant_from_proof": "remark-5.2/from-thm-2.5",
    "feng_guo_wang.section5_influences.stated_zeta": "remark-5.5",
    "feng_guo_wang.section5_at_size.path_constant": "remark-5.5/sharp",
    "feng_guo_wang.searched.row_sum": "lemma-5.3 lemma-5.4",
    "feng_guo_wang.section6_2_perturbation.perturbed": "lemma-6.5",
    "feng_guo_wang.section7_2_one_edge._within_factor": "lemma-7.4/eq-40",
    "feng_guo_wang.section7_gap._against_glauber": "ours/lemma-7.1-half",
    "feng_guo_wang.section7_gap.loses_entropy": "lemma-7.4",
    "bresler_nagaraj.section4_3_weak_interactions.lipschitz_bounds": "stein/thm-4.2/fields",
    "bresler_nagaraj.signed.tanh_row_sum": "stein/thm-3.1/contractive",
}
"""A function that states a bound, and the claims of which one must turn red."""

NEEDS_MORE_EDGES = {"lemma-7.4/eq-39"}
"""Claims that are run at the standard level, since a wrong bound can hold on two edges."""

HARMLESS = {
    "section1_theorems.no_edges: ": "the printed bound, which is 0 at m = 0 however it is copied",
    "section4_2_expanders.alon_boppana: (second / x.d) ** 2": "the form that is shown to be false",
    "section4_2_expanders.alon_boppana: 4 * (x.d - 1)": "the same",
    "section4_2_expanders.alon_boppana: x.d - 1": "the same",
    "section4_2_expanders.alon_boppana: x.d ** 2": "the same",
    "section2_poisson.series: principal_solution(chain, f) + shift": "the shift is 0",
    "section6_2_perturbation.from_above: x.n - fewer -> x.n + fewer": "fewer is 0",
    "section8_2_time.coalescence: x.m ** power -> x.m * power": "the power is 1",
}
"""How the faults that need not turn anything red begin, and why."""


def faults() -> Iterator[Fault]:
    for function, ids in _functions().items():
        definition, is_red = definition_of(function), partial(_is_red, ids)
        found = (slip for formula in formulas(definition) for slip in slips(formula))
        for old, new in found:
            change = f"{ast.unparse(old)} -> {ast.unparse(new)}"
            yield Fault(function, change, replaced(definition, old, new), is_red)


def _functions() -> dict[FunctionType, str]:
    found = {
        inspect.unwrap(pkgutil.resolve_name(f"verify.claims.{name}")): ids
        for name, ids in SHARED.items()
    }
    for claim in built_in().values():
        if claim.check and (claim.pins or inequalities(definition_of(claim.check))):
            found[claim.check] = claim.id
    return found


def _is_red(ids: str) -> bool:
    """The decoys and pins are quick, so they come first."""
    claims = [built_in()[id] for id in ids.split()]
    if any(broken_control(claim, run_controls(claim)) for claim in claims):
        return True
    level = "standard" if ids in NEEDS_MORE_EDGES else "quick"
    return check(*claims, level=level, jobs=1).exit_status != 0
