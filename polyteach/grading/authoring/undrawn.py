"""A master's code without its drawing, which costs more than all the rest of a key."""

from __future__ import annotations

import ast
import contextlib
import json

from polyteach.grading.authoring.key import BrokenMaster, Cells, Key
from polyteach.grading.questions import plain

DRAWERS = ("matplotlib.pyplot", "seaborn", "polyteach.plots.style")


def undrawn(cells: Cells) -> Cells:
    """The cells without the statements that only draw, or as they are if a key needs those."""
    trees = [ast.parse(source) for _, source in cells]
    eraser = _Eraser()
    trees = [eraser.visit(tree) for tree in trees]
    names = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name))
    if eraser.erased and not any(name.id in eraser.drawings for name in names):
        rest = [(number, ast.unparse(tree)) for (number, _), tree in zip(cells, trees, strict=True)]
        with contextlib.suppress(BrokenMaster):
            if _keys(rest) == _keys(cells):
                return rest
    return cells


def _keys(cells: Cells) -> str:
    return json.dumps(plain.encode([question.key for question in Key(cells, 0).all_questions()]))


class _Eraser(ast.NodeTransformer):
    """Replaces a call that draws with its arguments alone. They may use up random numbers."""

    def __init__(self) -> None:
        self.drawings: set[str] = set()  # the drawers' names, and what their calls returned
        self.erased = False

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        self.drawings |= {a.asname for a in node.names if a.asname and a.name in DRAWERS}
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        drawers = (a for a in node.names if f"{node.module}.{a.name}" in DRAWERS)
        self.drawings |= {a.asname or a.name for a in drawers}
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        return self._erase(node.value) or node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        if not (rest := self._erase(node.value)):
            return node
        parts = (part for target in node.targets for part in ast.walk(target))
        self.drawings |= {part.id for part in parts if isinstance(part, ast.Name)}
        return rest

    def _erase(self, value: ast.expr) -> ast.stmt | None:
        match value:
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if (
                method == "plot" or self._is_drawing(owner)
            ):
                parts = [owner, *value.args, *(word.value for word in value.keywords)]
                self.erased = True
                return ast.Expr(ast.List([part for part in parts if not self._is_drawing(part)]))
        return None

    def _is_drawing(self, node: ast.expr) -> bool:
        """Whether it is like `plt`, `ax.xaxis` or `axes[0]`."""
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self.drawings
