"""The columns' names and units, from the lines of a header."""

from collections import Counter
from itertools import zip_longest

from polyteach.data.reader.parsing.cell_kinds import FileRow, as_text, is_value, kind
from polyteach.data.reader.structure.units import is_units
from polyteach.data.reader.structure.value_columns import ValueColumns


def read_header(
    lines: list[FileRow], columns: ValueColumns
) -> tuple[list[str], list[str], int | None]:
    """The names, the units, and the number of the row of units."""
    names = [as_text(cell) for cell in lines[0].cells]
    for line in lines[1:]:
        words = [as_text(cell) for cell in line.cells]
        if (
            columns.spaced and len(words) != columns.length
        ):  # nothing says which columns these belong to
            continue
        known = [names[i] if i < len(names) else "" for i in columns.places]
        complete = all(known) and len(set(known)) == len(known)
        fills_gap = any(b and not a for a, b in zip(names[1:], words[1:], strict=False))
        if (is_units(line.cells, columns) and not fills_gap) or (complete and not columns.spaced):
            return names, list(map(_unit, words, [*names, *[""] * len(words)])), line.number
        pairs = zip_longest(_spread(names, words), words, fillvalue="")
        names = [f"{a} {b}".strip() for a, b in pairs]
    return names, [], None


def _unit(word: str, name: str) -> str:
    """
    >>> _unit("[kN]", "load"), _unit("mg (dry)", "mass"), _unit("-", "ratio"), _unit("Age", "Age")
    ('kN', 'mg (dry)', '', '')
    """
    bracketed = word[:1] + word[-1:] in ("()", "[]")
    return "" if word == name else (word[1:-1] if bracketed else word).strip("-")


def _spread(names: list[str], words: list[str]) -> list[str]:
    """A group's name, written once, belongs to each of its columns that needs it.

    >>> _spread(["Steel", "", "Alloy", "", ""], ["Strain", "Life", "Strain", "Life", "Note"])
    ['Steel', 'Steel', 'Alloy', 'Alloy', '']
    """
    names, counts = names + [""] * (len(words) - len(names)), Counter(words)
    for i, word in enumerate(words[1:], 1):
        if word and (counts[word] > 1 or is_value(word)) and not names[i] and words[i - 1]:
            names[i] = names[i - 1]
    return names


def has_row_names(names: list[str], data: list[FileRow], separator: str) -> bool:
    """Whether each row starts with a name of its own that has no heading, as R writes them."""
    if any(len(row.cells) != len(names) + 1 for row in data) or "" in names:
        return False
    firsts, lasts = ([row.cells[i] for row in data] for i in (0, -1))
    if len(set(firsts)) < len(firsts) or set(lasts) == {""}:
        return False
    # R quotes row names even when they are numbers.
    quoted = all(row.line.startswith('"') for row in data)
    if quoted and (any(map(is_value, firsts)) and not all(r.line.endswith('"') for r in data)):
        return True
    if separator == "," and not quoted:  # an unquoted decimal comma looks the same
        return False
    counted = firsts == [str(number) for number in range(1, len(data) + 1)]
    measured = all(kind(cell) != "text" for row in data for cell in row.cells[1:])
    return (counted or not any(map(is_value, firsts))) and (quoted or (measured and len(data) > 2))


def unique_names(cells: list[str]) -> list[str]:
    """
    >>> unique_names(["x", "", "y", "y"])
    ['x', 'column 2', 'y (column 3)', 'y (column 4)']
    """
    names = [" ".join(c.split()) or f"column {i}" for i, c in enumerate(cells, 1)]
    counts = Counter(names)
    return [n if counts[n] == 1 else f"{n} (column {i})" for i, n in enumerate(names, 1)]
