"""Rows that close each group with a statistic of it."""

import random
from statistics import fmean, stdev

import pytest

CLOSINGS = {
    "mean": [("Mean", fmean)],
    "mean and sd": [("Mean", fmean), ("SD", stdev)],
    "Excel's average": [("{} Average", fmean)],
    "pivot table": [("{} Total", sum)],
    "Finnish": [("{} Yhteensä", sum)],
    "no label": [("", fmean)],
}


def grouped(groups, size, closing, seed=0):
    """A file, and its y without the closing rows."""
    rng, lines, every_y = random.Random(seed), ["batch,x,y"], []
    for group in range(groups):
        x = [round(rng.uniform(0, 10), 2) for _ in range(size)]
        y = [round(2 * value + rng.gauss(0, 1), 2) for value in x]
        lines += [f"B{group},{a},{b}" for a, b in zip(x, y, strict=True)]
        lines += [f"{label.format(f'B{group}')},{f(x):.3f},{f(y):.3f}" for label, f in closing]
        every_y += y
    return "\n".join(lines), every_y


@pytest.mark.parametrize("closing", CLOSINGS)
@pytest.mark.parametrize(("groups", "size"), [(3, 6), (250, 3), (3, 900), (1500, 20)])
def test_they_are_left_out_of_a_table_of_any_length(read, groups, size, closing):
    text, y = grouped(groups, size, CLOSINGS[closing])
    table = read(text, columns=["x", "y"])
    assert table["y"].tolist() == y
    assert table.attrs["left_out_count"] == groups * len(CLOSINGS[closing])


def test_a_grand_average_goes_too(read):
    text, y = grouped(1500, 20, CLOSINGS["Excel's average"])
    assert read(f"{text}\nGrand Average,,{fmean(y):.4f}")["y"].tolist() == y


@pytest.mark.parametrize("label", ["Control", "Max", "{} total"])
@pytest.mark.parametrize("seed", range(5))
def test_a_reading_after_each_group_stays(read, label, seed):
    rng = random.Random(seed)
    text, _ = grouped(40, 5, [(label, lambda v: rng.gauss(fmean(v), 1))], seed)
    assert len(read(text)) == 40 * 6


def test_a_centre_point_after_each_block_stays(read):
    rng = random.Random(0)
    runs = [(f"Day {day}" if x else "Centre", x) for day in range(30) for x in (-1, 1, -1, 1, 0)]
    lines = [f"{label},{x},{50 + 3 * x + rng.gauss(0, 1):.1f}" for label, x in runs]
    assert len(read("\n".join(["block,x,y", *lines]))) == len(runs)


def test_their_labels_may_come_last_and_one_may_be_out_of_date(read):
    text, y = grouped(4, 6, CLOSINGS["pivot table"])
    lines = [",".join(line.split(",")[::-1]) for line in text.splitlines()]
    lines[1] = "3.21,1.5,B0"
    assert read("\n".join(lines))["y"].tolist() == [3.21, *y[1:]]


@pytest.mark.parametrize("seed", range(5))
def test_a_control_stays_among_counts_that_are_mostly_zero(read, seed):
    rng = random.Random(seed)
    labels = [label for plate in range(200) for label in [f"P{plate}"] * 12 + ["Control"]]
    lines = [f"{label},{rng.choices([0, 1, 3], [90, 7, 3])[0]}" for label in labels]
    assert len(read("\n".join(["plate,colonies", *lines]))) == len(labels)


def test_a_last_group_with_no_number_in_its_name_stays(read):
    text, y = grouped(3, 4, CLOSINGS["mean"])
    assert read(text.replace("B2", "Control"))["y"].tolist() == y
