from verify.language.paper import Paper

PAPER = Paper(
    name="Feng, Guo and Wang",
    title="Swendsen-Wang dynamics for the ferromagnetic Ising model with external fields",
    text_checked="the preprint with equations (1) to (56); a later version may differ",
    assessment="No main result is in doubt: each erratum has a corrected form that holds and that "
    "serves the proof in its place.",
    equations=56,
)
