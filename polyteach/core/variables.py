"""One column of the user's data as float64, and the way back to the user's own units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError

LARGEST_EXACT_INTEGER = 2**53
UNITS = {"days": 86400, "hours": 3600, "seconds": 1}


@dataclass(frozen=True)
class Predictor:
    """A predictor's name, and how its values become the numbers that are fitted."""

    name: str
    unit: str | None = None  # for dates and durations: "days", "hours" or "seconds"
    origin: pd.Timestamp | None = None  # for dates: the earliest one
    offset: int = 0  # taken off integers too long for float64, and put back in the coefficients

    @classmethod
    def describing(cls, name: str, values: Any) -> Predictor:
        """The predictor for a column from `as_column`."""
        kind = values.dtype.kind
        if kind in "Mm" and values.notna().any():
            span = (values.max() - values.min()).total_seconds()
            unit = next((unit for unit, size in UNITS.items() if span >= size), "seconds")
            return cls(name, unit, values.min() if kind == "M" else None)
        if kind in "iu" and len(values):
            low, high = int(values.min()), int(values.max())
            if max(-low, high) > LARGEST_EXACT_INTEGER > high - low:
                return cls(name, offset=low)
        return cls(name)

    @property
    def measure(self) -> str:
        """What a date or duration is counted in, such as "days since 2023-03-01"; else ""."""
        if self.origin is None:
            return self.unit or ""
        return f"{self.unit} since {str(self.origin).removesuffix(' 00:00:00')}"

    @property
    def label(self) -> str:
        """The name for an axis that shows the fitted numbers."""
        if self.offset:
            return f"{self.name} − {self.offset}"
        return f"{self.name} ({self.measure})" if self.unit else self.name

    def encode(self, values: Any) -> np.ndarray:
        """A column from `as_column` as numbers. Plain numbers for dates count from the origin."""
        kind = values.dtype.kind
        if kind in "Mm":
            if self.unit is None or (kind == "M" and self.origin is None):
                raise PolyteachError(f"{self.name} needs numbers here, not dates or durations.")
            if kind == "M":
                values = self._since_origin(values)
            return np.asarray(values / pd.Timedelta(seconds=UNITS[self.unit]))
        if self.offset and kind in "iu":
            return (values.astype(object) - self.offset).astype(float)
        return values - float(self.offset) if self.offset else values

    def decode(self, numbers: Any) -> np.ndarray:
        """Fitted numbers as the user knows them: dates for dates."""
        numbers = np.asarray(numbers, dtype=float)
        if self.origin is None or self.unit is None:
            return numbers + float(self.offset)
        microseconds = np.round(numbers * UNITS[self.unit] * 1e6).astype("timedelta64[us]")
        return self.origin.tz_localize(None).to_datetime64().astype("M8[us]") + microseconds

    def _since_origin(self, dates: pd.DatetimeIndex) -> pd.TimedeltaIndex:
        assert self.origin is not None
        if self.origin.tz is None and dates.tz is not None:
            raise PolyteachError(f"{self.name} was fitted without a time zone; give it none here.")
        if self.origin.tz is not None and dates.tz is None:
            dates = dates.tz_localize(self.origin.tz)
        return dates - self.origin


def as_column(values: Any, name: str) -> Any:
    """A list, array or Series as a 1-D array of numbers, or an index of dates or durations."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "f":
        return values
    if isinstance(values, np.ma.MaskedArray):
        values = pd.Series(values.ravel())
    if isinstance(getattr(values, "dtype", None), pd.api.extensions.ExtensionDtype):
        return _interpret(pd.Series(values), name)
    array = as_array(values, name)
    if array.ndim != 1:
        if array.size != max(array.shape, default=1):
            raise PolyteachError(f"{name} must be one column, but has shape {array.shape}.")
        array = array.reshape(-1)
    return array if array.dtype.kind in "fiub" else _interpret(pd.Series(array), name)


def as_array(values: Any, name: str) -> np.ndarray:
    try:
        return np.asanyarray(values)
    except ValueError:
        raise PolyteachError(f"The rows of {name} differ in length. Make them equal.") from None


def _interpret(values: pd.Series, name: str) -> Any:
    """Read a column that is not a plain array of numbers."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind == "categorical":
        return _interpret(values.astype(object), name)
    if kind.startswith("timedelta"):
        return pd.TimedeltaIndex(values)
    if kind.startswith("date"):
        mixed_zones = values.dtype == object and any(getattr(v, "tzinfo", None) for v in values)
        return pd.DatetimeIndex(pd.to_datetime(values, utc=mixed_zones))
    if kind == "complex":
        raise PolyteachError(f"{name} holds complex numbers. Fit the real part or the modulus.")
    if kind == "integer" and values.dtype.kind in "iu" and values.notna().all():
        return values.to_numpy()
    try:
        return values.where(values.notna(), np.nan).to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError):
        return (
            _read_iso_dates(values.dropna().astype(str), name).reindex(values.index).pipe(pd.Index)
        )


def _read_iso_dates(text: pd.Series, name: str) -> pd.Series:
    """Text is read as dates only in the one spelling that cannot be misread: 2023-03-01."""
    iso = text.str.match(r"\d{4}-\d\d")
    zoned = bool(text.str.contains(r":.*[Z+-]").any())
    dates = pd.to_datetime(text.where(iso), format="ISO8601", errors="coerce", utc=zoned)
    if dates.notna().all():
        return dates
    unread = dates.isna() if iso.any() else pd.to_numeric(text, errors="coerce").isna()
    row = unread.idxmax()
    raise PolyteachError(
        f"{name} holds {text[row]!r} in row {row}, which is neither a number nor a date like "
        "2023-03-01. Correct it, or read the file with pt.read_table."
    )
