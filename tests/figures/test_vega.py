import json
import re
from dataclasses import replace

import numpy as np
import pytest

from cookbook.drawing import svg_of
from cookbook.figures import Axis, Bars, Line, Plot, Series
from cookbook.figures.quantities import COLOURS, PAPER, RULE
from cookbook.figures.vega import vega_lite
from tests.figures.samples import SAMPLES


def svg(figure):
    return svg_of(vega_lite(figure))


def line(y, **options):
    layers = [Line("y", np.arange(np.shape(y)[-1]), y)]
    return Plot("A line", "It rises.", x=Axis("x"), y=Axis("y"), layers=layers, **options)


@pytest.mark.parametrize("figure", SAMPLES.values(), ids=SAMPLES)
def test_every_kind_draws_at_its_stated_size(figure):
    json.dumps(vega_lite(figure), allow_nan=False)
    assert f'viewBox="0 0 400 {figure.height}"' in svg(figure)
    assert "NaN" not in svg(figure)


def test_other_numbers_change_only_the_data_and_the_limits():
    first, second = vega_lite(line([0.1, 0.5, 0.7])), vega_lite(line([3.5, 50, 7, 9]))
    assert {key for key in first if first[key] != second[key]} == {"datasets", "params"}


def test_bars_are_as_tall_as_their_values():
    series = [Series("", [0.2, 0.6])]
    figure = Bars("Bars", "Two.", categories=["a", "b"], series=series, axis=Axis("p", (0, 1)))
    boxes = re.findall(r'd="M[\d.]+,[\d.]+h[\d.]+v([\d.]+)h[^"]*" fill="#1d62c9"', svg(figure))
    assert float(boxes[1]) / float(boxes[0]) == pytest.approx(3)


def test_a_signed_stack_grows_both_ways_from_zero():
    gain = vega_lite(SAMPLES["stack"])["datasets"]["marks1"][0]
    assert (gain["x"], gain["x2"]) == ([0, 2, 0], [-1, 2.5, -2])


def test_what_is_not_finite_leaves_a_gap_and_spares_the_limits():
    spec = vega_lite(line([1.0, np.inf, np.nan, 2.0]))
    assert spec["datasets"]["marks0"][0]["y"] == [1, None, None, 2]
    assert spec["params"][2] == {"name": "y_limits", "value": [1, 2]}


def test_a_figure_with_frames_opens_on_the_last():
    drawn = svg(SAMPLES["heatmap"])
    assert ">0.80<" in drawn
    assert ">1.00<" not in drawn


def test_arrays_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match=r"'A line' has 2 frames .* y \(3, 4\)"):
        vega_lite(line(np.zeros((3, 4)), frames=["a", "b"]))


def test_labels_stay_text():
    name = "<b>'\"]+x"
    figure = replace(SAMPLES["bars"], categories=[name, "b"], series=[Series(name, [1, 0])])
    assert svg(figure).count("&lt;b&gt;'\"]+x") == 2


def luminance(colour):
    channels = np.array([int(colour[i : i + 2], 16) for i in (1, 3, 5)]) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_colour_can_be_read_as_text(theme):
    for colour in set(COLOURS) - {PAPER, RULE}:
        dim, bright = sorted(luminance(getattr(c, theme)) for c in (colour, PAPER))
        assert (bright + 0.05) / (dim + 0.05) >= 4.5, colour


def y_limits(y, axis):
    return vega_lite(replace(line(y), y=axis))["params"][2]["value"]


@pytest.mark.parametrize(
    ("y", "axis", "expected"),
    [
        ([0.2, 1.0000001], Axis("y", (0, 1)), [0, 1]),
        ([0.2, 3.3], Axis("y", (0, 1)), [0, 3.5]),
        ([-3.3, 0.2], Axis("y", (1, 0)), [1, -3.5]),
        ([0.2, 3.3], Axis("y", (0, 1), crop=True), [0, 1]),
        ([0.01, 5], Axis("y", (1, 10), log=True), [0.008, 10]),
    ],
)
def test_an_axis_grows_to_hold_its_data_unless_it_crops(y, axis, expected):
    assert y_limits(y, axis) == pytest.approx(expected)


def test_a_nearly_constant_line_gets_short_ticks():
    ticks = re.findall(r">(8\.\d+)<", svg(line([8.746051, 8.746073])))
    assert ticks
    assert max(map(len, ticks)) <= len("8.74")


def test_a_shade_that_stops_short_of_its_values_says_so():
    assert "to 0.5 or more" in svg(replace(SAMPLES["heatmap"], limits=(0, 0.5)))
    assert "or more" not in svg(SAMPLES["heatmap"])


def test_a_caption_has_true_minus_signs_and_no_negative_zero():
    figure = replace(line([0, 1]), summary="From -0.00 to -0.05, or -0%; sub-0 has 1e-05 and -0.")
    assert figure.summary == "From 0.00 to −0.05, or 0%; sub-0 has 1e-05 and 0."


def test_a_notebook_gets_a_picture_as_well_as_the_specification():
    figure = line([0, 1])
    assert figure._repr_mimebundle_()["image/svg+xml"].startswith("<svg")
    assert figure.png().startswith(b"\x89PNG")
