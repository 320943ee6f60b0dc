"""The model that a figure shows: how it is admitted, described and varied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.numbers import Numbers, rational
from exact.base.progress import progress
from exact.definitions.chains import CHAINS, Dynamics, dynamics_named
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.gaps import FAST_PATHS, spectral
from figures.context import Context
from figures.plot import Row, sentences
from verify.sweeps import SPINS, Models, Size, nearest_rational
from verify.sweeps.cases import short
from verify.sweeps.hypotheses import (
    CONSISTENT_FIELDS,
    FERROMAGNETIC,
    HAS_EDGES,
    Hypothesis,
    first_unmet,
)
from verify.sweeps.levels import LEVELS
from verify.sweeps.model_cases import ModelCase

MAX_SWEPT_STATES = 2**16
MAX_SWEPT_WRITTEN_OUT = 2**10
"""A sweep solves each chain dozens of times, so its limits are below those of one gap."""
_OWN_LIMITS = {CHAINS["sw"]: 2**12}

_PAPERS_DOMAIN = (HAS_EDGES, FERROMAGNETIC, CONSISTENT_FIELDS)

LAMBDAS = np.linspace(0.02, 0.98, 25).round(2).tolist()

SYMBOLS = {"beta": "β", "lambda": "λ", "coupling": "J", "field": "H"}


@dataclass(frozen=True)
class Subject:
    """A model, and the sentences that tell a reader which it is."""

    case: ModelCase
    text: str

    @property
    def has_bounds(self) -> bool:
        """Whether the theorems of Feng, Guo and Wang speak of it."""
        return first_unmet(_PAPERS_DOMAIN, self.case) is None


def admitted(model: Model, size: Size, limit: int, *needs: Hypothesis) -> Subject:
    """If the fields favour spin 1, the two spins are swapped, which changes no gap or distance."""
    sweep = Models(size, limit=limit, domain=(*_PAPERS_DOMAIN, *needs))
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


def chains_named(names: Iterable[str | Dynamics]) -> list[Dynamics]:
    """Each once, and with all its parameters set."""
    chains = {chain.name: chain for chain in map(dynamics_named, names)}
    for chain in chains.values():
        chain.require_set()
    return list(chains.values())


def with_chains(
    context: Context,
    model: Model,
    chains: Iterable[str | Dynamics],
    size: Size = SPINS,
    limit: int = MAX_SWEPT_STATES,
) -> tuple[Subject, list[Dynamics]]:
    """The context's model and chains, or else these. `size` and `limit` are those of `admitted`.

    Chains that a user chose get the model as it is: their law may not survive a swap of the spins.
    """
    model = context.model or model
    if not context.chains:
        return admitted(model, size, limit), chains_named(chains)
    chosen = chains_named(context.chains)
    for chain in chosen:
        chain.require_defined(model)
    if not any(chain.law.size(model.graph) <= MAX_SWEPT_STATES for chain in chosen):
        raise TooLarge(f"needs a chain with at most {MAX_SWEPT_STATES:,} states")
    return Subject(ModelCase(nearest_rational(model)), f"The model is {described(model)}."), chosen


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
    values = [lam * max(1, float(own)) for lam in LAMBDAS]
    varied = {lam: x.varied(lam=x.lam * (rational(lam) / own)) for lam in values}
    return dict(sorted((varied | {float(own): x}).items()))


def along_beta(x: ModelCase) -> dict[float, ModelCase]:
    """The model by its largest beta, with each beta - 1 in proportion. It includes x itself.

    If it is no ferromagnet, it is each beta that stays in proportion.
    """
    if not x.m:
        raise InputError(f"needs {HAS_EDGES.text}")
    own, origin = max(x.beta), int(FERROMAGNETIC.test(x))
    ends = (0.02, max(19, float(own) - 1)) if origin else (float(own) / 10, float(own) * 10)
    betas = (origin + np.geomspace(*ends, 28)).tolist()
    shares = {beta: (rational(beta) - origin) / (own - origin) for beta in betas}
    varied = {
        beta: x.varied(beta=origin + (x.beta - origin) * share) for beta, share in shares.items()
    }
    return dict(sorted((varied | {float(own): x}).items()))


def swept_gaps(cases: Sequence[ModelCase], chains: Sequence[Dynamics]) -> tuple[list[Row], str]:
    """Each case's gaps by chain, None where one is out of reach, and sentences that say which."""
    fitting = [chain for chain in chains if _can_be_swept(chain, cases[0].graph)]
    if not fitting:
        most = max(map(_swept_states, chains))
        raise TooLarge(f"needs a chain with at most {most:,} states")
    gaps: list[Row] = [{chain.name: None for chain in chains} for _ in cases]
    cut_short: dict[str, None] = {}
    irreversible: dict[str, None] = {}
    with progress("Gaps", len(cases)) as advance:
        for x, found in zip(cases, gaps, strict=True):
            for chain in fitting:
                try:
                    solved = spectral(x.model, chain)
                    if solved.is_reversible:
                        found[chain.name] = solved.gap()
                    else:
                        found[chain.name], irreversible[chain.name] = solved.absolute_gap(), None
                except TooLarge, Undecided:
                    cut_short[chain.name] = None
                except InputError as error:
                    raise InputError(f"the sweep reaches {described(x.model)}: {error}") from None
            advance()
    return gaps, sentences(
        *(f"Where {name} is not reversible, its absolute gap is shown." for name in irreversible),
        too_large([chain.name for chain in chains if chain not in fitting]),
        f"Some gaps are too small to compute for {', '.join(cut_short)}." * bool(cut_short),
    )


def _can_be_swept(chain: Dynamics, graph: Graph) -> bool:
    return chain.law.size(graph) <= _swept_states(chain)


def _swept_states(chain: Dynamics) -> int:
    usual = MAX_SWEPT_STATES if chain in FAST_PATHS else MAX_SWEPT_WRITTEN_OUT
    return _OWN_LIMITS.get(chain, usual)


def too_large(chains: list[str]) -> str:
    return f"Left out as too large: {', '.join(chains)}." if chains else ""
