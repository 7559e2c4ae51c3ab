"""Exported pages are tested in Chromium, or in the browser that POLYTEACH_BROWSER names."""

import os

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from polyteach.reports.notebook_page import notebook_html
from polyteach.reports.page import write_atomically

OTHER_BROWSER = os.environ.get("POLYTEACH_BROWSER")  # "firefox" or "webkit"


@pytest.fixture
def show(open_page, tmp_path):
    """`show(*parts, **options)` opens a page of Markdown texts, widgets and ready cells."""

    def cell(part):
        if isinstance(part, str | dict):
            return new_markdown_cell(part) if isinstance(part, str) else part
        return new_code_cell(outputs=[new_output("display_data", part._repr_mimebundle_()[0])])

    def page_of(*parts, **options):
        html = notebook_html(new_notebook(cells=list(map(cell, parts))))
        return open_page(write_atomically(tmp_path / "page.html", html), **options)

    return page_of


if OTHER_BROWSER:
    from tests.browser.webdriver import Browser

    @pytest.fixture(scope="session")
    def browsers():
        """By whether the theme is dark."""
        started = {}
        yield started
        for browser in started.values():
            browser.driver.quit()

    @pytest.fixture
    def load(browsers, tmp_path_factory):
        def in_other_browser(path, **options):
            if (dark := options.get("color_scheme") == "dark") not in browsers:
                browsers[dark] = Browser(OTHER_BROWSER, dark, tmp_path_factory.mktemp("frames"))
            return browsers[dark].open(path, **options)

        return in_other_browser
