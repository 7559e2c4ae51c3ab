"""A file's rows, sorted into the header, the data and what is left out."""

from dataclasses import dataclass

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.filetypes.bulk import Bulk
from polyteach.data.reader.parsing.cell_kinds import FileRow, is_value
from polyteach.data.reader.parsing.numerals import decimal_mark
from polyteach.data.reader.structure.aligned import Alignment, rejoin_words
from polyteach.data.reader.structure.comments import commented_header, find_comments, uncommented
from polyteach.data.reader.structure.extras import find_notes, find_totals, is_blank
from polyteach.data.reader.structure.header import HeaderPlace, find_header
from polyteach.data.reader.structure.header_lines import lower_lines, numbers_the_columns
from polyteach.data.reader.structure.names import has_row_names, read_header, unique_names
from polyteach.data.reader.structure.ragged import even_out
from polyteach.data.reader.structure.row_arithmetic import RowArithmetic
from polyteach.data.reader.structure.row_labels import names_statistic
from polyteach.data.reader.structure.side_by_side import check_beside_summary
from polyteach.data.reader.structure.subtotals import find_subtotals
from polyteach.data.reader.structure.summaries import find_summaries
from polyteach.data.reader.structure.value_columns import ValueColumns

SAMPLE = 300  # rows that decide the layout
ABOVE, NOTE, SUMMARY = "above the table", "a note below the table", "a summary row"


@dataclass(frozen=True)
class TableParts:
    names: list[str]
    unnamed: set[int]
    header_row: int | None
    units: dict[str, str]
    data: list[FileRow]  # each with a cell for every name
    left_out: dict[int, str]  # the reason for each row, apart from empty ones
    remarks: dict[str, list[int]]  # words after the last column, and the rows that have them
    assumptions: list[str]


def find_parts(
    rows: list[FileRow],
    header: int | None,
    separator: str,
    decimal: str | None,
    bulk: Bulk | None,
    asked: list[str],
) -> TableParts:
    """`header` is the row of names, 0 if there is none, or None to find it.

    `bulk` holds the plain rows of a long file, which are not among `rows`. The names of the
    columns that the user `asked` for may settle which row is the header.
    """
    blank = {row.number for row in rows if is_blank(row.cells)}
    rows = _without(rows, blank)
    comments = find_comments(rows, separator == " ")
    left_out = {row.number: "a comment" for row in comments}
    rows = _without(rows, left_out)
    if not rows:
        raise PolyteachError("It has no rows of data.")
    if separator == " " and not bulk:
        rejoin_words(rows)
    sample = ([row for row in rows if row.number > header] if header else rows)[:SAMPLE]
    columns = ValueColumns.of(sample or rows, separator == " ")
    alignment = Alignment.of(sample, columns) if columns.spaced else None
    for at, row in enumerate(rows):
        if alignment and (at < SAMPLE or len(row.cells) != columns.length):
            row.cells[:] = alignment.cells(row)

    place, lines = _header(rows, comments, header, columns, alignment, asked)
    cells, units, units_row = read_header(lines, columns) if lines else ([], [], None)
    header_row = lines[0].number if lines else None
    above = rows[: place.after]
    left_out |= {row.number: ABOVE for row in above}
    left_out |= {row.number: "part of the header" for row in lines}
    left_out |= {units_row: "the units"} if units_row else {}
    data = _without(rows, left_out)
    if header_row:
        del left_out[header_row]
        # A long table may repeat its header, and the line above it, on every page.
        heading = [row.cells for row in above[-2:] + lines if not is_value(row.cells[0])]
        left_out |= {r.number: "a repeat of the header" for r in data if r.cells in heading}
    mark = decimal or decimal_mark(cell for row in data[:SAMPLE] for cell in row.cells)
    if lines and data and numbers_the_columns(data[:SAMPLE], columns, mark):
        left_out[data[0].number] = "the columns' numbers"
    left_out |= _summaries_and_notes(_without(data, left_out), columns, blank, mark, bulk)
    if not (data := _without(data, left_out)):
        raise PolyteachError("It has no rows of data below its header.")

    assumptions = [place.doubt] if place.doubt else []
    if cells and has_row_names(cells, data[:SAMPLE], separator):
        cells, units = ["", *cells], ["", *units]
        assumptions.append("The first column has no name, and was taken for the rows' names.")
    cells = cells or [""] * columns.length
    names = unique_names(cells)
    return TableParts(
        names,
        {i for i, cell in enumerate(cells) if cell == ""},
        header_row,
        {name: unit for name, unit in zip(names, units, strict=False) if unit},
        data,
        left_out,
        even_out(data, len(cells), header_row, columns),
        assumptions,
    )


def _without(rows: list[FileRow], numbers: set[int] | dict[int, str]) -> list[FileRow]:
    return [row for row in rows if row.number not in numbers]


def _header(
    rows: list[FileRow],
    comments: list[FileRow],
    header: int | None,
    columns: ValueColumns,
    alignment: Alignment | None,
    asked: list[str],
) -> tuple[HeaderPlace, list[FileRow]]:
    """Where the header stands among `rows`, and its lines, which may be comments."""
    if header:
        place = HeaderPlace(None, sum(row.number <= header for row in rows))
        lines = [row for row in rows[: place.after] if row.number == header]
        lines += [uncommented(r, columns, alignment) for r in comments if r.number == header]
        if not lines or is_blank(lines[0].cells):
            raise PolyteachError(f"The option header is {header}, but that row has no names.")
    else:
        place = find_header(rows[:SAMPLE], columns, asked)
        lines = [] if place.names is None else [rows[place.names]]
        if header == 0:  # names that do not fit the columns stay above the table
            fits = bool(lines) and len(lines[0].cells) == columns.length
            return HeaderPlace(None, place.after - fits), []
        if not lines:
            above = [row for row in comments if row.number < rows[place.after].number]
            if lines := commented_header(above, columns, alignment):
                doubt = f"The names were taken from the comment in row {lines[0].number}."
                place = place._replace(doubt=doubt)
    return place, lines and lines + lower_lines(lines[-1], rows[place.after :][:SAMPLE], columns)


def _summaries_and_notes(
    rows: list[FileRow], columns: ValueColumns, blank: set[int], mark: str | None, bulk: Bulk | None
) -> dict[int, str]:
    """The reason for leaving out each. Notes may stand below the summaries, and above them."""
    totals = find_totals(rows, columns, len(bulk.rows) if bulk else 0)
    subtotals = find_subtotals(RowArithmetic(rows, columns, mark, bulk))
    known, bulk = totals | subtotals, bulk and bulk.without(subtotals)
    notes = find_notes(_without(rows, known), columns, blank)
    reasons = {row.number: SUMMARY if names_statistic(row) else NOTE for row in notes}
    summaries = find_summaries(RowArithmetic(_without(rows, reasons), columns, mark, bulk), known)
    if not subtotals:
        check_beside_summary(RowArithmetic(rows, columns, mark, bulk), summaries | totals)
    summaries |= subtotals
    reasons |= dict.fromkeys(summaries, SUMMARY) | dict.fromkeys(totals, "a totals row")
    notes = find_notes(_without(rows, reasons), columns, blank) if summaries else []
    return reasons | {row.number: NOTE for row in notes}
