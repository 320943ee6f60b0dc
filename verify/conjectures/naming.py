"""Which claims the words of a search mean."""

import re

from verify.catalogue import select, sorted_out
from verify.conjectures.statement import statement
from verify.language.declaration import Claim
from verify.language.names import is_name


def claims_named(*words: str | Claim) -> list[Claim]:
    """A statement, or whatever `check` takes: ids, names, files, folders and claims.

    An id that has a claim of its own means that one, without those that hang under it.
    """
    first, *_ = words
    if isinstance(first, Claim) or _is_a_name(first):
        return select(words, with_steps=False)
    return [statement(" ".join(map(str, words)))]


def _is_a_name(word: str) -> bool:
    """A statement too can start as a paper's name does, with a number in brackets."""
    _, files, _ = sorted_out([word])
    is_the_papers = is_name(word) and not re.search(r"[<>=≤≥]", word)
    return bool(files or is_the_papers or re.fullmatch(r"[\w./-]+", word))
