"""Several sets joined into the term's record."""

import csv

import pytest
from click.testing import CliRunner

from polyteach.cli import main
from polyteach.grading.results.term_record import write_term
from tests.grading.results.mini import Course
from tests.grading.support import confined

pytestmark = confined

HEADER = "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n"


def test_weights_missing_work_teams_and_a_copy(tmp_path, warm):
    one, two = Course(tmp_path, "one"), Course(tmp_path, "two")
    # Moodle numbers the class anew for each assignment. Bo hands in Al's notebook.
    files = {
        "Al A_1_assignsubmission_file/w.ipynb": one.work("s1"),
        "Bo B_2_assignsubmission_file/w.ipynb": one.work("s1", "d.max()"),
        "Di D_4_assignsubmission_file/w.ipynb": one.work("s4"),
        "Ed E_5_assignsubmission_file/w.ipynb": one.work("s5"),
    }
    one.grade("in1", files)
    for file in list(files)[:2]:
        one.give(file, "why", 3)
    people = ["Al A,s1@x.org,Red", "Bo B,s2@x.org,Blue", "Cy C,s3@x.org,Red", "Di D,s4@x.org,Blue"]
    sheet = HEADER + "".join(f"Participant {9 - n},{p},,10\n" for n, p in enumerate(people))
    team = "Red_8_assignsubmission_file/w.ipynb"
    two.grade("in2", {team: two.work("s3")}, gradebook=two.book(sheet))
    two.give(team, "why", 0)
    roster = one.book("Name;Login\nAl A;s1\nBo B;s2\nCy C;s3\nDi D;s4\n", "roster.csv")

    def run(*options):
        words = ["term", one.out, two.out, "--roster", roster, "-o", tmp_path / "term", *options]
        return CliRunner().invoke(main, list(map(str, words))).output

    assert "one: Ed E_5" in run("--weight", "one=25%", "--weight", "Two=75")
    with (tmp_path / "term/term.csv").open() as file:
        rows = [(r["student"], r["one"], r["two"], r["total"]) for r in csv.DictReader(file)]
    assert [row[:3] for row in rows] == [
        ("s1", "7", "4"),
        ("s2", "5", "missing"),
        ("s3", "missing", "4"),
        ("s4", "pending", "missing"),
    ]
    totals = [25 + 75 * 4 / 7, 25 * 5 / 7, 75 * 4 / 7]
    assert [float(row[3]) for row in rows[:3]] == pytest.approx(totals, abs=0.005)
    assert rows[3][3] == ""
    assert "for each of one, two" in run("--weight", "one=1")


def test_excused_work_is_left_out(tmp_path, warm):
    sets = [Course(tmp_path, name) for name in ("one", "two")]
    book = sets[0].book("Student,ID,Section,one (1),two (2)\nP,,,7,7\nA,11,A,,EX\nB,12,A,,\n")
    for course, user in zip(sets, ("a_11", "b_12"), strict=True):
        file = f"{user}_9_w.ipynb"
        course.grade(f"in{user}", {file: course.work("s")}, gradebook=book)
        course.give(file, "why", 3)
    words = ["term", *(course.out for course in sets), "--roster", book, "-o", tmp_path]
    CliRunner().invoke(main, list(map(str, words)))
    assert (tmp_path / "term.csv").read_text().splitlines()[1:] == [
        "11,A,7,excused,0,100,",
        "12,B,missing,7,1,50,",
    ]


def test_a_canvas_groups_other_members_are_not_missing(tmp_path, warm):
    course, file = Course(tmp_path, "one"), "redteam_11_9_w.ipynb"
    course.grade("in", {file: course.work("s1")})
    course.give(file, "why", 1)

    def points(*grades):
        people = ["Al Ames,11", "Bo Best,12", "Cy Cole,13", "Di Dunn,14"]
        lines = [f"{person},A,{grade}\n" for person, grade in zip(people, grades, strict=True)]
        book = course.book("Student,ID,Section,one (1)\nPoints,,,100\n" + "".join(lines))
        write_term([course.out], book, tmp_path / "term", {})
        with (tmp_path / "term/term.csv").open() as table:
            return [row["one"] for row in csv.DictReader(table)]

    assert points("", "", "", "") == ["5", "held", "held", "held"]
    assert points("71.43", "71.43", "", "50") == ["5", "5", "missing", "held"]
    course.give(file, "why", 3)  # the export is now out of date
    assert points("71.43", "71.43", "", "") == ["7", "held", "held", "held"]
