"""A real Chromium, with the network off for exported pages, and a real JupyterLab on loopback."""

import os

import pytest

from tests.browser.driving import READY_PAGE, JupyterLab, chromium_path, watch


@pytest.fixture(scope="session")
def browser():
    path = chromium_path()
    if not path:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("no Chromium: put it on PATH, or set POLYTEACH_CHROMIUM to the program")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def load(browser):
    """How the browser loads a file. Another browser's tests override this."""

    def in_chromium(path, **options):
        page = watch(browser.new_context(offline=True, **options).new_page())
        page.goto(path.as_uri())
        return page

    return in_chromium


@pytest.fixture
def open_page(load):
    """`open_page(path, **context_options)` opens an HTML file with the network off.

    The page's `requests` and `errors` lists must still be empty when the test ends.
    """
    pages = []

    def open_file(path, **options):
        options = {"viewport": {"width": 1280, "height": 900}, **options}
        pages.append(page := load(path.resolve(), **options))
        if options.get("java_script_enabled", True):
            page.wait_for_function(READY_PAGE)
        return page

    yield open_file
    for page in pages:
        page.context.close()
    assert [problem for page in pages for problem in page.requests + page.errors] == []


@pytest.fixture(scope="session")
def lab_server(browser, tmp_path_factory):
    with JupyterLab(tmp_path_factory.mktemp("lab"), browser) as server:
        yield server


@pytest.fixture
def lab(lab_server):
    """JupyterLab serving `lab.folder`: `page = lab.open(name)`, then `lab.run_all(page)`."""
    yield lab_server
    lab_server.close_notebooks()
