"""The whole path in real JupyterLab."""

from tests.browser.driving import KERNEL_IS_IDLE, write_notebook

READY = ".polyteach-explorer[data-ready]"


def moves_the_curve(page):
    explorer = page.locator(READY, has=page.locator(".pt-handle")).first
    curve = explorer.locator("[data-slot] path[style*='--pt-fit']").first
    before = curve.get_attribute("d")
    explorer.get_by_label("Degree", exact=True).press("ArrowRight")
    return curve.get_attribute("d") != before


def export_by_menu(lab, page, name):
    with page.expect_download() as download:
        page.locator(".lm-MenuBar-item", has_text="File").click()
        for item in ("Save and Export Notebook", "polyteach"):
            page.locator(".lm-Menu-item", has_text=item).click()
    download.value.save_as(lab.folder / name)
    return lab.folder / name


def test_the_first_lesson_runs_moves_and_exports(lab, open_page):
    page = lab.open(None)
    page.get_by_role("link", name="01 · Fitting").first.click()
    page.get_by_role("heading", name="01 · Fitting").wait_for()
    page.wait_for_function(KERNEL_IS_IDLE)
    lab.run_all(page)
    assert moves_the_curve(page)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert page.errors == []
    assert moves_the_curve(open_page(export_by_menu(lab, page, "lesson.html")))


def test_the_kernel_and_the_page_stay_in_step_and_a_picture_outlives_them(lab):
    write_notebook(
        lab.folder / "traits.ipynb",
        "import polyteach as pt\nexplorer = pt.explore.fit(range(5), [1, 4, 2, 5, 3])\nexplorer",
        "print('now', explorer.degree, explorer.y[0] > 1)\nexplorer.degree = 0",
    )
    page = lab.open("traits.ipynb", dark=True)
    lab.command(page, "notebook:run-cell")
    assert moves_the_curve(page)
    assert not page.locator("[data-polyteach-still]").is_visible()
    assert (
        page.locator("svg text").first.evaluate("t => getComputedStyle(t).fill")
        == "rgb(227, 231, 235)"
    )
    for key in ("Home", "ArrowUp", "ArrowUp", "ArrowDown", "d", "d", "a"):
        page.locator(".pt-handle").press(key)
    active = page.evaluate("window.jupyterapp.shell.currentWidget.content.activeCellIndex")
    assert (active, page.locator(".jp-CodeCell").count()) == (0, 2)

    page.keyboard.press("Control+s")
    page.locator(".lm-TabBar-tab.jp-mod-dirty").wait_for(state="detached")
    lab.command(page, "notebook:move-cursor-down")
    lab.command(page, "notebook:run-cell")
    assert page.locator(".jp-OutputArea-output pre").inner_text().strip() == "now 2 True"
    page.get_by_text("Degree 0 fits").wait_for()

    lab.command(page, "docmanager:save")
    lab.close_notebooks()
    page = lab.open("traits.ipynb")
    page.locator("[data-polyteach-still] img").wait_for()
    assert page.locator(".jp-CodeCell >> nth=0 >> .jp-OutputArea-child:visible").count() == 1
