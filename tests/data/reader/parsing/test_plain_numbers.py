"""Cells that are dealt with many at a time must come out as they do one by one."""

import random

import numpy as np
import pytest

from polyteach.data.reader.parsing.cell_kinds import kind, kinds_of
from polyteach.data.reader.parsing.numerals import read_number, spelling
from polyteach.data.reader.parsing.plain_numbers import read_numbers


def random_cells():
    rng = random.Random(0)
    texts = (
        "".join(rng.choices("00123456789..,,-+e/: %", k=rng.randint(0, 7))) for _ in range(4000)
    )
    return [*(text.strip() for text in texts), 2.5, "NA", "3 Apr", "−4", "１２"]


def test_kinds():
    assert kinds_of(random_cells()) == list(map(kind, random_cells()))


@pytest.mark.parametrize("mark", [None, ".", ","])
def test_values(mark):
    cells = random_cells()
    expected = [read_number(c, mark)[0] if isinstance(c, str) else c for c in cells]
    np.testing.assert_array_equal(read_numbers(cells, mark), expected)


def test_a_leading_zero_is_not_lost_in_the_shape():
    assert [spelling(text).marks for text in ("1,125", "0,125", "1,125")] == [".,", ",", ".,"]
