"""Results to draw, made without checking anything."""

import shlex
from dataclasses import replace

from verify.catalogue import papers, select
from verify.language.argument import Argument, Line
from verify.language.paper import Definition, Note, Paper
from verify.language.verdicts import Verdict
from verify.result import FORMAT, ClaimResult, ErratumResult, Finding, Run
from verify.running.tally import erratum_of, not_run


def run_with(text, formula="x"):
    """A run with every verdict and section, and `text` wherever text can come from outside."""
    witness = {"vertices": [text, 1, 2], "edges": [[text, 1], [1, 2]], "beta": "2", "lambda": "1"}
    finding = Finding(text, witness, text, text, "<=", text, f"replay {text}")
    base = ClaimResult("lemma", text, Verdict.HOLDS, formula, text, coverage=text, terms=[text])
    base = replace(base, evidence={text: 1}, log10_slack=1, tightest=finding, measurements=[text])
    steps = Argument([text], [Line(text, formula)], [Line(text, formula, text)])
    base = replace(base, where=text, cited=text, derivation=[steps])
    erratum = ErratumResult(text, text, formula, text, text, formula, [text, text])
    claims = [
        replace(
            base, constant={"printed": 4, "sharpest": 2}, uses=["remark", "absent"], equations=[2]
        ),
        replace(base, id="lemma/misprint", verdict=Verdict.ERRATUM, erratum=erratum),
        replace(base, id="lemma/sharper", origin="ours", statement="A needle."),
        replace(base, id="theorem", verdict=Verdict.ASYMPTOTIC, erratum=erratum),
        replace(base, id="theorem/step", verdict=Verdict.FAILS),
        replace(base, id="remark", verdict=Verdict.UNTESTABLE, reason=text, origin="reconstructed"),
        replace(base, id="extra", verdict=Verdict.VACUOUS, origin="ours"),
        replace(base, id="mine", verdict=Verdict.UNDECIDED, reason=text, paper=""),
        replace(base, id="other", verdict=Verdict.SKIPPED, reason=text, paper=""),
    ]
    refuted = (Verdict.ERRATUM, Verdict.ASYMPTOTIC, Verdict.FAILS)
    claims = [replace(c, violation=finding) if c.verdict in refuted else c for c in claims]
    paper = Paper(
        text,
        text,
        text,
        ["lemma"],
        equations=2,
        notes=[Note(text, text)],
        definitions=[Definition(1, text, text, text)],
    )
    return Run(
        FORMAT,
        "quick",
        7,
        shlex.join(["check", "--model", text]),
        {text: text},
        text,
        True,
        [paper],
        claims,
    )


def suite_unchecked():
    """Every claim of the suite, as if each erratum were confirmed and all else skipped."""
    claims = [
        replace(not_run(each, "not run"), erratum=erratum_of(each), verdict=each.erratum.verdict)
        if each.erratum
        else not_run(each, "not run")
        for each in select(())
    ]
    command = "ising-verify check --level quick --seed 3"
    return Run(FORMAT, "quick", 3, command, {}, None, True, [p for p, _ in papers()], claims)
