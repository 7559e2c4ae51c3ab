"""The roots of everything that polyteach raises or warns of on purpose."""

import inspect
import warnings


class PolyteachError(ValueError):
    """The request cannot be met. The message names the cause and what to do."""


class PolyteachWarning(UserWarning):
    """The request was met, but something about it needs the user's attention."""


def warn(message: str) -> None:
    """Issue a `PolyteachWarning` that points at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("polyteach."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PolyteachWarning, stacklevel=level)
