"""`polyteach export`."""

import sys
from pathlib import Path

import click

from polyteach.core.errors import PolyteachError


@click.command()
@click.argument("notebooks", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    default="site",
    show_default=True,
    type=click.Path(path_type=Path),
    help="The folder for the pages or, for one notebook, an .html file.",
)
@click.option("--run/--no-run", default=True, help="Run each notebook, or use its saved outputs.")
@click.option("--force", is_flag=True, help="Run even the notebooks for which nothing has changed.")
@click.option("--hide-code", is_flag=True, help="Open each page with its code hidden.")
@click.option(
    "--timeout",
    default=600,
    show_default=True,
    type=click.IntRange(min=1),
    help="The seconds that a cell may take.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Notebooks run at once.  [default: cores + 1]"
)
@click.option(
    "--with-notebooks",
    is_flag=True,
    help="Also publish the notebooks, their exercises and a wheel that they install.",
)
@click.option("--url", help="The folder's web address once published. Implies --with-notebooks.")
def export(
    notebooks: tuple[Path, ...],
    output: Path,
    run: bool,
    force: bool,
    hide_code: bool,
    timeout: int,
    jobs: int | None,
    with_notebooks: bool,
    url: str | None,
) -> None:
    """Run notebooks, or folders of them, and write HTML that works offline."""
    # jsonschema, which nbformat imports, would spend a second building this optional parser of
    # IRIs. It does without it if the import fails, and no notebook's schema has an IRI. Kernels
    # are other interpreters, so a notebook can still import it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from polyteach.reports.export.site import INDEX, Site

    site = Site(notebooks, output)
    if with_notebooks or url:
        from polyteach.grading.distribution.downloads import write_downloads

        site.downloads = write_downloads(site.files, next(iter(site.files.values())).parent, url)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Exporting", total=len(site.files))
        pages = site.build(
            run=run,
            show_code=not hide_code,
            timeout=timeout,
            jobs=jobs or 0,
            force=force,
            progress=lambda: bar.advance(task),
        )
    for page in pages:
        if isinstance(page, Path):
            console.print(f"Wrote {page}")
    if site.reused:
        count = f"{len(site.reused)} of {len(site.files)} notebooks"
        console.print(f"Nothing had changed for {count}, so they were not run. --force runs all.")
    if site.index and site.index.name != INDEX:
        console.print(f"Kept your own {output / INDEX}. The list of pages is {site.index.name}.")
    if failures := [str(page) for page in pages if isinstance(page, PolyteachError)]:
        count = f"{len(failures)} of {len(site.files)} notebooks could not be exported."
        raise PolyteachError("\n\n".join([*failures, count] if site.index else failures))
    if site.index:
        console.print(f"Open {site.index}")
