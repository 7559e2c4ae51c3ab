"""The controls of the report's form: one for each option of the command."""

from collections.abc import Iterable
from typing import Any

import ipywidgets

from polyteach.core.errors import PolyteachError
from polyteach.core.inference.covariance import ERRORS
from polyteach.core.specification.options import CURVES, LINKS, MAX_SEASON, NOISES
from polyteach.core.specification.scales import OFFERED

Controls = dict[str, Any]  # by the option that each one sets
COLUMN_OPTIONS = ("groups", "blocks", "subject", "trials", "weights", "sd")
MOST_DEGREE = 12


def _field(kind: Any, label: str, **options: Any) -> Any:
    layout, style = {"width": "340px", "max_width": "95%"}, {"description_width": "110px"}
    return kind(description=label, layout=layout, style=style, **options)


def text(label: str, placeholder: str) -> Any:
    return _field(ipywidgets.Text, label, placeholder=placeholder, continuous_update=False)


def column(label: str) -> Any:
    return _field(ipywidgets.Dropdown, label)


def columns(label: str, rows: int = 3) -> Any:
    return _field(ipywidgets.SelectMultiple, label, rows=rows)


def _choice(label: str, options: Iterable[Any], default: str = "Automatic") -> Any:
    pairs = [option if isinstance(option, tuple) else (str(option), option) for option in options]
    return _field(ipywidgets.Dropdown, label, options=[(default, None), *pairs])


def _box(label: str) -> Any:
    return _field(ipywidgets.Checkbox, label)


def row(*children: Any) -> Any:
    return ipywidgets.Box(children, layout={"flex_flow": "row wrap"})


def degree() -> Any:
    return _choice("Degree", range(MOST_DEGREE + 1))


def model() -> Controls:
    return {
        "groups": columns("Codes for groups"),
        "blocks": columns("Blocks"),
        "x_scale": _choice("Scale of x", OFFERED),
        "y_scale": _choice("Scale of y", OFFERED),
        "noise": _choice("Noise", NOISES),
        "family": _choice("Family", LINKS),
        "curves": _choice("Groups' curves", CURVES),
        "season": _choice("Yearly harmonics", range(MAX_SEASON + 1)),
        "subject": column("Subject"),
        "trials": column("Trials"),
        "weights": column("Weights"),
        "sd": column("SD of y"),
        "terms": text("Terms", "Such as 1, a, b, a*b"),
        "max_degree": _choice("Highest degree", range(1, MOST_DEGREE + 1)),
        "errors": _choice("Errors", list(ERRORS)[1:3], "classical"),
        "lags": text("Lags", "Automatic"),
        "keep_outlier": _box("Keep gross errors"),
        "eliminate": _box("Backward elimination"),
    }


def answers() -> Controls:
    return {
        "at": text("Predict at", "Such as 2.5; 4 or a=1, b=2"),
        "level": _choice("Level", [(f"{p:.0%}", p) for p in (0.8, 0.9, 0.99)], "95%"),
        "calibrate": text("Measured y", "Such as 0.25; 0.9"),
        "repeats": text("Repeats", "1"),
        "limits": _box("Limits of detection"),
    }


def reading() -> Controls:
    return {
        "sheet": column("Sheet"),
        "header": _choice("Header", [("None", 0), *((f"Row {k}", k) for k in range(1, 101))]),
        "separator": _choice("Separator", (",", ";", "|", "tab", "space")),
        "decimal": _choice("Decimal", [("Point: 1.5", "."), ("Comma: 1,5", ",")]),
        "dayfirst": _choice("Day first", [("On: 31/12", True), ("Off: 12/31", False)]),
        "encoding": text("Encoding", "Automatic"),
        "missing": text("Missing marks", "Automatic, none, or -999; x"),
    }


def also() -> Controls:
    names = {".json": "The numbers (JSON)", ".csv": "The answers (CSV)", ".ipynb": "A notebook"}
    return {suffix: _box(name) for suffix, name in names.items()}


def reset(control: Any) -> None:
    empty = {ipywidgets.Text: "", ipywidgets.Checkbox: False, ipywidgets.SelectMultiple: ()}
    control.value = empty.get(type(control))


def offer(control: Any, names: list[str], blank: str | None = None) -> None:
    """List `names`, after an entry for no choice if it is given a name. Keep what was chosen."""
    chosen = control.value
    if isinstance(control, ipywidgets.SelectMultiple):
        control.options = names
        control.value = tuple(name for name in chosen if name in names)
    else:
        control.options = [*[(blank, None)] * bool(blank), *((name, name) for name in names)]
        control.value = chosen if chosen in names else None


def values(controls: Controls) -> dict[str, Any]:
    """The options that are set, as `report` takes them."""
    found = {}
    for name, control in controls.items():
        value: Any = control.value.strip() if isinstance(control.value, str) else control.value
        if value in (None, "", ()) or (value is False and isinstance(control, ipywidgets.Checkbox)):
            continue
        if name in ("at", "calibrate"):
            value = [item.strip() for item in value.split(";") if item.strip()]
        try:
            if name == "calibrate":
                value = [float(item) for item in value]
            found[name] = int(value) if name in ("lags", "repeats") else value
        except ValueError:
            raise PolyteachError(
                f"{control.description} needs numbers with a decimal point, and a semicolon "
                f"between them, not {control.value!r}."
            ) from None
    return found
