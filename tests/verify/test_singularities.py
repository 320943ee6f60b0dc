"""A violation at a pole, a kink or a bump is found, however narrow, and nothing else is."""

import math
from fractions import Fraction

import pytest

from verify import search


@pytest.mark.parametrize(
    ("text", "fails_at"),
    [
        ("min(1, 1e6*abs(beta^2 - 50)) >= 1/2", lambda b, y: 10**6 * abs(b * b - 50) < 0.5),
        ("exp(-(beta^2 - 77777)^2) <= 1/2", lambda b, y: (b * b - 77777) ** 2 < math.log(2)),
        ("1/(beta^2 - 7) <= 1e30", lambda b, y: 1 / (b * b - 7) > 10**30),
        ("log(abs(beta^3 - 11)) >= -100", lambda b, y: math.log(abs(b**3 - 11)) < -100),
        (
            "abs(beta*lambda - 3.14159) + abs(lambda - 0.271) > 0",
            lambda b, y: (b * y, y) == (Fraction("3.14159"), Fraction("0.271")),
        ),
        (
            "gap(sw) >= gap(sw_cluster) - 1e-20*(beta - 2)*(beta - 2.1)",
            lambda b, y: 2 < b < Fraction("2.1"),
        ),
    ],
)
def test_a_narrow_violation_is_found(text, fails_at):
    found = search(text, max_vertices=2, jobs=1)
    assert found.verdict == "refuted"
    beta, lam = found.witness["beta"], found.witness["lambda"]
    assert fails_at(Fraction(beta), Fraction(lam[0] if isinstance(lam, list) else lam))


@pytest.mark.parametrize(
    "text", ["(beta^2 - 4)/(beta - 2) == beta + 2", "(beta^2 - 2)^2 + 1e-20 > 0"]
)
def test_a_true_statement_with_a_singularity_survives(text):
    assert search(text, max_vertices=2, points=200, jobs=1).verdict == "survived"
