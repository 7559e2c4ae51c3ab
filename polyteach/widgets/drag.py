"""Points that can be dragged up and down, and the artists that follow them."""

from html import escape
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from polyteach.core.errors import PolyteachError
from polyteach.widgets.engine.live import Ledger, Live


class Drag:
    """Lets the points of a scatter move up and down. `update` gets their y as a `Live`.

    Parameters
    ----------
    points : PathCollection
        What `ax.scatter` returned.
    label : str, optional
        The hint beside the reset button.
    start : int, optional
        The point that has the handle at first, by default the middle one.
    """

    def __init__(
        self,
        points: PathCollection,
        label: str = "Drag a point up or down.",
        *,
        start: int | None = None,
    ) -> None:
        if not isinstance(points, PathCollection):
            raise PolyteachError("Drag takes the points that `ax.scatter` returns.")
        self.points: Any = points
        self.label = label
        self.x, self.y = np.ma.filled(points.get_offsets(), np.nan).astype(float).T
        if not self.y.size or not np.isfinite([self.x, self.y]).all():
            raise PolyteachError("Drag needs at least one point, and no missing values.")
        self.start = range(len(self.y))[len(self.y) // 2 if start is None else start]

    def live(self, ledger: Ledger) -> Live:
        ledger.followers[self.points] = y = Live(self.y, ledger)
        return y

    def html(self, name: str) -> str:
        return (
            f'<div class="pt-control pt-drag"><span>{escape(self.label)}</span>'
            '<button type="button" data-reset disabled>Reset points</button></div>'
        )


def follow(
    artist: Artist, x: ArrayLike, y: ArrayLike | Live, y2: ArrayLike | Live | None = None
) -> None:
    """Put an artist at (x, y), and keep it there while points are dragged.

    Parameters
    ----------
    artist : Line2D or Collection
        A line, a scatter, a band (`fill_between`) or stems (`vlines`).
    x : array_like
        Its places across.
    y : array_like or Live
        Its heights, or one edge of a band or stems.
    y2 : array_like or Live, optional
        The other edge. Only a band or stems take it.
    """
    x = np.atleast_1d(artist.convert_xunits(x)).astype(float)
    spans = isinstance(artist, PolyCollection | LineCollection)
    if not isinstance(artist, Line2D | PathCollection) and not spans:
        raise PolyteachError("follow moves a line, a scatter, a fill_between band or vlines.")
    if spans != (y2 is not None):
        raise PolyteachError("Give y2 for a band or vlines, and only for those.")

    given: list[Any] = [y, y2] if spans else [y]
    ends = [np.zeros(len(x)) + end for end in given]
    heights = ends[0]
    if spans:
        lower, upper = np.arange(2 * len(x)).reshape(2, -1)
        around = np.concatenate([lower, upper[::-1], [0]])
        order = around if isinstance(artist, PolyCollection) else np.ravel([lower, upper], "F")
        x, heights = np.tile(x, 2)[order], _join(*ends)[order]
    if isinstance(heights, Live):
        heights.ledger.followers[artist] = heights
        heights = heights.value

    if isinstance(artist, Line2D):
        artist.set_data(x, heights)
    elif isinstance(artist, PolyCollection):
        artist.set_verts([np.array([x, heights]).T], closed=False)
    elif isinstance(artist, LineCollection):
        artist.set_segments(list(np.c_[x, heights].reshape(-1, 2, 2)))
    elif isinstance(artist, PathCollection):
        artist.set_offsets(np.c_[x, heights])


def _join(first: Any, second: Any) -> Any:
    if isinstance(first, Live):
        return first.apply("join", second)
    return (
        second.apply("join", first, swap=True) if isinstance(second, Live) else np.r_[first, second]
    )
