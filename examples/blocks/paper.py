"""A whole paper in one file: block dynamics for the Ising model."""

import itertools
import math

from flint import fmpq

import exact
from verify import SPINS, Decoy, Models, Paper, at_least, at_most, claim, equal, on

PAPER = Paper(name="Blocks", title="Heat-bath dynamics on blocks", main_results=["thm-2"])
SMALL = Models(SPINS, limit=2**4, settings=2)


@exact.define_chain("block", law="ising")
def block(x, state, size):
    """Redraw a uniformly random set of `size` vertices, given the others."""
    for chosen in itertools.combinations(range(x.n), size):
        spins = [(0, 1) if v in chosen else (state[v],) for v in range(x.n)]
        targets = list(itertools.product(*spins))
        total = sum(map(x.weight, targets))
        for target in targets:
            yield target, x.weight(target) / total / math.comb(x.n, size)


@claim("lemma-1", "Blocks of one vertex give Glauber dynamics.", over=SMALL)
def single_sites(x):
    yield equal(x.chain(block(size=1)).matrix, x.chain("glauber-ising").matrix)


@claim(
    "thm-2",
    "Larger blocks have larger gaps, up to the share of the vertices that a block holds.",
    r"{\rm Gap}(P_{k-1}) \le {\rm Gap}(P_k) \le k/n",
    over=SMALL,
    decoys=[Decoy("(k - 1)/n for k/n", on("path:3", beta=2), less=1)],
)
def larger_blocks(x, less=0):
    for size in range(2, x.n):
        gap = x.gap(block(size=size))
        yield at_least(gap, x.gap(block(size=size - 1)), f"k = {size}", trivially=0)
        yield at_most(gap, fmpq(size - less, x.n), f"k = {size}", trivially=1)
