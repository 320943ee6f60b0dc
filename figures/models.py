"""The model that a figure shows: how it is admitted, described and varied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.numbers import Numbers, rational
from exact.base.progress import progress
from exact.definitions.chains import CHAINS
from exact.models.model import Model
from exact.spectra.gaps import gap
from figures.plot import Row, sentences
from verify.sweeps import SPINS, Models, Size, nearest_rational
from verify.sweeps.cases import short
from verify.sweeps.hypotheses import CONSISTENT_FIELDS, FERROMAGNETIC, HAS_EDGES, Hypothesis
from verify.sweeps.levels import LEVELS
from verify.sweeps.model_cases import ModelCase

MAX_SWEPT_STATES = 2**16
MAX_SWEPT_SW_VERTICES = 12
"""A sweep solves each chain dozens of times, so its limits are below those of one gap."""

LAMBDAS = np.linspace(0.02, 0.98, 25).round(2).tolist()

SYMBOLS = {"beta": "β", "lambda": "λ", "coupling": "J", "field": "H"}


@dataclass(frozen=True)
class Subject:
    """A model within the paper's hypotheses, and the sentences that tell a reader which it is."""

    case: ModelCase
    text: str


def admitted(model: Model, size: Size, limit: int, *needs: Hypothesis) -> Subject:
    """If the fields favour spin 1, the two spins are swapped, which changes no gap or distance."""
    sweep = Models(size, limit=limit, domain=(HAS_EDGES, FERROMAGNETIC, CONSISTENT_FIELDS, *needs))
    text = f"The model is {described(model)}."
    if model.log_lam.max() > 0 and model.n <= limit.bit_length():
        if model.log_lam.min() < 0:
            raise InputError("needs fields that all point the same way")
        exact = ModelCase(nearest_rational(model))
        model = exact.varied(lam=1 / exact.lam).model
        text += " Its two spins are swapped, so that λ ≤ 1."
    case = sweep.adopt(model, LEVELS["deep"])
    assert isinstance(case, ModelCase)
    return Subject(case, text)


def admitted_to_sweeps(model: Model) -> Subject:
    return admitted(model, SPINS, MAX_SWEPT_STATES)


def described(model: Model) -> str:
    """
    >>> described(Model("path:3", beta="5/3", lam=[0.9, 1, 1]))
    'path:3, with β = 5/3 and λ from 0.9 to 1'
    """
    graph = model.graph.name or f"a graph of {model.graph}"
    given = zip(model.parameter_names, (model.edge_values, model.vertex_values), strict=True)
    ranges = [_range(SYMBOLS[name], values) for name, values in given if len(values)]
    return f"{graph}, with {' and '.join(ranges)}"


def _range(symbol: str, values: Numbers) -> str:
    ends = (values[int(i)] for i in (values.floats.argmin(), values.floats.argmax()))
    low, high = (min(f"{float(end):.15g}", short(end), key=len) for end in ends)
    return f"{symbol} = {low}" if low == high else f"{symbol} from {low} to {high}"


def along_lambda(x: ModelCase) -> dict[float, ModelCase]:
    """The model by its largest lambda, with the others in proportion. It includes x itself."""
    own = max(x.lam)
    varied = {lam: x.varied(lam=x.lam * (rational(lam) / own)) for lam in LAMBDAS}
    return dict(sorted((varied | {float(own): x}).items()))


def along_beta(x: ModelCase) -> dict[float, ModelCase]:
    """The model by its largest beta, with each beta - 1 in proportion. It includes x itself."""
    own = max(x.beta)
    betas = (1 + np.geomspace(0.02, max(19, float(own) - 1), 28)).tolist()
    shares = {beta: (rational(beta) - 1) / (own - 1) for beta in betas}
    varied = {beta: x.varied(beta=1 + (x.beta - 1) * share) for beta, share in shares.items()}
    return dict(sorted((varied | {float(own): x}).items()))


def swept_gaps(cases: Sequence[ModelCase], chains: Iterable[str]) -> tuple[list[Row], str]:
    """Each case's gaps by chain, None where one is out of reach, and sentences that say which."""
    graph = cases[0].graph
    fits = {
        chain: graph.n <= MAX_SWEPT_SW_VERTICES
        if chain == "sw"
        else CHAINS[chain].law.size(graph) <= MAX_SWEPT_STATES
        for chain in chains
    }
    if not any(fits.values()):
        raise TooLarge(f"needs a chain with at most {MAX_SWEPT_STATES:,} states")
    gaps: list[Row] = [dict.fromkeys(fits) for _ in cases]
    cut_short: dict[str, None] = {}
    with progress("Gaps", len(cases)) as advance:
        for x, found in zip(cases, gaps, strict=True):
            for chain in filter(fits.get, fits):
                try:
                    found[chain] = gap(x.model, chain)
                except TooLarge, Undecided:
                    cut_short[chain] = None
            advance()
    return gaps, sentences(
        too_large([chain for chain in fits if not fits[chain]]),
        f"Some gaps are too small to compute for {', '.join(cut_short)}." * bool(cut_short),
    )


def too_large(chains: list[str]) -> str:
    return f"Left out as too large: {', '.join(chains)}." if chains else ""
