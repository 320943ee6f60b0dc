"""A law with forbidden states. Its "draft" has a misprint on purpose, to show an erratum."""

from verify import Paper

PAPER = Paper(
    name="Hard-core",
    title="Occupation and relaxation in the hard-core model",
    text_checked="a draft that was made up for this example",
    main_results=["thm-2"],
)
