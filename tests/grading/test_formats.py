"""Files stored in format 1 must open in every release. Never make their copies here again."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest

from polyteach import PolyteachError
from polyteach.grading import mark
from polyteach.grading.results.publish import publish
from polyteach.grading.running.batch import grade_class
from tests.grading.support import confined, grades, hand_in, run_cells


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "old")


def test_a_handout_gives_the_same_data(old):
    names = run_cells(nbformat.read(old / "submission.json", 4))
    # The student typed sigma out, so it fits these data and no others.
    rss = np.polyfit(names["x"], names["y"], 2, full=True)[1][0]
    assert names["sigma"] == pytest.approx(np.sqrt(rss / 17))
    assert names["ex"].check("design").outcome == "form"


def test_a_practice_copy_still_checks(old):
    names = run_cells(nbformat.read(old / "practice.json", 4))
    names["coef"] = np.polyfit(names["x"], names["y"], 2)[::-1]
    assert names["ex"].check("coef").outcome == "right"


def test_results_open_without_regrading(old):
    assert mark(old / "results")._answer["mark"]["comment"] == "Name it."
    publish(old / "results")
    assert grades(old / "results")["submission.json"]["total"] == "11"


@confined
def test_a_submission_regrades_and_keeps_its_mark(old):
    (old / "master.json").write_text((old / "master.json").read_text().replace("Quiz", "Test"))
    assert "Kept" not in grade_class(old / "master.json", old / "submission.json", old / "results")
    row = grades(old / "results")["submission.json"]
    assert (row["student"], row["status"], row["total"]) == ("S001", "graded", "11")
    assert "remade" not in row["notes"]


@pytest.mark.parametrize("name", ["marks.jsonl", "state/class.json"])
def test_a_newer_format_is_refused(old, name):
    path = old / "results" / name
    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(PolyteachError, match="newer polyteach"):
        publish(old / "results")


# format1_class/ is a Canvas class that the first release graded, and its widget marked. Bo handed
# in Al's notebook and was given 0 for it, and Cy's resubmission changed her written answer.
MARKED = {
    "al_11_900_mini.ipynb": ("2", "3"),
    "bo_12_901_mini.ipynb": ("0", "0"),
    "cy_13_910_mini.ipynb": ("1", "pending"),
    "di_14_903_mini.ipynb": ("2", "1.5"),
}


@pytest.fixture
def old_class(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format1_class"), tmp_path / "old")
    for path in list((folder / "in").iterdir()):  # stored as .json, which no formatter touches
        path.rename(path.with_suffix(".ipynb"))
    return folder


def marks_in(folder):
    return {file: (row["mean"], row["why"]) for file, row in grades(folder / "results").items()}


def test_a_class_migrates_with_each_mark_on_its_own_submission(old_class):
    before = (old_class / "results/marks.jsonl").read_bytes()
    for _ in range(2):
        publish(old_class / "results")
        assert marks_in(old_class) == MARKED
    pages = {p.stem: p.read_text("utf-8") for p in (old_class / "results/feedback").iterdir()}
    assert [name for name, page in pages.items() if "Copied." in page] == ["s1-bo"]
    assert "Nearly." in pages["s3"]
    widget = mark(old_class / "results")
    assert "First try." in " ".join(widget._answer["notes"])
    after = (old_class / "results/marks.jsonl").read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == 2 * before.count(b"\n")


@confined
@pytest.mark.parametrize("keep_state", [True, False])
def test_a_class_regrades_with_its_marks(old_class, keep_state):
    if not keep_state:
        shutil.rmtree(old_class / "results/state")
    grade_class(old_class / "master.json", old_class / "in", old_class / "results", jobs=1)
    assert marks_in(old_class) == MARKED


@confined
def test_late_work_joins_an_old_class(old_class):
    def grade(folder):
        grade_class(master, old_class / folder, old_class / "results", jobs=1, reworded=True)
        return grades(old_class / "results")

    master = old_class / "master.json"
    again = (old_class / "in/di_14_903_mini.ipynb").read_text().replace("d.mean()", "0.5")
    hand_in(old_class / "late", {"di_LATE_14_950_mini.ipynb": json.loads(again)})
    master.write_text(master.read_text().replace("Names it", "Uses the word"))
    expected = {**MARKED, "di_LATE_14_950_mini.ipynb": ("0", "1.5")}
    del expected["di_14_903_mini.ipynb"]
    assert "regraded" not in str(grade("late"))
    assert marks_in(old_class) == expected

    master.write_text(master.read_text().replace("mean = d.mean()", "mean = d.sum() / len(d)"))
    assert "not regraded" in grade("late")["al_11_900_mini.ipynb"]["status"]
    assert "regraded" not in str(grade("in"))
    assert marks_in(old_class) == expected
