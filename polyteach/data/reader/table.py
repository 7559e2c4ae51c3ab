"""`read_table`: a spreadsheet or text file, as people save it, to a DataFrame."""

import hashlib
import os
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.lookup import find_column
from polyteach.data.reader.assemble import assemble
from polyteach.data.reader.assumptions import LISTED, about_columns, in_rows
from polyteach.data.reader.filetypes.bulk import Bulk
from polyteach.data.reader.filetypes.content import decode_as, read_bytes, source_name
from polyteach.data.reader.filetypes.delimited import read_text
from polyteach.data.reader.filetypes.not_tables import check_signature
from polyteach.data.reader.filetypes.workbook import (
    fill_merged,
    is_workbook,
    read_sheet,
    visible_sheets,
)
from polyteach.data.reader.parsing.cell_kinds import FileRow, is_value, kind
from polyteach.data.reader.parsing.missing_codes import named_marks
from polyteach.data.reader.parsing.numerals import decimal_mark
from polyteach.data.reader.parsing.raw_column import Conventions, ParsedColumn
from polyteach.data.reader.structure.table_parts import SAMPLE, TableParts, find_parts


def read_table(
    path: str | os.PathLike[str] | BinaryIO,
    *,
    columns: Sequence[str] | str | None = None,
    sheet: str | int | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    missing: Sequence[float | str] | float | str | None = None,
    strict: bool = True,
) -> pd.DataFrame:
    """Read a table from CSV, TSV, space-separated text, Excel or OpenDocument.

    Titles, comments, units, summary rows and footnotes are left out. Each option that is not
    given is worked out from the file.

    Parameters
    ----------
    path : str, path or binary file
        The file, or an upload of it.
    columns : str or list of str, optional
        Read only these, so that a fault in another column does not matter.
    sheet : str or int, optional
        A sheet's name, or its number counting from 1.
    header : int, optional
        The row that holds the names, counting from 1, or 0 if none does.
    separator : str, optional
        One character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        Whether 03/04/2020 is 3 April.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or Windows-1252.
    missing : float, str or list of them, optional
        The numbers or words that mark a missing value, besides an empty cell, NA and the like.
        By default a code such as −999, far from the other values, is found. "none" keeps
        every number.
    strict : bool, default True
        If False, a column with a bad cell comes back as text, and stops nothing.

    Returns
    -------
    pandas.DataFrame
        Numbers are correctly rounded float64, dates datetime64, durations and times of day
        timedelta64, and missing values NaN or NaT. The index is each row's number in the file.
        `attrs` holds `source` (the file's name), `sha256`, `sheet`, `header_row`, `column_count`
        (in the file), `units`
        ({column: unit}), `left_out` ({row: reason}, at most 50), `left_out_count`,
        `assumptions` (sentences), `missing_codes` and `flags` ({column: {mark: rows}}),
        `remarks` ({words: rows}) and `why_text` ({column: sentence}).

    Raises
    ------
    PolyteachError
        If something is ambiguous or unreadable. The message names the row, the value and the
        option that settles it.

    Examples
    --------
    >>> import io
    >>> table = read_table(io.BytesIO(b"Trial 3\\n\\nLoad;Sag\\n1;0,5\\n2;1,25\\nTotal;1,75\\n"))
    >>> table["Sag"].to_dict()
    {4: 0.5, 5: 1.25}
    >>> table.attrs["left_out"]
    {1: 'above the table', 6: 'a totals row'}
    >>> table.attrs["assumptions"]
    ['In Sag, the decimal mark was taken to be a comma.']
    """
    if decimal not in (None, ".", ","):
        raise PolyteachError(f"The option decimal must be '.' or ',', not {decimal!r}.")
    if header is not None and not (isinstance(header, int | np.integer) and header >= 0):
        raise PolyteachError(f"The option header must be a row's number, or 0, not {header!r}.")
    if columns is not None and not len(columns):
        raise PolyteachError("The option columns must name at least one column.")
    marks = named_marks(missing, decimal)
    name, assumptions = source_name(path), []
    try:
        content = read_bytes(path)
        digest = hashlib.sha256(content).hexdigest()
        check_signature(content)
        if is_workbook(content):
            (rows, chosen, others, merged), bulk, separator = read_sheet(content, sheet), None, ""
            if others and sheet is None:
                assumptions.append(f"The sheet {chosen!r} was read, as no other has a table.")
        else:
            (text, found), content, chosen = decode_as(content, encoding), b"", None  # frees memory
            if not encoding and found != "UTF-8":
                assumptions.append(f"The text was read as {found}.")
            rows, bulk, separator = read_text(text, separator, decimal, header)
            merged = []
            del text
        if marks and marks.words:
            _mark_missing(rows, marks.words)
        parts = find_parts(rows, header, separator, decimal, bulk, _as_list(columns))
        fill_merged(parts.data, merged)
        bulk = bulk and bulk.without(parts.left_out)
        proven = decimal_mark(cell for row in parts.data[:SAMPLE] for cell in row.cells)
        dated = any(kind(cell) == "date" for row in parts.data[:5] for cell in row.cells)
        how = Conventions(decimal, proven, dayfirst, separator, marks, dated)
        index, parsed = _parse(parts, bulk, columns, how, strict)
    except PolyteachError as error:
        raise PolyteachError(f"{name}: {error}") from None

    values = {name: column.values for name, column in parsed.items()}
    table = pd.DataFrame(values, index=pd.Index(index, name="row"), copy=False)
    # Rows from inside the table matter more to a reader than a long preamble.
    listed = sorted(parts.left_out, key=lambda row: (row < index[0], row))[:LISTED]
    remarks = dict(list(parts.remarks.items())[:LISTED])
    assumptions += parts.assumptions + about_columns({n: c.assumed for n, c in parsed.items()})
    for remark, marked in list(remarks.items())[:5]:
        assumptions.append(f"The remark {remark[:60]!r} was passed over ({in_rows(marked)}).")
    table.attrs = {
        "source": name,
        "sha256": digest,
        "sheet": chosen,
        "header_row": parts.header_row,
        "column_count": len(parts.names),
        "units": {n: unit for n, c in parsed.items() if (unit := c.unit or parts.units.get(n))},
        "left_out": {row: parts.left_out[row] for row in sorted(listed)},
        "left_out_count": len(parts.left_out),
        "assumptions": assumptions,
        "missing_codes": {n: c.codes for n, c in parsed.items() if c.codes},
        "flags": {n: c.flags for n, c in parsed.items() if c.flags},
        "remarks": {remark: marked[:LISTED] for remark, marked in remarks.items()},
        "why_text": {n: c.why_text for n, c in parsed.items() if c.why_text},
    }
    return table


