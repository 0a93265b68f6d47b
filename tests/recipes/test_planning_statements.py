"""What the planning and learning recipes, and their lessons, say at ties and at a dial's end."""

import numpy as np
import pytest

from cookbook import Agent
from cookbook.recipe.library import load_named
from cookbook.recipe.prose import numbers_in
from cookbook.worlds import t_maze_model


def cook(slug, **dials):
    return load_named(slug).cook(dials)


def captions(slug, **dials):
    return " ".join(figure.summary for figure in cook(slug, **dials).figures)


@pytest.mark.parametrize(
    ("slug", "tie", "words"),
    [
        ("efe-decompose-epistemic-pragmatic", {"belief": 0}, "wait or to toss a coin or to ask"),
        ("efe-special-cases", {"hunger": 0}, "any of 3 places, any of 4 places"),
        ("epistemic-info-gain-vs-reward", {"clarity": 0, "preference": 0}, "is on the curve"),
        ("hierarchical-reading", {"effort": 1}, "undecided among 6 sentences"),
        ("pomdp-deceptive-plan-depth", {"depth": 8, "prize": 9}, "two routes tie"),
        ("pomdp-t-maze", {"cue": 0.98}, "they tie"),
        ("pomdp-tiny-corridor", {"sense": 0.5}, "(a tie)"),
        ("preference-goal-vs-avoid", {"want": 3, "fear": 2}, "equally good"),
        ("sophisticated-plan-tree-search", {"fee": 2}, "is to open either."),
        ("sophisticated-plan-tree-search", {"fee": 1.2}, "is to peek or open either."),
        ("sophisticated-plan-vs-naive", {"legibility": 0.5, "garden": 0}, "library or the garden"),
    ],
)
def test_a_caption_reports_a_tie_only_where_there_is_one(slug, tie, words):
    assert words in captions(slug, **tie)
    assert words not in captions(slug)


@pytest.mark.parametrize(
    ("slug", "end", "words"),
    [
        ("multimodal-silence-informs", {"plugged": 0}, "covered"),
        ("planning-policy-precision", {"preference": 0}, "deepest dip"),
        ("preference-homeostatic-setpoint", {"chill": 0}, "falls"),
        ("preference-sculpt-trajectory", {"timed": False}, "appointments"),
    ],
)
def test_a_caption_does_not_speak_of_what_the_run_lacks(slug, end, words):
    assert words in captions(slug)
    assert words not in captions(slug, **end)


def test_precision_keeps_the_order_of_policies_but_not_of_moves():
    """The example in the lesson "Choosing a policy". The moves are centre, cue and two arms."""
    low, high = (Agent(t_maze_model(1, 0.98, 6), 2, gamma).plan() for gamma in (1, 16))
    order = np.argsort(low.posterior)
    assert np.all(np.diff(high.posterior[order]) > -1e-12)
    assert low.move_probabilities == pytest.approx([0.054, 0.296, 0.325, 0.325], abs=1e-3)
    assert high.move_probabilities == pytest.approx([0, 0.803, 0.098, 0.098], abs=1e-3)


@pytest.mark.parametrize("diversion", [1, 2, 3, 4, 5])
def test_the_dip_in_precision_waits_for_bad_signs_to_cancel_the_good(diversion):
    good_signs = diversion - 1
    dip = cook("planning-policy-precision", diversion=diversion).values["deepest_dip"]
    assert dip == 2 * good_signs + 1


def test_the_lessons_describe_the_runs_that_their_figures_open_on():
    assert "has not arrived" in captions("planning-horizon-depth")
    assert "door, door, door, door" in captions("pomdp-tiny-corridor", preference=-2)
    assert "give the cushion 100%" in captions("dirichlet-novelty")
    assert "centre, cue, right arm, and ends with reward" in captions("pomdp-t-maze")


def test_the_t_mazes_prediction_quotes_only_what_every_seed_agrees_on():
    module = load_named("pomdp-t-maze")
    prediction = module.recipe.prediction
    runs = [module.cook(module.recipe.preset(prediction.preset).dials, seed) for seed in (0, 7)]
    assert runs[0].values["fed"] != runs[1].values["fed"]
    first, second = (numbers_in([prediction.because], run.names) for run in runs)
    assert first == second


def test_a_taster_needs_one_more_bite_than_the_derivation():
    """ln((5 + N) / 5) first passes 1.5 at N = 18."""
    runs = [cook("dirichlet-model-reduction", threshold=1.5, bites=n) for n in (18, 19)]
    assert [run.values["spurious_pruned"] for run in runs] == [0, 1]
