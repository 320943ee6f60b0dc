"""`ising-exact gap`, `spectrum` and `mixing`, of a model's chain or of the user's own matrix."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import exact
from exact.base.errors import InputError, TooLarge, Undecided
from exact.cli.answers import Answer, spelled
from exact.cli.app import examples
from exact.cli.model_options import GivenModel, option
from exact.cli.question import Question, with_question
lazy from exact.base.numbers import Floats

CHAIN_NAMES = (
    "sw, sw-cluster, single-bond, glauber-ising, glauber-cluster, glauber-subgraph or glauber-grand"
)
NARROW = 1e-9
"""Bounds of this relative width give the gap to as many digits as are shown."""

GAP_EXAMPLES = examples(
    "ising-exact gap --graph petersen --beta 2 --lambda 1/2 --chain sw",
    "ising-exact gap --graph cycle:6 --coupling -0.5 --chain glauber-ising --certify",
    "ising-exact gap --graph complete:5 --beta 1.1..10 --points 50 --chain sw --csv gaps.csv",
    "ising-exact gap --matrix transitions.npy",
)
SPECTRUM_EXAMPLES = examples(
    "ising-exact spectrum --graph cycle:4 --beta 2 --chain glauber-cluster",
    "ising-exact spectrum --graph petersen --beta 1..5 --chain sw --top 4",
)
MIXING_EXAMPLES = examples(
    "ising-exact mixing --graph grid:2x3 --beta 3 --chain sw",
    "ising-exact mixing --graph path:5 --beta 2 --chain single-bond --epsilon 1/100",
)


@dataclass(frozen=True)
class NamedChain:
    """A model's chain, with the methods of a `TransitionMatrix`."""

    model: GivenModel
    name: str

    def gap(self) -> float:
        return exact.gap(self.model, self.name)

    def certified_gap(self) -> exact.Enclosure:
        return exact.certified_gap(self.model, self.name)

    def spectrum(self, top: int | None) -> Floats:
        return exact.spectrum(self.model, self.name, top)

    def mixing_time(self, epsilon: str) -> int:
        return exact.mixing_time(self.model, self.name, epsilon)


type Chain = NamedChain | exact.TransitionMatrix


@dataclass(frozen=True)
class ChainQuestion(Question):
    chain: Annotated[str | None, option("--chain", "C", f"{CHAIN_NAMES}.")] = None
    matrix: Annotated[
        Path | None,
        option("--matrix", "FILE", "Instead, your own reversible chain: .npy, .npz or CSV."),
    ] = None

    def answer_for_chain(self, solve: Callable[[Chain], Answer]) -> None:
        name, path = self.chain, self.matrix
        if path is not None:
            if self != ChainQuestion(matrix=path, csv=self.csv, as_json=self.as_json):
                raise InputError("--matrix stands for the model and the chain; leave them out")
            self.report(lambda: _answer_for_file(path, solve))
        elif name is None:
            raise InputError(f"give --chain, one of {CHAIN_NAMES}; or give --matrix FILE")
        else:
            self.answer(lambda model: solve(NamedChain(model, name)))


def _answer_for_file(path: Path, solve: Callable[[Chain], Answer]) -> Answer:
    chain = exact.TransitionMatrix(exact.read_matrix(path))
    return solve(chain) | ({"adjustment": chain.adjustment} if chain.adjustment else {})


@with_question
def gap(
    question: ChainQuestion,
    certify: Annotated[
        bool, typer.Option("--certify", help="Add rational bounds that rigorously enclose it.")
    ] = False,
) -> None:
    """The spectral gap of a chain: 1 less its second eigenvalue."""
    question.answer_for_chain(_certified if certify else lambda chain: {"gap": chain.gap()})


def _certified(chain: Chain) -> Answer:
    """The gap is null where it is too small for a double, or where only wide bounds are known."""
    bounds, estimate = chain.certified_gap(), None
    if bounds.upper == 0 or (bounds.relative_width <= NARROW and bounds.lower > 2.0**-1022):
        estimate = float((bounds.lower + bounds.upper) / 2)
    else:
        with suppress(TooLarge, Undecided):
            estimate = min(max(float(bounds.lower), chain.gap()), float(bounds.upper))
    return {"gap": estimate, "lower": spelled(bounds.lower), "upper": spelled(bounds.upper)}


@with_question
def spectrum(
    question: ChainQuestion,
    top: Annotated[int | None, option("--top", "K", "Only the K largest.")] = None,
) -> None:
    """The eigenvalues of a chain, largest first, with their repeats."""
    question.answer_for_chain(lambda chain: {"eigenvalues": chain.spectrum(top).tolist()})


@with_question
def mixing(
    question: ChainQuestion,
    epsilon: Annotated[str, option("--epsilon", "E", "The distance. Default: 1/4.")] = "1/4",
) -> None:
    """The mixing time of a chain, from its worst start.

    It is the least number of steps that leaves a total variation distance of epsilon or less.
    """
    question.answer_for_chain(lambda chain: {"t_mix": chain.mixing_time(epsilon)})
