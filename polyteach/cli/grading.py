"""`polyteach new`, `release`, `grade` and `term`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def progress(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    if not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return iter(track(results, label, total, console=console, transient=True))


def one_blas_thread() -> None:
    """A master runs on one thread. Others, once started, would spin after every fork."""
    if "numpy" not in sys.modules:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"


@click.command()
@click.argument("name")
@click.option("--from", "bundled", metavar="SET", help="Copy a bundled set, such as 01 or fitting.")
def new(name: str, bundled: str | None) -> None:
    """Start an exercise set, NAME.ipynb."""
    from polyteach.grading.authoring.starter import start_set

    path = Path(name.removesuffix(".ipynb") + ".ipynb")
    start_set(path, bundled)
    click.echo(
        f"Wrote {path}. Edit it with: polyteach lab {path}\n"
        f"Then: polyteach release {path} -o handout"
    )
    if bundled:
        click.echo("The bundled solutions are public. Change the questions before marks count.")


@click.command()
@click.argument("master", metavar="SET.ipynb", type=FILE)
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder to write to.")
@click.option(
    "--solved",
    metavar="ID",
    multiple=True,
    help="Write this student's worked copy instead of the handout. May be repeated.",
)
@click.option(
    "--roster", type=FILE, help="A list of the class. Each student gets data of their own."
)
@click.option(
    "--install-cell",
    "installs",
    is_flag=True,
    help="Start the handout with a cell that installs polyteach, from a wheel written beside it.",
)
@click.option("--url", help="The web address of a folder with that wheel. Implies --install-cell.")
@click.option(
    "--gradescope",
    metavar="BUNDLE.zip",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write an autograder for Gradescope. It holds the solutions.",
)
def release(
    master: Path,
    output: Path,
    solved: tuple[str, ...],
    roster: Path | None,
    installs: bool,
    url: str | None,
    gradescope: Path | None,
) -> None:
    """Check a set, and write its handout."""
    one_blas_thread()
    from polyteach.grading.authoring.master import read_master
    from polyteach.grading.authoring.release import Release
    from polyteach.grading.distribution.install_cell import install_cell
    from polyteach.grading.distribution.wheel import write_wheel
    from polyteach.grading.gradescope import bundle
    from polyteach.grading.results.roster import Roster

    if not all(map(str.strip, solved)):
        raise click.UsageError("--solved needs a student's ID.")
    if solved and gradescope:
        raise click.UsageError("--gradescope goes with the handout. Leave out --solved.")
    source = read_master(master)
    if gradescope:
        bundle.check_bundle(gradescope, output if installs or url else None)
    first_cell = install_cell(url) if installs or url else None
    id_kind = "Gradescope email address" if gradescope else "student ID"
    made = Release(
        source,
        Roster.read(roster).typed_ids() if roster else None,
        first_cell=first_cell,
        id_kind=id_kind,
    )
    if solved:
        for student in solved:
            click.echo(f"Wrote {made.write(output, student)}")
        return
    made.check(progress=progress)
    click.echo(f"{made.account()}\nWrote {made.write(output)}")
    if first_cell:
        click.echo(f"Wrote {write_wheel(output)}. Publish it {'at ' + url if url else 'too'}.")
    if gradescope:
        click.echo(f"Wrote {bundle.write_bundle(made, gradescope)}. Keep it from students.")
        click.echo(bundle.settings(made))


@click.command()
@click.argument("master", metavar="SET.ipynb", type=FILE)
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder for the results.")
@click.option("--gradebook", type=FILE, help="A Canvas gradebook or Moodle worksheet to fill.")
@click.option("--column", help="The gradebook's column for this set, if that is not clear.")
@click.option("--replace-grades", is_flag=True, help="Also fill cells that already hold a grade.")
@click.option(
    "--remove",
    metavar="NAME",
    multiple=True,
    help="Stop counting this file, or this student's work. May be repeated.",
)
@click.option("--only", is_flag=True, help="Count these submissions and none from earlier runs.")
@click.option(
    "--reworded", is_flag=True, help="Changed criteria mean what they did, so keep their ticks."
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=20,
    show_default=True,
    help="Seconds for one cell.",
)
@click.option(
    "--memory-limit",
    type=click.IntRange(100),
    default=1024,
    show_default=True,
    help="Megabytes for one submission.",
)
@click.option(
    "--jobs", type=click.IntRange(1), help="Submissions at a time.  [default: cores, ≤ 8]"
)
@click.option(
    "--unconfined",
    is_flag=True,
    help="Run students' code with all your own access to files and the network.",
)
def grade(
    master: Path,
    submissions: Path,
    output: Path,
    gradebook: Path | None,
    column: str | None,
    replace_grades: bool,
    remove: tuple[str, ...],
    only: bool,
    reworded: bool,
    time_limit: float,
    memory_limit: int,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Grade a folder or zip of submissions.

    Run it again to add late work, to resume, or after correcting the master.
    """
    one_blas_thread()
    from polyteach.grading.sandbox.launcher import warm_parent
    from polyteach.grading.sandbox.limits import Limits

    if (column or replace_grades) and not gradebook:
        raise click.UsageError("--column and --replace-grades need --gradebook.")
    # It starts first, so that its imports and ours take a core each.
    parent = click.get_current_context().with_resource(warm_parent(not unconfined))
    from polyteach.grading.running.batch import grade_class

    account = grade_class(
        master,
        submissions,
        output,
        gradebook=gradebook,
        column=column,
        replace_grades=replace_grades,
        remove=remove,
        only=only,
        reworded=reworded,
        limits=Limits(time_limit, memory_limit),
        jobs=jobs,
        confined=not unconfined,
        progress=progress,
        parent=parent,
    )
    click.echo(account)


@click.command()
@click.argument("results", nargs=-1, required=True, type=FOLDER)
@click.option("--roster", type=FILE, required=True, help="A gradebook, or any list of the class.")
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder to write to.")
@click.option(
    "--weight",
    metavar="SET=NUMBER",
    multiple=True,
    help="A set's weight in the total, such as week1=20.  [default: its points]",
)
def term(results: tuple[Path, ...], roster: Path, output: Path, weight: tuple[str, ...]) -> None:
    """Join several sets' results into the term's record."""
    from polyteach.grading.results.term_record import write_term

    weights = {}
    for text in weight:
        name, _, number = text.rpartition("=")
        try:
            weights[name] = float(number.removesuffix("%").replace(",", "."))
        except ValueError:
            raise click.UsageError(f"--weight {text} should be like week1=20.") from None
    click.echo(write_term(results, roster, output, weights))
