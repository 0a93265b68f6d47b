import json
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookbook.labs.free_energy import LIKELIHOOD, PRIOR, downhill, work

bars = st.lists(st.integers(0, 100), min_size=4, max_size=4).filter(any)


def test_the_working_is_what_a_reader_gets_with_a_calculator():
    working = work([0.4, 0.3, 0.2, 0.1], PRIOR, LIKELIHOOD)
    assert working["ratio"] == pytest.approx([0.5, 2.5, 20 / 7, 10])
    assert working["complexity_shares"][0] == pytest.approx(0.4 * log(0.5))
    assert working["accuracy_shares"][1] == pytest.approx(0.3 * log(0.5))
    assert working["evidence"] == pytest.approx(0.008 + 0.06 + 0.042 + 0.009)
    assert working["hint"] == {"cause": 0, "raise": False}
    assert not working["found"]


@given(bars, st.integers(0, 3))
def test_the_shares_add_up_and_surprise_is_the_floor(q, held):
    working = work(q, PRIOR, LIKELIHOOD, held)
    shares = sum(working["complexity_shares"]) - sum(working["accuracy_shares"])
    assert working["F"] == pytest.approx(shares)
    assert working["F"] == pytest.approx(working["surprise"] + working["gap"])
    assert min(working["valley"]) >= working["surprise"] - 1e-12


def test_the_valley_passes_through_the_belief():
    working = work([40, 30, 20, 10], PRIOR, LIKELIHOOD, held=1)
    assert working["valley"][30] == pytest.approx(working["F"])


def test_a_belief_whose_score_reads_above_the_floor_is_not_the_bottom():
    working = work([0.044119, 0.54629, 0.37, 0.039593], PRIOR, LIKELIHOOD)
    assert (round(working["F"], 2), round(working["surprise"], 2)) == (2.15, 2.13)
    assert not working["found"]
    assert work([7, 50, 35, 8], PRIOR, LIKELIHOOD)["found"]  # the bars move in whole percents


def test_bayes_answer_reaches_the_floor():
    working = work([8, 60, 42, 9], PRIOR, LIKELIHOOD)
    assert working["found"] and working["posterior"] == pytest.approx(working["q"])
    assert working["F"] == pytest.approx(-log(0.119))


@given(bars, st.sampled_from([PRIOR, (0.5, 0, 0.3, 0.2)]))
def test_sliding_downhill_never_climbs_and_ends_at_bayes_answer(q, prior):
    path = [work(q, prior, LIKELIHOOD)]
    while not path[-1]["settled"] and len(path) < 60:
        path.append(downhill(path[-1]["q"], prior, LIKELIHOOD))
    heights = [float(working["F"]) for working in path]
    assert heights == sorted(heights, reverse=True)
    assert path[-1]["q"] == pytest.approx(path[-1]["posterior"], abs=0.01)


def test_believing_the_impossible_is_infinite_and_still_json():
    working = work([0.5, 0.5, 0, 0], [1, 0, 0, 0], LIKELIHOOD)
    assert json.loads(json.dumps(working, allow_nan=False))["F"] == "inf"
    assert working["log_ratio"][1:3] == ["inf", "nan"]
    assert working["complexity_shares"][2] == 0


@pytest.mark.parametrize(
    ("q", "likelihood", "message"),
    [
        ([0, 0, 0, 0], LIKELIHOOD, "some weight"),
        ([1, -1, 0, 1], LIKELIHOOD, "not negative"),
        ([1, 1], LIKELIHOOD, "4 states"),
        (PRIOR, [0, 0, 0, 0], "impossible"),
        (PRIOR, [2, 0, 0, 0], "above 1"),
    ],
)
def test_bad_bars_are_named(q, likelihood, message):
    with pytest.raises(ValueError, match=message):
        work(q, PRIOR, likelihood)
