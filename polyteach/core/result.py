"""What every result shares: a finding in words, a table and a picture."""

from __future__ import annotations

import pkgutil
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import pandas as pd

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Result:
    """Base of all results. A subclass supplies `summary`, `table` and `plotter`.

    Declare subclasses with `@dataclass(frozen=True, eq=False, repr=False)`.
    """

    plotter: ClassVar[str]  # "module:function" within polyteach.plots

    if TYPE_CHECKING:

        @property
        def table(self) -> pd.DataFrame: ...

    @property
    def summary(self) -> str:
        """What was found, in a sentence or two."""
        raise NotImplementedError

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the result on `ax`, or on a new figure, and return the axes."""
        # The one late import by which a result reaches the drawing layer above it.
        draw = pkgutil.resolve_name(f"polyteach.plots.{self.plotter}")
        return draw(self, ax=ax, **options)

    def __repr__(self) -> str:
        return f"{self.summary}\n{table_text(self.table)}"

    def _repr_html_(self) -> str:
        return result_html(f"<p>{escape(self.summary)}</p>", table_html(self.table))


def format_number(value: float) -> str:
    """A number for reading rather than retyping: five significant digits, or a whole one.

    >>> format_number(13283.4), format_number(-0.0123456)
    ('13,283', '−0.012346')
    """
    return (f"{value:,.0f}" if 9_999.95 <= abs(value) < 1e9 else f"{value:.5g}").replace("-", "−")


def table_text(table: pd.DataFrame) -> str:
    return table.to_string(max_rows=40, float_format=format_number, na_rep="–")


def table_html(table: pd.DataFrame) -> str:
    """A table as HTML in which every label and cell is plain text."""
    return table.to_html(border=0, max_rows=40, float_format=format_number, na_rep="–")


def result_html(*parts: str) -> str:
    """Wrap a display so that Jupyter never reads a "$" in the user's text as mathematics."""
    classes = "polyteach-result tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="overflow-x:auto">{"".join(parts)}</div>'
