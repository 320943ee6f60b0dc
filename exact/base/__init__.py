"""Errors, numbers, matrices, output and compilation: what knows nothing of the Ising model."""
