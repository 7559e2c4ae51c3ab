"""Reads what an artist would draw, without drawing it."""

from collections.abc import Iterable
from functools import lru_cache, singledispatch
from itertools import cycle, groupby, islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from polyteach.core.errors import PolyteachError
from polyteach.widgets.engine import matplotlib_private as private
from polyteach.widgets.engine import paint


class Outlines(NamedTuple):
    """Vertices, cut into pieces of (how many vertices, CSS, the marker to put at each or "")."""

    vertices: NDArray[Any]
    transform: Transform
    codes: NDArray[Any] | None  # None joins each vertex to the one before.
    pieces: tuple[tuple[int, str, str], ...]


class PlacedText(NamedTuple):
    place: NDArray[Any]  # In points from the figure's lower left corner
    text: str
    css: str
    angle: float
    drop: float  # From the place down to the first baseline, in font sizes


@singledispatch
def geometry(artist: Artist) -> list[Outlines | PlacedText]:
    """The shapes and words of an artist, as it stands."""
    raise PolyteachError(
        f"An explorer cannot change a {type(artist).__name__}. It can change lines, scatters, "
        "bands, bars, other patches and collections, contours and text."
    )


@geometry.register
def _line(line: Line2D) -> list[Outlines | PlacedText]:
    alpha, transform = line.get_alpha(), line.get_transform()
    found: list[Outlines | PlacedText] = []
    if line.get_linestyle() != "None":
        vertices = _points(line) if line.get_drawstyle() == "default" else _steps(line)
        dashes = paint.dashes(private.dash_pattern(line))
        css = paint.css(paint.CLEAR, to_rgba(line.get_color(), alpha), line.get_linewidth(), dashes)
        if not dashes:
            css += f";stroke-linecap:{line.get_solid_capstyle().replace('projecting', 'square')}"
        found.append(Outlines(vertices, transform, None, ((len(vertices), css, ""),)))
    if line.get_marker() not in ("None", "none", "", " "):
        vertices = _points(line)
        face = to_rgba(line.get_markerfacecolor(), alpha)
        css = paint.css(
            face, to_rgba(line.get_markeredgecolor(), alpha), line.get_markeredgewidth()
        )
        shape = private.marker_style(line)
        outline = _marker(
            shape.get_path(), line.get_markersize(), shape.get_transform().to_values()
        )
        found.append(Outlines(vertices, transform, None, ((len(vertices), css, outline),)))
    return found


@geometry.register
def _patch(patch: Patch) -> list[Outlines | PlacedText]:
    dashes = paint.dashes(private.dash_pattern(patch))
    css = paint.css(patch.get_facecolor(), patch.get_edgecolor(), patch.get_linewidth(), dashes)
    path = patch.get_path()
    vertices, codes = np.asarray(path.vertices), _codes(path)
    if isinstance(patch, Rectangle) and not patch.angle:  # Bars: many, so worth a short cut.
        left, bottom, right, top = private.corners(patch)
        vertices = np.where(vertices, (right, top), (left, bottom))
        transform = patch.get_data_transform()
    else:
        transform = patch.get_transform()
    return [Outlines(vertices, transform, codes, ((len(vertices), css, ""),))]


@geometry.register
def _collection(collection: Collection) -> list[Outlines | PlacedText]:
    paths = collection.get_paths()
    if np.any(collection.get_offsets()):
        raise PolyteachError(f"An explorer cannot change a {type(collection).__name__}.")
    if not paths:
        return []
    styles = zip(paths, cycle(_styles(collection)))
    pieces = tuple((len(path.vertices), css, "") for path, css in styles)  # type: ignore[arg-type]
    vertices = np.concatenate([path.vertices for path in paths])
    joined = all(path.codes is None for path in paths)
    codes = None if joined else np.concatenate([_codes(path) for path in paths])
    return [Outlines(vertices, collection.get_transform(), codes, pieces)]


