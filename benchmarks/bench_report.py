"""A report: the whole command, beside nbconvert running a statsmodels and matplotlib notebook."""

import compileall
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

import polyteach
from benchmarks.harness import Row, in_turn

ROWS, MANY_ROWS, WIDE_ROWS = 1000, 10**6, 3000

# The peer does less than a report: no other models, explorer or words.
PEER = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm

table = pd.read_csv("table.csv").dropna()
design = lambda x, k: np.vander(x, k + 1, increasing=True)
fits = [sm.OLS(table.y, design(table.x, k)).fit() for k in range(9)]
degree = int(np.argmin([fit.bic for fit in fits]))
fit = fits[degree]
fit.params.to_json("peer.json", orient="values")
pd.DataFrame({"aic": [f.aic for f in fits], "bic": [f.bic for f in fits]})
---
grid = np.linspace(table.x.min(), table.x.max(), 300)
band = fit.get_prediction(design(grid, degree)).summary_frame()
plt.scatter(table.x, table.y, s=7)
plt.plot(grid, band["mean"])
plt.fill_between(grid, band.mean_ci_lower, band.mean_ci_upper, alpha=0.4)
plt.fill_between(grid, band.obs_ci_lower, band.obs_ci_upper, alpha=0.2);
---
fit.summary()
---
figure, (left, right) = plt.subplots(1, 2)
left.scatter(table.x, fit.resid, s=7)
sm.qqplot(fit.resid, line="s", ax=right);
---
print(sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[1])
print(sm.stats.acorr_breusch_godfrey(fit, nlags=1)[1])
pd.Series(fit.get_influence().cooks_distance[0]).nlargest(3)"""


def write_table(folder: Path, rows: int, predictors: str) -> None:
    rng = np.random.default_rng(rows)
    table = pd.DataFrame({name: rng.uniform(0, 10, rows) for name in predictors})
    table["y"] = (0.1 * table**3 - table**2).sum(axis=1) + rng.normal(size=rows)
    table.round(6).to_csv(folder / "table.csv", index=False)


class Command:
    """A Python module run as a command, which remembers its peak memory in MB."""

    def __init__(self, folder: Path, arguments: str) -> None:
        self.folder, self.words = folder, [sys.executable, "-m", *arguments.split()]
        self()

    def __call__(self) -> None:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(self.words, cwd=self.folder, stdout=quiet, stderr=quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0, self.words
        self.memory = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def report(parent: Path, rows: int, predictors: str) -> Command:
    folder = Path(tempfile.mkdtemp(dir=parent))
    write_table(folder, rows, predictors)
    columns = " ".join(f"--x {name}" for name in predictors)
    command = Command(folder, f"polyteach report table.csv {columns} --y y --json ours.json")
    numbers = json.loads((folder / "ours.json").read_text())
    assert (numbers["n"], numbers["degree"]) == (rows, 3)
    return command


def wide_report(parent: Path, count: int) -> Command:
    folder, rng = Path(tempfile.mkdtemp(dir=parent)), np.random.default_rng(count)
    table = pd.DataFrame(rng.normal(size=(WIDE_ROWS, count))).add_prefix("x")
    columns = " ".join(f"--x {name}" for name in table)
    y = table.x0 + table.x1 + rng.normal(size=WIDE_ROWS)
    table.assign(y=y).round(6).to_csv(folder / "table.csv", index=False)
    command = Command(folder, f"polyteach report table.csv {columns} --y y --json ours.json")
    assert len(json.loads((folder / "ours.json").read_text())["coef"]) == count + 1
    return command


def beside_nbconvert(ours: Command) -> Row:
    cells = [nbformat.v4.new_code_cell(source) for source in PEER.split("\n---\n")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), ours.folder / "peer.ipynb")
    peer = Command(ours.folder, "jupyter nbconvert --execute --to html peer.ipynb")
    numbers, coef = (json.loads((ours.folder / f).read_text()) for f in ("ours.json", "peer.json"))
    assert np.allclose(coef, numbers["coef"])
    time, theirs = in_turn(ours, peer)
    return Row("1,000 rows", time, "nbconvert --execute", theirs, ratio=2.5)


def run() -> Iterator[Row]:
    compileall.compile_dir(Path(polyteach.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        yield beside_nbconvert(report(Path(name), ROWS, "x"))
        for predictors, what in [("x", "10⁶ rows"), ("xz", "10⁶ rows, two predictors")]:
            few, many = (report(Path(name), rows, predictors) for rows in (ROWS, MANY_ROWS))
            small, large = in_turn(few, many, 3)
            page = (many.folder / "report.html").read_text("utf-8")
            if predictors != "x":
                page = page.replace(max(re.findall("(?s)<script.*?</script>", page), key=len), "")
            yield Row(what, large)
            yield Row(f"{what}: time over that of 1,000", large / small, limit=3, unit="×")
            yield Row(f"{what}: peak memory", many.memory, limit=1000, unit="MB")
            size = len(page.encode()) / 1e6
            yield Row(f"{what}: page, without any 3-D script", size, limit=2, unit="MB")
        narrow, wide = in_turn(*(wide_report(Path(name), count) for count in (80, 320)), 3)
        yield Row("320 predictors, 3,000 rows", wide)
        yield Row("320 predictors: time over that of 80", wide / narrow, limit=6, unit="×")
        widest = wide_report(Path(name), 999)
        yield Row("999 predictors: peak memory", widest.memory, limit=1000, unit="MB")
