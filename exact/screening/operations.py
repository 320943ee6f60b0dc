"""The codes of the operations in a program, which its recorder and its compiled replay share."""

import numpy as np

ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, POWER, LOGARITHM = range(7)

UFUNCS = (
    np.add,
    np.subtract,
    np.multiply,
    np.divide,
    np.minimum,
    np.power,
    lambda value, _, out=None: np.log(value, out),
)