@geometry.register
def _scatter(points: PathCollection) -> list[Outlines | PlacedText]:
    places = np.ma.filled(points.get_offsets(), np.nan)
    styles = _styles(points)
    path, widths = points.get_paths()[0], np.sqrt(points.get_sizes()).round(1)
    outlines = [_marker(path, width) for width in widths.tolist()]
    pieces: Iterable[tuple[int, str, str]]
    if len(styles) == len(outlines) == 1:
        pieces = [(len(places), styles[0], outlines[0])]
    else:
        looks = islice(zip(cycle(styles), cycle(outlines)), len(places))
        pieces = [(len(list(run)), *look) for look, run in groupby(looks)]
    return [Outlines(places, points.get_offset_transform(), None, tuple(pieces))]


@geometry.register
def _text(text: Text) -> list[Outlines | PlacedText]:
    found: list[Outlines | PlacedText] = []
    if isinstance(text, Annotation):
        text.update_positions(text.figure.canvas.get_renderer())  # type: ignore[attr-defined]
        found += geometry(text.arrow_patch) if text.arrow_patch else []
    place = text.get_transform().transform(text.get_unitless_position())
    if not text.get_text() or not np.isfinite(place).all():
        return found
    across, down = str(text.get_horizontalalignment()), str(text.get_verticalalignment())
    if text.get_rotation() == 90 and text.get_rotation_mode() != "anchor":
        across, down = (
            {"top": "right", "bottom": "left", "baseline": "left"}.get(down, "center"),
            {"left": "top", "right": "bottom"}.get(across, "center"),
        )
    extra = 1.2 * text.get_text().count("\n")
    gap = 0.1 if extra else 0  # Above and below several lines
    drop = {"top": 0.76 + gap, "baseline": -extra, "bottom": -extra - 0.24 - gap}.get(
        down, 0.28 - extra / 2
    )
    anchor = {"left": "start", "right": "end"}.get(across, "middle")
    css = (
        f"{paint.css(to_rgba(text.get_color(), text.get_alpha()), paint.CLEAR, 0)};"
        f"{paint.font_size(text.get_fontsize())};font-weight:{text.get_fontweight()};"
        f"font-style:{text.get_fontstyle()};text-anchor:{anchor}"
    )
    if text.get_bbox_patch():
        css += ";stroke:var(--pt-paper);stroke-width:3;paint-order:stroke"
    words = text.get_text().replace(r"\$", "$")
    return [*found, PlacedText(place, words, css, float(text.get_rotation()), drop)]


def _styles(collection: Any) -> list[str]:
    """The CSS of a collection's members, to be used in a cycle."""
    if collection.get_array() is not None:
        collection.update_scalarmappable()
    properties = [
        list(map(tuple, collection.get_facecolor().tolist())) or [paint.CLEAR],
        list(map(tuple, collection.get_edgecolor().tolist())) or [paint.CLEAR],
        list(collection.get_linewidth()),
        list(map(paint.dashes, collection.get_linestyle())),
    ]
    return list(islice(map(paint.css, *map(cycle, properties)), max(map(len, properties))))


def _points(line: Line2D) -> NDArray[Any]:
    """Plain numbers are read as they stand, which is far quicker than matplotlib's conversion."""
    x, y = map(np.asanyarray, line.get_data())
    plain = type(x) is type(y) is np.ndarray and x.dtype.kind in "fi" and y.dtype.kind in "fi"
    if plain and x.ndim == 1 and x.shape == y.shape:
        return np.array([x, y], dtype=float).T
    return np.asarray(line.get_xydata())


def _steps(line: Line2D) -> NDArray[Any]:
    line.recache_always()
    return np.asarray(line.get_path().vertices)


def _codes(path: Path) -> NDArray[Any]:
    return np.full(len(path), Path.LINETO) if path.codes is None else np.asarray(path.codes)


@lru_cache(1024)
def _marker(path: Path, size: float, matrix: tuple[float, ...] = (1, 0, 0, 1, 0, 0)) -> str:
    return paint.marker(path, Affine2D.from_values(*matrix).scale(size))
