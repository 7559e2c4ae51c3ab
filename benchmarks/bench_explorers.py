"""Explorers and lessons. A repaint leaves out the wait for the screen, unless it says so."""

import re
import statistics
import tempfile
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import polyteach as pt
from benchmarks.harness import Row, seconds
from polyteach.data.bundled import course_folder
from polyteach.reports.notebook_page import notebook_html
from polyteach.reports.page import write_atomically
from tests.browser.driving import JupyterLab, chromium_path, write_notebook

FRAME = 1 / 60
PEER_NAME = "`interact` with matplotlib"

# The same picture as pt.explore.fit's: points, curve, confidence band and residuals.
PEER = """
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact
x, y = pt.datasets.engel()[["income", "food"]].to_numpy().T
grid = np.linspace(x.min(), x.max(), 200)

@interact(degree=(0, 8))
def draw(degree=1):
    q, r = np.linalg.qr(np.vander(x / 2500 - 1, degree + 1))
    on_grid = np.vander(grid / 2500 - 1, degree + 1) @ np.linalg.inv(r)
    curve, residuals = on_grid @ (q.T @ y), y - q @ (q.T @ y)
    half = 1.97 * residuals.std(ddof=degree + 1) * np.linalg.norm(on_grid, axis=1)
    _, (top, bottom) = plt.subplots(2, figsize=(6.8, 4.7), sharex=True)
    top.scatter(x, y), top.plot(grid, curve), top.fill_between(grid, curve - half, curve + half)
    top.set_ylim(0, 2400), bottom.scatter(x, residuals)
    plt.show()
"""

# Each step starts at a random moment, and ends when the page's thread has painted the next frame.
TIME_STEPS = """async (root, count) => {
  const wait = (ms) => new Promise((done) => setTimeout(done, ms));
  const painted = () => new Promise((done) => requestAnimationFrame(() => {
    const frameStart = performance.now();
    const channel = new MessageChannel();
    channel.port1.onmessage = () => done(frameStart);
    channel.port2.postMessage(0);
  }));
  const peer = root.querySelector(".noUi-handle");
  const picture = () =>
    peer ? root.querySelector("img")?.src : root.querySelector(".pt-panels").innerHTML;
  const input = root.querySelector("input[type=range]");
  const others = root.querySelectorAll(".pt-control input");
  const times = [];
  for (let i = 0; i < count; i++) {
    await wait(25 + 17 * Math.random());
    const before = picture();
    const start = performance.now();
    if (peer) {
      peer.dispatchEvent(new KeyboardEvent("keydown", { key: i % 2 ? "ArrowLeft" : "ArrowRight" }));
      while (!picture() || picture() === before) await wait(1);
      await root.querySelector("img").decode();
    } else if (input) {
      input.value = (Number(input.value) + 1) % (Number(input.max) + 1);
      input.dispatchEvent(new Event("input", { bubbles: true }));
    } else others[(i + 1) % others.length].click();
    await null; // Work that the event queued counts as work.
    const ready = performance.now();
    const idle = (await painted()) - ready;
    const total = performance.now() - start;
    if (picture() !== before) times.push([total / 1000, (total - idle) / 1000]);
  }
  return times;
}"""

# A lesson's imports: its own lines, the names of ours that load on first use, and their libraries.
IMPORTS = re.compile(r"^(?:import|from) .*|\bpt\.(?:explore\.)?\w+", re.MULTILINE)
LIBRARIES = "import matplotlib.pyplot, scipy.linalg, scipy.special, polyteach as pt"


