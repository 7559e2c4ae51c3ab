"""Telling which of a master's cells only draw. A key needs none of them, and they are slow."""

import ast
from collections.abc import Mapping

DRAWING = ("plt", "plot", "explore")


def only_drawing(trees: Mapping[int, ast.Module], handle: str) -> set[int]:
    """The cells that draw, change nothing that existed, and set nothing that another cell uses."""
    candidates = {number for number, tree in trees.items() if _only_draws(tree, handle)}
    while True:
        kept = [tree for number, tree in trees.items() if number not in candidates]
        used = {handle}.union(*(_names(tree, ast.Load) for tree in kept))
        needed = {number for number in candidates if _names(trees[number], ast.Store) & used}
        if not needed:
            return candidates
        candidates -= needed


def _only_draws(tree: ast.Module, handle: str) -> bool:
    nodes = list(ast.walk(tree))
    words = _names(tree, ast.Load) | {n.attr for n in nodes if isinstance(n, ast.Attribute)}
    if handle in words or words.isdisjoint(DRAWING):
        return False
    if any("rng" in word or "random" in word for word in words):  # a draw moves a generator on
        return False
    own = _axes(nodes) | {"plt", "print", "display"}
    for node in nodes:
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            return False
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Expr | ast.Assign | ast.For):
            return False
        # A call made for its effect must be on a figure: x.sort() is not.
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            path = ast.unparse(node.value.func).replace("[", ".").split(".")
            if path[0] not in own and set(path).isdisjoint(DRAWING):
                return False
    return True


def _axes(nodes: list[ast.AST]) -> set[str]:
    """The names given to the result of a drawing call."""
    return {
        name
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        if not set(ast.unparse(node.value.func).split(".")).isdisjoint(DRAWING)
        for name in _names(node, ast.Store)
    }


def _names(tree: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
