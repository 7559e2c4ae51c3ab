"""`polyteach report`."""

import gc
from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)
DATA = click.Path(exists=True, dir_okay=False, path_type=Path)
SCALES = "linear|log|sqrt"


def _several(name: str, metavar: str, text: str, **options: Any) -> Any:
    text = f"{text} Repeat it for several."
    return click.option(name, multiple=True, metavar=metavar, help=text, **options)


@click.command()
@click.argument("file", type=DATA)
@_several("--x", "COLUMN", "A predictor.", required=True)
@click.option("--y", required=True, metavar="COLUMN", help="The column to explain.")
@click.option(
    "-o", "--output", default="report.html", show_default=True, type=FILE, help="The page to write."
)
@click.option("--json", "numbers", type=FILE, help="Also write the numbers.")
@click.option("--notebook", type=FILE, help="Also write a notebook that makes the report again.")
@click.option("--csv", "answers", type=FILE, help="Also write the calibrations or predictions.")
@click.option("--title", help="The page's title.")
@click.option("--degree", type=int, help="This polynomial, on the scales given.")
@click.option("--terms", help="Exactly these terms, such as '0,2' or '1,a,b,a*b,a^2'.")
@click.option("--max-degree", type=int, help="The highest degree to compare.")
@_several("--groups", "COLUMN", "A column of codes for groups.")
@_several("--blocks", "COLUMN", "A column that only shifts the level.")
@click.option("--curves", metavar="separate|parallel", help="Whether each group has its own curve.")
@click.option("--subject", metavar="COLUMN", help="Whose each row is, for repeated measures.")
@click.option("--season", type=int, help="For dates, how many yearly harmonics; 0 for none.")
@_several("--x-scale", f"[COLUMN=]{SCALES}", "The scale of the predictors, or of one.")
@click.option("--y-scale", metavar=SCALES, help="The scale of y.")
@click.option("--noise", metavar="MODEL", help="equal, proportional, power, two-part or ar1.")
@click.option("--family", metavar="normal|binomial|poisson", help="What kind of thing y is.")
@click.option("--trials", metavar="COLUMN|N", help="The trials, or the exposure, of each count.")
@click.option("--keep-outlier", is_flag=True, help="Keep rows that look like gross errors.")
@click.option("--weights", metavar="COLUMN", help="Each row's 1/variance, or 1/x or 1/x^2.")
@click.option("--sd", metavar="COLUMN", help="Each row's standard deviation of y.")
@click.option(
    "--errors",
    default="classical",
    metavar="classical|HC3|HAC",
    help="HC3 allows for unequal variance, and HAC for serial dependence too.",
)
@click.option("--lags", type=int, help="For HAC, how many rows apart errors may be related.")
@click.option("--level", default=0.95, show_default=True, help="The level of the intervals.")
@_several("--at", "POINT", "Predict here: 2.5, 2030-01-01 or 'a=1,b=2'.")
@_several("--calibrate", "Y", "Find x for this measured y.", type=float)
@click.option("--unknowns", type=DATA, help="Find x for each sample in this file.")
@click.option("--repeats", default=1, help="How many readings each measured y is the mean of.")
@click.option("--limits", is_flag=True, help="Give the detection limits and the recoveries.")
@click.option("--eliminate", is_flag=True, help="Add a walk through backward elimination.")
@click.option("--sheet", help="A sheet's name, or its number from 1.")
@click.option("--header", type=int, metavar="ROW", help="The row of column names, or 0 for none.")
@click.option("--separator", help="One character, 'tab' or 'space'.")
@click.option("--decimal", metavar=".|,", help="The decimal mark.")
@click.option("--dayfirst/--no-dayfirst", default=None, help="Whether 03/04/2020 is 3 April.")
@click.option("--encoding", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
@_several("--missing", "MARK", "What marks a missing value, or 'none'.")
def report(file: Path, output: Path, **options: Any) -> None:
    """Analyse a spreadsheet or text file, and write the report as one HTML page.

    Whatever the options leave open of the model is chosen from the data.
    """
    gc.disable()  # Loading libraries makes no garbage, and looking for it takes a tenth of the run.
    import matplotlib

    matplotlib.use("agg")  # No window is needed, even where there is a screen.
    from polyteach.reports import report as reports
    from polyteach.reports.files import destination

    gc.freeze()
    gc.enable()

    wanted = {kind: options.pop(kind) for kind in ("answers", "numbers", "notebook")}
    wanted["page"] = output
    paths = [destination(path, k, file, options["unknowns"]) for k, path in wanted.items() if path]
    options = {k: list(v) if isinstance(v, tuple) else v for k, v in options.items() if v != ()}
    result = reports.report(file, **options)
    written = [result.save(path) for path in paths]
    click.echo(repr(result))
    click.echo(f"Wrote {', '.join(map(str, written[::-1]))}")
