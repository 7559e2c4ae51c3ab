"""The `polyteach` command: arguments and messages only."""

import atexit
import gc
import io
import pkgutil
import sys
from typing import Any

import click

from polyteach.core.errors import PolyteachError

COMMANDS = {
    "lab": "lab:lab",
    "export": "export:export",
    "report": "report:report",
    "new": "grading:new",
    "release": "grading:release",
    "grade": "grading:grade",
    "term": "grading:term",
}


class Commands(click.Group):
    """Loads only the command that was asked for, and shows our errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return pkgutil.resolve_name(f"{__name__}.{COMMANDS[name]}") if name in COMMANDS else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Looking for garbage among the libraries' objects would take a fifth of a short command.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        # On Windows, output to a pipe or a file is in a code page that has no ≤ or χ².
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (PolyteachError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="polyteach")
def main() -> None:
    """Teach, grade and report polynomial regression in Jupyter."""
