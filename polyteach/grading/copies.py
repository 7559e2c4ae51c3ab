"""Students' copies of a master: the same notebook with its secrets taken out."""

from __future__ import annotations

import ast
import json
import re
import textwrap

from nbformat import NotebookNode, from_dict

from polyteach.grading.authoring import points_text
from polyteach.grading.formats import FORMAT, digest
from polyteach.grading.master import Cell, Master, calls_on, is_setup, python_of

PROSE_BLANK = "*Write your answer here.*"
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
LOCKED = {"editable": False, "deletable": False}


def student_notebook(master: Master, student: str, setup: str, solved: bool) -> NotebookNode:
    """A student's copy whose set-up cell calls `setup`, which is the source of a call."""
    opener = setup.partition("(")[0]
    prompt = "Type your student ID between the quotes" if not student else "It picks your data"
    opening = [
        _node("code", "student-id", f"STUDENT_ID = {json.dumps(student)}  # {prompt}"),
        _node(
            "code",
            "set-up",
            "# Set-up: run this cell, and leave it as it is.\n"
            f"from polyteach.grading import {opener}\n\n"
            f"{master.handle} = {setup}  # fmt: skip  # noqa: E501",
            {**LOCKED, "jupyter": {"source_hidden": True}},
        ),
    ]
    copies = student_cells(master, solved)
    before = [node for number, node in copies.items() if number < master.setup]
    after = [node for number, node in copies.items() if number >= master.setup]
    metadata = {"kernelspec": KERNEL, "polyteach": {"format": FORMAT, "set": master.name}}
    return from_dict(
        {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": metadata,
            "cells": before + opening + after,
        }
    )


def student_cells(master: Master, solved: bool) -> dict[int, NotebookNode]:
    """What becomes of each cell that students get, by its number in the master."""
    kinds = master.kinds
    answered_in = {name: [cell.number for cell in master.answer_cells(name)] for name in kinds}
    copies = {}
    for cell in master.cells:
        if cell.questions:
            source = "\n".join(_checks(master.handle, cell))
        elif cell.generates:
            continue
        else:
            source = _visible(cell, list(kinds), solved)
            if cell.number == master.setup:
                source = _without_setup(source)
        if source.strip():
            names = [name for name in kinds if cell.number in answered_in[name]]
            # The stamp tells, whatever becomes of the master, if the student changed the cell.
            stamp = "" if solved and cell.has_solution else stamp_of(source)
            metadata: dict[str, object] = {"polyteach": {"answers": names, "stamp": stamp}}
            if names or cell.questions:
                metadata["deletable"] = False
            node = _node(
                cell.node.cell_type, digest(master.name, cell.number)[:8], source, metadata
            )
            pictures = cell.node.get("attachments", {})
            if used := {
                name: pictures[name] for name in pictures if f"attachment:{name}" in source
            }:
                node["attachments"] = used
            copies[cell.number] = node
    return copies


def stamp_of(source: str) -> str:
    return digest(source.split())[:8]


def solved_tree(master: Master) -> ast.Module:
    """All the code of a student who writes exactly the solutions."""
    cells = student_cells(master, solved=True).values()
    return ast.parse("\n".join(python_of(c.source) for c in cells if c.cell_type == "code"))


def public_data(master: Master) -> list[str]:
    """The data that students' cells ask for by name. Nothing else reaches a handout."""
    calls = calls_on(master.handle, solved_tree(master), ("data",))
    names = [argument for call in calls for argument in call.args]
    return sorted({str(name.value) for name in names if isinstance(name, ast.Constant)})


def imports_of(master: Master) -> list[str]:
    """The modules, and polyteach's lazy names, that a solved copy loads."""
    names = set()
    for node in ast.walk(solved_tree(master)):
        match node:
            case ast.Import():
                names |= {alias.name for alias in node.names}
            case ast.ImportFrom(module=str(module)):
                names |= {f"{module}.{alias.name}" for alias in node.names}
            case ast.Attribute(value=ast.Name(id="pt" | "polyteach")):
                names.add(f"polyteach.{node.attr}")
    return sorted(names)


def _node(kind: str, cell_id: str, source: str, metadata: object = None) -> NotebookNode:
    unrun: dict[str, object] = {"outputs": [], "execution_count": None} if kind == "code" else {}
    cell = {"cell_type": kind, "id": cell_id, "metadata": metadata or {}, "source": source}
    return from_dict(cell | unrun)


def _checks(handle: str, cell: Cell) -> list[str]:
    lines: list[str] = []
    for name, call in cell.questions.items():
        options = {word.arg: word.value for word in call.keywords}
        rubric = options.get("rubric", call.args[-1])
        parts = rubric.values if isinstance(rubric, ast.Dict) else [options.get("points")]
        known = [part.value for part in parts if isinstance(part, ast.Constant)]
        points = sum(known) if len(known) == len(parts) else None  # type: ignore[arg-type]
        if parts == [None] and not ast.unparse(call.func).endswith(("written", "figure")):
            points = 1
        check = f'{handle}.check("{name}")'
        if len(lines) < len(cell.questions) - 1:
            check = f"display({check})"  # a notebook shows only a cell's last value
        lines.append(f"{check}  # {points_text(points)}" if points else check)
    return lines


def _visible(cell: Cell, answers: list[str], solved: bool) -> str:
    parts = []
    for role, text in cell.blocks:
        if role == "given" or (role == "solution" and solved):
            parts.append(text)
        elif role == "solution":
            parts.append(_code_blank(text, answers) if cell.is_code else PROSE_BLANK)
    return "\n".join(parts).strip("\n")


def _code_blank(solution: str, answers: list[str]) -> str:
    """A blank that runs without error, and names the answers that belong in it."""
    indent = re.match(r"[ \t]*", solution.lstrip("\n"))[0]  # type: ignore[index]
    if indent:
        return f"{indent}...  # Your code here"
    try:
        tree = ast.parse(python_of(textwrap.dedent(solution)))
    except SyntaxError:  # the solution is part of a statement
        return "...  # Your code here"
    blanks = {}
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef):
            header = f"def {statement.name}({ast.unparse(statement.args)}):"
            blanks[statement.name] = f"{header}\n    ..."
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                blanks[node.id] = f"{node.id} = ..."
    return "\n".join(["# Your code here", *(blanks[name] for name in answers if name in blanks)])


def _without_setup(source: str) -> str:
    lines: list[str | None] = list(source.splitlines())
    for statement in ast.parse(python_of(source)).body:
        imported = isinstance(statement, ast.ImportFrom) and [a.name for a in statement.names]
        if is_setup(statement) or imported == ["ExerciseSet"]:
            for index in range(statement.lineno - 1, statement.end_lineno or 0):
                lines[index] = None
    return "\n".join(line for line in lines if line is not None).strip("\n")
