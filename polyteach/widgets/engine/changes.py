"""Notes how a figure differs from state to state."""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from html import escape
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Annotation, Text

from polyteach.core.errors import PolyteachError
from polyteach.widgets.engine import matplotlib_private as private
from polyteach.widgets.engine.geometry import Outlines, PlacedText, geometry
from polyteach.widgets.engine.live import PLACEHOLDER, Ledger, Live
from polyteach.widgets.engine.packing import Packer

UNITS = 8  # Coordinates are whole eighths of a point.
GAP = 0  # The code of a missing vertex


class ChangeTracker:
    """Reads the artists that `update` touched or added, and stores their drawings.

    A slot is a place in the picture: an artist that was there from the start, or the
    (axes, zorder) of artists that `update` adds, which last for that state only.
    """

    def __init__(self, figure: Figure, packer: Packer) -> None:
        self.figure, self.packer = figure, packer
        self.panels: list[Any] = [panel for ax in figure.axes for panel in (ax, *ax.child_axes)]
        self.artists = {artist: ax for ax in self.panels for artist in private.contents(ax)}
        self.labels: list[Text] = []
        self.added: dict[tuple[Axes, float], list[Artist]] = {}
        self._cycles = {ax: private.colour_cycles(ax) for ax in self.panels}
        self.opening: dict[Artist, int] = {}
        self._frames: list[Any] = []
        self._drawings: dict[Hashable, int] = {}  # By slot, as last seen
        self._targets: dict[Artist, tuple[Any, ...]] = {}
        self._known: dict[Hashable, Hashable] = {}  # Shapes as placed, by transforms that are fixed
        self._fixed = {
            id(transform): transform
            for ax in self.panels
            for transform in (ax.transData, ax.get_xaxis_transform(), ax.get_yaxis_transform())
        }

    def prepare(self) -> None:
        """Note the opening state, once the layout is final."""
        self._frames = self._read_frames()
        self.labels = [label for ax in self.panels for label in _labels(ax)] + self.figure.texts
        for artist in [*self.artists, *self.labels]:
            # Until a state touches it, an artist looks like this. Images and the like are
            # refused only if they change.
            with suppress(PolyteachError):
                self.opening[artist] = self.drawing([artist], Ledger())
            artist.stale_callback = None
            artist.stale = False

    def sweep_up(self) -> None:
        """Remove what the state before added, and note what this one has."""
        if any(artist.axes is None for artist in self.artists):
            raise PolyteachError(
                "update cleared the axes, or removed an artist that was drawn before it. The axes "
                "stay fixed: hide the artist with set_visible(False), or draw it within update."
            )
        old = {artist for group in self.added.values() for artist in group}
        self.added = defaultdict(list)
        for ax in self.panels:
            for artist in private.contents(ax):
                if artist in old:
                    if artist.axes:  # Contours take their labels with them.
                        artist.remove()
                elif artist not in self.artists:
                    self.added[ax, artist.get_zorder()].append(artist)
            ax.containers.clear()
        # So that what the next state adds takes the same default colours as what this one did.
        for ax in {ax for ax, _ in self.added}:
            private.restore_colour_cycles(ax, self._cycles[ax])

    def read(self, ledger: Ledger) -> dict[Hashable, int]:
        """The number of the drawing in each slot that `update` has touched so far."""
        if self._read_frames() != self._frames:
            raise PolyteachError(
                "update cleared the axes, or set their limits, ticks or legend. An explorer's axes "
                "stay fixed: set them up once, before update, wide enough for every state."
            )
        for artist in [*self.artists, *self.labels]:
            if artist.stale or artist in ledger.followers or self._changed_quietly(artist, ledger):
                self._drawings[artist] = self.drawing([artist], ledger)
                artist.stale = False
        added = {slot: self.drawing(group, ledger) for slot, group in self.added.items()}
        return self._drawings | added

    def drawing(self, artists: list[Artist], ledger: Ledger) -> int:
        layers = []
        for artist in artists:
            clipped = artist.get_clip_on() and artist.get_clip_box() is not None
            for mark in geometry(artist) if artist.get_visible() else []:
                if isinstance(mark, PlacedText):
                    layers.append((clipped, self._words(mark, ledger)))
                elif len(mark.vertices):
                    layers.append(
                        (clipped, self._shapes(mark, artist, ledger.followers.get(artist)))
                    )
        return self.packer.value(tuple(layers))

    def fill_in(self, html: str, ledger: Ledger, tag: str = "span") -> str:
        """Turn the live numbers in a text into elements that the script keeps up to date."""

        def element(match: Any) -> str:
            number, spec = ledger.printed[int(match[1])]
            text = format(number.value, spec) if np.isfinite(number.value) else "–"
            where = f'data-formula="{self.packer.formula(number)}" data-format="{spec}"'
            return f"<{tag} {where}>{text.replace('-', '−')}</{tag}>"

        return PLACEHOLDER.sub(element, html) if ledger.printed else html

    def scale(self, ax: Axes) -> tuple[float, float]:
        """The a and b for which a + b y is the height of y on the page."""
        if ax.get_yscale() != "linear":
            raise PolyteachError("Dragged points, and what follows them, need a linear y axis.")
        slope = -ax.bbox.height / ax.viewLim.height
        return self.figure.bbox.height - ax.bbox.y0 - slope * ax.viewLim.y0, slope

    def _changed_quietly(self, artist: Artist, ledger: Ledger) -> bool:
        """Two changes leave matplotlib's `stale` flag down: a live number's, and `note.xy = …`."""
        if isinstance(artist, Annotation):
            before, self._targets[artist] = self._targets.get(artist), tuple(artist.xy)
            if before != self._targets[artist]:
                return True
        return bool(
            ledger.printed and isinstance(artist, Text) and PLACEHOLDER.search(artist.get_text())
        )

    def write_out_numbers(self, ledger: Ledger) -> None:
        """Give matplotlib digits to draw where a text holds live numbers."""
        digits = [format(number.value, spec) for number, spec in ledger.printed]
        for ax in self.panels if digits else []:
            for text in [*ax.texts, *_labels(ax), *self.figure.texts]:
                text.set_text(PLACEHOLDER.sub(lambda m: digits[int(m[1])], text.get_text()))

    def _words(self, words: PlacedText, ledger: Ledger) -> Hashable:
        x, y = round(words.place[0], 1), round(self.figure.bbox.height - words.place[1], 1)
        lines = "".join(
            f'<tspan x="0" dy="{1.2 if i else words.drop:.2f}em">{escape(line)}</tspan>'
            for i, line in enumerate(words.text.split("\n"))
        )
        transform = f"translate({x} {y}) rotate({-words.angle})"
        return "text", transform, words.css, self.fill_in(lines, ledger, "tspan")

    def _shapes(self, shapes: Outlines, artist: Any, live: Live | None) -> Hashable:
        if live is not None:
            kind, x, _, codes, pieces = self._place(shapes)
            return kind, x, (self.packer.formula(live), *self.scale(artist.axes)), codes, pieces
        if (frame := id(shapes.transform)) not in self._fixed:
            return self._place(shapes)
        codes = None if shapes.codes is None else shapes.codes.tobytes()
        key = (frame, hash(shapes.vertices.tobytes()), codes, shapes.pieces)
        if key not in self._known:
            self._known[key] = self._place(shapes)
        return self._known[key]

    def _place(self, shapes: Outlines) -> tuple[Any, ...]:
        points = shapes.transform.transform(shapes.vertices) * UNITS
        codes = shapes.codes
        if not np.isfinite(points.sum()):
            missing = ~np.isfinite(points).all(axis=1)
            codes = np.where(missing, GAP, Path.LINETO if codes is None else codes)
            points[missing] = 0
        # Pulling a wild vertex in does not visibly bend a finely drawn curve, and saves space.
        far = 2**16 if len(points) >= 40 * len(shapes.pieces) else 2**26
        x, y = np.minimum(np.maximum(np.rint(points), -far), far).T
        packer = self.packer
        return (
            "shapes",
            packer.integers(x),
            packer.integers(round(self.figure.bbox.height * UNITS) - y),
            None if codes is None else packer.integers(codes),
            packer.integers(list(map(packer.value, shapes.pieces))),
        )

    def _read_frames(self) -> list[Any]:
        return [
            (
                ax.viewLim.get_points().tobytes(),
                ax.xaxis.major.locator,
                ax.yaxis.major.locator,
                ax.get_legend(),
            )
            for ax in self.panels
        ]


def _labels(ax: Axes) -> list[Text]:
    legend = ax.get_legend()
    titles = [*private.titles(ax), ax.xaxis.label, ax.yaxis.label]
    return titles + (legend.get_texts() if legend else [])
