from dataclasses import replace

import pytest

import verify
from exact import Model
from figures import FIGURES, Context, make
from figures.plots import cost, expander, influence
from verify.claims.feng_guo_wang import section1_trends, trends


@pytest.fixture(scope="session")
def short_run():
    ids = ["thm-1.1", "thm-1.2", "lemma-7.1", "remark-7.5"]
    return verify.check(*ids, model=Model("path:3", beta=2, lam="1/2"), jobs=1)


@pytest.fixture(scope="session")
def make_small(short_run):
    """Makes a figure with its costly experiments cut down."""

    def made(name, **context):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cost, "SIDES", {"printed": (4, 8), "sweep": (4, 8)})
            patch.setattr(expander, "VERTICES", 32)
            patch.setattr(expander, "DEGREES", (4, 8))
            patch.setattr(expander, "SWEEPS", 640)
            patch.setattr(influence, "MOVES", 60)
            patch.setattr(influence, "ETAS", influence.ETAS[2:])
            patch.setitem(trends.REACHES, "standard", trends.REACHES["quick"])
            patch.setitem(section1_trends.LARGEST, "standard", 64)
            return make(name, replace(Context(run=short_run), **context))

    return made


@pytest.fixture(scope="session")
def plots(make_small):
    return {name: make_small(name) for name in FIGURES}


@pytest.fixture(scope="session")
def awkward_model():
    labels = ["=1+1", "$x$", "<b>", r"$\nonsense$"]
    edges = [(labels[0], labels[1]), (labels[1], labels[2]), (labels[2], labels[3])]
    return Model(edges, beta=[2, 3, 5], lam=["1/2", "1/4", "3/4", "1/3"])
