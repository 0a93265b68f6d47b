import numpy as np
import pytest
from scipy.stats import multivariate_normal

from cookbook.engine.blanket import best_guess, markov_blanket, mutual_information
from cookbook.engine.trace import recording

CHAIN = 2.5 * np.eye(5) - np.eye(5, k=1) - np.eye(5, k=-1)


def random_precision(rng, size=6):
    root = rng.normal(size=(size, size))
    return root @ root.T + np.eye(size)


def test_a_link_in_a_chain_is_screened_by_its_neighbours():
    assert markov_blanket(CHAIN, [2]) == [1, 3]
    assert markov_blanket(CHAIN, [0, 1]) == [2]
    assert mutual_information(CHAIN, [2], [0, 4], [1, 3]) == pytest.approx(0, abs=1e-12)
    assert mutual_information(CHAIN, [2], [0, 4], [1]) > 1e-3


def test_a_blanket_includes_the_other_causes_of_an_effect():
    # Two independent causes and their noisy sum, in units that differ by far.
    covariance = np.array([[1, 0, 1], [0, 1, 1], [1, 1, 2.1]])
    units = np.array([1e6, 1e6, 1e-3])
    precision = np.linalg.inv(covariance) / np.outer(units, units)
    assert markov_blanket(precision, [0]) == [1, 2]
    assert mutual_information(precision, [0], [1]) == pytest.approx(0, abs=1e-9)
    assert mutual_information(precision, [0], [1], [2]) > 0.5


def test_information_is_the_drop_in_conditional_entropy(seeds):
    for seed in seeds:
        precision = random_precision(np.random.default_rng(seed))
        # Fixing variables deletes their rows of the precision. Variable 5 is marginalised.
        kept = [0, 1, 2, 5]
        given = np.linalg.inv(precision[np.ix_(kept, kept)])[:3, :3]
        H = [multivariate_normal(cov=c).entropy() for c in (given[:2, :2], given[2, 2], given)]
        assert mutual_information(precision, [0, 1], [2], [3, 4]) == pytest.approx(
            H[0] + H[1] - H[2]
        )


def test_the_best_guess_is_the_mode_given_all_the_rest():
    precision = random_precision(np.random.default_rng(0))
    expected = -np.linalg.solve(precision[:2, :2], precision[:2, 2:])
    np.testing.assert_allclose(best_guess(precision, [0, 1], [2, 3, 4, 5]), expected)


def test_leading_axes_are_a_batch():
    systems = np.array([random_precision(np.random.default_rng(seed)) for seed in range(3)])
    for function in (mutual_information, best_guess):
        each = [function(system, [0], [1, 2]) for system in systems]
        np.testing.assert_allclose(function(systems, [0], [1, 2]), each)


def test_the_trace_holds_the_groups_and_the_answer():
    with recording() as trace:
        nats = mutual_information(CHAIN, [0], [2], [4])
    assert trace.events[0].values == {
        "inside": [0],
        "outside": [2],
        "blanket": [4],
        "information": nats,
    }


@pytest.mark.parametrize(
    ("precision", "inside", "message"),
    [
        (np.ones((2, 3)), [0], "square"),
        (np.triu(CHAIN), [0], "symmetric"),
        (-CHAIN, [0], "positive definite"),
        (CHAIN * np.nan, [0], "finite"),
        (CHAIN, [-1], "0 to 4"),
        (CHAIN, [0.5], "0 to 4"),
        (CHAIN, 0, "list of variables"),
        (CHAIN, [1], "in inside, and again in outside"),
    ],
)
def test_refusals(precision, inside, message):
    with pytest.raises(ValueError, match=message):
        mutual_information(precision, inside, [1])
