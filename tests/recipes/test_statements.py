"""Statements that recipes and lessons make, held against the figures that should show them."""

import numpy as np
import pytest

from cookbook.engine.continuous.flows import lorenz
from cookbook.recipe.library import load_named
from cookbook.recipe.prose import render_number

# What a lesson quotes, by recipe and preset.
QUOTED = [
    ("bayes-two-surprises", "", "surprise[0]:.1f bayesian_surprise[0]:.2f surprise[2]:.1f"),
    ("blanket-conditional-independence", "leaky", "information:.2f information_given:.2f"),
    ("continuous-birdsong-synchrony", "deaf", "first_gap:.0f gap:.2f"),
    ("continuous-birdsong-synchrony", "keen", "gap:.2f third_state_shift:.2f"),
    ("continuous-discrete-bridge", "", "width:.2f gap:.5f"),
    ("continuous-discrete-bridge", "sharp", "gap:.2f"),
    ("continuous-lotka-volterra", "reversed", "accuracy:.0% free_energy[0]:.2f free_energy[1]:.2f"),
    ("continuous-reflex-reaching", "", "miss:.3f action[1]:.2f current:.2f"),
    ("continuous-sinusoid-tracker", "two", "lag:.2f height:.2f error:.3f"),
    ("fit-case-study", "unmarked", "precision:.1f hazards[0]:.0%"),
    ("fit-case-study", "null", "hazard_probability:.2f"),
    ("fit-compare-models", "plain", "sticky_fit:.2f lead:.2f"),
    ("fit-one-subject", "", "precision_interval[0]:.1f precision_interval[1]:.1f coin:.0f"),
    ("fit-random-effects", "", "summed:.0f votes[0]:.1f protected:.0%"),
    ("hybrid-choose-then-reach", "reckless", "success:.0% false_starts:.0% wait:.1f"),
    ("perception-musician", "", "meant_3[0]:.2% meant_3[1]:.2% meant_3[2]:.2%"),
    ("perception-sweep-iteration-budget", "patient", "first_gain:.1f later_gains:.1f gap:.2f"),
    ("predictive-coding-precision-gates-error", "", "noticed_after[0]:.2f noticed_after[1]:.2f"),
]


@pytest.mark.parametrize(("slug", "preset", "quoted"), QUOTED)
def test_a_number_that_a_lesson_quotes_is_in_a_caption(slug, preset, quoted):
    module = load_named(slug)
    outcome = module.cook(module.recipe.preset(preset).dials if preset else {})
    captions = " ".join(figure.summary for figure in outcome.figures)
    for expression in quoted.split():
        assert render_number(expression, outcome.names) in captions, expression


def test_a_bird_that_only_copies_the_pitch_matches_every_state_whatever_its_rho():
    """The first half of the duet's derivation. The recipe's own law is the second half."""
    x, rho = np.array([[5.0, 8, 18], [-9, -4, 33]]), np.array([28.0, 42.0])
    for _ in range(2000):
        x[1, 1] = x[0, 1]
        x = x + 0.005 * lorenz(x, rho)
    assert np.abs(x[0] - x[1])[[0, 2]].max() < 1e-6


def test_the_two_groups_are_independent_samples(monkeypatch):
    """The group model treats them as unpaired, so no patient may be a copy of a control."""
    module, drawn = load_named("fit-group-differences"), {}
    simulate = module.run.__globals__["simulate"]

    def spy(*task, **options):
        drawn.update(options["parameters"])
        return simulate(*task, **options)

    monkeypatch.setitem(module.run.__globals__, "simulate", spy)
    module.cook({"subjects": 50, "trials": 10})
    assert len(drawn) == 3
    for values in drawn.values():
        assert abs(np.corrcoef(values.reshape(2, 50))[0, 1]) < 0.5


def test_a_hand_that_the_current_carries_off_stays_in_view():
    figure = load_named("continuous-reflex-reaching").cook({"arc": 0}).figures[0]
    hand = next(layer for layer in figure.layers if layer.label == "hand")
    assert figure.y.limits[0] < hand.y.min() < -7


def test_shoals_that_are_equally_surprised_are_not_drawn_far_apart():
    outcome = load_named("blanket-self-evidencing").cook({"current": 0.05, "conviction": 0.001})
    assert np.ptp(outcome.values["surprise"]) < 0.01 * np.ptp(outcome.figures[1].y.limits)


def test_a_square_is_not_said_to_head_downwards():
    module = load_named("predictive-coding-top-down-prior")
    assert "downwards" in module.cook().figures[0].summary
    assert "downwards" not in module.cook({"corner": 90}).figures[0].summary
