"""Stein's method for comparing two Ising models, after Bresler and Nagaraj.

Spins are -1 and +1. A model with the interaction matrix J and fields H weighs the state x by
exp(x^T J x / 2 + H . x). A function of the spins is a vector, numbered as in `definitions.states`.
"""
