"""Made-up files in the layouts of offices, surveys and loggers, each beside its harmless twin."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from polyteach import PolyteachError

BODY = "Alpha,120.5,30417\nBeta,98.1,12100\nGamma,210.0,50100\nDelta,55.4,9100\n"
LOG = "t,a,b\n" + "".join(f"{i},{20 + i * 0.37:.2f},{101.2 + i:.2f}\n" for i in range(15))


def sheet(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def column(values, name="y"):
    return f"x,{name}\n" + "".join(f"{i},{value}\n" for i, value in enumerate(values))


@pytest.mark.parametrize(
    "rows",
    [
        *("(1),(2),(3)", "1,2,3", "A,(1),(2)"),
        *("Whole country,484.0,101717", "Whole country,101.3,101717"),
        "Mean,121.0,25429\nSD,65.2,18945",
    ],
)
def test_rows_above_the_data_that_are_not_data(read, rows):
    table = read(f"District,Area,People\n{rows}\n{BODY}")
    assert table.People.tolist() == [30417, 12100, 50100, 9100]


def test_a_total_with_a_rate_below_the_data(read):
    assert len(read(f"District,Rate,People\n{BODY}Koko maa,101.3,101717\n")) == 4


def test_a_total_above_a_long_table(read):
    lines = "".join(f"{chr(0x4E00 + i)},{i},{i % 7}.5\n" for i in range(2500))
    assert len(read(f"town,people,rate\nNation,{2500 * 2499 // 2},3.2\n{lines}")) == 2500


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n1,2,3\n2,4.1,6\n3,5.9,9\n4,8,12\n",
        f"District,Area,People\nAverage,130.2,20000\n{BODY}",
        f"District,Area,People\nCapital,484.0,900000\n{BODY}",
        "Item,Cost\nRent,1000\nFood,500\nFuel,300\nFun,200\n",
    ],
)
def test_a_first_row_of_data_stays(read, text):
    assert read(text).index[0] == 2


def test_a_merged_cell_holds_for_all_its_rows(read):
    rows = [[None, "Oven", "Heat", "Yield"], [None, None, "°C", "%"]]
    rows += [[None, "A", 150, 61.2], [None, None, None, 64.1], [None, "B", 170, 58.2]]
    rows += [[None, None, 180, 62.2], [None, "C", None, 63.9]]
    table = read(sheet(rows, "B1:B2", "B3:B4", "C3:C4", "B5:B6"))
    assert table.Oven.tolist() == list("AABBC")
    np.testing.assert_array_equal(table.Heat, [150, 150, 170, 180, np.nan])


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Load,Steel,,Tin,\n,Sag,Life,Sag,Life", "Load|Steel Sag|Steel Life|Tin Sag|Tin Life"),
        ("Farm,2023,,2024,\n,Oat,Rye,Oat,Rye", "Farm|2023 Oat|2023 Rye|2024 Oat|2024 Rye"),
        (",air,air,sea,sea\n,low,high,mean,top\nday,,,,", "day|air low|air high|sea mean|sea top"),
        ("Day,Mass,,,\n,10,20,30,40", "Day|Mass 10|Mass 20|Mass 30|Mass 40"),
        ("Id,Done,Q1,Q2,Q3\nWho,Done,Age?,Sleep?,Work?\n{a},{b},{c},{d},{e}", "Id|Done|Q1|Q2|Q3"),
    ],
)
def test_headers_of_several_lines(read, header, names):
    table = read(f"{header}\n1,5.1,6.2,7.7,3\n2,5.9,7.5,9.9,1\n3,6.4,8.8,12.1,4\n4,7,9.9,14,2\n")
    assert list(table) == names.split("|")
    assert table.iloc[:, 0].tolist() == [1, 2, 3, 4]


def test_names_of_several_words_beside_gaps(read):
    table = read(
        "Station      Elev   Jan   Feb\n"
        "Old Mill      120   2.1   3.0\n"
        "High Tor      640        -0.5\n"
        "Lee            15   4.4   5.1\n"
        "St Ann Bay      3   5.0\n"
    )
    assert table.Station.tolist() == ["Old Mill", "High Tor", "Lee", "St Ann Bay"]
    np.testing.assert_array_equal(table.Feb, [3, -0.5, 5.1, np.nan])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([2, 5, 3, 1, 4] * 2, [99]),
        ([2, 5, 3, 1, 4] * 3, [98, 99, 98, 97]),
        ([23, 41, 52, 29, 60, 33], [999]),
        ([0, 1, 1, 2, 3, 99], []),
        ([0, 0, 1, 1, 2, 2, 97, 98, 99], []),
        ([0.1, 0.2, 0.4, 0.3, 0.5, 9.9], []),
    ],
)
def test_the_codes_of_a_survey(read, values, codes):
    assert read(column(values + codes)).y.dropna().tolist() == values


def test_a_zone_written_as_an_offset_from_gmt(read):
    table = read(column(["2025/02/10 3:00:11 PM GMT+1", "2025/02/11 3:00:11 PM GMT-5:30"]))
    assert list(table.y) == list(pd.to_datetime(["2025-02-10 14:00:11", "2025-02-11 20:30:11"]))


@pytest.mark.parametrize(
    "days", [["31.12.18", "31.12.19", "31.12.20"], ["24.03.10", "25.03.10", "26.03.10"]]
)
def test_short_years_that_come_last(read, days):
    assert list(read(column(days)).y) == list(pd.to_datetime(days, format="%d.%m.%y"))


def test_ordinals(read):
    assert read(column(["1st", "2nd", "3rd", "4th"])).y.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("values", [["1:10", "1:20", "1:40"], ["1/1000", "1/1500", "1/1250"]])
def test_dilutions_are_not_times(read, values):
    assert read(column(values, "Dilution")).Dilution.tolist() == values


SWAPPED = [datetime.date(2025, month, 3) for month in (10, 11, 12)] + ["13/03/2025", "14/03/2025"]
TWO_TABLES = "x,y,,u,v\n1,2,,1,3\n2,4.1,,2,5.5\n3,6,,3,9\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (column(["24-03-10", "24-03-11", "24-03-12"]), "may start with its year"),
        (sheet([["x", "y"], *enumerate(SWAPPED)]), "swapped day and month"),
        (sheet([["x", "y"], *enumerate([1250, "1.750", 2100])]), "'1.750' is ambiguous"),
        (LOG + "15,2", "Row 17, the last, seems to be cut off"),
        (LOG + "15,25.55,11", "Row 17, the last, seems to be cut off"),
        (TWO_TABLES + "Mean,4.03,,4,12\n,,,5,15\n", "Row 5 is a summary on the left"),
        ("Part,a,b\nUSL,10.5,5.5\nLSL,9.5,4.5\n1,10,5\n2,9.9,4.9\n3,10.1,5\n", "'USL' is not a"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "sheet",
)
def test_what_would_be_read_wrongly_is_refused(read, content, cause):
    with pytest.raises(PolyteachError, match=cause):
        read(content)


@pytest.mark.parametrize("line", ["15,25.55,116", "15,25.55,0", "15,25.55", "15,2\n"])
def test_a_last_line_that_is_whole(read, line):
    assert len(read(LOG + line)) == 16


def test_a_summary_across_an_empty_column(read):
    assert len(read(TWO_TABLES + "Mean,4.03,,2,5.83\n")) == 3
