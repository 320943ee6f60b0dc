"""Checking a derivation that is written out by hand, for all real values in an open domain.

Expressions are made of rationals and variables by + - * /, whole powers and log. Nothing is
searched for. To show that an expression is positive, a step gives it again as a rational function
of the variables and of quantities already known to be positive. Three things are checked:

- Both are defined all over the domain: no divisor vanishes, and each logarithm has a positive
  argument. They are then smooth there too.
- The identity. Logarithms are split over the irreducible factors of their arguments, and the
  difference of the two sides must then cancel as a rational function.
- The sign. Each variable's interval is mapped onto (0, oo), where a polynomial is positive if all
  its coefficients are.

A step that does not check is violated if balls find a point where it is false, and else undecided.
"""

from verify.derivation.algebra import Expression
from verify.derivation.steps import Derivation

__all__ = ["Derivation", "Expression"]