class Repaint(NamedTuple):
    """Median seconds. Waiting for a 60 Hz screen adds half a frame to anything, however quick."""

    total: float
    work: float  # Without that wait, for us and for the peer alike


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        ours, theirs = in_jupyterlab(browser, Path(folder))
        work = "Slider step to repaint, JupyterLab"
        peer = {"peer": PEER_NAME, "theirs": theirs.work, "ratio": 10}
        yield Row(work, ours.work, **peer, limit=FRAME)
        waited = f"{work}, with the wait for the screen"
        yield Row(waited, ours.total, PEER_NAME, theirs.total, ratio=10, limit=FRAME)

        page = browser.new_page(viewport={"width": 1300, "height": 1200})
        repaints, builds = {}, {}
        for name in pt.explore.__all__:
            build = getattr(pt.explore, name)
            page.goto(export(build(), Path(folder) / f"{name}.html").as_uri())
            if not page.locator("[data-scene]").count():  # The limit is for 2-D explorers.
                repaints[name] = repaint(page.locator(".polyteach-explorer[data-ready]")).work
            page.goto("about:blank")
            builds[name] = seconds(build, 3, warm_up=False)
    yield Row("Slider step to repaint, exported", repaints["fit"], **peer, limit=FRAME)
    yield slowest("Repainting an explorer", repaints, FRAME)
    yield slowest("Building an explorer", builds, 0.3)
    yield slowest("Building one on 10⁶ rows", builds_on_many_rows(), 1)

    lessons = sorted(course_folder("notebooks").glob("*.ipynb"))
    times = {lesson.stem: time for lesson in lessons if (time := lesson_seconds(lesson))}
    yield slowest("Running a lesson, after imports", times, 5)


def builds_on_many_rows(n: int = 10**6) -> dict[str, float]:
    """Every explorer that takes data, but `likelihood`, which refuses over 500 rows."""
    rng = np.random.default_rng(0)
    x, z, group = rng.gamma(6, 2, n), rng.uniform(0, 5, n), rng.choice(list("abc"), n)
    y = (5 + x + 0.03 * x**2 + z) * rng.lognormal(0, 0.05, n)
    given = {
        "differences": (np.arange(n), y),
        **dict.fromkeys(["groups", "pooling"], ({"x": x, "group": group}, y)),
        **dict.fromkeys(["elimination", "slices", "surface"], ({"x": x, "z": z}, y)),
        **dict.fromkeys(["bias_variance", "coverage", "unequal_noise"], (pt.fit(x, y, 2),)),
    }
    return {
        name: seconds(partial(getattr(pt.explore, name), *given.get(name, (x, y))), 3, False)
        for name in pt.explore.__all__
        if name not in ("likelihood", "placement", "runge")
    }


def slowest(work: str, times: dict[str, float], limit: float) -> Row:
    name = max(times, key=times.__getitem__)
    return Row(f"{work}: the slowest of {len(times)}, `{name}`", times[name], limit=limit)


def in_jupyterlab(browser, home: Path) -> tuple[Repaint, Repaint]:
    """Our repaint and the peer's, in one notebook."""
    with JupyterLab(home, browser) as lab:
        write_notebook(lab.folder / "a.ipynb", "import polyteach as pt\npt.explore.fit()", PEER)
        page = lab.open("a.ipynb", viewport={"width": 1300, "height": 2000})
        lab.run_all(page)
        page.locator(".widget-interact img").wait_for()
        ours = repaint(page.locator(".polyteach-explorer[data-ready]"))
        theirs = repaint(page.locator(".widget-interact"), count=16)
        lab.close_notebooks()
    return ours, theirs


def repaint(widget, count: int = 31) -> Repaint:
    times = widget.evaluate(TIME_STEPS, count)
    assert len(times) > count / 2, "most steps should change the picture"
    return Repaint(*map(statistics.median, zip(*times, strict=True)))


def export(widget, path: Path) -> Path:
    output = nbformat.v4.new_output("display_data", widget._repr_mimebundle_()[0])
    cell = nbformat.v4.new_code_cell(outputs=[output])
    return write_atomically(path, notebook_html({"cells": [cell]}))


def lesson_seconds(path: Path) -> float:
    """From the start of the lesson's first cell to the end of its last, in a warm kernel."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    if not cells:
        return 0
    imports = [LIBRARIES, *(found for cell in cells for found in IMPORTS.findall(cell.source))]
    notebook.cells = [nbformat.v4.new_code_cell("\n".join(imports)), *cells]
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    start = cells[0].metadata.execution["iopub.status.busy"]
    end = cells[-1].metadata.execution["iopub.status.idle"]
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
