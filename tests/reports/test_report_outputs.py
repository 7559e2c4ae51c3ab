"""The formulas, the page, the numbers and the notebook."""

import ast
import json
import pickle
import re
import shlex
import warnings
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from html import escape

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

import polyteach as pt
from polyteach.cli import main
from polyteach.reports.sections.repeating import command

T = np.linspace(0, 1, 30)
NOISE = np.random.default_rng(0).normal(size=30)
Y = 3 * T - 8 * T**2 + 4 * T**3 + NOISE / 50
HOSTILE = "<img src=x onerror=alert(1)> $a_{$ \"'); import os #\\"


def spreadsheet(formula, *cells):
    """Evaluate as a spreadsheet does: a leading minus binds tighter than ^."""

    def serial(*date):
        return (pd.Timestamp(*date) - datetime(1899, 12, 30)) / pd.Timedelta(days=1)

    class MinusFirst(ast.NodeTransformer):
        def visit_UnaryOp(self, node):
            power = self.generic_visit(node).operand
            if isinstance(power, ast.BinOp) and isinstance(power.op, ast.Pow):
                return ast.BinOp(ast.UnaryOp(node.op, power.left), power.op, power.right)
            return node

    tree = MinusFirst().visit(ast.parse(formula[1:].replace("^", "**").replace("=", "==")))
    values = [
        serial(cell)
        if isinstance(cell, pd.Timestamp)
        else cell
        if isinstance(cell, str)
        else float(cell)
        for cell in cells
    ]
    functions = {"DATE": serial, "LN": np.log, "TRIM": str.strip}
    functions |= {name: getattr(np, name.lower()) for name in ("EXP", "SQRT", "SIN", "COS")}
    return eval(ast.unparse(tree), dict(zip(["A2", "B2"], values, strict=False), **functions))


def test_the_evaluator_has_a_spreadsheets_minus():
    assert (spreadsheet("=-A2^2", 3), spreadsheet("=1-A2^2", 3)) == (9, -8)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"year": np.arange(1990, 2020)}, {"degree": 6}),
        ({"load": np.arange(30) * 10**7}, {"degree": 3}),  # whose cubes overflow int64
        ({"lambda": T - 5}, {"terms": [2]}),
        ({"x": T}, {"degree": 0}),
        ({"day": pd.date_range("1958-03-29", periods=30, freq="YS")}, {"degree": 3}),
        ({"time": pd.date_range("2020-01-01 06:30", periods=30, freq="20min")}, {"degree": 3}),
        ({HOSTILE: T, "np": NOISE[::-1]}, {"degree": 2}),
        ({"a (m)": T, "A [s]": NOISE[::-1]}, {"degree": 1}),
        ({"dose": 10**T}, {"degree": 2, "x_scale": "log", "y_scale": "sqrt"}),
        ({"x": T, "g": ["Old kind", "new - 2"] * 15}, {"degree": 2, "curves": "separate"}),
        ({"day": pd.date_range("2020", periods=30, freq="MS")}, {"degree": 1, "season": 1}),
    ],
)
def test_the_formulas_reproduce_the_predictions(columns, options):
    table = pd.DataFrame(columns)
    report = pt.report(table.assign(y=Y + 2), list(columns), "y", **options)
    formulas, scope = report.numbers()["formulas"], {}
    exec(formulas["python"], scope)
    expected = pytest.approx(report.fit.predict(table), abs=1e-8)
    assert scope["predict"](*(table[name] for name in table)) == expected
    rows = list(table.itertuples(index=False))
    assert [scope["predict"](*row) for row in rows] == expected
    assert [spreadsheet(formulas["spreadsheet"], *row) for row in rows] == expected


@pytest.mark.parametrize("errors", ["classical", "HC3"])
def test_the_numbers_are_those_of_statsmodels(errors):
    sd = 0.01 + T / 50
    report = pt.report(
        {"t": T, "y": Y, "s": sd},
        "t",
        "y",
        degree=3,
        noise="equal",
        sd="s",
        errors=errors,
        level=0.9,
        at=0.5,
    )
    model = sm.WLS(Y, np.vander(T, 4, increasing=True), sd**-2)
    peer = model.fit(cov_type=errors.replace("classical", "nonrobust"), use_t=True)
    numbers = report.numbers()
    assert (numbers["n"], numbers["degree"], numbers["terms"]) == (30, 3, [[0], [1], [2], [3]])
    expected = {
        "coef": peer.params,
        "stderr": peer.bse,
        "r2": peer.rsquared,
        "lower": peer.conf_int(0.1)[:, 0],
    }
    for key, value in expected.items():
        assert numbers[key] == pytest.approx(value)
    (at,), band = numbers["predictions"], peer.get_prediction([1, 0.5, 0.25, 0.125])
    assert [at["lower"], at["upper"]] == pytest.approx(band.conf_int(alpha=0.1)[0])


