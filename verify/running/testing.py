"""Claims as pytest tests."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

lazy import pytest

from exact.base import scripts
from exact.definitions.define import install, users_definitions
from verify.catalogue import Wanted, select
from verify.language.declaration import Claim
from verify.running.runner import check


def as_tests(*claims: Wanted, level: str = "quick") -> Callable[[str], None]:
    """A test with a case for each claim: `test_claims = verify.as_tests("my_claims.py")`.

    Args:
        claims: Ids, claims, `.py` files of claims, or the folder of a paper.
        level: The budget, as for `check`.
    """
    with _selected(claims) as found:
        ids = list(found)

    @pytest.mark.parametrize("id", ids)
    def test(id: str) -> None:
        with _selected(claims) as found:
            result = check(found[id], level=level, jobs=1)[id]
        if result.verdict.is_red:
            pytest.fail(f"{result.verdict}: {result.violation or result.reason}", pytrace=False)

    return test


@contextmanager
def _selected(wanted: Sequence[Wanted]) -> Iterator[dict[str, Claim]]:
    """What the files define lasts only for the block, so one paper's tests never see another's."""
    before = users_definitions()
    try:
        with scripts.temporarily():
            yield {claim.id: claim for claim in select(wanted)}
    finally:
        install(before)
