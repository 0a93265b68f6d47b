import numpy as np

from cookbook.recipe import best


def test_the_best_is_never_one_name_among_ties():
    alone, tie = best("abc", [1, 3, 2]), best("abc", [0.3, 0.1 + 0.2, 1], lowest=True)
    assert (f"{alone}", alone.tied) == ("b", False)
    assert (f"{tie}", tie.tied) == ("a and b", True)


def test_scores_count_as_equal_within_the_given_distance():
    assert best("abc", [0.504, 0.5, np.nan], within=0.005).names == ["a", "b"]
    assert best("ab", [-np.inf, -np.inf]).tied
