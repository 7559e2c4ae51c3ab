import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from polyteach.grading.sandbox.pictures import DPI, png

RED = {"color": "red"}
BEYOND = {
    "legend": lambda ax: ax.legend(["a long name"], labelcolor="red", bbox_to_anchor=(1.5, 1)),
    "suptitle": lambda ax: ax.figure.suptitle("Residuals", y=1.1, **RED),
    "left title": lambda ax: ax.set_title("Residuals " * 12, loc="left", **RED),
    "caption": lambda ax: ax.text(0, -0.3, "The cubic fits.", transform=ax.transAxes, **RED),
    "ticks": lambda ax: ax.set_xticks([0.5], ["a name that is long"], rotation=90, **RED),
}


def chart(**options):
    ax = Figure(**options).subplots()
    ax.plot([0, 1])
    return ax


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture))).astype(int)


def saved(figure, **options):
    figure.savefig(file := io.BytesIO(), format="png", dpi=DPI, **options)
    return file.getvalue()


@pytest.mark.parametrize("add", BEYOND.values(), ids=BEYOND)
def test_what_jupyter_shows_beyond_the_edge_is_kept(add):
    def ink(picture):
        return (pixels(picture)[..., 0] - pixels(picture)[..., 1]).sum()

    add(ax := chart())
    in_jupyter = ink(saved(ax.figure, bbox_inches="tight"))
    assert ink(saved(ax.figure)) < 0.9 * in_jupyter
    assert ink(png(ax.figure)) == pytest.approx(in_jupyter, rel=0.02)


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
def test_a_figure_within_its_edges_is_as_savefig_draws_it(layout):
    figure = chart(layout=layout).figure
    assert np.array_equal(pixels(png(figure)), pixels(saved(chart(layout=layout).figure)))
    assert figure.dpi == 100


def test_a_stray_label_does_not_make_a_huge_picture():
    (ax := chart()).text(100, 100, "far")
    assert pixels(png(ax.figure)).shape[:2] == (2 * 4.8 * DPI, 2 * 6.4 * DPI)
