import json

import pytest

from polyteach.grading.authoring.key import Key
from polyteach.grading.authoring.undrawn import undrawn

OPENING = """import matplotlib.pyplot as plt
import numpy as np
import polyteach as pt
from polyteach.grading import ExerciseSet
ex = ExerciseSet("set")
@ex.generator
def simulate(rng):
    return {"y": rng.normal(size=9)}
x, y, rng = np.arange(9), ex.data("y"), np.random.default_rng(1)"""


def master(source):
    return list(enumerate([OPENING, source, 'ex.array("answer")'], 1))


def keys(cells):
    return json.dumps([Key(cells, variant).question("answer").key.tolist() for variant in (1, 2)])


@pytest.mark.parametrize(
    "drawing",
    [
        "plt.scatter(x, y + rng.normal(size=9))\nplt.xlabel('x')",
        "fig, (a, b) = plt.subplots(1, 2)\na.plot(*[x, y], c='k')\nb.xaxis.set_visible(False)",
        "_, axes = plt.subplots(2)\nfor i in (0, 1):\n    pt.fit(x, y, i).plot(ax=axes[i])",
        "from polyteach.plots import style\nax = style.axes()\nax.scatter(x, y, **style.POINTS)",
        "ax = pt.fit(x, rng.permutation(y), 1).plot()\nax.set_title('Shuffled')",
    ],
)
def test_a_key_is_the_same_without_the_drawing(drawing, monkeypatch):
    cells = master(f"{drawing}\nanswer = y + rng.normal(size=9)")
    rest, expected = undrawn(cells), keys(cells)
    monkeypatch.delattr("matplotlib.figure.FigureBase.add_subplot")
    assert keys(rest) == expected


@pytest.mark.parametrize(
    "source",
    [
        "answer, edges, bars = plt.hist(y)",
        "counts, _, _ = plt.hist(y)\nanswer = counts / 9",
        "plt.plot(x, y)\nanswer = plt.xlim() + plt.ylim()",
        "plt.plot(x, y)\nanswer = list(plt.gca().get_ylim())",
        "from matplotlib.figure import Figure\n"
        "ax = Figure().add_subplot()\nax.plot(x, y)\nanswer = ax.get_ylim()",
    ],
)
def test_drawing_that_a_key_needs_is_kept(source):
    assert undrawn(master(source)) == master(source)
