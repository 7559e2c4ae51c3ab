"""A student's figure as a picture, with all that they saw of it in their notebook."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.table import Table
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

DPI = 80
QUICK = {"compress_level": 3}
MARGIN = 0.1  # inches


def png(figure: Figure) -> bytes:
    """Draw and close a figure.

    Jupyter widens each picture to take in, say, a legend beside the axes. That needs a second
    drawing, so here it is done only when something lies over the edge.
    """
    picture, own_dpi = io.BytesIO(), figure.dpi
    plt.close(figure)
    canvas = FigureCanvasAgg(figure)
    try:
        figure.dpi = DPI
        canvas.print_png(picture, pil_kwargs=QUICK)
        edge = figure.bbox.padded(2)
        boxes = (part.get_window_extent() for part in _outer_parts(figure))
        if any(edge.count_contains(box.get_points()) < 2 for box in boxes):
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=DPI, bbox_inches=_whole(figure))
    finally:
        figure.dpi = own_dpi
    return picture.getvalue()


def from_jpeg(jpeg: bytes | str) -> bytes:
    """A displayed JPEG, in bytes or base 64, as a PNG small enough for a page."""
    raw = base64.b64decode(jpeg) if isinstance(jpeg, str) else jpeg
    image, picture = Image.open(io.BytesIO(raw)).convert("RGB"), io.BytesIO()
    image.thumbnail((800, 800))
    image.save(picture, "png")
    return picture.getvalue()


def _outer_parts(holder: Artist) -> Iterator[Artist]:
    """An axis's label lies beyond those of its ticks, even when it is empty."""
    for part in filter(Artist.get_visible, holder.get_children()):
        if isinstance(part, Axes | Legend | Table) or (isinstance(part, Text) and part.get_text()):
            yield part
        if isinstance(part, Axes) and part.axison:
            yield from (part.xaxis.label, part.yaxis.label)
        if isinstance(part, Axes | SubFigure):
            yield from _outer_parts(part)


def _whole(figure: Figure) -> Bbox:
    """All that is drawn, as far as one width or height away: a stray label may be miles off."""
    page = figure.bbox_inches
    drawn = Bbox.union([page, figure.get_tightbbox().padded(MARGIN)])
    return Bbox.intersection(drawn, page.expanded(3, 3)) or page
