"""The `ising-verify` command."""

from exact.cli.app import examples, make_app, run
from verify.cli import audit, claims, conjectures, proofs

app = make_app(
    "ising-verify",
    "Check theorems on the Ising model by computation. With no command, check all the claims.",
    """
Examples:
  ising-verify --level quick
  ising-verify check lemma-7.1 --graph petersen --beta 2 --lambda 1/2
  ising-verify show lemma-7.7
  ising-verify search "gap(sw) >= gap(glauber_cluster)"
  ising-verify prove "gap(sw) >= 0.45 if uniform" --max-vertices 5

Exit status: 0 fine, 1 a claim fails, 2 bad input, 3 the tool could not decide.
""",
)
app.command(
    epilog=examples(
        "ising-verify check --markdown paper_checks.md",
        "ising-verify check prop-2.1 lemma-7.1 --level deep",
        "ising-verify check --graph cycle:6 --beta 3 --lambda 9/10",
        "ising-verify check my_claims.py",
    )
)(claims.check)
app.command("list", epilog=examples("ising-verify list lemma-7.7"))(claims.list_claims)
app.command(epilog=examples("ising-verify show lemma-7.1"))(claims.show)
app.command(
    epilog=examples(
        'ising-verify search "gap(sw) >= gap(glauber_cluster)" --certificate cx.json',
        'ising-verify search "t_mix(sw, 1/100) <= 2*n if connected and no_field" --max-vertices 5',
        'ising-verify search "gap(sw, without=e) >= gap(sw) for e in edges"',
        'geng -c 8 | ising-verify search "gap(sw) >= 1/4" --graphs -',
        "ising-verify search my_claims.py",
    )
)(conjectures.search)
app.command(
    epilog=examples(
        'ising-verify prove "gap(sw) >= 0.45 if connected and uniform" --max-vertices 6',
        'ising-verify prove "gap(sw) >= gap(single_bond)" --max-vertices 3 --certificate p.json',
        'geng -c 7 6:6 | ising-verify prove "gap(sw) >= 1/2 if uniform" --graphs -',
    )
)(proofs.prove)
app.command(
    epilog=examples('ising-verify minimise "gap(sw) if connected and uniform" --max-vertices 5')
)(proofs.minimise)
app.command(
    epilog=examples('ising-verify maximise "m * gap(glauber_cluster) / gap(sw) if uniform"')
)(proofs.maximise)
app.command(
    epilog=examples("ising-verify recheck cx.json", "ising-verify recheck cx.json my_claims.py")
)(conjectures.recheck)
app.command(epilog=audit.EXAMPLES)(audit.audit)


def main() -> None:
    run(app, default="check")


if __name__ == "__main__":
    main()
