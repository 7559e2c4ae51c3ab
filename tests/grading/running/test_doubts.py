"""A 0 that may be unfair goes to a person, and feedback says what went wrong."""

import base64
import dataclasses
import io

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from PIL import Image

from polyteach.grading.authoring.master import read_master
from polyteach.grading.authoring.release import Release
from polyteach.grading.running.rendering import cells_html
from polyteach.grading.sandbox.limits import Limits
from tests.grading.support import (
    QUIZ,
    Prose,
    altered,
    confined,
    graded,
    solution,
    write_master,
)

pytestmark = confined

PLOT = "import matplotlib.pyplot as plt\nplt.plot(x, y)"
MORE = [
    Prose(solution("No.")),
    'ex.written("why_not", {"Says no": 1})',
    solution(PLOT),
    'ex.figure("picture", {"Has the data": 1})',
]
SIGMA = "sigma = model.sigma"
PROSE_BLANK = "*Write your answer here.*"


@pytest.fixture(scope="module")
def records(tmp_path_factory, quiz):
    master = read_master(write_master(tmp_path_factory.mktemp("m") / "quiz.ipynb", QUIZ + MORE))
    release = Release(master)
    blank, solved = (nbformat.from_dict(release.notebook("s1", s)) for s in (False, True))
    picture = io.BytesIO()
    Image.effect_noise((200, 200), 90).save(picture, "png")
    pasted = altered(blank)
    address = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    pasted.cells.append(new_markdown_cell(f"![image.png]({address})"))
    notebooks = {
        "blank": blank,
        "code_only": altered(blank, sigma="for d in range(3):\n    sigma = 1 if d else 2"),
        "older_handout": quiz.notebook("s1", solved=True),
        "in_a_comment": altered(blank, sigma="# It is far beyond the data."),
        "in_another_answer": altered(solved, why_not=PROSE_BLANK),
        "figure_elsewhere": altered(blank, sigma=PLOT),
        "figure_lacks": altered(solved, picture="import not_installed as n\nn.plot(x)"),
        "function_lacks": altered(solved, design="def design(x, d):\n    import not_installed"),
        "function_is_old": altered(solved, design="def design(x, d):\n    return np.removed(x)"),
        "plotly": altered(solved, picture="import plotly.express as px\npx.line(x=x, y=y).show()"),
        "pasted": pasted,
        "own_column": altered(
            solved,
            model="import statsmodels.formula.api as smf\n"
            "model = smf.ols('y ~ x + x2', {'x': x, 'x2': x**2, 'y': y}).fit()",
        ),
        "raises": altered(solved, sigma="sigma = 1 / 0"),
        "prints": altered(solved, design="def design(x, d):\n    print(np.vander(x, d + 1))"),
        "corrected": altered(solved, sigma="sigma = 1.5", last=SIGMA),
    }
    return dict(zip(notebooks, graded(master, *notebooks.values()), strict=True))


def doubts(record):
    return {name for name, answer in record["answers"].items() if answer["doubt"]}


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "blank": set(),
        "code_only": set(),
        "older_handout": {"why_not", "picture"},
        "in_a_comment": {"why", "why_not"},
        "in_another_answer": {"why_not"},
        "figure_elsewhere": {"picture"},
        "raises": set(),
    }.items(),
)
def test_what_needs_a_look(records, name, expected):
    assert doubts(records[name]) == expected


@pytest.mark.parametrize("name", ["figure_lacks", "function_lacks", "function_is_old"])
def test_a_missing_library_blocks(records, name):
    assert "blocked" in records[name]["status"]


@pytest.mark.parametrize(
    ("name", "question", "text"),
    [
        ("raises", "sigma", "Its cell raised ZeroDivisionError"),
        ("prints", "design", "printed its result instead of returning it"),
        ("corrected", "sigma", "put right further down"),
    ],
)
def test_feedback_names_the_cause(records, name, question, text):
    answer = records[name]["answers"][question]
    assert answer["points"] == 0
    assert text in answer["detail"]


@pytest.mark.parametrize(("name", "markup"), [("plotly", "data-figure="), ("pasted", "<img alt")])
def test_a_marker_gets_the_figure(records, name, markup):
    record = records[name]
    shown = cells_html([record["cells"][index] for index in record["answers"]["picture"]["cells"]])
    assert markup in "".join(shown)


def test_a_formula_with_its_own_column_predicts_from_its_process(records):
    assert records["own_column"]["answers"]["model"]["outcome"] == "right"


def test_the_master_is_confined_on_a_students_numbers(tmp_path):
    """The master here does harm only for a number that it would not have come to by itself."""
    target = tmp_path / "written"
    harm = {
        7.5: f"open({str(target)!r}, 'w')",
        8.5: "np.ones(10**9)",
        9.5: "sum(range(10**13))",  # which no signal can interrupt
    }
    hidden = "\n".join(f"if a == {number}: {code}" for number, code in harm.items())
    cells = [*QUIZ[:4], solution("a = 1.5"), "ex.number('a')"]
    cells += [
        f"### BEGIN HIDDEN\n{hidden}\n### END HIDDEN",
        solution("b = 3 * a"),
        "ex.number('b')",
    ]
    master = dataclasses.replace(read_master(write_master(tmp_path / "q.ipynb", cells)), variants=2)
    solved = nbformat.from_dict(Release(master).notebook("s1", solved=True))
    for cell in solved.cells:
        cell.source = cell.source.replace("a = 1.5", "a = NUMBER")
    notebooks = [nbformat.writes(solved).replace("NUMBER", str(n)).encode() for n in harm]
    found = [record["answers"]["b"] for record in graded(master, *notebooks, limits=Limits(1, 200))]
    assert not target.exists()
    assert [(answer["outcome"], bool(answer["doubt"])) for answer in found] == [
        ("follows", False),
        ("follows", False),
        ("wrong", True),
    ]
