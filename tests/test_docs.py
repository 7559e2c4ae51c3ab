"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import re
from pathlib import Path

import pytest

from docs import write_api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def anchors(page):
    return map(write_api.anchor, re.findall(r"^#+ (.*)", page.read_text(), re.M))


def test_the_readme_lists_every_page():
    listed = PAGES[0].read_text() + (ROOT / "docs/methods.md").read_text()
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in listed] == []


def test_the_api_reference_is_current():
    assert write_api.PAGE.read_text() == write_api.reference(), "run python -m docs.write_api"
