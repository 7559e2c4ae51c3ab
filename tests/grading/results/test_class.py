"""A class over a term: late work, several files, marks by hand, regrades and damage."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from polyteach import PolyteachError
from polyteach.grading.authoring.master import read_master
from polyteach.grading.authoring.release import Release
from polyteach.grading.results.publish import publish
from polyteach.grading.running.batch import grade_class
from tests.grading.results.mini import RUBRIC, Course
from tests.grading.support import as_bytes, confined, solution

pytestmark = confined

CANVAS = (
    "Student,ID,SIS Login ID,Section,Mini (8)\n    Points Possible,,,,7\n"
    '"A, Al",11,s1,A,\n"B, Bo",12,s2,A,\n"C, Cy",13,s3,A,\n'
)


@pytest.fixture
def course(tmp_path, warm):
    return Course(tmp_path)


@pytest.fixture
def two(course):
    course.grade("in", {"a.ipynb": course.work("s1"), "b.ipynb": course.work("s2", "d.max()")})
    return course


def test_from_the_zip_to_the_gradebook_and_back(course):
    with zipfile.ZipFile(course.folder / "in.zip", "w") as archive:
        for name, content in {
            "aal_11_900_mini.ipynb": course.work("s1"),
            "aal_11_1000_mini-backup.ipynb": course.release.notebook("s1"),
            "aal_11_1001_notes.pdf": b"%PDF",
            "bbo_LATE_12_905_mini.ipynb": course.work("s2", "d.max()"),
            "../../ccy_13_906_mini.ipynb": b"{",
            "__MACOSX/._aal_11_900_mini.ipynb": b"",
        }.items():
            archive.writestr(name, as_bytes(content))
    course.grade("in.zip")
    assert list(course.column("status").values()) == [
        "unreadable",
        "extra file",
        "pending",
        "pending",
    ]
    course.give("aal_11_900_mini.ipynb", "why", 3)
    course.give("bbo_LATE_12_905_mini.ipynb", "why", 1, ["Names it"], "Say <why>.")
    with pytest.raises(PolyteachError, match="between 0 and 3"):
        course.give("aal_11_900_mini.ipynb", "why", 4)

    account = course.grade("in.zip", gradebook=course.book(CANVAS, "filled-book.csv"))
    assert "Kept the results of 5" in account
    assert "1 not filled (see their status): ccy" in account
    assert course.filled("Mini (8)") == ["7", "7", "3", ""]
    page = course.page("bbo_LATE_12_905_mini.ipynb")
    assert all(text in page for text in ("Say &lt;why&gt;.", "✗ Gives a reason", "Late."))
    assert "✗" not in course.page("aal_11_900_mini.ipynb")
    assert "1×</b> Missed: Names" not in (course.out / "summary.html").read_text("utf-8")
    with zipfile.ZipFile(course.out / "feedback-canvas.zip") as archive:
        assert sorted(archive.namelist()) == [
            "aal_11_900_mini.ipynb",
            "bbo_LATE_12_905_mini.ipynb",
            "ccy_13_906_mini.ipynb",
        ]
        returned = nbformat.reads(archive.read("bbo_LATE_12_905_mini.ipynb").decode(), 4)
    nbformat.validate(returned)
    assert "Say &lt;why&gt;." in returned.cells[0].source


def test_two_files_with_different_work_wait_until_one_is_removed(course):
    files = {"a_11_1_x.ipynb": course.work("s1"), "a_11_2_y.ipynb": course.work("s1", "d.max()")}
    course.grade("in", files, gradebook=course.book(CANVAS))
    for file in files:
        course.give(file, "why", 3 * file.endswith("x.ipynb"))
    assert course.column("why") == {"a_11_1_x.ipynb": "3", "a_11_2_y.ipynb": "0"}
    assert set(course.column("status").values()) == {"two attempts"}
    assert course.filled("Mini (8)")[1] == ""
    course.grade("in", remove=["a_11_2_y.ipynb"])
    course.grade("in")
    assert course.filled("Mini (8)")[1] == "7"


def test_a_damaged_resubmission_keeps_the_earlier_work_and_waits(course):
    course.grade("in", {"a_11_1_x.ipynb": course.work("s1")})
    course.grade("late", {"a_11_2_x.ipynb": b"{", "a_11_3_x.pdf": b"%PDF"})
    for _ in range(2):
        assert course.column("status") == {
            "a_11_2_x.ipynb": "unreadable",
            "a_11_1_x.ipynb": "two attempts; pending",
        }
        course.grade("in")


def test_names_that_only_look_like_canvas_replace_nobody(course):
    course.grade("in", {f"week_1_100{n}_a.ipynb": course.work(f"s{n}") for n in range(3)})
    for n in (4, 5):
        course.grade(f"late{n}", {f"week_1_100{n}_a.ipynb": course.work(f"s{n}")})
    assert list(course.column("status").values()) == ["pending"] * 5


def test_late_work_joins_the_class_and_a_new_master_regrades_it_all(two):
    two.give("a.ipynb", "why", 2)
    shutil.rmtree(two.folder / "in")
    two.edit(scale="3")
    assert "also has 2 submissions" in two.grade("late", {"a.ipynb": two.work("s3")})
    rows = (two.out / "grades.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:5] for row in rows] == [
        ["s1", "graded", "2", "0", "2"],
        ["s2", "pending", "0", "0", "pending"],
        ["s3", "pending", "2", "0", "pending"],
    ]
    shutil.rmtree(two.out / "state")
    two.grade("late")
    assert (two.out / "grades.csv").read_text().splitlines()[1:] == rows


def test_nobody_is_removed_unless_asked(two):
    (two.folder / "in/b.ipynb").unlink()
    two.grade("in")
    assert len(two.column("total")) == 2
    with pytest.raises(PolyteachError, match="No file or student"):
        two.grade("in", remove=["s9"])
    two.grade("in", only=True)
    assert [page.name for page in (two.out / "feedback").iterdir()] == ["s1.html"]


def test_a_copy_in_a_plain_folder_is_marked_apart_and_can_be_taken_out(two):
    two.grade("in", {"copy.ipynb": two.work("s1")})
    two.give("a.ipynb", "why", 3)
    for question in ("mean", "twice", "why"):
        two.give("copy.ipynb", question, 0, [], "Misconduct.")
    assert two.column("total") == {"a.ipynb": "7", "copy.ipynb": "0", "b.ipynb": ""}
    assert "Misconduct" not in two.page("a.ipynb")
    (two.folder / "in/copy.ipynb").unlink()
    two.grade("in")
    assert two.column("status") == {"a.ipynb": "graded", "b.ipynb": "pending"}


@pytest.mark.parametrize("typed", ["", "s01"])
@pytest.mark.parametrize("folder", ["in", "unzipped"])
def test_a_mark_survives_the_mending_of_an_id(course, typed, folder):
    course.grade("in", {"a.ipynb": course.work(typed), "b.ipynb": course.work("s2")})
    course.give("a.ipynb", "why", 2)
    course.grade(folder, {"a.ipynb": course.work("s1"), "b.ipynb": course.work("s2")})
    assert course.column("total") == {"a.ipynb": "6", "b.ipynb": ""}


def test_a_mark_survives_renaming(two):
    two.give("a.ipynb", "why", 2)
    (two.folder / "in/a.ipynb").rename(two.folder / "in/al.ipynb")
    two.grade("in")
    assert two.column("why") == {"al.ipynb": "2", "b.ipynb": "pending"}


def test_a_file_put_back_counts_again_with_its_mark(two):
    two.give("a.ipynb", "why", 2, [], "Good.")
    two.grade("in", {"a.ipynb": two.work("s1", why="Second thoughts.")})
    assert two.column("why")["a.ipynb"] == "pending"
    assert "Good." in " ".join(two.marker()._answer["notes"])
    two.grade("in", {"a.ipynb": two.work("s1")})
    assert two.column("why")["a.ipynb"] == "2"


@pytest.mark.parametrize(
    ("rubric", "ticked", "typed"),
    [
        ({"Names its opposite": 1, "Gives a reason": 2}, "pending", "pending"),
        ({"Gives a reason.": 2, "Names  it": 1}, "1", "1.5"),
        ({"Names it": 2, "Gives a reason": 1}, "2", "1.5"),
        ({"Names it": 4}, "4", "pending"),
        (RUBRIC | {"Is brief": 1}, "pending", "pending"),
    ],
)
def test_a_new_rubric_keeps_the_ticks(two, rubric, ticked, typed):
    two.give("a.ipynb", "why", 1, ["Names it"])
    two.give("b.ipynb", "why", 1.5)
    two.edit(rubric)
    two.grade("in")
    assert two.column("why") == {"a.ipynb": ticked, "b.ipynb": typed}


@pytest.mark.parametrize(
    "rubric",
    [{"Uses the word": 1, "Gives a reason": 2}, {"Gives a good reason": 2, "Names it clearly": 1}],
)
def test_ticks_pass_to_other_words_only_on_request(two, rubric):
    two.give("a.ipynb", "why", 1, ["Names it"])
    two.give("b.ipynb", "why", 1.5)
    two.edit(rubric)
    assert "--reworded" in two.grade("in")
    assert set(two.column("why").values()) == {"pending"}
    assert "Ticks for 'Names it' now count for" in two.grade("in", reworded=True)
    two.grade("in")
    assert two.column("why") == {"a.ipynb": "1", "b.ipynb": "1.5"}
    two.edit({"Is brief": 1, "Gives a reason": 2})
    two.grade("in")
    assert set(two.column("why").values()) == {"pending"}


@pytest.mark.parametrize(
    ("file", "scale"),
    [
        ("scale.txt", "eval(open('scale.txt').read(), {'ex': ex})"),
        ("own_scale.py", "__import__('own_scale').scale(ex)"),
    ],
)
def test_a_file_that_the_master_reads_is_watched(course, file, scale, monkeypatch):
    def regrade(rule):
        text = rule if file.endswith("txt") else f"scale = lambda ex: {rule}"
        (course.folder / file).write_text(text)
        monkeypatch.delitem(sys.modules, "own_scale", raising=False)
        return course.grade("in", {"a.ipynb": course.work("s3")})

    course.edit(scale=scale)
    regrade("2 + ex._key.variant")  # right for the first variant alone
    assert course.column("twice") == {"a.ipynb": "0"}
    regrade("2")
    assert course.column("twice") == {"a.ipynb": "2"}
    assert "Kept the results of 1" in regrade("2")


def test_a_figure_is_marked_again_when_it_changes(course):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, whole, 2])"
    course.edit(more=[solution(plot), "ex.figure('plot', {'Shows it': 1})"])
    course.release = Release(read_master(course.master))
    course.grade("in", {"a.ipynb": course.work("s1", whole="undefined")})
    course.give("a.ipynb", "plot", 0, [], "No figure.")
    course.grade("in", {"a.ipynb": course.work("s1")})
    assert course.column("plot") == {"a.ipynb": "pending"}
    assert "No figure." not in course.page("a.ipynb")


def test_an_override_keeps_the_explanation_and_counts_in_the_summary(two):
    for points, explained in ((1, True), (2, False)):
        two.give("b.ipynb", "mean", points)
        assert ("That is the largest." in two.page("b.ipynb")) == explained
        assert (
            "That is the largest." in (two.out / "summary.html").read_text("utf-8")
        ) == explained


def test_an_override_is_not_lost_in_silence_when_the_key_changes(two):
    two.give("a.ipynb", "twice", 1)
    two.edit(scale="3")
    assert "has changed since it was marked" in two.grade("in")
    assert two.column("twice") == {"a.ipynb": "pending", "b.ipynb": "0"}


def test_a_zero_by_hand_outlives_a_change_of_points(two):
    two.give("a.ipynb", "twice", 0)
    two.master.write_text(two.master.read_text().replace("points=2, follow", "points=5, follow"))
    two.grade("in")
    assert two.column("twice") == {"a.ipynb": "0", "b.ipynb": "5"}


def test_two_markers_never_overwrite_unseen(two):
    first, second = two.marker("Ann"), two.marker("Ben")
    two.give("a.ipynb", "why", 3, list(RUBRIC), marker=first)
    two.give("a.ipynb", "why", None, [], "Well put.", marker=second)
    assert two.column("why")["a.ipynb"] == "3"
    assert "Well put." in two.page("a.ipynb")
    second.show("why", 0)
    assert "by Ann" in second._standing["signature"]
    two.give("b.ipynb", "why", 1, marker=first)
    with pytest.raises(PolyteachError, match="1 of 3 by Ann"):
        two.give("b.ipynb", "why", 2, marker=second)
    two.give("b.ipynb", "why", 2, marker=second)
    assert two.column("why")["b.ipynb"] == "2"


def test_marking_without_names(course):
    work = course.work("zq42", why="Signed, Zoë Quill (ZQ42).")
    course.grade("in", {"Zoë Quill_5_assignsubmission_file/zq42.ipynb": work})
    marker = course.marker(anonymous=True)
    sent = json.dumps([marker._answer, marker._standing], ensure_ascii=False).lower()
    assert "signed" in sent
    assert not any(word in sent for word in ("zq42", "zoë", "quill"))


@pytest.mark.parametrize("damage", [lambda line: line[:120], lambda line: line[:-9] + b"\xff\xfe"])
def test_a_damaged_mark_is_asked_for_again(two, damage):
    two.give("b.ipynb", "mean", 1)
    log = two.out / "marks.jsonl"
    log.write_bytes(damage(log.read_bytes().strip()))
    assert "line 1 of marks.jsonl" in publish(two.out)
    assert two.column("mean") == {"a.ipynb": "2", "b.ipynb": "pending"}
    two.give("b.ipynb", "mean", 1)
    assert "marks.jsonl" not in publish(two.out)
    assert two.column("mean")["b.ipynb"] == "1"


@pytest.mark.parametrize("line", [b"\xff\x00\xfe", b"[1]", b"{}", b'{"format": 2, "sen'])
def test_a_line_that_could_be_anybodys_holds_the_gradebook(two, line):
    two.give("a.ipynb", "why", 3)
    with (two.out / "marks.jsonl").open("ab") as file:
        file.write(line)
    two.give("b.ipynb", "why", 0)
    assert "Line 2 of" in two.grade("in", gradebook=two.book(CANVAS))
    assert two.column("total") == {"a.ipynb": "7", "b.ipynb": "2"}
    assert not (two.out / "filled-book.csv").exists()


def test_an_edited_grades_csv_is_kept(two):
    (two.out / "grades.csv").write_text("my own marks")
    assert "grades-edited-1.csv" in publish(two.out)
    assert (two.out / "grades-edited-1.csv").read_text() == "my own marks"


@pytest.mark.parametrize("edited", [False, True])
def test_grades_csv_open_in_excel_stops_nothing(two, monkeypatch, edited):
    def locking(move):
        def attempt(path, target):
            if "grades.csv" in (path.name, Path(target).name):
                raise PermissionError
            return move(path, target)

        return attempt

    if edited:
        (two.out / "grades.csv").write_text("my own marks")
    before = (two.out / "grades.csv").read_text()
    with monkeypatch.context() as patch:
        for name in ("replace", "rename"):
            patch.setattr(Path, name, locking(getattr(Path, name)))
        assert "grades-new.csv" in two.grade("late", {"c.ipynb": two.work("s3")})
    assert (two.out / "grades.csv").read_text() == before
    assert "s3" in (two.out / "grades-new.csv").read_text()
    assert (two.out / "feedback/s3.html").exists()
    assert ("had been edited" in publish(two.out)) == edited


def test_a_library_installed_since_is_used(course):
    course.grade("in", {"a.ipynb": course.work("s1", "1.5; import not_installed")})
    assert "Kept the results" not in course.grade("in")


def test_results_of_another_set_are_not_replaced(two):
    other = Course(two.folder, "other")
    with pytest.raises(PolyteachError, match="holds the results of 'mini'"):
        grade_class(other.master, two.folder / "in", two.out)
