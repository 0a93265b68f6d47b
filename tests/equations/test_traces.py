"""The code on an equation's page is the code that computed its events."""

import dataclasses
import importlib
from pathlib import Path

import numpy as np
import pytest

from cookbook.engine.trace import emit, recording
from cookbook.equations.registry import registry
from cookbook.recipe.library import load
from tests.equations.provenance import untied
from tests.equations.swapping import intercepted, nudged, with_numbers

# Which value of an equation's events is its result, and not one of its inputs.
RESULTS = {
    "bayes": "posterior",
    "bayesian-surprise": "bayesian_surprise",
    "bounded-rationality": "belief",
    "choice-likelihood": "L",
    "cue-combination": "mean",
    "deep-temporal": "posterior",
    "dirichlet-a": "counts",
    "dirichlet-reduction": "R",
    "dirichlet-updates": "counts",
    "efe": "G",
    "factorised-perception": "posterior",
    "filtering": "posterior",
    "forgetting": "counts",
    "gaussian-reduction": "R",
    "generalised-coordinates": "predicted",
    "generalised-filtering": "flow",
    "generalised-precision": "precision",
    "gradient-ascent": "ascent",
    "group-model": "effects",
    "hierarchical-predictive-coding": "flow",
    "hybrid-prior": "eta",
    "laplace-evidence": "log_evidence",
    "laplace-free-energy": "F",
    "local-linearisation": "change",
    "marginal-message-passing": "beliefs",
    "markov-blanket": "information",
    "mean-field": "beliefs",
    "model-and-process": "y",
    "novelty": "novelty",
    "parameter-bayes": "log_joint",
    "parameter-learning": "estimate",
    "policy-free-energy": "F",
    "policy-posterior": "posterior",
    "precision-update": "gamma",
    "random-effects": "alpha",
    "reflex": "flow",
    "sample-update": "covariance",
    "smoothing": "smoothed",
    "sophisticated": "G",
    "state-space": "y",
    "state-update": "beliefs",
    "surprise": "surprise",
    "vfe": "F",
}
FUSED = [id for id, equation in registry().items() if equation.fused]


def test_each_event_was_computed_by_the_function_on_its_page(recipe_path):
    module = load(recipe_path)
    found = untied(lambda: module.cook(traced=True), registry(), RESULTS)
    assert not found, f"these events hold a result that other code computed: {found}"


def test_few_equations_have_a_fused_form():
    assert len(FUSED) <= 5


def test_a_property_test_holds_each_fused_form_equal():
    """Each has a test named after it in a file `test_fused*.py`, which a wrong form fails."""
    tests = {}
    for path in Path(__file__).parent.glob("test_fused*.py"):
        tests |= vars(importlib.import_module(f"tests.equations.{path.stem}"))

    def wrong(original, /, *args, **kwargs):
        return with_numbers(lambda x: nudged(x, 1e-3), original(*args, **kwargs))

    for id in FUSED:
        test = tests[f"test_{id.replace('-', '_')}"]
        assert test.is_hypothesis_test
        for form in registry()[id].implementation, registry()[id].fused:
            with intercepted(form, wrong), pytest.raises((AssertionError, ExceptionGroup)):
                test()


def double(x):
    return 2 * x


def honest(x):
    emit("twice", x=x, y=double(x))


def reshaped(x):
    emit("twice", x=x, y=np.exp(double(x)))


def never_called(x):
    emit("twice", x=x, y=2 * x)


def called_for_show(x):
    double(x)
    emit("twice", x=x, y=2 * x)


def called_the_first_time_only(x):
    y = double(x)
    emit("twice", x=x, y=y)
    emit("twice", x=y, y=2 * y)


@pytest.mark.parametrize(
    "engine", [honest, reshaped, never_called, called_for_show, called_the_first_time_only]
)
def test_a_second_copy_of_a_formula_is_exposed(engine):
    def run():
        with recording():
            engine(np.array([0.3, 0.4]))

    twice = dataclasses.replace(registry()["entropy"], implementation=double)
    found = untied(run, {"twice": twice}, {"twice": "y"})
    assert bool(found) == (engine not in (honest, reshaped))
