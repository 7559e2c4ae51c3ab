"""Rows that are statistics of the rows above."""

import random
import statistics

import pytest

X, Y = [1, 2, 3, 4, 5, 6, 7, 8], [4.9, 8.1, 10.8, 14.2, 16.9, 20.1, 23.0, 25.8]
TOWNS = ["Oslo", "Rome", "Lima", "Pune", "Kiel", "Graz", "Bern", "Cork"]
LABELS = {"numbered": [f"B{i}" for i in X], "towns": TOWNS, "groups": ["a", "b"] * 4}


def table(labels, x=X, y=Y):
    return "who,x,y\n" + "".join(f"{w},{a},{b}\n" for w, a, b in zip(labels, x, y, strict=True))


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize(
    "foot",
    [
        "Keskiarvo,4.5,15.5",
        "Итого,36,123.8",
        ",36,123.8",
        "平均,4.5,15.475\n標準偏差,2.45,7.35",
        "Media,4.5,15.5\nDesv.,2.4,7.4\nObjetivo,5,15",
        "Antal,8,8\nMedel,4.5,15.5\nSpridning,2.3,6.9",
        "Pienin,1,4.9\nSuurin,8,25.8",
        "Mean,4.5,15.5\nSD,2.4,7.4\nLimit,10,30\n\nChecked by Kim on Monday",
        "\nStatistik\nSnitt,4.5,15.5\nVK,54,48",
        "Total,36,123.8\nPer beam,4.5,15.5",
    ],
)
def test_summaries_in_any_language(read, labels, foot):
    assert read(table(LABELS[labels]) + foot).y.tolist() == Y


@pytest.mark.parametrize("foot", ["Średnia,15.5", "Razem,123.8", ",123.8", "36,123.8"])
@pytest.mark.parametrize("separator", ",; ")
def test_summaries_without_a_column_of_labels(read, foot, separator):
    if separator == " " and foot[0] == ",":
        foot = "NA" + foot
    text = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(X, Y, strict=True)) + foot
    assert read(text.replace(",", separator)).y.tolist() == Y


def test_labels_of_several_words_in_spaced_text(read):
    text = table(LABELS["numbered"]) + "Mean,4.5,15.5\nStd dev,2.4,7.4\nCV %,54,48\n"
    assert read(text.replace(",", " ")).y.tolist() == Y


def test_a_summary_below_each_group(read):
    first, second = table(LABELS["numbered"]).split("B5")
    assert read(f"{first}Mean,2.5,9.5\nB5{second}Mean,6.5,21.45\n").y.tolist() == Y


@pytest.mark.parametrize("last", ["B9,4.5,15.5", "B9,8,25.8", "Control,0,2.1", "Blank,4.5,3"])
def test_a_row_of_data_stays(read, last):
    assert len(read(table(LABELS["numbered"]) + last)) == 9


def test_replicates_with_names_of_their_own_stay(read):
    x, y = [0, 0, 10, 10, 20, 20, 20, 20], [1, 0, 19, 21, 42, 42, 42, 41]
    assert read(table(TOWNS, x, y)).y.tolist() == y


def test_a_centre_point_stays(read):
    assert (
        len(read("a,b,y\n80,170,76.5\n80,180,77.0\n90,170,78.0\n90,180,79.5\n85,175,77.75\n")) == 5
    )


def test_data_after_a_summary_stay(read):
    assert len(read(table(LABELS["numbered"]) + "Mean,4.5,15.5\nB9,9,29\nB10,10,32\n")) == 10


def test_random_tables_lose_their_summaries_and_no_data(read):
    rng = random.Random(1)
    for _ in range(60):
        x = sorted(rng.sample(range(100), 8))
        y = [round(a / 3 + rng.gauss(0, 2), 1) for a in x]
        text = table(rng.choice(list(LABELS.values())), x, y)
        chosen = rng.sample([sum, statistics.mean, statistics.stdev], rng.randint(1, 3))
        foot = "".join(f"{'ΑΒΓ'[i]},{f(x):.2f},{f(y):.2f}\n" for i, f in enumerate(chosen))
        assert read(text).y.tolist() == read(text + foot).y.tolist() == y


def test_named_rows_of_small_counts_stay(read):
    rng = random.Random(2)
    for _ in range(150):
        counts = [rng.randint(0, 6) for _ in range(rng.randint(8, 30))]
        lines = "".join(f"{chr(0x4E00 + i)},{count}\n" for i, count in enumerate(counts))
        assert read("town,cases\n" + lines).cases.tolist() == counts
