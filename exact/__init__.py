"""The mathematics: models, laws, chains, spectra and samplers. It knows no claim.

The public names load when they are first used.

>>> import exact
>>> round(exact.gap(exact.Model("path:2", beta=2), "sw"), 12)
0.75
"""

lazy from exact.base.errors import InputError, TooLarge, Undecided
lazy from exact.base.progress import show_progress
lazy from exact.certify.absolute import certified_absolute_gap
lazy from exact.certify.enclosure import Enclosure, certified_gap
lazy from exact.definitions.chains import glauber_dynamics
lazy from exact.definitions.define import define_chain, define_law
lazy from exact.definitions.laws import law
lazy from exact.elimination.marginals import marginals
lazy from exact.elimination.observables import Observables, observables
lazy from exact.elimination.partition import log_partition, partition_function
lazy from exact.estimation.estimates import Estimate, estimate
lazy from exact.markov_chain import TransitionMatrix, chain
lazy from exact.mixing import distance_curve, mixing_time
lazy from exact.models.formats.matrices import read_matrix
lazy from exact.models.graph import Graph
lazy from exact.models.model import Model, model_from_json, read_model
lazy from exact.models.sources import read_graph
lazy from exact.sampling.perfect import perfect_samples
lazy from exact.sampling.simulation import simulate
lazy from exact.spectra.gaps import absolute_gap, gap, spectrum, symmetric_gap
lazy from exact.stein.comparison import compare, wasserstein
lazy from exact.stein.cube import derivative, moments
lazy from exact.stein.curie_weiss import curie_weiss_moments
lazy from exact.stein.imitation import imitation
lazy from exact.stein.norms import dobrushin_norms, expansion
lazy from exact.stein.poisson import poisson_solution
lazy from exact.theory.quantities import entropy_contraction, spectral_independence

__all__ = [
    "Enclosure",
    "Estimate",
    "Graph",
    "InputError",
    "Model",
    "Observables",
    "TooLarge",
    "TransitionMatrix",
    "Undecided",
    "absolute_gap",
    "certified_absolute_gap",
    "certified_gap",
    "chain",
    "compare",
    "curie_weiss_moments",
    "define_chain",
    "define_law",
    "derivative",
    "distance_curve",
    "dobrushin_norms",
    "entropy_contraction",
    "estimate",
    "expansion",
    "gap",
    "glauber_dynamics",
    "imitation",
    "law",
    "log_partition",
    "marginals",
    "mixing_time",
    "model_from_json",
    "moments",
    "observables",
    "partition_function",
    "perfect_samples",
    "poisson_solution",
    "read_graph",
    "read_matrix",
    "read_model",
    "show_progress",
    "simulate",
    "spectral_independence",
    "spectrum",
    "symmetric_gap",
    "wasserstein",
]
