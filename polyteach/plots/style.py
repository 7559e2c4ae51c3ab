"""The one look of every figure. Nothing here changes matplotlib's global settings."""

from collections.abc import Iterable
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike, NDArray

from polyteach.plots.alt_text import WRITTEN
from polyteach.plots.notebook_output import describe_outputs

# Okabe and Ito's colour-blind-safe hues. Each keeps its role through the whole course.
DATA = "#46525f"
FIT = "#0072b2"
TRUTH = "#009e73"
CONFIDENCE = "#56b4e9"
PREDICTION = "#e69f00"
HIGHLIGHT = "#d55e00"
MUTED = "#8b949e"
INK = "#24292f"
GRID = "#e6e9ed"
PAPER = "#ffffff"
CATEGORIES = (FIT, PREDICTION, TRUTH, "#cc79a7", HIGHLIGHT, CONFIDENCE, DATA, MUTED)

# Keywords for the usual marks: `ax.scatter(x, y, **POINTS)`, `ax.plot(x, y, **FIT_LINE)`.
POINTS: dict[str, Any] = {"color": DATA, "s": 18, "alpha": 0.7, "linewidths": 0, "zorder": 2}
FIT_LINE: dict[str, Any] = {"color": FIT, "linewidth": 2.2, "zorder": 3}
TRUTH_LINE: dict[str, Any] = {"color": TRUTH, "linewidth": 1.8, "linestyle": "--", "zorder": 2.5}
BEYOND_SHADE: dict[str, Any] = {"color": MUTED, "alpha": 0.13, "linewidth": 0, "zorder": 0.8}
GUIDE_LINE: dict[str, Any] = {"color": MUTED, "linewidth": 1, "zorder": 1.5}
CONFIDENCE_BAND: dict[str, Any] = {"color": CONFIDENCE, "alpha": 0.4, "linewidth": 0, "zorder": 1.2}
PREDICTION_BAND: dict[str, Any] = {"color": PREDICTION, "alpha": 0.2, "linewidth": 0, "zorder": 1.1}

MOST_POINTS = 2000

Drawing = TypeVar("Drawing", bound=Figure | Axes | np.ndarray)


def figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A styled figure and its axes, like `plt.subplots`.

    Parameters
    ----------
    rows, columns : int, default 1
        The grid of panels.
    size : (float, float), optional
        Width and height in inches. The default reads well on a laptop and on a phone.
    **options
        Passed to `plt.subplots`, such as `sharey=True`.

    Returns
    -------
    figure : Figure
    panels : Axes, or an array of them if there are several
    """
    import matplotlib.pyplot as plt  # Late: it chooses a backend.

    describe_outputs()
    size = size or (6.8 if columns == 1 else 8.6, 2.4 + 1.3 * rows)
    # Opaque paper keeps the picture legible on a dark page too.
    fig, panels = plt.subplots(
        rows, columns, figsize=size, layout="constrained", facecolor=PAPER, **options
    )
    if "inline" in plt.get_backend():
        # A notebook draws the figure to show it. Before that pyplot would draw it for no one.
        fig.canvas.draw_idle = lambda *_, **__: None
    for ax in fig.axes:
        dress(ax)
    return fig, panels


def axes(ax: Axes | None = None, *, size: tuple[float, float] | None = None) -> Axes:
    """The user's `ax` as it is, or the axes of a new styled figure.

    Parameters
    ----------
    ax : Axes, optional
        The axes to draw on.
    size : (float, float), optional
        A new figure's width and height in inches.

    Returns
    -------
    Axes
    """
    describe_outputs()
    return figure(size=size)[1] if ax is None else ax


def describe(drawing: Drawing, text: str) -> Drawing:
    """Give a figure written alt text, in place of the one made from its labels and marks.

    Screen readers read it in JupyterLab and in exported pages. Say what the figure shows:
    "Residuals fan out as income rises", rather than "A residual plot".

    Parameters
    ----------
    drawing : Figure, Axes or array of Axes
        The figure, or what a `plot` method returned.
    text : str
        The description, as plain text.

    Returns
    -------
    Figure, Axes or array of Axes
        `drawing`, unchanged.
    """
    describe_outputs()
    WRITTEN[np.ravel(drawing)[0].get_figure(root=True)] = text  # type: ignore[arg-type]
    return drawing


def dress(ax: Axes) -> None:
    """Give axes the course's light frame, grid and colour cycle.

    Parameters
    ----------
    ax : Axes
        The axes to restyle.
    """
    ax.set_facecolor(PAPER)
    ax.set_prop_cycle(color=CATEGORIES)
    ax.set_axisbelow(True)
    ax.grid(color=GRID, linewidth=0.8)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=MUTED, in_layout=False)  # Measuring them is slow, and moves nothing.
    ax.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=9.5)
    ax.xaxis.label.set_color(INK)
    ax.yaxis.label.set_color(INK)


def literal(text: object) -> str:
    r"""Text that matplotlib shows as it is, never as mathematics.

    Parameters
    ----------
    text : str
        A name that may hold dollar signs.

    Returns
    -------
    str

    Examples
    --------
    >>> print(literal("Cost ($) per $1"))
    Cost (\$) per \$1
    """
    return str(text).replace("$", r"\$")


def label(ax: Axes, x: object = None, y: object = None, title: object = None) -> None:
    """Name the axes, keeping the user's text literal.

    Parameters
    ----------
    ax : Axes
        The axes to name.
    x, y, title : str, optional
        The axis labels and the title. One left out stays as it was.
    """
    if x is not None:
        ax.set_xlabel(literal(x), fontsize=10.5)
    if y is not None:
        ax.set_ylabel(literal(y), fontsize=10.5)
    if title is not None:
        ax.set_title(literal(title), loc="left", fontsize=11, color=ax.xaxis.label.get_color())


def legend(owner: Axes | Figure, handles: Iterable[Any] | None = None, columns: int = 4) -> Legend:
    """A legend that covers no data: above a figure's panels, or to the right of one axes.

    Parameters
    ----------
    owner : Axes or Figure
        What the legend belongs to.
    handles : iterable of Artist, optional
        What to list; by default, all that has a label. Each label stands once, and stays literal.
    columns : int, default 4
        The entries in each row of a figure's legend.

    Returns
    -------
    Legend
    """
    if handles is None:
        panels = owner.axes if isinstance(owner, Figure) else [owner]
        handles = [handle for ax in panels for handle in ax.get_legend_handles_labels()[0]]
    named = {literal(handle.get_label().replace(r"\$", "$")): handle for handle in handles}
    place: dict[str, Any] = (
        {"loc": "outside upper center", "ncols": columns, "columnspacing": 1.4}
        if isinstance(owner, Figure)
        else {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    )
    return owner.legend(
        list(named.values()), list(named), frameon=False, fontsize=9.5, handlelength=1.6, **place
    )


def shade_beyond(
    ax: Axes,
    low: float | np.datetime64,
    high: float | np.datetime64,
    label: str = "Beyond the data",
) -> list[Rectangle]:
    """Shade the axes left of `low` and right of `high`. Call it once the x limits are final.

    Parameters
    ----------
    ax : Axes
        The axes to shade.
    low, high : float or datetime64
        The ends of the data.
    label : str
        The entry in the legend.

    Returns
    -------
    list of Rectangle
        The shaded spans: none, one or two.
    """
    left, right = sorted(ax.set_xlim(ax.get_xlim()))
    first, last = ax.convert_xunits(low), ax.convert_xunits(high)
    spans = [(start, end) for start, end in [(left, first), (last, right)] if start < end]
    return [
        ax.axvspan(*span, **BEYOND_SHADE, label=name)
        for span, name in zip(spans, [label, None], strict=False)
    ]


def sequence(count: int) -> list[str]:
    """Colours for ordered things such as degrees, from violet to green.

    Parameters
    ----------
    count : int
        How many colours.

    Returns
    -------
    list of str
        Hex codes.
    """
    return [to_hex(colour) for colour in mpl.colormaps["viridis"](np.linspace(0.2, 0.82, count))]


def thin(*columns: ArrayLike, most: int = MOST_POINTS) -> NDArray[np.intp]:
    """The rows to draw: all of them, or `most` that include the extremes of every column.

    Parameters
    ----------
    *columns : array_like
        Columns of one length.
    most : int, default 2000
        The most rows to return.

    Returns
    -------
    ndarray of int
        Row numbers, in order. The same columns always give the same rows.

    Examples
    --------
    >>> y = np.zeros(100_000); y[777] = 9
    >>> rows = thin(np.arange(100_000), y)
    >>> len(rows), 777 in rows
    (2000, True)
    """
    arrays = [np.asarray(column) for column in columns]
    n = len(arrays[0])
    if n <= most:
        return np.arange(n)
    # Few extremes, so that the sample still shows where the data are dense.
    tail = max(1, most // (100 * len(arrays)))
    ends = []
    for values in arrays:
        order = np.argpartition(values, [tail, n - tail - 1])
        ends += [order[:tail], order[-tail:]]
    extremes = np.unique(np.concatenate(ends))
    sample = np.random.default_rng(0).choice(n, most, replace=False)
    others = sample[~np.isin(sample, extremes)]
    return np.sort(np.concatenate([extremes, others])[:most])
