"""Reading a submitted notebook, without trusting or running any of it."""

from __future__ import annotations

import ast
import json
import re
from dataclasses import dataclass, replace

from polyteach.core.errors import PolyteachError
from polyteach.grading.distribution.install_cell import INSTALL_CELL
from polyteach.grading.formats import check_format
from polyteach.grading.notebook_json import DAMAGE, Cell

MOST_CELLS = 1000
STUDENT_ID = re.compile(r"(?:^|; ?)STUDENT_ID[ \t]*(?::[ \t]*\w+ ?)?=[ \t]*(.{1,200})", re.M)
SETUP = re.compile(
    r"^\w+ = open_(handout|practice)\(\s*STUDENT_ID,\s*"
    r"""["']((?<=")[^"]*|(?<=')[^']*)["'],?\s*\)""",  # scanning for one quote is much the faster
    re.MULTILINE,
)
SETUP_IMPORT = re.compile(r"^from polyteach\.grading import open_handout$", re.MULTILINE)


class Ungradable(Exception):
    """The file gets a status and a note instead of marks."""

    def __init__(self, status: str, note: str) -> None:
        self.status, self.note = status, note


@dataclass(frozen=True)
class Submission:
    cells: list[Cell]
    student: str  # as typed; "" if there is none
    set_name: str  # "" if the notebook does not say
    practice: bool
    content: str  # what the set-up cell carried
    variants: int  # how many an ID picks among, by the notebook's metadata; 0 if it does not say


def read_submission(raw: bytes) -> Submission:
    if not raw.strip():
        raise Ungradable("empty", "The file is empty.")
    try:
        notebook = json.loads(raw)
        stored = notebook.get("metadata", {}).get("polyteach", {})
        check_format(stored, "This notebook")
        if len(notebook["cells"]) > MOST_CELLS:
            raise Ungradable("too large", f"The notebook has more than {MOST_CELLS:,} cells.")
        cells = [Cell.read(cell) for cell in notebook["cells"]]
    except PolyteachError as error:
        raise Ungradable("unreadable", str(error)) from None
    except DAMAGE:
        raise Ungradable("unreadable", "The file is not a notebook, or is damaged.") from None
    if not any(cell.source.strip() for cell in cells):
        raise Ungradable("empty", "The notebook has nothing in it.")

    kind = content = ""
    for index, cell in enumerate(cells):
        if cell.kind != "code":
            continue
        if INSTALL_CELL.match(cell.source):
            cells[index] = replace(cell, source=INSTALL_CELL.sub("", cell.source))
        elif setup := SETUP.search(cell.source):  # its megabytes would slow every later step
            kind, content = (kind, content) if kind else setup.groups()
            source = cell.source[: setup.start(2)] + cell.source[setup.end(2) :]
            cells[index] = replace(cell, source=source)
    code = "\n".join(cell.source.lstrip() for cell in cells if cell.kind == "code")
    typed = [
        student for text in STUDENT_ID.findall(code)[-20:] if (student := _typed_id(text, code))
    ]
    student, set_name = typed[-1] if typed else "", str(stored.get("set", ""))
    variants = stored.get("variants")
    variants = variants if isinstance(variants, int) and variants > 0 else 0
    return Submission(cells, student, set_name, kind == "practice", content, variants)


def without_setup(source: str) -> str:
    """A cell as grading runs it. The runner has the data, and is spared the slow import."""
    rest, found = SETUP.subn("", source)
    return SETUP_IMPORT.sub("", rest) if found else source


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _typed_id(text: str, code: str) -> str:
    """The ID that the text after `STUDENT_ID =` gives, as far as that shows without running it."""
    try:
        node = ast.parse(text).body[0].value  # type: ignore[attr-defined]
    except (ValueError, LookupError, AttributeError, SyntaxError, RecursionError):
        return ""
    match node:
        case ast.Constant(value=str() | int() as value):
            return printable(str(value)).strip()
        case (
            ast.Call(func=ast.Name(id="str"), args=[inner])
            | ast.Call(func=ast.Attribute(value=inner, attr="strip" | "lower" | "upper"), args=[])
        ):
            return _typed_id(ast.unparse(inner), code)
        case ast.Name(id=name) if found := re.search(rf"^{name} *= *(.{{1,200}})", code, re.M):
            return _typed_id(found[1], "")
    return ""
