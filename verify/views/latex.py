"""A run as a table for a manuscript. It needs only pdfLaTeX and the package longtable."""

import unicodedata
from collections.abc import Iterator, Sequence

from verify.language.names import title
from verify.language.paper import Paper
from verify.result import Row, Run, rows
from verify.views import phrases
from verify.views.conclusion import headline
from verify.views.prose import with_scripts

# LaTeX leaves its list of class options undefined until \documentclass has been read.
_START = r"""% Compile this file alone, or \input it in a document that has \usepackage{longtable}.
\expandafter\ifx\csname @classoptionslist\endcsname\relax
  \def\beginchecks{\documentclass{article}\usepackage{longtable}\begin{document}}
  \def\endchecks{\end{document}}
\else
  \def\beginchecks{}\def\endchecks{}
\fi
\beginchecks"""
_COLUMNS = {"Claim": 0.17, "Statement": 0.39, "Verdict": 0.14, "Evidence": 0.16, "Ratio": 0.14}


def _pairs(listed: str) -> dict[str, str]:
    """Each word is a character, and then its LaTeX."""
    return {word[0]: word[1:] for word in listed.split()}


_IN_TEXT = _pairs(r"""
    #\# $\$ %\% &\& _\_ ^\^{} ~\~{} [{[} ]{]} *{*} /\slash{} --{} –-- —--- …\dots{} §\S{}
    "'' ’' ‘` “`` ”'' ß\ss{} ø\o{} ł\l{}
""")
_IN_MATH = _pairs(r"""
    << >> || \\backslash {\{ }\} −- ′' ∗* ·\cdot ≤\le ≥\ge ≠\ne ≈\approx ∼\sim ⪯\preceq →\to ←\gets
    ↑\uparrow ↓\downarrow ⇒\Rightarrow ∈\in ∉\notin ⊂\subset ⊆\subseteq ∖\setminus ∪\cup ∩\cap
    ∅\emptyset ∞\infty √\surd ×\times ±\pm ∑\sum ∏\prod ∂\partial ‖\| ∨\vee ∧\wedge ♠\spadesuit
    ℓ\ell α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda
    μ\mu ν\nu ξ\xi π\pi ρ\rho ϱ\varrho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega
    Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega
""")
_ACCENTS = _pairs("\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0308\" \u030bH \u030cv \u0327c")
_SUB, _SUP = r"\textsubscript{%s}", r"\textsuperscript{%s}"


def latex(run: Run) -> str:
    tables = (_table(run, paper) for paper in (*run.papers, None) if run.claims_of(paper))
    return "\n".join([_START, *(line for table in tables for line in table), r"\endchecks", ""])


def _table(run: Run, paper: Paper | None) -> Iterator[str]:
    claims = run.claims_of(paper)
    columns = (rf"p{{\dimexpr{share}\linewidth-2\tabcolsep}}" for share in _COLUMNS.values())
    caption = (
        f"{f'{paper.name}. ' if paper else ''}Checks by computation, at the {run.level} level with "
        f"seed {run.seed}{f', on {run.model}' if run.model else ''}. {headline(run)} The ratio is "
        "that of the two sides of an inequality where it is tightest; above 1 is a violation."
    )
    head = _line([rf"\textbf{{{name}}}" for name in _COLUMNS])
    yield r"{\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.25}"
    yield rf"\begin{{longtable}}{{{''.join(columns)}}}"
    yield rf"\caption[]{{{_prose(caption)}}}\\"
    yield rf"\hline {head} \hline \endfirsthead"
    yield rf"\hline {head} \hline \endhead"
    yield r"\hline \endfoot"
    for row in rows(claims) if run.whole else [Row(claim, []) for claim in claims]:
        claim = row.head
        steps = f"steps: {phrases.verdict_counts(step.verdict for step in row.steps)}"
        origin = phrases.origin(claim.origin, paper)
        cells = [
            title(claim.id, paper.prefix if paper else ""),
            claim.statement + f" ({origin})" * bool(origin),
            str(row.verdict),
            "; ".join(filter(None, [phrases.evidence(claim), steps * bool(row.steps)])),
            phrases.ratio(claim),
        ]
        yield _line(list(map(_prose, cells)))
    yield r"\end{longtable}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(rf"\raggedright\hspace{{0pt}}{cell}" for cell in cells) + r" \tabularnewline"


def _prose(text: str) -> str:
    return with_scripts(" ".join(text.split()), _escaped, _SUB, _SUP)


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    """One that LaTeX's own fonts lack is written as its code, so the file always compiles."""
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character in _IN_MATH:
        return f"${_IN_MATH[character]}${{}}"
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = list(unicodedata.normalize("NFKD", character))
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind in ("<sub>", "<super>") and not accents:
        return (_SUB if kind == "<sub>" else _SUP) % _character(letter)
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"
