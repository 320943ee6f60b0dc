"""The commands about a chain: a model's, or the user's own matrix."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

import exact
from exact.base.errors import InputError, TooLarge, Undecided
from exact.cli.answers import Answer, spelled
from exact.cli.app import examples
from exact.cli.formula import print_formula
from exact.cli.model_options import option
from exact.cli.question import Question, with_question
lazy from exact.base.numbers import Vector
lazy from exact.certify.enclosure import Enclosure
lazy from exact.markov_chain import MarkovChain
lazy from exact.spectra.distinct import TooManyRepeats

CHAIN_NAMES = (
    "sw, sw-cluster, single-bond, glauber-ising, glauber-cluster, glauber-subgraph, glauber-grand, "
    "metropolis, scan, wolff, or one from --define"
)
NARROW = 1e-9
"""Bounds of this relative width give the gap to as many digits as are shown."""
SYMMETRIC_NOTE = "The symmetric gap is an upper bound on the gap."
MAX_INTEGER_BITS = 14_000
"""Python neither writes nor reads an integer of over 4,300 digits, so a longer one is text."""

GAP_EXAMPLES = examples(
    "ising-exact gap --graph petersen --beta 2 --lambda 1/2 --chain sw",
    "ising-exact gap --graph cycle:6 --coupling -0.5 --chain glauber-ising --certify",
    "ising-exact gap --graph complete:5 --beta 1.1..10 --points 50 --chain sw --csv gaps.csv",
    "ising-exact gap --graph complete:4096 --beta 4096/4094 --chain sw --symmetric",
    "ising-exact gap --matrix transitions.npy --absolute",
)
SPECTRUM_EXAMPLES = examples(
    "ising-exact spectrum --graph cycle:4 --beta 2 --chain glauber-cluster",
    "ising-exact spectrum --graph petersen --beta 1..5 --chain sw --top 4",
    "ising-exact spectrum --graph complete:64 --beta 64/62 --chain sw --distinct",
    "ising-exact spectrum --graph complete:3 --chain sw --formula",
)
MIXING_EXAMPLES = examples(
    "ising-exact mixing --graph grid:2x3 --beta 3 --chain sw",
    "ising-exact mixing --graph path:5 --beta 2 --chain single-bond --epsilon 1/100",
)
STATIONARY_EXAMPLES = examples("ising-exact stationary --matrix transitions.csv")


@dataclass(frozen=True)
class ChainQuestion(Question):
    chain: Annotated[str | None, option("--chain", "C", f"{CHAIN_NAMES}.")] = None
    matrix: Annotated[
        Path | None, option("--matrix", "FILE", "Instead, a file with your own transition matrix.")
    ] = None

    def answer_for_chain(self, solve: Callable[[MarkovChain], Answer]) -> None:
        name, path = self.chain, self.matrix
        if path is not None:
            if self != ChainQuestion(matrix=path, csv=self.csv, as_json=self.as_json):
                raise InputError("--matrix stands for the model and the chain; leave them out")
            self.report(lambda: _answer_for_file(path, solve))
        elif name is None:
            raise InputError(f"give --chain, one of {CHAIN_NAMES}; or give --matrix FILE")
        else:
            self.answer(lambda model: solve(exact.chain(model, name)))


def _answer_for_file(path: Path, solve: Callable[[MarkovChain], Answer]) -> Answer:
    chain = exact.TransitionMatrix(exact.read_matrix(path))
    answer = solve(chain)
    # Eigenvalues, probabilities and distances are known to as many places as a gap near 1.
    size = None if "t_mix" in answer else answer.get("gap", 0.9)
    if size and (digits := chain.supported_digits(size)):
        answer["digits"] = digits
    if chain.adjustment:
        answer["adjustment"] = chain.adjustment
    return answer


@with_question
def gap(
    question: ChainQuestion,
    certify: Annotated[
        bool, typer.Option("--certify", help="Add rational bounds that rigorously enclose it.")
    ] = False,
    absolute: Annotated[
        bool, typer.Option("--absolute", help="Count negative and complex eigenvalues by modulus.")
    ] = False,
    symmetric: Annotated[
        bool,
        typer.Option("--symmetric", help="Instead, that of the chain lumped by the symmetries."),
    ] = False,
) -> None:
    """The spectral gap of a chain: 1 less its second eigenvalue."""
    if symmetric and (certify or absolute):
        raise InputError("--symmetric goes with neither --certify nor --absolute")

    def solve(chain: MarkovChain) -> Answer:
        if symmetric:
            return {"symmetric_gap": chain.symmetric_gap(), "note": SYMMETRIC_NOTE}
        if absolute:
            estimate, enclose = chain.absolute_gap, chain.certified_absolute_gap
        else:
            estimate, enclose = chain.gap, chain.certified_gap
        answer = _certified(enclose(), estimate) if certify else {"gap": estimate()}
        return answer if absolute else answer | _smaller_absolute_gap(chain, answer["gap"])

    question.answer_for_chain(solve)


def _certified(bounds: Enclosure, estimate: Callable[[], float]) -> Answer:
    """The gap is null where it is too small for a double, or where only wide bounds are known."""
    value = None
    if bounds.upper == 0 or (bounds.relative_width <= NARROW and bounds.lower > 2.0**-1022):
        value = float(bounds)
    else:
        with suppress(TooLarge, Undecided):
            value = min(max(float(bounds.lower), estimate()), float(bounds.upper))
    return {"gap": value, "lower": spelled(bounds.lower), "upper": spelled(bounds.upper)}


def _smaller_absolute_gap(chain: MarkovChain, gap: float | None) -> Answer:
    """The gap alone would overstate how fast a chain with an eigenvalue near -1 mixes."""
    if not gap or chain.is_down_up:
        return {}
    try:
        absolute = chain.absolute_gap()
    except (TooLarge, Undecided) as error:
        return {"note": f"The absolute gap may be smaller, but is not known: {error}"}
    if absolute >= gap * (1 - NARROW):
        return {}
    note = "A negative eigenvalue makes the absolute gap smaller, and that governs the mixing."
    return {"absolute_gap": absolute, "note": note}


@with_question
def spectrum(
    question: ChainQuestion,
    top: Annotated[int | None, option("--top", "K", "Only the K largest.")] = None,
    distinct: Annotated[
        bool, typer.Option("--distinct", help="Give each once, with its multiplicity.")
    ] = False,
    formula: Annotated[
        bool, typer.Option("--formula", help="Instead, the factors of det(t - P) in beta and lam.")
    ] = False,
) -> None:
    """The eigenvalues of a chain, largest first, with their repeats.

    Those of a chain that is not reversible come in the order of their moduli. A whole spectrum
    that is too long to list comes as with --distinct, if that is in reach.
    """
    if formula:
        if top or distinct or question.matrix:
            raise InputError("--formula goes with --graph and --chain alone")
        print_formula(question, question.chain)
        return

    def solve(chain: MarkovChain) -> Answer:
        if not distinct:
            try:
                return _eigenvalues(chain, chain.spectrum(top))
            except TooManyRepeats:
                if top:
                    raise
        values, counts = chain.distinct_spectrum(top)
        counts_or_texts = [
            count if count.bit_length() < MAX_INTEGER_BITS else spelled(Fraction(count))
            for count in counts
        ]
        return _eigenvalues(chain, values) | {"multiplicities": counts_or_texts}

    question.answer_for_chain(solve)


def _eigenvalues(chain: MarkovChain, values: Vector) -> Answer:
    answer = {"eigenvalues": values.real.tolist()}
    return answer if chain.is_reversible else answer | {"imaginary_parts": values.imag.tolist()}


@with_question
def mixing(
    question: ChainQuestion,
    epsilon: Annotated[str | None, option("--epsilon", "E", "The distance. Default: 1/4.")] = None,
    curve: Annotated[
        int | None, option("--curve", "T", "Instead, the distance after each of T steps.")
    ] = None,
) -> None:
    """The mixing time of a chain, from its worst start.

    It is the least number of steps that leaves a total variation distance of epsilon or less.
    """
    if curve is None:
        distance = "1/4" if epsilon is None else epsilon
        question.answer_for_chain(lambda chain: {"t_mix": chain.mixing_time(distance)})
    elif epsilon is None:
        question.answer_for_chain(lambda chain: {"distances": chain.distance_curve(curve).tolist()})
    else:
        raise InputError("give --epsilon or --curve, not both")


@with_question
def stationary(question: ChainQuestion) -> None:
    """The stationary law of a chain."""
    question.answer_for_chain(
        lambda chain: {
            "states": chain.state_numbers().tolist(),
            "stationary_law": chain.stationary_law().tolist(),
        }
    )
