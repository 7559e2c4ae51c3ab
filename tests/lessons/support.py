"""Runs a lesson's cells, so that the figures in its prose can be checked against them."""

from pathlib import Path
from types import SimpleNamespace

import nbformat

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def run(name):
    """The lesson's variables, and its prose. Cells that only show something are skipped."""
    names, prose = {}, []
    for cell in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells:
        if cell.cell_type == "markdown":
            prose += cell.source.replace("> ", "").split()
        elif not cell.source.startswith(("# Predict", "pt.", "figure")):
            exec(cell.source, names)
    return SimpleNamespace(**names), " ".join(prose)


def unquoted(prose, *phrases):
    return [phrase for phrase in phrases if phrase not in prose]
