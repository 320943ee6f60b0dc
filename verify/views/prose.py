"""Subscripts and powers in plain sentences, such as C_e and 10^545."""

import re
from collections.abc import Callable

_SCRIPT = re.compile(
    r"""(?<![\w.-])(?<![A-Za-z]{2}/)(?:pi|[^\W\d_])′?(?P<sub>_(?:min|max|[^\W_]{1,5}))(?![A-Za-z\d_]|\.py)
    | (?<=[\w)])(?P<sup>\^(?:\([^()\s]+\)|[-−]?\d+|[^\s\d,.;()](?!\w)))""",
    re.VERBOSE,
)


def with_scripts(text: str, escape: Callable[[str], str], sub: str, sup: str) -> str:
    """The text in some markup. `sub` and `sup` have a `%s` for the script.

    >>> with_scripts("C_e, pi_min, n^(1/4), 10^545, but my_file", str, "[%s]", "{%s}")
    'C[e], π[min], n{1/4}, 10{545}, but my_file'
    """
    pieces, done = [], 0
    for found in _SCRIPT.finditer(text):
        kind = "sub" if found["sub"] else "sup"
        base = text[found.start() : found.start(kind)].replace("pi", "π")
        script = found[kind][1:].removeprefix("(").removesuffix(")").replace("-", "−")
        form = sub if kind == "sub" else sup
        pieces += [escape(text[done : found.start()] + base), form % escape(script)]
        done = found.end()
    return "".join([*pieces, escape(text[done:])])
