"""`polyteach lab`."""

import os
import sysconfig
from pathlib import Path

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTERLAB OPTIONS]")
@click.option("--copy-only", is_flag=True, help="Copy the course without opening JupyterLab.")
def lab(arguments: tuple[str, ...], copy_only: bool) -> None:
    """Copy the course to DIR and open it in JupyterLab.

    DIR is polyteach-course by default. Files that you have changed are kept; delete one to get a
    fresh copy. Other options, such as --no-browser or --port=8890, go to JupyterLab.
    """
    from polyteach.grading.course import START_PAGE, copy_course

    options = list(arguments)
    named = options and not options[0].startswith("-")
    folder = Path(options.pop(0) if named else "polyteach-course").resolve()
    copied = copy_course(folder)
    click.echo(f"The course is in {folder}.")
    if copied.kept:
        click.echo(f"Kept your changes to {', '.join(copied.kept)}.")
    if copy_only:
        return

    from jupyterlab.labapp import LabApp

    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in a container
        options.append("--allow-root")
    # So that `polyteach` works in JupyterLab's terminals without activating the environment.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(folder)
    # Jupyter would silently drop an upload to the report form of over 10 MB.
    uploads = f"--ServerApp.tornado_settings={ {'websocket_max_message_size': 2**28} }"
    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{START_PAGE}", uploads, *options])
