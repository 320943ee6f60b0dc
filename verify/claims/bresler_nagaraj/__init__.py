from verify.language.paper import Paper

PAPER = Paper(
    name="Bresler and Nagaraj",
    title="Stein's method for stationary distributions of Markov chains and application to Ising "
    "models",
    text_checked="an excerpt that has lost its theorem statements and most of its displayed "
    "formulas. A claim marked as reconstructed is our reading of what they said, and its verdict "
    "is not one on the authors' statement",
    assessment="Two remarks are true in the limit of large graphs, though not at every size.",
    prefix="stein/",
    is_excerpt=True,
)
