"""`spectrum --formula`: a chain's characteristic polynomial, in one beta and one lambda."""

from collections import Counter
from dataclasses import replace

from exact.base.errors import InputError
from exact.cli.app import print_json
from exact.cli.question import Question
from exact.cli.user_code import prints_aside
lazy from exact.proving.formula import characteristic_factors


def print_formula(question: Question, chain: str | None) -> None:
    if chain is None:
        raise InputError("--formula needs --graph and --chain")
    if typed := question.values():
        raise InputError(f"--formula keeps beta and lambda as symbols; leave out --{min(typed)}")
    if replace(question, csv=None, points=None, geometric=False) != question:
        raise InputError("--formula gives no table; leave out --csv, --points and --geometric")
    network = question.network()
    if network.values and not question.override:
        raise InputError(
            "--formula keeps beta and lambda as symbols, but the file has values of its own; add "
            "--override to use only its graph"
        )
    with prints_aside():
        factors = characteristic_factors(network.graph, chain)
    if question.as_json:
        print_json({"factors": factors})
        return
    for factor, power in Counter(factors).items():
        base = factor if factor.isalpha() else f"({factor})"
        print(factor if power == 1 else f"{base}**{power}")
