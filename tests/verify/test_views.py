"""The table for a manuscript, marked changes, typeset prose, derivations and notebooks."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import figures
import verify
from exact import Model
from figures.report.formulas import typeset
from tests.figures.runs import run_with, suite_unchecked
from verify.catalogue import built_in
from verify.views.changes import marked
from verify.views.latex import latex
from verify.views.markdown import markdown
from verify.views.prose import with_scripts
from verify.views.terminal import print_run

AWKWARD = "[*] \\input{x} 50% #1 $ & a_b_ ^ ~ -- <|> é Ж 😀 x² \x01 \n\n" + "}{"
HOST = r"\documentclass{article}\usepackage{longtable}\begin{document}A\input{t}B\end{document}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize(
    ("make", "file"), [(suite_unchecked, "host"), (lambda: run_with(AWKWARD), "t")]
)
def test_the_table_compiles_in_a_manuscript_and_alone(tmp_path, make, file):
    (tmp_path / "t.tex").write_text(latex(make()), encoding="ascii")
    (tmp_path / "host.tex").write_text(HOST)
    words = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=batchmode", file]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / f"{file}.log").read_text(errors="replace")
    assert (done.returncode, "Missing character" in log) == (0, False), log[-2000:]


def test_the_suite_needs_no_character_that_the_table_lacks():
    assert "(U+" not in latex(replace(suite_unchecked(), whole=False))


def test_the_command_writes_the_table(command, tmp_path):
    assert (
        command("check", "lemma-7.1", "--graph", "path:2", "--beta", "2", "--latex", "t.tex")[0]
        == 0
    )
    assert "Lemma 7.1" in (tmp_path / "t.tex").read_text()


def test_users_text_stays_text_in_all_of_the_markdown():
    def tags(text):
        html = MarkdownIt("commonmark").enable("table").render(markdown(run_with(text)))
        return [part.split(">")[0].split()[0] for part in html.split("<")[1:]]

    assert tags("<b>a|b</b> *x* `y` [a](b)") == tags("tame")


PIECES = ["x", "+", "^2", "_{i}", r"\frac12", r"\frac{a}{b}", r"\sqrt y", r"\bigl(a\bigr)", "'"]
PIECES += [r"\left(u\right)", r"\mathbb E", r"{\rm Gap}", r"\text{ if }", r"\sum_e", r"\hat p"]
formulas = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6)


@given(formulas, formulas, formulas)
def test_marks_keep_a_formula_valid_and_change_nothing_else(shared, old, new):
    forms = [" ".join(["z", *shared, "w", *own, "w", *shared]) for own in (old, new)]
    for form, with_marks in zip(forms, marked(*forms, r"{\color{red}%s}"), strict=True):
        assert bool(typeset(with_marks)) == bool(typeset(form))
    assert [form.replace("§", "") for form in marked(*forms, "§%s§")] == forms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("η_min⁻⁴ and π_sg, not T_mix.", "η[min]⁻⁴ and π[sg], not T[mix]."),
        ("10^-12800, 10^(-1.5e6) and P^∨", "10{−12800}, 10{−1.5e6} and P{∨}"),
        ("log(1/pi_min)", "log(1/π[min])"),
        ("my_claims.py, a_b.py, dir/a_b, glauber_cluster, a ^ b", None),
    ],
)
def test_scripts_are_found_only_in_mathematics(text, expected):
    assert with_scripts(text, str, "[%s]", "{%s}") == (expected or text)


def test_a_derivation_is_shown_with_what_it_trusts(command):
    run, resumed = (verify.check(built_in()["eq-43"], jobs=1, journal="journal") for _ in range(2))
    assert resumed == run
    general, at_zero = run["(43)"].derivation
    assert general.domains == ["0 < p < 1, 0 < α < 1 or α = 1"]
    assert general.lines[-1].text.startswith("2 − C = ")
    assert [line.text for line in at_zero.lines] == ["C = 1"]
    trusted = {f"trusted: {line.why}" for line in general.lines if line.is_trusted}
    assert trusted == set(run["eq-43"].terms)
    assert all(typeset(line.formula) for line in (*general.names, *general.lines))
    assert "step by step" in figures.report_html(run, figures=False)
    assert "log(1/p) > 0 -- trusted: log y > 0" in " ".join(command("show", "(43)")[1].split())


def test_results_display_briefly_and_become_a_frame():
    run = verify.check("lemma-6.5", model=Model("path:3", beta=2, lam="9/10"), jobs=1)
    assert repr(run) == "<Run: holds 3, at level standard with seed 0>"
    assert repr(run["Lemma 6.5"]) == "<lemma-6.5: holds, certified 1>"
    frame = run.to_frame()
    assert list(frame.index) == [claim.id for claim in run.claims]
    assert frame.loc["lemma-6.5", ["verdict", "certified", "symbolic"]].tolist() == ["holds", 1, 0]
    assert frame["worst_ratio"].dtype == float


def test_text_stays_text_in_a_notebook():
    run = run_with("<img>")
    plot = figures.Plot("<img>", "<img>", [], lambda figure, rows: None)
    for shown in (run, run.claims[0], plot):
        assert "&lt;img&gt;" in shown._repr_html_()
        assert "<img>" not in shown._repr_html_()


def test_the_terminal_opens_with_the_main_theorems(capsys):
    print_run(suite_unchecked())
    first_screen = "\n".join(capsys.readouterr().out.splitlines()[:15])
    assert all(f"- Theorem 1.{number} " in first_screen for number in (1, 2, 3))
