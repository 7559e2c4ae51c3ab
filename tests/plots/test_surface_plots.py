import numpy as np
import pandas as pd

import polyteach as pt

PLANT = pt.datasets.stackloss()
SURFACE = pt.surface(["airflow", "temperature", "acid"], "loss", data=PLANT)


def test_contours_and_slices_name_what_is_held():
    assert SURFACE.plot(x="acid").get_title("left") == "At temperature = 20"
    ax = SURFACE.plot(kind="slices", along="acid", by="airflow")
    expected = SURFACE.fit.predict(
        {"airflow": 50, "temperature": 20, "acid": ax.lines[0].get_xdata()}
    )
    np.testing.assert_allclose(ax.lines[0].get_ydata(), expected)
    assert "Beyond the data" in [text.get_text() for text in ax.get_legend().texts]


def test_hover_has_each_rows_own_values_while_it_is_drawn_at_its_residual():
    points, fit = SURFACE.plot(kind="3d").data[1], SURFACE.fit
    np.testing.assert_allclose(points.customdata, np.c_[PLANT.loss, fit.fitted, fit.residuals])
    np.testing.assert_allclose(points.z - fit.predict(PLANT.assign(acid=87)), fit.residuals)


def test_names_stay_text_and_dates_stay_dates():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(PLANT.acid, "D")
    surface = pt.surface({"<b>$\\x$ %{z}": PLANT.airflow, "day": days}, PLANT.loss)
    surface.plot().figure.canvas.draw()
    view = surface.plot(kind="3d")
    assert view.layout.scene.xaxis.title.text == "<\u200bb>$\\x$ %{z}"
    points = view.data[1]
    assert points.hovertemplate.startswith("&lt;b&gt;&#36;\\x&#36; &#37;{z}: ")
    assert pd.Timestamp(points.y[0]) == days[0]


def test_elimination_plots_show_their_tables():
    result = pt.eliminate(SURFACE.fit)
    np.testing.assert_array_equal(result.plot().lines[0].get_xdata(), result.table.adj_r2)
    assert result.steps[0].plot().patches[0].get_width() == result.steps[0].pvalue
    inclusion = result.bootstrap(20)
    assert sorted(bar.get_width() for bar in inclusion.plot().patches) == sorted(inclusion.rates)
    assert pt.term_counts(2, 4).plot().lines[1].get_ydata().tolist() == [3, 6, 10, 15]
