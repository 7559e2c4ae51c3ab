"""Random terms, played against a simple model of who should have what."""

import contextlib
import os
import random
import re
from dataclasses import dataclass, replace

import pytest

from polyteach import PolyteachError
from polyteach.grading.formats import variant_of
from polyteach.grading.results.publish import publish
from tests.grading.results.mini import Course, position
from tests.grading.support import confined, grades

pytestmark = confined

STUDENTS = range(1, 6)
SEEDS = int(os.environ.get("POLYTEACH_TERMS", "6"))
WORDS = [("Names it", "Uses the word", "Has the term"), ("Gives a reason", "Says why", "Explains")]


@dataclass(frozen=True)
class Work:
    serial: int
    typed: int  # whose ID is in it
    mean: str
    whole: str  # set beside `mean`, and used by the unchanging cell of `twice`
    why: str

    def result(self, question):
        """What a mark for this question belongs to."""
        data = variant_of(f"s{self.typed}", "mini", 9) if self.whole == "d.sum()" else None
        return {"why": self.why, "twice": (data, self.whole)}[question]


class Term:
    def __init__(self, folder, seed):
        self.random, self.course = random.Random(seed), Course(folder)
        self.platform = ("canvas", "moodle", "plain")[seed % 3]
        self.serial = 0
        self.sent, self.counted = {}, {}  # by sender: the latest work, and what has been graded
        self.downloads, self.marks, self.markers = [], {}, {}
        self.written = self.rubric = {"Names it": 1, "Gives a reason": 2}
        self.extra = self.extra_graded = False  # whether the master has a question added later
        if self.platform == "moodle":
            lines = [f"Participant {n},N{n},s{n}@example.org,,100" for n in STUDENTS]
            header, self.column = "Identifier,Full name,Email address,Grade,Maximum Grade", "Grade"
        else:
            lines = [f"N{n},{10 + n},s{n},A," for n in STUDENTS]
            header, self.column = (
                "Student,ID,SIS Login ID,Section,Mini (1)\nPoints,,,,100",
                "Mini (1)",
            )
        self.book = self.course.book("\n".join([header, *lines]))

    def label(self, sender, work):
        return {
            "canvas": f"n{sender}_{10 + sender}_{9000 - work.serial}_mini.ipynb",
            "moodle": f"N{sender}_{sender}_assignsubmission_file/mini.ipynb",
            "plain": f"n{sender}.ipynb",
        }[self.platform]

    def submit(self):
        pick, sender = self.random.choice, self.random.choice(STUDENTS)
        self.serial += 1
        typed = (
            self.sent[sender].typed if sender in self.sent and self.platform == "plain" else sender
        )
        answers = (
            pick(["d.mean()", "d.max()"]),
            pick(["d.sum()", "1.5", "2.5"]),
            pick(["So.", "No."]),
        )
        work = Work(self.serial, typed, *answers)
        if (
            self.sent
            and self.random.random() < 0.3
            and (self.platform != "plain" or sender not in self.sent)
        ):
            work = replace(pick(list(self.sent.values())), serial=self.serial)  # a copy, ID and all
        self.sent[sender] = work

    def grade(self):
        new = {
            sender: work for sender, work in self.sent.items() if self.counted.get(sender) != work
        }
        if self.downloads and self.random.random() < 0.3:
            number = self.random.randrange(len(self.downloads))  # an old download, again
        else:
            number = len(self.downloads)
            self.downloads.append(dict(new if new and self.random.random() < 0.6 else self.sent))
        files = {
            self.label(sender, w): self.course.work(
                f"s{w.typed}", w.mean, w.whole, w.why, n=w.serial
            )
            for sender, w in self.downloads[number].items()
        }
        if self.random.random() < 0.25:
            with pytest.raises(KeyboardInterrupt):
                self.course.grade(f"in{number}", files, progress=interrupting)
            self.check()
        self.course.grade(f"in{number}", files, gradebook=self.book, reworded=True)
        for sender, work in self.downloads[number].items():
            self.counted[sender] = max(work, self.counted.get(sender, work), key=lambda w: w.serial)
        self.rubric, self.extra_graded = self.written, self.extra

    def edit(self):
        words = list(self.written)
        nth = self.random.randrange(2)
        words[nth] = self.random.choice(WORDS[nth])
        self.written = {word: self.random.choice([1, 2]) for word in words}
        self.extra = self.extra or self.random.random() < 0.15
        more = ["### BEGIN SOLUTION\nleast = d.min()\n### END SOLUTION", "ex.number('least')"]
        self.course.edit(self.written, more=more * self.extra)

    def mark(self):
        by, sender = self.random.choice("AB"), self.random.choice(list(self.counted))
        question = self.random.choice(["why", "why", "twice"] + ["least"] * self.extra_graded)
        if by not in self.markers:
            self.markers[by] = self.course.marker(by), {}
        (marker, seen), work = self.markers[by], self.counted[sender]
        if (sender, question) not in seen or self.random.random() < 0.5:
            marker._refresh()
            place = position(marker, self.label(sender, work))
            marker.show(question, place)
            seen[sender, question] = place, self.state(sender, question)
        place, then = seen[sender, question]
        self.serial += 1
        ticks = [self.random.random() < 0.6 for _ in range(2)] if question == "why" else None
        met = [word for word, tick in zip(self.rubric, ticks or [], strict=False) if tick]
        points = sum(self.rubric[word] for word in met) if ticks else self.random.choice([0, 1])
        comment = f"Remark {self.serial}."
        unseen = then != self.state(sender, question)
        with (
            pytest.raises(PolyteachError, match="Not saved") if unseen else contextlib.nullcontext()
        ):
            marker.give(question, place, points, met, comment)
        if unseen:
            del seen[sender, question]
        else:
            self.marks[self.slot(sender, question)] = (ticks or points, comment)
            seen[sender, question] = place, self.state(sender, question)

    def slot(self, sender, question):
        return sender, question, question != "least" and self.counted[sender].result(question)

    def state(self, sender, question):
        rubric = list(self.rubric.items()) if question == "why" else None
        return self.counted[sender].serial, rubric, self.marks.get(self.slot(sender, question))

    def expected(self, sender):
        work = self.counted[sender]
        points = {"mean": 2 * (work.mean == "d.mean()"), "twice": 2 * (work.whole == "d.sum()")}
        points |= {"why": None} | ({"least": None} if self.extra_graded else {})
        comments = set()
        for question in points.keys() - {"mean"}:
            if found := self.marks.get(self.slot(sender, question)):
                given, comment = found
                if question == "why":
                    given = sum(p * t for p, t in zip(self.rubric.values(), given, strict=True))
                points[question] = given
                comments.add(comment)
        return points, comments

    def check(self):
        if not self.counted:
            return
        out = self.course.out
        publish(out)
        rows, summary = grades(out), (out / "summary.html").read_text("utf-8")
        assert set(rows) == {self.label(*item) for item in self.counted.items()}
        assert len(list((out / "feedback").iterdir())) == len(rows)
        out_of, book = (
            4 + sum(self.rubric.values()) + self.extra_graded,
            dict.fromkeys(STUDENTS, ""),
        )
        for sender, work in self.counted.items():
            row, (points, comments) = rows[self.label(sender, work)], self.expected(sender)
            assert {q: row[q] for q in points} == {
                q: "pending" if p is None else str(p) for q, p in points.items()
            }
            page = (out / row["feedback"]).read_text("utf-8")
            assert set(re.findall(r"Remark \d+\.", page)) == comments
            ticked = re.findall(r"✓ ([\w ]+)", page)
            assert sum(self.rubric[word] for word in ticked) == (points["why"] or 0)
            total = None if None in points.values() else sum(points.values())
            assert row["total"] == ("" if total is None else str(total))
            assert (f'"score">{total} of {out_of}<' in page) == (total is not None)
            assert re.search(rf'{row["feedback"]}"(?s:.*?)<summary>(.*?)<', summary)[1] == (
                row["total"] or "–"
            )
            shared = sum(other.typed == work.typed for other in self.counted.values()) > 1
            held = shared and self.platform == "plain"
            if total is not None and not held:
                owner = work.typed if self.platform == "plain" else sender
                book[owner] = f"{round(100 * total / out_of, 2):g}"
        assert self.course.filled(self.column)[-len(book) :] == list(book.values())

        def counted(text):
            return int((re.search(rf"(\d+)×</b> {text}", summary) or [0, 0])[1])

        assert counted("That is the largest") == sum(
            w.mean == "d.max()" for w in self.counted.values()
        )
        given = [m[0] for s in self.counted if (m := self.marks.get(self.slot(s, "why")))]
        for nth, word in enumerate(self.rubric):
            assert counted(f"Missed: {word}") == sum(not ticks[nth] for ticks in given)


def interrupting(results, total, label):
    yield next(results)
    raise KeyboardInterrupt


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_output_agrees_with_the_model(tmp_path, warm, seed):
    term = Term(tmp_path, seed)
    for step in [term.submit] * 3 + [term.grade]:
        step()
    steps = [term.submit, term.grade, term.edit, term.mark]
    for step in term.random.choices(steps, [3, 2, 1, 6], k=40):
        step()
        if step in (term.grade, term.mark):
            term.check()
    assert term.marks