def sheet_names(path: str | os.PathLike[str] | BinaryIO) -> list[str]:
    """List the sheets of a workbook.

    Parameters
    ----------
    path : str, path or binary file
        The file, or an upload of it.

    Returns
    -------
    list of str
        The names of the visible sheets, in order. A text file has none.
    """
    try:
        content = read_bytes(path)
        return visible_sheets(content) if is_workbook(content) else []
    except PolyteachError as error:
        raise PolyteachError(f"{source_name(path)}: {error}") from None


def _mark_missing(rows: list[FileRow], words: set[str]) -> None:
    """Put NA for the user's words in rows of data, so that they do not pass for names."""
    for _, cells, _ in rows:
        if not words.isdisjoint(cells) and any(map(is_value, cells)):
            cells[:] = ["NA" if cell in words else cell for cell in cells]


def _parse(
    parts: TableParts,
    bulk: Bulk | None,
    columns: Sequence[str] | str | None,
    how: Conventions,
    strict: bool,
) -> tuple[np.ndarray, dict[str, ParsedColumn]]:
    """The rows' numbers, and the columns that are wanted."""
    wanted = list(range(len(parts.names))) if columns is None else _positions(parts, columns)
    parsed = {}
    for i, raw in zip(wanted, assemble(parts, bulk, wanted, how), strict=True):
        try:
            column = raw.convert(how, strict)
        except PolyteachError as error:
            hint = " To skip this column, name the others in the option columns."
            raise PolyteachError(f"{error}{hint if columns is None else ''}") from None
        if columns is not None or i not in parts.unnamed or pd.notna(column.values).any():
            parsed[raw.name] = column
    return raw.rows, parsed


def _as_list(columns: Sequence[str] | str | None) -> list[str]:
    return [] if columns is None else [columns] if isinstance(columns, str) else list(columns)


def _positions(parts: TableParts, columns: Sequence[str] | str) -> list[int]:
    try:
        found = [str(find_column(parts.names, name)) for name in _as_list(columns)]
    except PolyteachError as error:
        if parts.header_row == 1:
            raise
        origin = f"row {parts.header_row}" if parts.header_row else "no row"
        raise PolyteachError(
            f"{error} The names were taken from {origin}; the option header chooses another."
        ) from None
    return [parts.names.index(name) for name in dict.fromkeys(found)]
