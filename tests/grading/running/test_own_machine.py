"""Work that is right on the student's own machine earns its marks, or goes to a person."""

import io
import zipfile

import nbformat
import pytest

from polyteach.grading.authoring.master import read_master
from polyteach.grading.authoring.release import Release
from polyteach.grading.running.inbox import collect
from polyteach.grading.running.submission import Ungradable, read_submission
from tests.grading.support import (
    altered,
    answer_cell,
    as_bytes,
    changed,
    confined,
    graded,
    write_master,
)

SIGMA = "sigma = model.sigma"
READ = "import pandas as pd\nsigma = model.sigma * pd.read_csv({!r}).one[0]"
RIGHT = {
    "prompt": f"name = input('Name? ')\n{SIGMA}",
    "drive": f"from google.colab import drive\ndrive.mount('/content/drive')\n{SIGMA}",
    "old style": f"import matplotlib.pyplot as plt\nplt.style.use('seaborn-dark')\n{SIGMA}",
    "folder": f"import os\nos.makedirs('/Users/me/figures')\n{SIGMA}",
    "log": f"with open('/Users/me/log.txt', 'w') as log:\n    log.write('hi')\n{SIGMA}",
    "magic": f"%not_installed\n{SIGMA}",
    "pylab": "%pylab inline\nsigma = sqrt(model.sigma**2)",
    "user": f"import getpass\nprint(getpass.getuser())\n{SIGMA}",
    "Colab's path": READ.format("/content/units.csv"),
    "Windows path": READ.format("C:\\Users\\me\\Downloads\\Units.CSV"),
}
HELD = {
    "old value": "scale = 2\nscale = float(input())\nsigma = scale * model.sigma",
    "skipped loop": "from absent import bar\nfound = []\n"
    "for k in bar([1]):\n    found.append(model.sigma)\nsigma = max(found)",
    "short sum": "from absent import bar\nfound = []\n"
    "for k in bar([1]):\n    found.append(model.sigma)\nsigma = sum(found)",
    "ran for them": f"np.removed_since(x)\n{SIGMA}",
}
WRONG = {
    "failed for them": f"np.removed_since(x)\n{SIGMA}",
    "ran for them by a deleted cell": "sigma = gone",
}
FIGURES = {
    "many": "import matplotlib.pyplot as plt\nfor k in range(11):\n    plt.figure(figsize=(1, 1))",
    "jpeg": "import PIL.Image, IPython\nPIL.Image.new('RGB', (9, 9)).save('a.jpg')\n"
    "IPython.display.Image('a.jpg')",
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("master")
    (folder / "units.csv").write_text("one\n1\n")
    cells = changed("variants=7", "variants=7, files=['units.csv']")
    master = read_master(write_master(folder / "quiz.ipynb", cells))
    solved = nbformat.from_dict(Release(master).notebook("s1", solved=True))
    sources = RIGHT | HELD | WRONG | FIGURES
    notebooks = {name: altered(solved, sigma=source) for name, source in sources.items()}
    for name in ("ran for them", *WRONG):
        answer_cell(notebooks[name], "sigma").execution_count = 7
    answer_cell(notebooks["failed for them"], "sigma").outputs = [{"output_type": "error"}]
    last = notebooks["last result"] = altered(solved, sigma="sigma = _")
    last.cells.insert(
        last.cells.index(answer_cell(last, "sigma")), nbformat.v4.new_code_cell("model.sigma")
    )
    return dict(zip(notebooks, graded(master, *notebooks.values()), strict=True))


@confined
@pytest.mark.parametrize("name", [*RIGHT, "last result"])
def test_it_earns_its_mark(records, name):
    assert records[name]["answers"]["sigma"]["outcome"] == "right"
    assert "blocked" not in records[name]["status"]


@confined
@pytest.mark.parametrize("name", [*HELD, *WRONG])
def test_a_zero_is_held_only_if_the_cell_may_have_worked(records, name):
    assert records[name]["answers"]["sigma"]["points"] == 0
    assert ("blocked" in records[name]["status"]) == (name in HELD)


@confined
@pytest.mark.parametrize(("name", "count"), [("many", 10), ("jpeg", 1)])
def test_no_figure_is_dropped_in_silence(records, name, count):
    (cell,) = [cell for cell in records[name]["cells"] if cell.get("figures")]
    assert (len(cell["figures"]), "left out" in cell["text"]) == (count, name == "many")


@pytest.mark.parametrize(
    ("line", "student"),
    [
        (' STUDENT_ID = "s7"', "s7"),
        ('STUDENT_ID = "s7";', "s7"),
        ('STUDENT_ID: str = "s7"', "s7"),
        ("STUDENT_ID = str(7)", "7"),
        ('STUDENT_ID = "s7 ".strip()', "s7"),
        ('NAME = "Ann"; STUDENT_ID = "s7"', "s7"),
        ('me = "s7"\nSTUDENT_ID = me', "s7"),
        ('STUDENT_ID = "s7"\nif not STUDENT_ID:\n    STUDENT_ID = "nobody"', "s7"),
        ('STUDENT_ID = input("ID")', ""),
        ("STUDENT_ID = STUDENT_ID", ""),
    ],
)
def test_ways_to_type_an_id(line, student):
    notebook = {"cells": [{"cell_type": "code", "source": line}]}
    assert read_submission(as_bytes(notebook)).student == student


def test_a_zipped_folder(quiz, tmp_path):
    def zipped(*notebooks):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for number, notebook in enumerate(notebooks):
                archive.writestr(f"week/{number}.ipynb", as_bytes(notebook))
        (tmp_path / "ann.zip").write_bytes(buffer.getvalue())
        return collect(tmp_path)[0].read()

    work = quiz.notebook("s1", solved=True)
    assert zipped(quiz.notebook("", solved=False), b"{}", work) == as_bytes(work)
    with pytest.raises(Ungradable, match="2 notebooks"):
        zipped(work, altered(work, sigma="sigma = 1"))
