"""Peers that have no build for our Python. This package runs under theirs, which is 3.11.

To add one, pin it in benchmarks/peers-foreign.txt, write here a function that prepares the work
and returns the call to time, and use `Baseline(name, Foreign("module.function", arguments))`.
Nothing here may import the product, and arguments and answers are plain data or NumPy arrays.
"""
