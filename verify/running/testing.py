"""Claims as pytest tests."""

from collections.abc import Callable

lazy import pytest

from verify.catalogue import select
from verify.language.declaration import Claim
from verify.running.runner import check


def as_tests(*claims: str | Claim, level: str = "quick") -> Callable[[Claim], None]:
    """A test with a case for each claim: `test_claims = verify.as_tests("my_claims.py")`."""

    @pytest.mark.parametrize("claim", select(claims), ids=lambda claim: claim.id)
    def test(claim: Claim) -> None:
        result = check(claim, level=level, jobs=1)[claim.id]
        if result.verdict.is_red:
            pytest.fail(f"{result.verdict}: {result.violation or result.reason}", pytrace=False)

    return test
