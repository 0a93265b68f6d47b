import csv

import numpy as np

from cookbook.figures import Axis, Line, Plot
from cookbook.figures.spreadsheet import figure_csv
from cookbook.figures.vega import vega_lite


def rows(*lines, x="time", y="belief", **options):
    figure = Plot("Title", "Summary.", layers=lines, x=Axis(x), y=Axis(y), **options)
    return list(csv.reader(figure_csv(vega_lite(figure)).splitlines()))


def test_every_frame_is_listed_and_a_gap_is_blank():
    moving = Line("moving", [0, 1], [[1, 2], [3, np.nan]])
    assert rows(moving, Line("still", [0, 1], [5, 6]), frames=["early", "late"]) == [
        ["series", "frame", "time", "belief"],
        ["moving", "early", "0.0", "1.0"],
        ["moving", "early", "1.0", "2.0"],
        ["moving", "late", "0.0", "3.0"],
        ["moving", "late", "1.0", ""],
        ["still", "", "0.0", "5.0"],
        ["still", "", "1.0", "6.0"],
    ]


def test_names_stay_text_and_axes_with_one_title_keep_a_column_each():
    assert rows(Line('=1+1,"a"', [0, 1], [-2, 3]), x="@x", y="@x")[:2] == [
        ["series", "'@x", "'@x"],
        ['\'=1+1,"a"', "0.0", "-2.0"],
    ]
