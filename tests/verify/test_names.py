"""The paper's own names, and what each claim declares of its place in the paper."""

import json
import shlex

import pytest

from exact import InputError
from tests.figures.runs import suite_unchecked
from verify import Paper, untestable
from verify.catalogue import papers, place_of, select
from verify.language.collecting import collected
from verify.views.equations import equations
from verify.views.errata import entries


def ids(*names):
    return [claim.id for claim in select(names)]


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("eq-23", "lemma-4.1/eq-23"),
        ("equation (23)", "lemma-4.1/eq-23"),
        ("Eq. 23", "lemma-4.1/eq-23"),
        ("(42)", "lemma-7.4/eq-42"),
        ("(6)", "prop-2.1"),
        ("(43)", "eq-43"),
        ("(32)", "lemma-6.5"),
        ("(10)", "prop-2.3"),
        ("stein/(10)", "stein/eq-10"),
        ("Theorem 1.3", "thm-1.3"),
        ("THM~1.3.", "thm-1.3"),
        ("theorem-1.3", "thm-1.3"),
        ("Algorithm 1", "alg-1"),
        ("Theorem 4.2", "stein/thm-4.2"),
        ("Lemma 7.7/convexity", "lemma-7.7/convexity"),
    ],
)
def test_a_name_means_what_its_id_does(name, id):
    assert ids(name) == ids(id)
    assert suite_unchecked()[name].id == id


def test_a_name_needs_no_quotes_and_a_section_means_what_stands_in_it():
    assert ids("Lemma", "7.1", "eq-7") == ["eq-7", "lemma-7.1"]
    assert ids("Appendix B") == ["prop-2.3/eq-48", "prop-2.3/eq-49"]
    assert set(ids("Section 3.2")) < set(ids("§3"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("eq-57", r"has \(1\) to \(56\)"), ("Lemma 7.9", "did you mean lemma-7"), ("thm", "no claim")],
)
def test_a_wrong_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        select([name])


def test_each_equation_has_a_place_and_a_command(command):
    run = suite_unchecked()
    found = equations(run, run.papers[0])
    assert [each.number for each in found if each.where] == list(range(1, 57))
    for each in found:
        _, _, name, *options = shlex.split(each.rerun)
        assert (bool(ids(name)), options) == (True, ["--level", "quick", "--seed", "3"])
    (defined, *_) = json.loads(command("show", "(32)", "--json")[1])["claims"]
    assert [each["equation"] for each in defined["definitions"]] == [32]


def test_each_claim_says_where_it_stands():
    assert [claim.id for claim in select() if not place_of(claim).where] == []


def test_the_errata_come_as_a_referee_would_send_them():
    found = entries(suite_unchecked(), papers()[0][0])
    assert found[0].title == "Theorem 8.1"
    merged = [[part.id for part in entry.parts] for entry in found if len(entry.parts) > 1]
    assert merged == [
        ["thm-1.1/eq-33", "thm-1.2/eq-34"],
        ["lemma-5.6/both-odd-marginal", "lemma-5.6/both-odd-bound"],
    ]
    assert "Theorem 1.1" in [entry.title for entry in found if entry.is_footnote]
    assert [claim.id for claim in select() if claim.erratum and not claim.erratum.sides] == []


def places(**uses):
    claims = [untestable(id, "", because="no", uses=used) for id, used in uses.items()]
    _, found = collected(Paper("P", ""), [{"claims": claims}])
    return {claim.id: place.uses for claim, place in found.items()}


def test_a_statement_uses_what_its_steps_do_unless_they_stand_alone():
    declared = {"a": [], "a/step": ["b"], "a/part": ["c"], "b": [], "c": [], "d": ["a/part"]}
    assert places(**declared)["a"] == ("b",)


@pytest.mark.parametrize(
    ("uses", "message"),
    [({"a": ["Lemma 2"]}, "a names 'Lemma 2'"), ({"a": ["b"], "b": ["a"]}, "circle: . uses")],
)
def test_a_wrong_use_is_refused(uses, message):
    with pytest.raises(InputError, match=message):
        places(**uses)
