"""Writing a class's results: the feedback, the summary, grades.csv and the gradebook."""

from __future__ import annotations

import contextlib
import hashlib
import io
import itertools
import zipfile
from collections import Counter
from pathlib import Path

from polyteach.core.formatting import count
from polyteach.grading.results.feedback_zips import ZIPS, enclosure, returns
from polyteach.grading.results.folder import ResultsFolder
from polyteach.grading.results.gradebook import Gradebook
from polyteach.grading.results.html_reports import feedback_page, summary_page
from polyteach.grading.results.spreadsheet import as_csv, write_or_divert
from polyteach.grading.results.standing import GradedClass


def publish(folder: Path) -> str:
    """Write every output from what is stored in `folder`, and say how the class stands."""
    GradedClass(folder)  # raises if there are no results, before a lock makes the folder
    with ResultsFolder(folder).locked("grading", seconds=5):
        return write_outputs(GradedClass(folder))


def write_outputs(graded: GradedClass) -> str:
    folder, rows, book = graded.folder.path, graded.rows, Gradebook.of(graded)
    before = graded.folder.load("published") or {"grades": "", "pages": []}
    grades, pages = _grades(graded), [row.page for row in rows]
    digest = hashlib.sha256(grades).hexdigest()
    # Until all is written, either version may be on disk.
    ours = f"{before['grades']} {digest}"
    graded.folder.save("published", {"grades": ours, "pages": sorted({*before["pages"], *pages})})

    problems: list[str] = []
    zips = _write_feedback(graded, book, problems)
    for stale in set(before["pages"]) - set(pages):
        _delete(folder / "feedback" / Path(stale).name)
    write_or_divert(
        folder / "summary.html", summary_page(graded).encode(errors="replace"), problems
    )
    written = write_or_divert(_keep_edits(folder / "grades.csv", ours, problems), grades, problems)
    if written.name == "grades.csv":
        graded.folder.save("published", {"grades": digest, "pages": pages})

    counts = Counter(row.full_status for row in rows).most_common()
    statuses = ", ".join(f"{n} {status}" for status, n in counts)
    lines = [f"{count(len(rows), 'submission')}: {statuses}."]
    lines.append(
        f"Wrote {', '.join([written.name, 'summary.html', *zips])} and feedback/ in {folder}"
    )
    if pending := sum(row.pending for row in rows):
        lines.append(
            f"{count(pending, 'answer')} to mark. In JupyterLab:\n"
            f"    from polyteach.grading import mark; mark({str(folder)!r})"
        )
    remarks = [f"    {row.student}, {remark}" for row in rows for remark in row.remarks]
    if remarks:
        lines += [f"The summary lists {count(len(remarks), 'answer')} to look at:", *remarks[:5]]
        lines += [f"    and {len(remarks) - 5} more"] * (len(remarks) > 5)
    if graded.damage:
        problems.append(graded.damage)
    if book and graded.damage:
        _delete(folder / book.filled_name)
    elif book:
        content, account = book.fill(rows, graded.out_of)
        lines += [
            account,
            f"To import: {write_or_divert(folder / book.filled_name, content, problems)}",
        ]
    return "\n".join(lines + problems)


def _write_feedback(graded: GradedClass, book: Gradebook | None, problems: list[str]) -> list[str]:
    """Write the pages and their zips, and return the zips' names."""
    folder = graded.folder.path
    places = {row: (zip_name, name) for row, zip_name, name in returns(graded.rows, book)}
    buffers = {zip_name: io.BytesIO() for zip_name, _ in places.values()}
    zips = {name: zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) for name, out in buffers.items()}
    for row in graded.rows:
        page = feedback_page(graded, row, graded.folder.load(row.record) or {})
        write_or_divert(folder / "feedback" / row.page, page.encode(errors="replace"), problems)
        if row in places:
            zip_name, name = places[row]
            zips[zip_name].writestr(name, enclosure(zip_name, name, page))
    for name in ZIPS.values():
        if name in zips:
            zips[name].close()
            write_or_divert(folder / name, buffers[name].getvalue(), problems)
        else:
            _delete(folder / name)
    return list(zips)


def _delete(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _keep_edits(path: Path, ours: str, problems: list[str]) -> Path:
    """Where grades.csv may be written. An edited one, which may hold marks, is moved aside."""
    try:
        if hashlib.sha256(path.read_bytes()).hexdigest() not in ours:
            names = (path.with_name(f"grades-edited-{n}.csv") for n in itertools.count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            problems.append(f"grades.csv had been edited. That version is now {kept.name}.")
    except FileNotFoundError:
        pass
    except OSError:
        problems.append(
            "grades.csv is open in another program, so the grades are in grades-new.csv."
        )
        return path.with_name("grades-new.csv")
    return path


def _grades(graded: GradedClass) -> bytes:
    names = [question["name"] for question in graded.questions]
    extras = ["so_far", "out_of", "name", "file", "feedback", "notes"]
    table: list[list[str | float | None]] = [["student", "status", *names, "total", *extras]]
    for row in graded.rows:
        points = [row.scores[name].points if row.answers else "" for name in names]
        marks = ["pending" if amount is None else amount for amount in points]
        words = [row.name, row.file, f"feedback/{row.page}", " ".join(row.notes + row.remarks)]
        sums = [row.total, row.so_far, graded.out_of]
        table.append([row.student, row.full_status, *marks, *sums, *words])
    return as_csv(table)
