"""Ullrich's comparison for the q-state Potts model, on which Feng, Guo and Wang's Section 7 builds.

M. Ullrich, Swendsen-Wang is faster than single-bond dynamics, SIAM J. Discrete Math. 28 (2014).
"""

from verify import Paper

PAPER = Paper(
    name="Potts",
    title="Swendsen-Wang against single-bond dynamics, with q colours",
    text_checked="our own summary of Ullrich's comparison, with our numbering",
    main_results=["thm-3"],
)