@pytest.mark.parametrize("y", [0 * T, T * T, NOISE, T > 0.5])
def test_awkward_data_give_strict_json(y, tmp_path):
    path = pt.report({"x": T, "y": y}, "x", "y", calibrate=0.5, at=2).save(tmp_path / "n.json")
    numbers = json.loads(path.read_text(), parse_constant=pytest.fail)
    assert len(numbers["coef"]) == len(numbers["stderr"]) == len(numbers["terms"])


def test_names_stay_text_and_the_page_repeats():
    table = {HOSTILE: T, "</script>*y*": Y}
    page, again = (pt.report(table, *table, title=HOSTILE, calibrate=0).html() for _ in range(2))
    assert "<img src=x" not in page
    assert "<math" not in page
    assert "</script>*y*" not in page and page.count("</script>") == page.count("<script")
    assert escape(HOSTILE) in page
    assert page == again


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command on a file with a title, units, decimal commas and a gap."""
    monkeypatch.chdir(tmp_path)
    y = Y + (np.arange(30) == 12)
    rows = [f"{a:.4f};{b:.4f}".replace(".", ",") for a, b in zip(T, y, strict=True)]
    rows[3] = "0,1;n/a"
    (tmp_path / "it's.csv").write_text("\n".join(["Beam 7", "Load;Sag", "kN;mm", *rows]))

    def invoke(*options, file="it's.csv"):
        return CliRunner().invoke(main, ["report", file, "--x", "load", "--y", "sag", *options])

    return invoke


def test_the_command_its_notebook_and_its_record_agree(run, tmp_path, monkeypatch):
    asked = ["--at", "0.5", "--at", "-2", "--calibrate", "0.1", "--terms", "1,load,load^2,load^3"]
    result = run(
        *asked,
        "--title",
        HOSTILE,
        "--decimal",
        ",",
        "--json",
        "n.json",
        "--notebook",
        "sub/r.ipynb",
    )
    assert result.exit_code == 0, result.output
    assert "Row 16 was set aside" in result.output
    numbers = json.loads((tmp_path / "n.json").read_text())
    assert {"row": 7, "reason": "no value for Sag"} in numbers["left_out"]
    assert [row["extrapolated"] for row in numbers["predictions"]] == [False, True]
    assert numbers["source"]["sha256"] in (tmp_path / "report.html").read_text()

    notebook, scope = nbformat.read("sub/r.ipynb", 4), {}
    nbformat.validate(notebook)
    monkeypatch.chdir("sub")
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, scope)
    assert scope["report"].numbers() == numbers

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(type(scope["report"]), "html", lambda _: "")
    CliRunner().invoke(main, [*shlex.split(command(scope["report"]))[1:], "--json", "again.json"])
    assert json.loads((tmp_path / "again.json").read_text()) == numbers


def test_nothing_is_overwritten(run, tmp_path):
    data, notebook = tmp_path / "it's.csv", tmp_path / "r.ipynb"
    before = data.read_bytes()
    (tmp_path / "link.html").symlink_to(data)
    for options in [
        ("-o", data.name),
        ("--json", data.name),
        ("--notebook", data.name),
        ("-o", "link.html"),
    ]:
        assert "is the data file" in run(*options).output
    assert "ends in .html" in run("-o", "other.csv").output
    assert data.read_bytes() == before

    report = pt.report(data, "load", "sag")
    report.save(report.save(notebook))  # One that has not been edited may go.
    notebook.write_text(edited := notebook.read_text().replace("report.fit", "my_work"))
    assert "left alone" in run("--notebook", "r.ipynb").output
    assert notebook.read_text() == edited
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(("option", "name"), [("-o", "mine.html"), ("--json", "mine.json")])
def test_only_an_earlier_report_is_replaced(run, tmp_path, option, name):
    assert run(option, name).exit_code == run(option, name, "--degree", "1").exit_code == 0
    (tmp_path / name).write_text('{"mine": 1}')
    assert "left alone" in run(option, name).output
    assert (tmp_path / name).read_text() == '{"mine": 1}'


def test_titles_and_totals_are_not_counted_as_lost_data(tmp_path):
    rows = [f"{i},{'' if i in (2, 3, 4, 8) else i * i % 7}" for i in range(20)]
    (tmp_path / "t.csv").write_text("\n".join(["Beam", "Trial two", "x,y", *rows, "Total,9"]))
    page = pt.report(tmp_path / "t.csv", "x", "y").html()
    for text in ("16 rows were used, and 4 left out", ">6–8, 12<", "in row 3.", "A totals row"):
        assert text in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--x lod", "Did you mean 'Load'"),
        ("--x sag", "given twice"),
        ("--at 1,5", "Write decimals with a point"),
        ("--at nan", "needs a number"),
        ("--degree 2 --terms 0,1", "not both"),
        ("--terms 1,z", "'z' is not 1 or a product"),
        ("--degree 28 --keep-outlier", "nothing to judge"),
        ("--level 95", "between 0 and 1"),
        ("--sd load", "Load is 0.0 in row 4"),
        ("--lags 3", "only to errors"),
    ],
)
def test_bad_options_name_the_cause(run, options, message):
    result = run(*options.split())
    assert (result.exit_code, message in result.output) == (1, True), result.output


def test_a_year_is_not_taken_for_a_count_of_days():
    with pytest.raises(pt.PolyteachError, match="a date like"):
        pt.report({"x": pd.date_range("2000", periods=30), "y": Y}, "x", "y", at=2020)


def test_several_predictors_get_a_surface_and_a_walkthrough():
    z = np.random.default_rng(1).uniform(size=30)
    table = {"a": T, "b": z, "y": NOISE / 99 - (T - 0.4) ** 2 - (z - 0.7) ** 2}
    report = pt.report(table, ["a", "b"], "y", eliminate=True, at=["b=0.7, a=0.4", "2,2"])
    (peak,) = report.numbers()["stationary_points"]
    assert (peak["kind"], peak["location"]) == (
        "maximum",
        pytest.approx({"a": 0.4, "b": 0.7}, abs=0.02),
    )
    assert report.predictions.extrapolated.tolist() == [False, True]
    page = report.html()
    assert all(text in page for text in ("has a maximum", "Backward elimination", "data-scene"))


def test_times_without_a_zone_are_on_the_datas_own_clock():
    times = pd.date_range("2024-03-09", periods=30, freq="2h", tz="America/New_York")
    report, scope = pt.report({"t": times, "y": Y}, "t", "y", degree=3, at="2024-03-10 12:00"), {}
    exec(report.numbers()["formulas"]["python"], scope)
    hours = (pd.Timestamp("2024-03-10 16:00Z") - times[0]).total_seconds() / 3600
    expected = pytest.approx(np.polyval(np.polyfit(2 * np.arange(30), Y, 3), hours))
    assert report.predictions.fit[0] == expected == scope["predict"]("2024-03-10 12:00")
    assert str(report.turning.table.x.dt.tz) == "America/New_York"


def test_unknowns_come_from_a_file_and_go_to_one(run, tmp_path):
    (tmp_path / "u.csv").write_text("Sample;Sag\n=1+1;-0,5\nB;-0,3\nB;-0,32\nC;9\n")
    result = run("--unknowns", "u.csv", "--csv", "answers.csv", "--notebook", "sub/r.ipynb")
    assert result.exit_code == 0, result.output
    assert "B: −0.31 (mean of 2) →" in result.output and "Extrapolated" in result.output
    answers = pd.read_csv("answers.csv")
    assert answers["sample"].tolist() == ["'=1+1", "B", "C"]
    assert answers.extrapolated.tolist() == [False, False, True]
    assert "../u.csv" in (tmp_path / "sub/r.ipynb").read_text()
    assert "is the data file" in run("--unknowns", "u.csv", "--csv", "u.csv").output
    assert "decimal mark was taken to be a comma" in (tmp_path / "report.html").read_text()


def test_the_models_options_survive_the_command(run, tmp_path):
    options = "--x-scale load=sqrt --noise ar1 --keep-outlier --degree 3 --json n.json"
    assert run(*options.split()).exit_code == 0
    numbers = json.loads((tmp_path / "n.json").read_text())
    assert (numbers["labels"][1], numbers["model"]["noise"], numbers["n"]) == (
        "sqrt(Load)",
        "ar1",
        29,
    )
    again = pt.report("it's.csv", **numbers["options"])
    assert "--x-scale load=sqrt --noise ar1 --keep-outlier" in command(again)


def test_reports_pickle_and_run_in_threads(run):
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda _: pt.report("it's.csv", "load", "sag", at=0.5), range(4)))
    assert warnings.filters == filters
    assert {repr(pickle.loads(pickle.dumps(report))) for report in reports} == {repr(reports[0])}


def test_a_curve_with_no_formula_is_tabled_at_round_values():
    year = np.arange(1871, 1971)
    flow = 10.0 * (year < 1899) + np.random.default_rng(0).normal(size=100)
    report = pt.report({"year": year, "flow": flow}, "year", "flow")
    rows = np.array(re.findall(r"^(\d{4}\.\d+)\t(-?[\d.]+)", report.html(), re.MULTILINE), float)
    assert len(rows) == 41 and not (rows[:, 0] % 1).any()
    away = abs(rows[:, 0] - 1898.5) > 1
    assert rows[away, 1] == pytest.approx(10.0 * (rows[away, 0] < 1899), abs=0.5)


@pytest.mark.parametrize("words", [("no", "Yes"), ("Day 10", "day 2")])
def test_a_notebook_of_format_1_predicts_for_the_word_that_it_coded(words):
    codes = np.arange(30) % 2
    table = pd.DataFrame({"t": T, "c": np.take(words, codes), "y": T + 5 * codes + NOISE / 50})
    options = {"x": ["t", "c"], "y": "y", "terms": ((0, 0), (1, 0), (0, 1))}
    report = pt.report(table, at={"t": [0.5, 0.5], "c": [1.0, 0.0]}, **options)
    assert report.predictions.fit.tolist() == pytest.approx([5.5, 0.5], abs=0.02)
    with pytest.raises(pt.PolyteachError, match="no level '1'"):
        pt.report(table, at="t=0.5, c=1", **options)
