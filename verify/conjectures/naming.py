"""Which claims the words of a search mean."""

import re

from verify.catalogue import select
from verify.conjectures.statement import statement
from verify.language.declaration import Claim


def claims_named(*words: str | Claim) -> list[Claim]:
    """A statement, or whatever `check` takes: ids, `.py` files and claims.

    An id that has a claim of its own means that one, without those that hang under it.
    """
    first, *_ = words
    is_name = isinstance(first, Claim) or first.endswith(".py") or re.fullmatch(r"[\w./-]+", first)
    if not is_name:
        return [statement(" ".join(map(str, words)))]
    claims = select(words)
    return [claim for claim in claims if claim.id in words] or claims
