"""A chain with a parameter of its own: the field dynamics of Chen, Feng, Yin and Zhang."""

from verify import Paper

PAPER = Paper(
    name="Field dynamics",
    title="From the field dynamics to Glauber dynamics",
    text_checked="our own statement of the comparison, with our numbering",
    main_results=["thm-2"],
)
