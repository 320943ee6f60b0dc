import math

from flint import fmpq

from verify import SPINS, Decoy, Erratum, Models, Note, at_least, at_most, claim, on, untestable

SMALL = Models(SPINS, limit=2**4)


def occupation(x, v):
    """The chance that v is occupied. Vertex v is digit v of a state's index."""
    return sum(chance for index, chance in enumerate(x.law("hard-core")) if index // 2**v % 2)


def neighbours(x, v):
    return [a + b - v for a, b in x.graph.edges if v in (a, b)]


def alone(x, v):
    """The same if v had no neighbours."""
    return x.lam[v] / (1 + x.lam[v])


@claim(
    "lemma-1",
    "Neighbours only lower the chance that a vertex is occupied.",
    r"\mu(v) \le \frac{\lambda_v}{1 + \lambda_v}",
    over=SMALL,
    decoys=[Decoy("half the bound", on("path:2", beta=2, lam=1), divisor=2)],
)
def upper_bound(x, divisor=1):
    for v in range(x.n):
        yield at_most(occupation(x, v), alone(x, v) / divisor, f"vertex {v}", trivially=1)


@claim(
    "lemma-1/lower",
    "Each neighbour lowers that chance by a factor of at most 1 + λ.",
    r"\mu(v) \ge \frac{\lambda_v}{1 + \lambda_v} \prod_{u \sim v} \frac{1}{1 + \lambda_u}",
    over=SMALL,
    erratum=Erratum(
        grade="misprint",
        where="Lemma 1, the lower bound",
        printed=r"\mu(v) \ge \lambda_v \prod_{u \sim v} \frac{1}{1 + \lambda_u}",
        witness=on("path:2", beta=2, lam=1),
        explanation="On one edge with λ = 1 there are three states, so μ(v) = 1/3, not 1/2.",
        consequence="Theorem 2 does not use it.",
        sides=("the printed bound", "μ(v)"),
    ),
)
def lower_bound(x, printed=False):
    for v in range(x.n):
        unblocked = math.prod(1 / (1 + x.lam[u]) for u in neighbours(x, v))
        bound = (x.lam[v] if printed else alone(x, v)) * unblocked
        yield at_least(occupation(x, v), bound, f"vertex {v}", trivially=0)


@claim(
    "thm-2",
    "Glauber dynamics has the gap that path coupling gives it.",
    r"{\rm Gap}(P) \ge \frac{1}{n} \Big(1 - \max_v \sum_{u \sim v} "
    r"\frac{\lambda_u}{1 + \lambda_u}\Big)",
    uses=["Lemma 1", "path-coupling"],
    over=SMALL,
    decoys=[Decoy("no loss to the neighbours", on("path:2", beta=2, lam=1), loss=0)],
)
def path_coupling(x, loss=1):
    spread = max(sum(alone(x, u) for u in neighbours(x, v)) for v in range(x.n))
    yield at_least(x.gap("glauber-hard-core"), fmpq(1 - loss * spread) / x.n, trivially=0)


CITED = untestable(
    "path-coupling",
    "A coupling that contracts between neighbouring states bounds the gap.",
    because="it speaks of every chain and every coupling",
    cited="Bubley and Dyer",
)
NOTE = Note("Theorem 2", "The bound is negative once a vertex has three neighbours with λ = 1.")
