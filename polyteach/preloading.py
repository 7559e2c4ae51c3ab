"""The slow imports that several notebooks share, which a process can make once before it forks."""

import contextlib
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable

# A notebook can choose among these names, but never supplies one.
POPULAR = """
    scipy.stats scipy.optimize scipy.interpolate statsmodels.api statsmodels.formula.api
    sklearn.linear_model sklearn.preprocessing sklearn.pipeline sklearn.model_selection
    sklearn.metrics seaborn sympy polyteach.fit polyteach.ask
"""
IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import ([\w.]+)", re.MULTILINE)
OWN = re.compile(r"\b(?:pt|polyteach)\.(\w+)")


def popular(notebooks: Iterable[str]) -> list[str]:
    """The names worth loading, given each notebook's code.

    >>> popular(["from scipy import stats\\nimport this", "import scipy.stats as s\\nimport this"])
    ['scipy.stats']
    """
    counts = Counter(name for code in notebooks for name in _names(code))
    return [name for name in POPULAR.split() if counts[name] > 1]


def load(names: Iterable[str]) -> None:
    """Import what can be imported. The rest will fail where it is used."""
    for name in names:
        with contextlib.suppress(Exception):
            pkgutil.resolve_name(name)


def _names(code: str) -> set[str]:
    found = [*IMPORT.findall(code), *(("polyteach", name) for name in OWN.findall(code))]
    return {whole for source, name in found for whole in (source or name, f"{source}.{name}")}
