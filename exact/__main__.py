"""The `ising-exact` command."""

from exact.cli import chains, compare, estimate, laws, sample
from exact.cli.app import make_app, run

app = make_app(
    "ising-exact",
    "Exact answers for an Ising model and its Markov chains.",
    """
Examples:
  ising-exact partition --graph torus:8x8 --coupling 0.4
  ising-exact gap --graph petersen --beta 2 --chain sw --certify
  ising-exact mixing --graph grid:2x3 --beta 1.1..10 --points 20 --chain glauber-ising
  ising-exact marginals --model my_model.json --json
""",
)
app.command(epilog=laws.PARTITION_EXAMPLES)(laws.partition)
app.command(epilog=laws.MARGINALS_EXAMPLES)(laws.marginals)
app.command(epilog=laws.OBSERVABLES_EXAMPLES)(laws.observables)
app.command(epilog=chains.GAP_EXAMPLES)(chains.gap)
app.command(epilog=chains.SPECTRUM_EXAMPLES)(chains.spectrum)
app.command(epilog=chains.MIXING_EXAMPLES)(chains.mixing)
app.command(epilog=chains.STATIONARY_EXAMPLES)(chains.stationary)
app.command(epilog=estimate.EXAMPLES)(estimate.estimate)
app.command(epilog=sample.EXAMPLES)(sample.sample)
app.command(epilog=compare.COMPARE_EXAMPLES)(compare.compare)
app.command(epilog=compare.IMITATE_EXAMPLES)(compare.imitate)


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
