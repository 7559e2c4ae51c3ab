"""Exports notebooks side by side, as pages that link to each other."""

import os
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from polyteach.core.errors import PolyteachError
from polyteach.preloading import popular
from polyteach.reports.export.execution import code_of, read_notebook, run_notebook
from polyteach.reports.export.fork_server import ForkServer
from polyteach.reports.export.ownership import is_replaceable, with_checksum
from polyteach.reports.export.reuse import SavedRun
from polyteach.reports.notebook_page import notebook_html, notebook_title
from polyteach.reports.page import Link, Navigation, page_html, write_atomically

INDEX, SPARE_INDEX = "index.html", "contents.html"
LINK = re.compile(r"""(?:\]\(<?|href=["'])([^()<>"'\n]+?\.ipynb)""")
CLOCK_STEP = 10**7  # In nanoseconds: how far a file's time may lag the clock


class Site:
    """The pages for some notebooks, and folders of notebooks, to be written into `output`.

    For one notebook, `output` may name the HTML file. Several get an index: the notebook named
    `index` or `00_…`, or else a list of their titles. Beside a user's own index.html, it is
    contents.html.
    """

    def __init__(self, sources: Sequence[Path], output: Path) -> None:
        found = dict.fromkeys(path.resolve() for source in sources for path in _notebooks(source))
        self.files = {path: output / f"{path.stem}.html" for path in found}
        self.index = output / INDEX if len(found) > 1 or sources[0].is_dir() else None
        if output.suffix.lower() in (".html", ".htm"):
            if len(found) > 1:
                raise PolyteachError(f"{len(found)} notebooks need a folder, not {output.name}.")
            self.files, self.index = dict.fromkeys(found, output), None
        names = Counter(file.name.casefold() for file in self.files.values())
        if (clash := names.most_common(1)[0])[1] > 1:
            raise PolyteachError(
                f"{clash[1]} notebooks would be written to {clash[0]}. Rename one."
            )
        if self.index and not is_replaceable(self.index) and SPARE_INDEX not in names:
            self.index = output / SPARE_INDEX
        self._refuse_to_overwrite()

        self.notebooks = {path: read_notebook(path) for path in found}
        self.titles = {path: notebook_title(self.notebooks[path], path.stem) for path in found}
        starts = [p for p in found if p.stem.lower() == "index"]
        self.start = next(iter(starts or [p for p in found if p.stem.startswith("00_")]), None)
        self.order = self._reading_order()
        self.reused: list[Path] = []  # The notebooks that did not need to run
        # For each page, links to published copies of notebooks, by their originals' paths.
        self.downloads: dict[Path, dict[Path, Link]] = {}

    def build(
        self,
        *,
        run: bool = True,
        show_code: bool = True,
        timeout: int | None = None,
        jobs: int = 0,
        force: bool = False,
        progress: Callable[[], object] = lambda: None,
    ) -> list[Path | PolyteachError]:
        """Write the pages, and list each one's file or why it failed. One failure stops no other.

        Nothing is written until all have run, so no link leads to a page that failed, and an
        interrupted export leaves the site as it was. Without `force`, a notebook whose outputs
        cannot have changed is not run again.
        """
        pages: dict[Path, str] = {}
        failures: dict[Path, PolyteachError] = {}
        present = self.order
        for path, error in (
            self._run(timeout, jobs, force) if run else dict.fromkeys(self.files).items()
        ):
            if error:
                failures[path] = error
            else:  # Now, while the others run
                pages[path] = self._page(path, present, show_code)
            progress()
        if lost := [path for path in failures if not self.files[path].exists()]:
            present = [path for path in present if path not in lost]
            pages = {path: self._page(path, present, show_code) for path in pages}

        self._refuse_to_overwrite()
        for path, html in pages.items():
            write_atomically(self.files[path], with_checksum(html))
        if self.index and self.start in pages:
            write_atomically(self.index, with_checksum(pages[self.start]))
        elif self.index and pages and not (self.start in present and self.index.exists()):
            write_atomically(self.index, with_checksum(self._contents(present)))
        return [failures.get(path, file) for path, file in self.files.items()]

    def _reading_order(self) -> list[Path]:
        """The start page, the notebooks in the order of its first links to them, and the rest."""
        if not self.start:
            return list(self.files)
        cells = self.notebooks[self.start].cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        linked = [(self.start.parent / unquote(name)).resolve() for name in LINK.findall(text)]
        order = dict.fromkeys([self.start, *linked, *self.files])
        return [path for path in order if path in self.files]

    def _refuse_to_overwrite(self) -> None:
        for file in filter(None, [*self.files.values(), self.index]):
            if not is_replaceable(file):
                raise PolyteachError(
                    f"{file} was not written by polyteach, or has been edited since, so nothing "
                    "was exported. Move or delete it, or export to another place with -o."
                )

    def _run(
        self, timeout: int | None, jobs: int, force: bool
    ) -> Iterator[tuple[Path, PolyteachError | None]]:
        """Each notebook as it finishes, with its error if it failed."""
        stop, since = threading.Event(), time.time_ns() - CLOCK_STEP
        code = [*filter(None, map(code_of, self.notebooks.values()))]
        server = ForkServer(popular(code)) if sys.platform == "linux" and len(code) > 2 else None

        def run(path: Path) -> tuple[Path, PolyteachError | None]:
            if not code_of(notebook := self.notebooks[path]):
                return path, None
            saved = SavedRun(notebook, path, self.files[path].parent, since)
            if not force and saved.restore():
                self.reused.append(path)
                return path, None
            try:
                saved.save(
                    run_notebook(
                        notebook, path.parent, path.name, timeout, stop=stop, server=server
                    )
                )
            except PolyteachError as error:
                return path, error
            return path, None

        # Threads are enough, since each notebook runs in a process of its own. One more than
        # there are cores fills the pauses while a kernel starts and stops.
        pool = ThreadPoolExecutor(jobs or (os.cpu_count() or 1) + 1)
        try:
            for finished in as_completed([pool.submit(run, path) for path in self.files]):
                yield finished.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
            if server:
                server.close()

    def _link(self, path: Path) -> Link:
        return Link(self.titles[path], quote(self.files[path].name))

    def _page(self, path: Path, present: list[Path], show_code: bool) -> str:
        copies = self.downloads.get(path, {})
        # A page that links to many sets, as the start page does, lists them itself.
        navigation = Navigation(downloads=[*copies.values()][: 2 if len(copies) == 2 else 1])
        targets = copies | {other: self._link(other) for other in present}
        if self.index:
            links, place = [None, *map(self._link, present), None], present.index(path)
            home = None if path == self.start else Link("All pages", self.index.name)
            navigation = Navigation(home, links[place], links[place + 2], navigation.downloads)
        return notebook_html(
            self.notebooks[path],
            name=path.stem,
            folder=path.parent,
            pages={notebook: link.href for notebook, link in targets.items()},
            navigation=navigation,
            show_code=show_code,
        )

    def _contents(self, present: list[Path]) -> str:
        links = map(self._link, present)
        items = "".join(f'<li><a href="{link.href}">{escape(link.text)}</a></li>' for link in links)
        return page_html("Contents", f"<h1>Contents</h1><ul>{items}</ul>")


def _notebooks(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = sorted(p for p in source.iterdir() if p.suffix.lower() == ".ipynb" and p.name[0] != ".")
    if not found:
        raise PolyteachError(f"There are no notebooks (.ipynb) in {source}.")
    return found
