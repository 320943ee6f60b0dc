"""Random statements whose truth is known. No false one may survive, and no true one be refuted.

For a larger batch: PLANTED_STATEMENTS=200 pytest tests/verify/test_planted_statements.py
"""

import math
import os
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import pytest

import exact
from verify import search

COUNT = int(os.environ.get("PLANTED_STATEMENTS", "6"))
GRAPHS = ("path:2", "path:3", "complete:3")


@dataclass
class Value:
    """A positive term, and its value at the planted point. A float is right to 9 digits."""

    text: str
    at_point: Fraction | float


class Plant:
    """A point of a graph, and random terms with their values there."""

    def __init__(self, seed, place):
        self.rng = rng = Random(f"{place} {seed}")
        self.graph = rng.choice(GRAPHS)
        self.beta = 1 + Fraction(rng.randint(1, 40), rng.randint(1, 9))
        self.lam = Fraction(rng.randint(1, 11), 12)
        if place == "far":
            power = Fraction(10) ** rng.randint(7, 25)
            match rng.randrange(3):
                case 0:
                    self.beta, self.distance = power, Value("beta", power)
                case 1:
                    self.beta, self.distance = 1 + 1 / power, Value("1/(beta - 1)", power)
                case 2:
                    self.lam, self.distance = 1 / power, Value("1/lambda", power)
        self.model = exact.Model(self.graph, beta=self.beta, lam=self.lam)

    def leaf(self, rational):
        leaves = [
            Value("beta", self.beta),
            Value("lambda", self.lam),
            Value("p_max", 1 - 1 / self.beta),
            Value("z(ising)", exact.partition_function(self.model)),
        ]
        if rational or self.rng.random() < 0.6:
            return self.rng.choice(leaves)
        chain = self.rng.choice(["sw", "glauber-ising", "glauber-cluster", "single-bond"])
        return Value(f"gap({chain})", exact.gap(self.model, chain))

    def term(self, depth=2, rational=False):
        if not depth:
            return self.leaf(rational)
        a, b = (self.term(self.rng.randrange(depth), rational) for _ in range(2))
        k, x, y = self.rng.randint(2, 5), a.at_point, b.at_point
        terms = [
            Value(f"({a.text} + {k}*{b.text})", x + k * y),
            Value(f"({a.text} * {b.text})", x * y),
            Value(f"({a.text} / ({k} + {b.text}))", x / (k + y)),
            Value(f"max({a.text}, {b.text}/{k})", max(x, y / k)),
            Value(f"({a.text} + m)^2", (x + self.model.m) ** 2),
        ]
        if not rational:
            terms.append(Value(f"log({k} + {a.text})", math.log(k + x)))
            terms.append(Value(f"sqrt({a.text})", math.sqrt(x)))
        return self.rng.choice(terms)

    def comparison(self, term, *, holds):
        """With a constant, by a margin of 0.1% to 30% at the point."""
        margin = self.rng.choice([-1, 1]) * 10 ** self.rng.uniform(-3, -0.5)
        sign = "<=" if (margin > 0) == holds else ">="
        return f"{term.text} {sign} {float(term.at_point) * (1 + margin):.6g}"

    def boundary(self, signs):
        term = self.term(1, rational=True)
        return term, f"{term.text} {self.rng.choice(signs)} {term.at_point}"

    def verdict(self, text):
        return search(text, graphs=[self.graph], points=300, jobs=1).verdict


def interior(plant):
    conditions = [plant.comparison(plant.term(1), holds=True) for _ in range(2)]
    return f"{plant.comparison(plant.term(), holds=False)} if {' and '.join(conditions)}"


def boundary(plant):
    _, condition = plant.boundary(["<=", ">=", "=="])
    return f"{plant.comparison(plant.term(), holds=False)} if {condition}"


def tie(plant):
    term, condition = plant.boundary(["<="])
    return f"{term.text} + n < {term.at_point} + n if {condition}"


def far(plant):
    other = plant.term(1)
    name, scale = plant.rng.choice([("abs", abs), ("sqrt", math.sqrt), ("log", math.log)])
    size = scale(float(plant.distance.at_point)) * (2 + 1 / (1 + float(other.at_point)))
    text = f"{name}({plant.distance.text}) * (2 + 1/(1 + {other.text}))"
    return f"{text} <= {size * 0.99:.6g}"


@pytest.mark.parametrize("seed", range(COUNT))
@pytest.mark.parametrize("false_statement", [interior, boundary, tie, far])
def test_a_false_statement_does_not_survive(false_statement, seed):
    plant = Plant(seed, false_statement.__name__)
    text = false_statement(plant)
    assert plant.verdict(text) != "survived", f"{text} on {plant.graph}"


@pytest.mark.parametrize("seed", range(COUNT))
def test_a_true_statement_is_not_refuted(seed):
    plant = Plant(seed, "true")
    a, b = plant.term(), plant.term(1)
    edge, condition = plant.boundary(["<=", "=="])
    statements = [
        f"2 * {a.text} * {b.text} <= {a.text}^2 + {b.text}^2",
        f"({a.text} + {b.text}) - {b.text} == {a.text}",
        f"{a.text} < {a.text} + {b.text} / 1e12",
        f"{edge.text} * {b.text} <= {edge.at_point} * {b.text} if {condition}",
        f"3 * {edge.text} < 3 * {edge.at_point} if {edge.text} < {edge.at_point}",
        f"min({a.text}, {b.text}) <= {b.text} if {plant.comparison(a, holds=True)}",
    ]
    text = statements[seed % len(statements)]
    assert plant.verdict(text) != "refuted", f"{text} on {plant.graph}"
