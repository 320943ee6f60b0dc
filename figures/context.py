"""What a figure is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from exact.definitions.chains import Dynamics
from exact.models.model import Model
from verify.result import Run


@dataclass(frozen=True, kw_only=True)
class Context:
    model: Model | None = None
    """The model to show. Without one, each figure has its own."""
    chains: Sequence[str | Dynamics] = ()
    """The chains that `gaps`, `chains` and `distance` show. Without any, each has its own."""
    seed: int = 0
    run: Run | None = None
    """The run whose slack is shown. Without one, the claims are checked first."""
    jobs: int | None = None
    """The processes that share the figures or check the claims. By default, one a core."""
