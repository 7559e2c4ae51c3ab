"""Grading a class, confined and with feedback pages"""

import contextlib
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.harness import Row
from polyteach.grading.authoring.master import read_master
from polyteach.grading.authoring.release import Release

SIMULATE = """rng_x = rng.uniform(0, 10, 40).round(2)
rng_y = (1 + 2 * rng_x - 0.3 * rng_x**2 + rng.normal(size=40)).round(2)"""
IMPORTS = "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"
PLOT = "plt.scatter(x, y)\nplt.xlabel('x');"
# Each answer's name and solution. Both tools grade these same cells, in plain numpy.
SOLUTIONS = {
    "design": "design = lambda x, degree: np.vander(x, degree + 1, increasing=True)",
    "coef": "coef = np.linalg.lstsq(design(x, 2), y)[0]",
    "residuals": "residuals = y - design(x, 2) @ coef",
    "sigma": "sigma = np.sqrt(residuals @ residuals / (len(x) - 3))",
    "leverage": "leverage = np.diag(design(x, 2) @ np.linalg.pinv(design(x, 2)))",
}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def with_mistake(notebook, number):
    """The notebook as JSON. Every third student divides by n, and so gets 4 marks of 5."""
    text = json.dumps(notebook)
    return text.replace("len(x) - 3", "len(x)") if number % 3 == 0 else text


def marks_of(count):
    return [4.0 if number % 3 == 0 else 5.0 for number in range(count)]


def marked(solution):
    return f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"


def start(folder, *command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen([sys.executable, "-m", *command], cwd=folder, **quiet)


def timed(folder, *command):
    """The seconds that a command takes, with nothing watching it."""
    began = time.perf_counter()
    assert start(folder, *command).wait() == 0, command
    return time.perf_counter() - began


def peak_memory(folder, *command):
    """The most that all of a command's processes hold at once, in MB."""
    process, peak = start(folder, *command), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    assert process.returncode == 0, command
    return peak / 1e6


def hand_in(folder, count):
    generator = "\n    ".join(["@ex.generator\ndef simulate(rng):", *SIMULATE.splitlines()])
    cells = [
        IMPORTS,
        "from polyteach.grading import ExerciseSet\nex = ExerciseSet('set', secret='s')",
        generator + "\n    return {'x': rng_x, 'y': rng_y}",
        "x, y = ex.data('x', 'y')",
        PLOT,
    ]
    for name, solution in SOLUTIONS.items():
        question = {"design": "function('design', [(x, 2), (x, 4)])", "sigma": "number('sigma')"}
        cells += [marked(solution), "ex." + question.get(name, f"array('{name}')")]
    (folder / "in").mkdir(parents=True)
    nbformat.write(new_notebook(cells=[*map(new_code_cell, cells)]), folder / "set.ipynb")
    release = Release(read_master(folder / "set.ipynb"))
    for number in range(count):
        notebook = release.notebook(f"s{number:04}", solved=True)
        (folder / "in" / f"{number}.ipynb").write_text(with_mistake(notebook, number))
    return folder


def ours(folder, measure=timed):
    """Grade from nothing what `hand_in` wrote."""
    count = len(list((folder / "in").iterdir()))
    shutil.rmtree(folder / "out", ignore_errors=True)
    measured = measure(folder, "polyteach", "grade", "set.ipynb", "in", "-o", "out")
    with (folder / "out" / "grades.csv").open() as file:
        assert [float(row["total"]) for row in csv.DictReader(file)] == marks_of(count)
    pages = [page.read_text() for page in (folder / "out" / "feedback").iterdir()]
    assert sum("data:image/png" in page for page in pages) == count
    return measured


def nbgrader(folder, count):
    data = f"rng = np.random.default_rng(1)\n{SIMULATE}\nx, y = rng_x, rng_y"
    key = {}
    exec("\n".join(["import numpy as np", data, *SOLUTIONS.values()]), key)
    cells = [new_code_cell(source) for source in (IMPORTS, data, PLOT)]
    for name, solution in SOLUTIONS.items():
        value = "design(x, 4)" if name == "design" else name
        test = f"assert np.allclose({value}, {eval(value, key).tolist()})"
        for source, grade in ((marked(solution), False), (test, True)):
            role = {"grade": grade, "solution": not grade, "locked": grade, "task": False}
            role |= {"grade_id": f"{name}_{grade}", "schema_version": 3}
            cells.append(new_code_cell(source, metadata={"nbgrader": role | {"points": 1}}))
            if not grade:
                del cells[-1].metadata.nbgrader["points"]
    notebook = new_notebook(cells=cells, metadata=KERNEL)
    places = [f"submitted/s{number:04}" for number in range(count)]
    for number, place in [(1, "source"), *enumerate(places)]:
        (folder / place / "set").mkdir(parents=True)
        (folder / place / "set" / "set.ipynb").write_text(with_mistake(notebook, number))
    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'course'")
    timed(folder, "nbgrader", "generate_assignment", "set")

    steps = ("autograde", "generate_feedback")
    seconds = sum(timed(folder, "nbgrader", step, "set") for step in steps)
    timed(folder, "nbgrader", "export")
    with (folder / "grades.csv").open() as file:
        assert [float(row["score"]) for row in csv.DictReader(file)] == marks_of(count)
    pages = [page.read_text() for page in folder.glob("feedback/*/set/set.html")]
    assert sum("data:image/png" in page for page in pages) == count
    return seconds


def run():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = hand_in(folder / "100", 100), hand_in(folder / "1000", 1000)
        # These two runs also warm the caches of bytecode and files.
        memory = ours(small, peak_memory)
        nbgrader(folder / "warm", 1)
        # Ours runs before and after, so that a busy spell is less likely to slow one side alone.
        times = [ours(small) for _ in range(3)]
        theirs = nbgrader(folder / "nbgrader", 100)
        seconds = statistics.median([*times, *(ours(small) for _ in range(2))])
        peer = "nbgrader autograde + generate_feedback"
        yield Row("100 submissions, each with a figure", seconds, peer, theirs, ratio=25)
        yield Row("Time for 1,000, over that for 100", ours(large) / seconds, limit=10.5, unit="×")
        yield Row("Peak memory for 100, summed over processes", memory, unit="MB")
        larger = ours(large, peak_memory)
        yield Row("Peak memory for 1,000, over that for 100", larger / memory, limit=1.15, unit="×")
