import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact.base.errors import InputError
from exact.base.numbers import Numbers, ball, ends, rational


def numbers(written):
    return Numbers(written, len(written), "entry {}".format)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("3/2", fmpq(3, 2)),
        ("0.1", fmpq(1, 10)),
        (0.1, fmpq(1, 10)),
        (np.float32(0.1), fmpq(1, 10)),
        (Decimal("0.1"), fmpq(1, 10)),
        (Fraction(1, 3), fmpq(1, 3)),
        (Fraction(10**5000 + 1, 10**5000), 1 + fmpq(1, 10**5000)),
        ("1e20", fmpq(10**20)),
        (" \N{MINUS SIGN}2 ", fmpq(-2)),
        (np.int8(7), fmpq(7)),
        ("1e300", fmpq(10**300)),
        ("0", fmpq(0)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_numbers_are_read_exactly_alone_and_in_bulk(written, expected):
    assert rational(written) == expected
    read = numbers([written, 1])
    assert (read[0], read.floats[0]) == (expected, float(expected))


@pytest.mark.parametrize(
    "written",
    [
        "",
        "two",
        "1/0",
        "1/-2",
        "nan",
        math.inf,
        None,
        True,
        np.True_,
        1j,
        "1,5",
        "0x10",
        arb(1) / 3,
    ],
    ids=repr,
)
def test_what_is_no_number_is_refused_by_its_place(written):
    with pytest.raises(InputError, match=r"entry 1: .* is not a finite number"):
        numbers([1, written])


@pytest.mark.parametrize(
    "written", ["1e301", "1e-400", "1e999999999", 10**5000, 5e-324], ids=lambda x: type(x).__name__
)
def test_a_number_out_of_range_never_becomes_zero_or_infinity(written):
    with pytest.raises(InputError, match=r"entry 1: .* is out of range"):
        numbers([0, written])


@given(st.lists(st.fractions(max_denominator=10**30) | st.decimals(-9, 9, places=20), min_size=1))
def test_every_storage_gives_the_nearest_double(values):
    texts = [str(value) for value in values]
    for written in (values, texts, np.array(texts), np.array(texts, "S")):
        assert numbers(written).floats.tolist() == [float(value) for value in values]


@pytest.mark.parametrize("text", ["1.000000000001", "1.0000000000000000000000001", "999/1000", "7"])
def test_logarithms_keep_their_digits_next_to_one(text):
    with mpmath.workdps(60):
        expected = float(mpmath.log(mpmath.mpf(text)))
    for written in ([text], np.array([text], "S"), [Fraction(text)]):
        assert numbers(written).logs[0] == pytest.approx(expected, rel=1e-15, abs=0)


def test_a_float_and_the_fraction_equal_to_it_keep_their_own_meanings():
    near_one = 1 + 1e-15
    logs = numbers([near_one, Fraction(near_one)]).logs
    assert logs == pytest.approx([1e-15, near_one - 1], rel=1e-12, abs=0)


def test_numbers_do_not_follow_the_array_that_they_came_from():
    source = np.array([2.0, 3.0])
    read = numbers(source)
    source[0] = 9
    assert (read[0], read.floats[0], read.floats.flags.writeable) == (2, 2, False)


@given(st.fractions(), st.fractions(0))
def test_a_ball_contains_its_interval(start, width):
    lower, upper = rational(start), rational(start + width)
    least, most = ends(ball(lower, upper))
    assert least <= lower <= upper <= most
