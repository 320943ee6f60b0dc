from definitions import potts, random_cluster, single_bond, swendsen_wang

from verify import HAS_EDGES, AllParameters, Decoy, Models, Size, at_least, claim, equal, on

COLOURS = (2, 3)
STATES = Size("colourings or edge sets", lambda graph: max(3**graph.n, 2**graph.m))
SMALL = Models(STATES, limit=3**4, settings=3)


@claim(
    "lemma-1",
    "The Potts model and its random-cluster model have the same partition function.",
    r"Z_{\rm Potts} = Z_{\rm RC} \prod_e \beta_e",
    over=[AllParameters(STATES), SMALL],
    decoys=[Decoy("one more colour on the right", on("path:2", beta=2), more=1)],
)
def same_partition_function(x, more=0):
    for q in COLOURS:
        yield equal(x.z(potts(q=q)), x.z(random_cluster(q=q + more)) * x.beta.prod(), f"q = {q}")


@claim(
    "lemma-2",
    "With two colours, both chains are those of the Ising model with no field.",
    over=SMALL,
    assumes=[HAS_EDGES],
)
def two_colours(x):
    ising = x.varied(lam=1)
    yield equal(x.chain(swendsen_wang(q=2)).matrix, ising.chain("sw").matrix)
    yield equal(x.chain(single_bond(q=2)).matrix, ising.chain("single-bond").matrix)


@claim(
    "thm-3",
    "The gap of Swendsen-Wang is at least that of single-bond dynamics.",
    r"{\rm Gap}(P_{\rm SW}) \ge {\rm Gap}(P_{\rm SB})",
    uses=["lemma-1"],
    over=SMALL,
    assumes=[HAS_EDGES],
    decoys=[Decoy("twice the gap", on("path:2", beta=3), factor=2)],
)
def comparison(x, factor=1):
    for q in COLOURS:
        slower = x.gap(single_bond(q=q))
        yield at_least(x.gap(swendsen_wang(q=q)), factor * slower, f"q = {q}", trivially=0)
