from verify.language.paper import Paper

PAPER = Paper(
    name="Bresler and Nagaraj",
    title="Stein's method for stationary distributions of Markov chains and application to Ising "
    "models",
    text_checked="an excerpt that has lost its theorem statements and most of its displayed "
    "formulas. A claim marked as reconstructed is our reading of what they said, and its verdict "
    "is not one on the authors' statement",
    main_results=["stein/thm-3.1", "stein/thm-4.2", "stein/moments"],
    prefix="stein/",
    is_excerpt=True,
)
