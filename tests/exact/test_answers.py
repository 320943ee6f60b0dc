"""Answers laid out as tables."""

import io

import pytest

from exact.cli.answers import AnswerTable


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        (
            {"absolute_gap": 1 / 3, "symmetric_gap": 1e-6 / 3},
            ["absolute_gap 0.333333333", "symmetric_gap 3.33333e-07"],
        ),
        ({"gap": 1 / 3, "digits": 4, "note": "Rounded."}, ["gap 0.3333", "", "Rounded."]),
        ({"stationary_law": [0.25, 0.75]}, ["state stationary_law", "0 0.25", "1 0.75"]),
        ({"distances": [0.5, 1 / 3], "digits": 2}, ["step distance", "0 0.5", "1 0.33"]),
        (
            {"eigenvalues": [1.0, -0.5], "imaginary_parts": [-0.0, 0.25], "digits": 2},
            ["rank eigenvalue imaginary_part", "1 1.00 0.00", "2 -0.50 0.25"],
        ),
    ],
)
def test_what_a_terminal_shows(answer, lines, capsys):
    AnswerTable.of_one(answer).print()
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == lines


def test_a_file_keeps_every_digit_and_the_note():
    answers = [{"temperature": 2.0, "distances": [1 / 3], "digits": 2, "note": "=1"}]
    AnswerTable.of_many(answers).write_csv(file := io.StringIO())
    assert file.getvalue() == f"temperature,digits,note,distance[0]\n2.0,2,'=1,{1 / 3}\n"
