"""What is done once before a class is graded, so that no submission has to do it again."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from polyteach.grading.running.given_data import handout_content
from polyteach.grading.running.inbox import InboxFile
from polyteach.grading.running.submission import Submission, Ungradable, read_submission
from polyteach.grading.sandbox.launcher import Launcher

SAMPLE = 10  # submissions
LIBRARY = re.compile(r"(matplotlib|numpy|pandas|polyteach|scipy|sklearn|statsmodels)\.")
# Each is slow to import. A submission can choose among these names, but never supplies one.
POPULAR = """
    scipy.stats scipy.optimize scipy.interpolate statsmodels.api statsmodels.formula.api
    sklearn.linear_model sklearn.preprocessing sklearn.pipeline sklearn.model_selection
    sklearn.metrics seaborn plotly.express sympy
"""
IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import ([\w.]+)", re.MULTILINE)


def prepare(
    entries: Sequence[InboxFile], runners: Launcher, loaded: Iterable[str], secret: str
) -> None:
    """Unpack the handout, and import what the master `loaded` or several submissions import."""
    sample = []
    for entry in entries[:: -(-len(entries) // SAMPLE)]:
        with contextlib.suppress(Ungradable):
            sample.append(read_submission(entry.read()))
    counts = Counter(name for submission in sample for name in _imports(submission))
    popular = [name for name in POPULAR.split() if counts[name] > 1]
    runners.preload([*filter(LIBRARY.match, loaded), *popular])
    if sample:
        handout_content(sample[0].content, secret)


def _imports(submission: Submission) -> set[str]:
    code = "\n".join(cell.source for cell in submission.cells if cell.kind == "code")
    found = IMPORT.findall(code)
    return {whole for source, name in found for whole in (source or name, f"{source}.{name}")}
