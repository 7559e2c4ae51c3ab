"""What is done once before a class is graded, so that no submission has to do it again."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Sequence

from polyteach.grading.running.given_data import handout_content
from polyteach.grading.running.inbox import InboxFile
from polyteach.grading.running.submission import Ungradable, read_submission
from polyteach.grading.sandbox.launcher import Launcher
from polyteach.preloading import popular

SAMPLE = 10  # submissions
LIBRARY = re.compile(r"(matplotlib|numpy|pandas|polyteach|scipy|sklearn|statsmodels)\.")


def prepare(
    entries: Sequence[InboxFile], runners: Launcher, loaded: Iterable[str], secret: str
) -> None:
    """Unpack the handout, and import what the master `loaded` or several submissions import."""
    sample = []
    for entry in entries[:: -(-len(entries) // SAMPLE)]:
        with contextlib.suppress(Ungradable):
            sample.append(read_submission(entry.read()))
    code = ("\n".join(c.source for c in found.cells if c.kind == "code") for found in sample)
    runners.preload([*filter(LIBRARY.match, loaded), *popular(code)])
    if sample:
        handout_content(sample[0].content, secret)
