import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Polynomial

from polyteach import PolyteachError, datasets


@pytest.mark.parametrize("name", datasets.__all__)
def test_each_set_is_complete_and_fresh(name):
    load = getattr(datasets, name)
    first = load()
    assert first.notna().all(axis=None)
    assert all(column.isidentifier() and column.islower() for column in first)
    first.iloc[0, -1] = -1
    assert load().iloc[0, -1] != -1


@pytest.mark.parametrize(("degree", "millions"), [(2, 343), (8, -531)])
def test_census_forecasts_for_2020(degree, millions):
    past = datasets.census().query("year <= 2000")
    assert round(Polynomial.fit(past.year, past.population, degree)(2020)) == millions


def test_one_engel_household_dominates_a_cubic():
    q, _ = np.linalg.qr(np.vander(datasets.engel().income / 1000, 4))
    assert (q**2).sum(axis=1).max() == pytest.approx(0.995, abs=5e-4)


@pytest.mark.parametrize(("every", "step"), [("month", "MS"), ("year", "YS")])
def test_co2_means_lie_on_an_unbroken_grid(every, step):
    means, weeks = datasets.co2(every), datasets.co2()
    assert list(means.date) == list(pd.date_range("1965-01-01", "2001-12-31", freq=step))
    first = weeks.co2[(weeks.date >= means.date[0]) & (weeks.date < means.date[1])]
    assert means.co2[0] == pytest.approx(first.mean())
    assert means.co2.notna().all()


def test_co2_names_its_periods():
    with pytest.raises(PolyteachError, match="'week', 'month' or 'year'"):
        datasets.co2("day")


def test_stackloss_gives_the_published_plane():
    table = datasets.stackloss()
    design = np.column_stack([np.ones(21), table[["airflow", "temperature", "acid"]]])
    coef = np.linalg.lstsq(design, table.loss)[0]
    assert coef == pytest.approx([-39.9197, 0.7156, 1.2953, -0.1521], abs=1e-4)


def test_longley_is_the_nist_table(reference_data):
    nist = np.loadtxt(reference_data / "nist" / "Longley.dat", skiprows=60)
    assert (datasets.longley().to_numpy() == np.roll(nist, -1, axis=1)).all()


@pytest.mark.parametrize(
    ("load", "printed"),
    [
        (datasets.pakdemirli_cubic, [0.0005, 0.0562, -0.3339, 1.2791]),
        (datasets.pakdemirli_log, [0.0069, 2.5694, -3.2686, 1.6930]),
    ],
)
def test_pakdemirli_sets_give_the_papers_cubics(load, printed):
    scaled = load() / load().max()
    assert np.polyfit(scaled.x, scaled.y, 3)[::-1] == pytest.approx(printed, abs=1e-4)


def test_oil_follows_its_stated_formula():
    oil = datasets.oil(n=20_000)
    noise = oil.price - (46.76 + 2.512e-3 * oil.mendacium**4 + 1.007e-5 * oil.depth**2)
    assert noise.mean() == pytest.approx(0, abs=0.15)
    assert noise.std() == pytest.approx(5.9, abs=0.1)


def test_oil_never_changes():
    # random.Random(0) starts 0.8444218515, 0.7579544029 in every Python.
    assert datasets.oil().loc[0, ["mendacium", "depth"]].tolist() == [10.977, 2273.9]
    assert not datasets.oil(seed=1).equals(datasets.oil())
