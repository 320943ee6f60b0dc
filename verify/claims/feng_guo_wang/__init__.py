from verify.language.paper import Paper

PAPER = Paper(
    name="Feng, Guo and Wang",
    title="Swendsen-Wang dynamics for the ferromagnetic Ising model with external fields",
    text_checked="the preprint with equations (1) to (56); a later version may differ",
    main_results=["thm-1.1", "thm-1.2", "thm-1.3"],
    equations=56,
)
