"""Numbers times a factor, as a temperature or the sign of an energy makes them."""

import numpy as np
from flint import fmpq

from exact.base.numbers import Numbers, Vector, rational


class Scaled(Numbers):
    """The exact products are formed only on demand."""

    def __init__(self, numbers: Numbers, factor: fmpq) -> None:
        self._written, self._length, self._factor = numbers._written, len(numbers), factor
        sizes = np.abs(numbers.stored)
        if (present := np.flatnonzero(sizes)).size:
            for extreme in (sizes[present].argmin(), sizes[present].argmax()):
                rational(self[present[extreme]])  # Refuses a product that is out of range.
        self.stored = numbers.stored * float(factor) + 0.0  # Adding 0 turns -0 into 0.

    def __getitem__(self, index: int) -> fmpq:
        return super().__getitem__(index) * self._factor

    def rationals(self) -> Vector:
        return np.asarray(super().rationals() * self._factor)

    def spelled(self) -> str | list[str]:
        texts = super().spelled()
        if isinstance(texts, str):
            return str(self[0])
        return [str(rational(text) * self._factor) for text in texts]
