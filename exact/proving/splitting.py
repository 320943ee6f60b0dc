"""Where to split a cell."""

from flint import fmpq

from exact.proving.cells import Cell, Split
from exact.proving.signs import Polynomial, Signs, factored, written
from exact.proving.subdivision import Coordinates

_MOST_BITS = 8


def settling(polynomial: Polynomial, signs: Signs) -> Split | None:
    """A split that brings the polynomial nearer to having one sign on each part."""
    factors = [factor for factor, _ in factored(polynomial)[1]]
    unsettled = next((factor for factor in factors if not signs.of(factor, strict=True)), None)
    if unsettled is None:
        return None
    degrees = unsettled.degrees()
    faces = sorted(axis for axis in signs.closed if degrees[axis])
    if faces and signs.vanishes_on_a_face(unsettled):
        return {"face": faces[0]}
    linear = [axis for axis, degree in enumerate(degrees) if degree == 1]
    for axis in linear:
        slope, offset = unsettled.derivative(axis), unsettled.subs({axis: 0})
        for top, bottom in ((-offset, slope), (offset, -slope)):
            if signs.evident(top, strict=True) and signs.evident(bottom, strict=True):
                return {"at": axis, "top": written(top), "bottom": written(bottom)}
    for axis in linear:
        slope, offset = unsettled.derivative(axis), unsettled.subs({axis: 0})
        for top, bottom in ((-offset, slope), (offset, -slope)):
            if faces and signs.evident(top, strict=False) and signs.evident(bottom, strict=False):
                return {"face": faces[0]}
    if any(p.gcd(unsettled) == unsettled for p, _ in signs.assumed):
        return None
    return {"sign": written(unsettled)}


def halving(cell: Cell, axes: list[int], lead: Coordinates) -> Split:
    """A split along the axis that has been split least, between the centre and a lead."""
    axis = min(axes, key=lambda axis: sum(split.get("at") == axis for split, _ in cell.path))
    bits = lead[axis].p.bit_length() - lead[axis].q.bit_length()
    root = fmpq(2) ** max(-_MOST_BITS, min(bits // 2, _MOST_BITS))
    top, bottom = ([[str(number), *[0] * cell.dimension]] for number in (root.p, root.q))
    return {"at": axis, "top": top, "bottom": bottom}
