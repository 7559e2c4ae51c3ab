"""What `choose_model` concludes where the truth is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import polyteach as pt

X = np.linspace(0, 10, 30)
STANDARDS = np.repeat([1.0, 2, 5, 10, 20, 50, 100], 3)


def noise(count=30, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def serial(count, rho, seed):
    values = noise(count, seed)
    for i in range(1, count):
        values[i] = rho * values[i - 1] + np.sqrt(1 - rho**2) * values[i]
    return values


def holds(estimate, truth):
    return estimate.lower <= truth <= estimate.upper


def test_a_plain_polynomial_stays_plain_and_its_formula_gives_the_predictions():
    y = 80 - (X - 6) ** 2 + noise()
    choice = pt.choose_model(X, y)
    assert (choice.kind, choice.chosen["noise"], choice.set_aside) == ("polynomial", "equal", ())
    np.testing.assert_allclose(choice.fit.coef, np.polyfit(X, y, 2)[::-1])
    np.testing.assert_allclose(choice.predict([3, 12]), np.polyval(np.polyfit(X, y, 2), [3, 12]))
    (shape,) = choice.shapes
    assert shape.moves == ("rises", "falls")
    assert holds(shape.turns[0].x, 6)
    assert holds(shape.rate, 2)
    assert not choice.withheld([12]).any()


def test_saturation_is_read_between_dilutions_and_not_beyond_them():
    x = np.repeat(0.25 * 2.0 ** np.arange(7), 2)
    choice = pt.choose_model(x, 2 * x / (3 + x) + np.tile([0.005, -0.005], 7))
    assert choice.predict([12]) == pytest.approx(1.6, abs=0.005)
    assert pt.calibrate(choice, 1.55).table.x[0] == pytest.approx(10.33, abs=0.15)
    assert choice.shapes[0].moves == ("rises", "level")
    assert choice.withheld([12, 30]).tolist() == [False, True]


def test_proportional_noise_gives_intervals_in_proportion():
    choice = pt.choose_model(STANDARDS, (1 + 2 * STANDARDS) * (1 + 0.03 * noise(21)))
    band = choice.interval([1, 100], "prediction")
    assert choice.chosen["degree"] == 1
    np.testing.assert_allclose((band.upper - band.lower) / band.fit, 2 * 1.96 * 0.03, rtol=0.4)
    mean_of_four = choice.interval([100], "prediction", repeats=4)
    assert mean_of_four.upper[0] < band.upper[1]


@pytest.mark.parametrize(
    ("truth", "kind", "rate"),
    [(np.exp(0.5 * (X + 1)), "percent", 100 * np.expm1(0.5)), (3 * (X + 1) ** 2.5, "power", 2.5)],
)
def test_growth_and_power_laws_are_straight_on_log_scales(truth, kind, rate):
    choice = pt.choose_model(X + 1, truth * np.exp(0.1 * noise()))
    assert (choice.chosen["degree"], choice.chosen["y_scale"]) == (1, "log")
    assert choice.shapes[0].rate.kind == kind
    assert choice.shapes[0].rate.value == pytest.approx(rate, rel=0.05)


def test_serial_noise_is_seldom_taken_for_a_trend():
    claims = [pt.choose_model(np.arange(80), serial(80, 0.7, seed)).related for seed in range(15)]
    assert sum(claims) <= 1


def test_a_plateau_is_never_given_a_peak():
    for seed in range(10):
        choice = pt.choose_model(2 * X, 10 * (1 - np.exp(-X / 2)) + 0.5 * noise(seed=seed))
        assert choice.shapes[0].moves == ("rises", "level")


@pytest.mark.parametrize("row", [0, 11])
def test_a_mistyped_end_is_set_aside_unless_it_is_to_be_kept(row):
    table = pd.DataFrame({"x": np.arange(12.0)}, index=np.arange(2, 14))
    table["y"] = (5 + 2 * table.x + 0.3 * noise(12)) * np.where(table.x == row, 10, 1)
    choice = pt.choose_model("x", "y", data=table)
    assert (choice.set_aside[0].row, choice.fit.degree, choice.with_outlier.n) == (row + 2, 1, 12)
    assert holds(choice.set_aside[0], 5 + 2 * row)
    kept = pt.choose_model("x", "y", data=table, keep_outlier=True)
    assert (kept.set_aside, kept.suspects[0].row, kept.fit.n) == ((), row + 2, 12)


def test_a_step_is_placed_with_its_levels():
    step = pt.choose_model(X, 10 + 3 * (X > 4) + 0.3 * noise()).step
    assert holds(step.place, 4)
    assert (step.before.value, step.after.value) == pytest.approx((10, 13), abs=0.2)


def test_yes_and_no_get_the_logistic_curve():
    x = np.linspace(0, 10, 80)
    y = (x + 2 * noise(80) > 5).astype(int)
    choice = pt.choose_model(x, np.where(y, "yes", "no"))
    expected = sm.Logit(y, sm.add_constant(x)).fit(disp=0).params
    np.testing.assert_allclose(choice.fit.coef, expected, rtol=1e-6)
    band = choice.interval([-20, 5, 30])
    assert 0 <= band.lower.min() <= band.upper.max() <= 1


def test_separated_outcomes_get_predictions_but_no_slope():
    choice = pt.choose_model(X, (X > 5).astype(int))
    assert choice.separated
    assert choice.related
    low, high = choice.predict([0, 10])
    assert low < 0.05 < 0.95 < high
    assert choice.interval([2]).upper[0] < 0.4
    assert pt.calibrate(choice, 0.5).table.x[0] == pytest.approx(5, abs=0.3)


def test_counts_are_seen_to_be_counts():
    choice = pt.choose_model(X, np.random.default_rng(0).poisson(np.exp(0.3 * X)))
    assert choice.chosen["family"] == "poisson"
    assert holds(choice.shapes[0].rate, 100 * np.expm1(0.3))


@pytest.mark.parametrize(
    ("shift", "tilt", "curves"), [(0, 0, "one"), (4, 0, "parallel"), (0, 1, "separate")]
)
def test_groups_get_the_structure_that_they_have(shift, tilt, curves):
    second = np.arange(30) % 2
    table = {"x": X, "g": np.where(second, "b", "a")}
    table["y"] = X + second * (shift + tilt * X) + 0.4 * noise()
    choice = pt.choose_model(["x", "g"], "y", data=table)
    assert choice.chosen["curves"] == curves
    assert choice.predict({"x": [10], "g": ["b"]}) == pytest.approx(10 + shift + 10 * tilt, abs=0.6)


def test_codes_become_groups_and_an_unnamed_subject_is_found():
    table = pd.DataFrame({"time": np.tile(np.arange(0.0, 16, 2), 12), "rat": np.arange(96) // 8})
    table["diet"] = table.rat % 3 + 1
    slopes = table.diet.map({1: 2.0, 2: 3.5, 3: 1.0})
    table["y"] = 50 + slopes * table.time + 4 * noise(12, 1)[table.rat] + noise(96)
    choice = pt.choose_model(["time", "diet"], "y", data=table)
    assert (choice.codes, choice.chosen["subject"]) == (("diet",), "rat")
    assert [shape.rate.value for shape in choice.shapes] == pytest.approx([2, 3.5, 1], abs=0.15)


def test_a_yearly_cycle_is_found_and_left_out_of_the_trend():
    dates = pd.date_range("2015-01-01", periods=60, freq="MS")
    years = np.asarray((dates - dates[0]).days / 365.2425)
    choice = pt.choose_model(dates, 2 * years + 5 * np.sin(2 * np.pi * years) + 0.3 * noise(60))
    assert (choice.chosen["season"], choice.shapes[0].moves) == (1, ("rises",))
    assert 365.2425 * choice.shapes[0].rate.value == pytest.approx(2, abs=0.1)


def test_an_interaction_survives_aliased_squares():
    table = pd.DataFrame({"a": [-1, 1, -1, 1, 0] * 2, "b": [-1, -1, 1, 1, 0] * 2})
    y = 50 + table.a + table.b + 8 * table.a * table.b + 0.2 * noise(10)
    assert pt.choose_model(table, y).fit.coef["a*b"] == pytest.approx(8, abs=0.3)


@pytest.mark.parametrize(
    ("y", "degree"), [(0 * X, 0), (0 * X + 3, 0), (1 + X, 1), ((X - 3) ** 7, 7), (2**X, 1)]
)
def test_exact_data_come_out_exact(y, degree):
    choice = pt.choose_model(X, y)
    assert (choice.exact, choice.fit.degree, choice.related) == (True, degree, degree > 0)


def test_a_given_degree_is_that_polynomial_with_its_own_intervals():
    y = np.exp(0.4 * X) + 0.3 * noise()
    choice, fit = pt.choose_model(X, y, degree=1, level=0.9), pt.fit(X, y, 1)
    pd.testing.assert_frame_equal(
        choice.interval([2], "prediction"), fit.interval([2], "prediction")
    )
    assert choice.shapes[0].rate[2:] == pytest.approx(tuple(fit.conf_int(0.9).iloc[1]))
    assert not choice.adequate
    assert pt.choose_model(X, y, degree=5).adequate


def test_weights_robust_errors_and_a_highest_degree_are_honoured():
    y, weights = X**3 / 20 + noise(), np.linspace(1, 3, 30)
    weighted = pt.choose_model(X, y, weights=weights, x_scale="linear")
    expected = np.polyfit(X, y, weighted.fit.degree, w=np.sqrt(weights))[::-1]
    np.testing.assert_allclose(weighted.fit.coef, expected)
    robust = pt.choose_model(X, y, errors="HC3", max_degree=2)
    assert (robust.fit.errors, robust.fit.degree) == ("HC3", 2)
    pd.testing.assert_frame_equal(robust.interval([5]), robust.fit.interval([5]))


def test_many_rows_show_a_bend_and_a_typo_that_a_sample_would_miss():
    x = np.random.default_rng(1).uniform(0, 10, 60_000)
    y = x + 0.004 * x**2 + noise(60_000)
    y[77] = -9
    choice = pt.choose_model(x, y)
    assert (choice.fit.degree, choice.set_aside[0].row, choice.fit.n) == (2, 77, 59_999)


def test_a_choice_pickles_with_its_average():
    choice = pt.choose_model(X, np.tanh(X - 5) + 0.02 * noise())
    again = pickle.loads(pickle.dumps(choice))
    pd.testing.assert_frame_equal(
        again.interval([3], "prediction"), choice.interval([3], "prediction")
    )


def test_too_few_rows_are_refused():
    with pytest.raises(pt.PolyteachError, match="at least 3 rows"):
        pt.choose_model([1, 2], [3, 5])


def test_two_factors_may_interact():
    table = pd.DataFrame({"a": ["low", "high"] * 4, "b": ["A", "A", "B", "B"] * 2})
    y = 5 + 3 * ((table.a == "high") & (table.b == "B")) + np.repeat([0.2, -0.2], 4)
    choice = pt.choose_model(table, y)
    assert choice.related
    np.testing.assert_allclose(choice.predict(table[:4]), [5, 5, 5, 8])


def test_a_reading_near_zero_does_not_blow_up_the_interval():
    y = [0.09, 6.1, 7.1, 7.4, 10.5, 10.5, 11.8, 6.6, 9.5, 9.6, 12.4, 9.3, 12.2, 10.9, 11.1]
    assert pt.choose_model(np.linspace(0, 10, 15), y).interval([0], "prediction").upper[0] < 15


def test_a_row_that_a_given_polynomial_needs_is_kept():
    x = np.linspace(0, 1, 29)
    y = np.sin(3 * x) + noise(29) / 100 + (np.arange(29) == 12)
    choice = pt.choose_model(x, y, degree=27)
    assert (choice.fit.n, choice.fit.df_resid) == (29, 1)


def test_a_rival_in_log_x_has_no_say_at_zero():
    x = np.linspace(1, 10, 14)
    for seed in range(8):
        band = pt.choose_model(x, 30 + x + noise(14, seed)).interval([0], "prediction")
        assert 15 < band.lower[0] < band.upper[0] < 45


@pytest.mark.parametrize("row", [0, 5, 11])
def test_no_named_curve_bends_to_one_mistyped_row(row):
    x = np.arange(1.0, 13)
    y = (2 + 3 * x + noise(12) / 2) * np.where(np.arange(12) == row, 10, 1)
    choice = pt.choose_model(x, y)
    assert (choice.set_aside[0].row, choice.kind, choice.fit.degree) == (row, "polynomial", 1)


def test_a_mistyped_x_is_set_aside_but_a_late_reading_on_a_plateau_is_not():
    x = np.append(X[:-1], 100)
    assert pt.choose_model(x, 20 + X + noise() / 2).set_aside[0].row == 29
    assert pt.choose_model(x, 20 + x + noise() / 2).set_aside == ()
    assert pt.choose_model(x, 10 * (1 - np.exp(-x / 8)) + noise() / 10).set_aside == ()


@pytest.mark.parametrize(
    "truth",
    [
        lambda x: x / 5 + 4 * np.exp(-((x - 4) ** 2) / 2),
        lambda x: 9 - 5 / (1 + (x - 4.5) ** 2),
        lambda x: x + 2.5 * np.maximum(x - 6, 0),
        lambda x: 5 * np.exp(-2 * (x - 3) ** 2) + 2 * np.exp(-2 * (x - 7) ** 2),
    ],
    ids=["peak on a slope", "Lorentzian", "corner", "two peaks"],
)
def test_sharp_features_get_intervals_near_the_true_ones(truth):
    x, new = np.linspace(0, 10, 40), np.linspace(0.1, 9.9, 23)
    band = pt.choose_model(x, truth(x) + noise(40) / 20).interval(new, "prediction")
    assert (band.lower < truth(new)).all() and (truth(new) < band.upper).all()
    assert np.mean(band.upper - band.lower) < 1.6 * 3.92 / 20


def test_noise_that_swells_in_the_middle_gets_intervals_that_do():
    x = np.linspace(0, 10, 200)
    y = 2 * x + (0.2 + np.sin(np.pi * x / 10) ** 2) * noise(200)
    band = pt.choose_model(x, y).interval([0.5, 5, 9.5], "prediction")
    np.testing.assert_allclose((band.upper - band.lower) / 3.92, [0.224, 1.2, 0.224], rtol=0.3)


def test_drift_down_unsorted_rows_widens_the_errors_and_leaves_the_line():
    x = serial(500, 0.8, 1)
    y = 5 + 2 * x + serial(500, 0.8, 2)
    choice = pt.choose_model(x, y, x_scale="linear", y_scale="linear")
    lags = {"maxlags": choice.fit.lags, "use_correction": True}
    peer = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HAC", cov_kwds=lags)
    np.testing.assert_allclose([choice.fit.coef, choice.fit.stderr], [peer.params, peer.bse])
    assert choice.fit.stderr.iloc[1] > 1.3 * sm.OLS(y, sm.add_constant(x)).fit().bse[1]


def test_a_few_runs_in_duplicate_are_found_to_be_subjects():
    run, x = np.repeat(np.arange(5), 12), np.tile(np.repeat(np.arange(6.0), 2), 5)
    table = pd.DataFrame({"run": run, "x": x, "y": x + noise(5)[run] * 2 + noise(60) / 5})
    assert pt.choose_model("x", "y", data=table).chosen["subject"] == "run"


def test_a_logistic_line_keeps_x_on_its_own_scale_unless_that_is_beaten():
    x = np.linspace(10, 17, 25)
    share = np.round(40 / (1 + np.exp(21 - 1.6 * x)))
    table = pd.DataFrame({"x": x, "y": share, "n": 40})
    assert pt.choose_model("x", "y", data=table, trials="n").chosen["x_scale"] == "linear"


@pytest.mark.parametrize(("rows", "columns"), [(60, 30), (200, 80)])
def test_many_predictors_do_not_make_equal_noise_look_unequal(rows, columns):
    x = noise((rows, columns), 1)
    assert pt.choose_model(x, x[:, :3].sum(axis=1) + noise(rows)).evidence["noise"]["equal"] > 0.8


@pytest.mark.parametrize(("values", "own"), [(30, 0.05), (300, 0.0)])
def test_repeats_that_share_their_error_do_not_narrow_the_intervals(values, own):
    x = np.repeat(np.linspace(0, 10, values), 5)
    y = 20 + x + np.repeat(noise(values), 5) + own * noise(len(x), 1)
    band = pt.choose_model(x, y).interval([5.01], "prediction")
    assert (band.upper - band.lower)[0] / 3.92 == pytest.approx(noise(values).std(), rel=0.25)


def test_counts_that_are_mostly_zero_get_intervals_that_hold_zero():
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 400)
    y = rng.poisson(20 * np.exp(x / 10) * rng.gamma(0.2, 5, 400))
    band = pt.choose_model(x, y).interval(x, "prediction")
    assert np.mean((band.lower <= y) & (y <= band.upper)) > 0.93


def test_a_column_that_only_sorts_unrelated_rows_is_no_subject():
    rooms = np.random.default_rng(0).integers(1, 7, 120)
    table = pd.DataFrame({"rooms": rooms, "x": noise(120), "y": 5 * rooms + noise(120, 1)})
    assert pt.choose_model("x", "y", data=table).chosen["subject"] is None


def test_age_bands_are_groups():
    table = pd.DataFrame({"age": ["18-24", "25-64", "65+"] * 10, "x": X})
    choice = pt.choose_model(table, X + np.tile([0, 4, 9], 10) + noise() / 2)
    assert choice.data.predictors[0].levels == ("18-24", "25-64", "65+")


@pytest.mark.parametrize("rows", [[0, 7], [2, 29], [11, 13], [4, 15, 22]])
def test_several_mistyped_rows_do_not_mask_each_other(rows):
    y = (10 + 2 * X + noise() / 2) * np.where(np.isin(np.arange(30), rows), 10, 1)
    choice = pt.choose_model(X, y, noise="equal")
    assert [error.row for error in choice.set_aside] == rows
    np.testing.assert_allclose(
        choice.fit.coef, np.polyfit(np.delete(X, rows), np.delete(y, rows), 1)[::-1]
    )


def test_a_smoother_answers_between_dilutions_where_the_nearest_polynomial_swings():
    x = np.repeat([0, *0.1 * 3.0 ** np.arange(7)], 12)
    choice = pt.choose_model(x, 0.1 + 2 * x / (3 + x) + noise(96) / 100)
    band = choice.interval([50], "prediction")
    assert choice.kind == "smoother" and not choice.withheld([50])[0] and not band.extrapolated[0]
    assert band.lower[0] < 0.1 + 100 / 53 < band.upper[0]


def test_a_mistyped_x_is_set_aside_among_many_rows():
    x = np.linspace(0, 10, 1000)
    found = pt.choose_model(np.append(x[:-1], 100), 20 + x + noise(1000) / 2)
    assert [error.row for error in found.set_aside] == [999]


@pytest.mark.parametrize("seed", range(4))
def test_unequal_noise_does_not_dip_between_standards(seed):
    x = np.repeat([0.0, 1, 3, 10, 30, 100, 300], 140)
    y = 2 * x + np.hypot(0.6, 0.1 * x) * noise(980, seed)
    band = pt.choose_model(x, y).interval([200], "prediction")
    assert (band.upper - band.lower)[0] / 3.92 == pytest.approx(20, rel=0.2)


def test_counts_that_happen_to_repeat_are_not_taken_for_precise():
    x = [1, 1, 2, 2, 3, 4, 5, 5, 6, 6, 7, 8, 9, 9, 10, 10]
    choice = pt.choose_model(x, [31, 24, 9, 14, 5, 2, 3, 3, 1, 1, 2, 0, 0, 0, 0, 0])
    assert (choice.chosen["family"], choice.suspects) == ("poisson", ())


def test_a_logarithm_is_not_said_to_level_off():
    x = np.arange(1.0, 201)
    choice = pt.choose_model(x, np.log(x) + noise(200) / 3)
    assert (choice.chosen["x_scale"], choice.shapes[0].moves) == ("log", ("rises",))


@pytest.mark.parametrize("seed", range(3))
def test_the_long_tail_of_skewed_noise_is_not_set_aside_but_a_typo_is(seed):
    x = np.linspace(0, 10, 800)
    y = 2 * x - 9 + np.random.default_rng(seed).exponential(size=800)
    assert pt.choose_model(x, y).suspects == ()
    y[700] *= 10
    assert [error.row for error in pt.choose_model(x, y).suspects] == [700]
