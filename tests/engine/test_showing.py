import numpy as np
import pytest

from cookbook.engine.showing import Table, as_html, listed, number


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (-0.001, ".2f", "0.00"),
        (-0.001, ".0%", "0%"),
        (-1234.5, ",.1f", "−1,234.5"),
        (-np.inf, ".2f", "−∞"),
        (np.nan, ".0%", "n/a"),
    ],
)
def test_numbers_read_as_a_person_writes_them(value, style, text):
    assert number(value, style) == text


def test_a_list_reads_as_part_of_a_sentence():
    assert [listed("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_a_table_keeps_names_as_text_and_cuts_a_long_one_short():
    table = Table("<i>", ["state", *"<bcdefghijklmnopqrst"], [["<b>", *[0.25] * 20]] * 1000)
    html = as_html("<u>", [table])
    assert not any(tag in html for tag in ("<i>", "<b>", "<u>"))
    assert html.count("<td>0.25</td>") == 30 * 16
    assert repr(table).endswith("… 1,000 in all")
