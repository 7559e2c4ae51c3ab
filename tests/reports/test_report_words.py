"""The words follow the numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import polyteach as pt
from polyteach.reports.sections.coefficients import coefficients_section
from tests.nist import read_set

X = np.linspace(0, 10, 120)


def noise(n=120, seed=1):
    return np.random.default_rng(seed).normal(size=n)


def on(x, y, **options):
    return pt.report({"x": x, "y": y}, "x", "y", **options)


def check(report, name):
    return next(check for check in report.checks if check.name == name)


@pytest.mark.parametrize(
    ("y", "options", "verdict", "headline"),
    [
        (2 * X + noise(), {}, "clear", "y rises with x in a straight line."),
        (noise() - X * X, {}, "clear", "y falls with x"),
        (noise() - (X - 6) ** 2, {}, "clear", "y rises to a peak and then falls"),
        (X / 6 + noise(), {}, "clear", "amid wide scatter"),
        (noise(), {}, "none", "No clear relationship"),
        (noise(), {"degree": 3}, "none", "No clear relationship"),
        ((X > 5) + noise() / 20, {}, "clear", "y steps up between x = 4.958 and 5.042."),
        (np.sin(2 * X) + noise() / 9, {}, "clear", "y rises and falls with x"),
        (10 * (1 - np.exp(-X / 2)) + noise() / 3, {}, "clear", "y rises and levels off with x."),
        (2 ** (X / 2) * (1 + noise() / 20), {}, "clear", "y rises with x, exponentially."),
        ((X + noise() * 2 > 5).astype(int), {}, "clear", "The chance of y rises with x"),
        ((X - 5) ** 2 + noise(), {"degree": 1}, "poor", "asked for fits these data badly"),
        (0.1 * X**3 + 1, {}, "exact", "y rises with x"),
        (0 * X + 0.1, {}, "constant", "y does not vary."),
    ],
)
def test_the_headline(y, options, verdict, headline):
    report = on(X, y, **options)
    assert report.verdict == verdict
    assert headline in report.finding.headline


def test_pure_noise_seldom_gives_a_finding_or_an_alarm():
    reports = [on(X[:40], noise(40, seed)) for seed in range(100)]
    # At a true rate of 5%, more than 12 in 100 has a chance of 0.15%.
    assert sum(report.verdict != "none" for report in reports) <= 12
    assert sum(any(c.status == "concern" for c in r.checks) for r in reports) <= 12
    assert all(report.fit.degree == 0 for report in reports if report.verdict == "none")


def test_many_rows_detect_what_does_not_matter():
    x = np.random.default_rng(0).uniform(size=100_000)
    report = on(x, 0.1 * x + (1 + 0.1 * x) * noise(len(x)))
    assert (report.verdict, report.finding.cautions) == ("slight", [])


def test_five_rows_give_no_clean_bill_of_health():
    report = on([1, 2, 4, 5, 6], [0.52, 1.25, 2.1, 2.9, 3.2])
    assert {check.status for check in report.checks} == {"untested"}
    assert "only 5 rows" in report.finding.cautions[0]


def test_dependence_is_judged_by_the_order_of_the_rows():
    errors = noise(400)
    for i in range(1, 400):
        errors[i] += 0.5 * errors[i - 1]
    x = np.arange(400.0)
    drifting = check(on(x, x + errors, noise="equal", degree=1), "Serial dependence")
    modelled = on(x, x + errors)
    assert (modelled.model.chosen["noise"], modelled.finding.cautions) == ("ar1", [])
    assert drifting.status == "concern"
    rho = np.corrcoef(errors[1:], errors[:-1])[0, 1]
    assert drifting.numbers["widening"] ** 2 == pytest.approx((1 + rho) / (1 - rho), rel=0.02)
    assert check(on(x, x + errors, errors="HAC", lags=20), "Serial dependence").status == "minor"

    table = pd.DataFrame({"x": pd.date_range("2020", periods=400), "y": x + errors})
    shuffled = pt.report(table.sample(frac=1, random_state=0), "x", "y", noise="equal", degree=1)
    assert check(shuffled, "Serial dependence").numbers == pytest.approx(drifting.numbers)
    by_y = pd.DataFrame({"x": X, "y": X + 3 * noise()}).sort_values("y")
    assert "sorted by y" in check(pt.report(by_y, "x", "y"), "Serial dependence").text


def test_repeats_show_lack_of_fit_and_copies_are_noticed():
    x = np.repeat(np.arange(12.0), 4)
    shared = on(x, 9 * x + np.repeat(noise(12), 4) + noise(48) / 9, degree=1)
    assert check(shared, "Lack of fit").status == "concern"
    assert "copies" in on(np.tile(X, 2), np.tile(X + noise(), 2)).finding.cautions[0]


def test_a_choice_at_the_limit_is_said():
    assert "highest that was tried" in on(X, (X - 5) ** 3 + noise(), max_degree=3).summary


def test_a_far_row_does_not_buy_a_wild_curve():
    report = pt.report(pt.datasets.engel(), "income", "food")
    assert report.finding.headline.startswith("food rises with income")
    assert report.fit.degree <= 2 and not report.is_plain


def test_bundled_data():
    co2 = pt.report(pt.datasets.co2(), "date", "co2")
    assert co2.finding.headline == "co2 rises with date, around a yearly cycle."
    assert "per year (95% interval 1.2" in co2.summary and "highest in May" in co2.summary
    plant = pt.report(
        pt.datasets.stackloss(), ["airflow", "temperature", "acid"], "loss", at=[80, 17, 72]
    )
    assert plant.finding.headline == "loss varies with airflow and temperature."
    assert plant.predictions.extrapolated[0]


@pytest.mark.parametrize(("name", "options"), [("Pontius", {}), ("Filip", {"degree": 10})])
def test_nist(reference_data, name, options):
    nist = read_set(reference_data, name)
    numbers = on(nist.x, nist.y, **options).numbers()
    assert numbers["verdict"] == "clear"
    assert numbers["coef"] == pytest.approx(nist.coef, rel=1e-12, abs=0)
    assert numbers["stderr"] == pytest.approx(nist.stderr, rel=1e-10, abs=0)
    assert on(nist.x, nist.y).fit.degree >= len(nist.coef) - 1


def test_words_are_groups_and_keep_their_names():
    treated = np.arange(120) % 3 == 0
    words = np.where(treated, "Yes", "no").astype(object)
    words[3], words[4] = "yes ", None
    table = pd.DataFrame({"x": X, "treated": words, "y": X + 4 * treated + noise()})
    report = pt.report(table, ["x", "treated"], "y", degree=1, at=["2,YES", "2,no"])
    design = np.column_stack([X**0, treated, X])
    expected = np.linalg.lstsq(np.delete(design, 4, 0), np.delete(table.y, 4))[0]
    assert report.fit.coef.to_numpy() == pytest.approx(expected)
    assert report.fit.predict(table.dropna()) == pytest.approx(report.fit.fitted)
    assert -np.diff(report.predictions.fit) == pytest.approx(expected[1])
    assert "treated = Yes less no" in report.finding.account
    each = pt.report(table, ["x", "treated"], "y", at=2).predictions["at"].tolist()
    assert each == [{"x": 2, "treated": "no"}, {"x": 2, "treated": "Yes"}]
    with pytest.raises(pt.PolyteachError, match="no level 'maybe'"):
        pt.report(table, "treated", "y", at="maybe")
    with pytest.raises(pt.PolyteachError, match="Only a predictor"):
        on(X, list("abc") * 40)


def test_two_groups_get_the_t_test():
    group = np.arange(20) % 2
    y = noise(20) + 1.5 * group
    expected = stats.ttest_ind(y[group == 0], y[group == 1]).pvalue
    report = on(np.array(["a", "b"])[group], y)
    assert report.numbers()["relationship_pvalue"] == pytest.approx(expected)
    assert "y is higher where x is b than where it is a" in report.summary


def test_the_printed_equation_says_what_dates_are_counted_in():
    report = on(pd.date_range("2024-03-01", periods=120), X + noise())
    assert repr(report).endswith("Here x is in days since 2024-03-01.")


def test_ripples_in_the_tails_of_a_peak_are_not_named():
    for seed in range(5):
        report = on(X, 10 * np.exp(-((X - 5) ** 2) / 2) + 0.3 * noise(seed=seed))
        assert "rises to a peak and then falls" in report.finding.headline


def test_a_narrow_peak_is_not_called_a_slip():
    x = np.linspace(0, 10, 12)
    report = on(x, 10 * np.exp(-((x - 4.6) ** 2) / 0.8) + noise(12) / 10)
    assert "peak" in report.finding.headline and not report.model.set_aside


def test_exponential_growth_is_named_but_a_cubic_is_not():
    assert "doubles for every 2.0 in x" in on(X, 2 ** (X / 2) * (1 + noise() / 50)).summary
    assert "exponential" not in on(X, 50 + X**3 + noise()).summary


@pytest.mark.parametrize("row", [0, 11])
def test_a_gross_error_is_set_aside_in_plain_view(row):
    x = np.arange(1.0, 13)
    y = (2 + 3 * x + noise(12) / 2) * np.where(np.arange(12) == row, 10, 1)
    report, kept = on(x, y), on(x, y, keep_outlier=True, degree=1)
    assert report.fit.coef.tolist() == pytest.approx(
        np.polyfit(np.delete(x, row), np.delete(y, row), 1)[::-1]
    )
    assert report.finding.cautions[0].startswith(f"Row {row} was set aside")
    assert "With the row" in report.html()
    assert kept.fit.n == 12 and kept.finding.cautions[0].startswith(f"Row {row} was kept")


def test_a_saturating_curve_is_read_between_its_dilutions():
    x = np.repeat(0.25 * 2.0 ** np.arange(7), 2)
    report = on(x, 2 * x / (3 + x) + 0.005 * noise(14), at=[12, 40], calibrate=1.55)
    assert report.predictions.fit[0] == pytest.approx(1.6, abs=0.015)
    assert report.calibration.table.x[0] == pytest.approx(10.33, abs=0.4)
    assert report.predictions.extrapolated[1] and report.numbers()["turning_points"] == []


def test_an_experiment_states_its_interaction():
    t = pd.DataFrame([(-1, -1), (1, -1), (-1, 1), (1, 1)] * 2 + [(0, 0)] * 3, columns=["a", "b"])
    report = pt.report(t.assign(y=50 + t.a + t.b + 8 * t.a * t.b + noise(11) / 20), ["a", "b"], "y")
    assert report.finding.headline == "Within the region tested, y is highest at a = 1 and b = 1."
    assert "a and b interact" in report.finding.account
    effects = {row["effect"]: row["estimate"] for row in report.numbers()["effects"]}
    assert effects == pytest.approx({"a": 2, "b": 2, "a × b": 16}, abs=0.15)


def test_a_small_mean_is_not_rounded_to_zero():
    y = noise(30)
    assert "The mean of y is 0.0004 (" in on(X[:30], y - y.mean() + 0.0004).finding.account


def test_predictors_that_move_together_are_named():
    table = {"a": X, "b": X + noise(seed=2) / 5, "c": noise(seed=3), "y": X + noise()}
    page = "".join(coefficients_section(pt.report(table, ["a", "b", "c"], "y")))
    assert "largely determine a and b (" in page


def test_each_group_gets_its_own_peak():
    group = np.arange(120) % 2
    table = {"x": X, "g": np.array(["no", "yes"])[group], "y": 9 - (X - 4 - 2 * group) ** 2}
    report = pt.report(table, ["g", "x"], "y")
    assert "For g = no, the curve is highest, at 9, where x is 4." in report.summary
    assert "For g = yes, the curve is highest, at 9, where x is 6." in report.summary
    assert report.turning.table.g.tolist() == ["no", "yes"]


def test_a_table_of_durations_names_their_unit():
    x = np.linspace(0, 10, 30)
    report = on(pd.to_timedelta(x, "h"), np.tanh(x - 5) + noise(30) / 50)
    assert "x (hours)\ty" in report.html()
