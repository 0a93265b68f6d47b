"""A check that passes means something: it fails for every mistake in its equation's code."""

import dataclasses
import inspect
from functools import cache

import pytest

from cookbook.equations.record import CheckFailed
from cookbook.equations.registry import registry
from tests.equations.equivalent import EQUIVALENT
from tests.equations.mutants import helpers, mutants, verdict


@cache
def helpers_of(id):
    return helpers(registry()[id])


def own_survivors(equation):
    made = list(mutants(inspect.unwrap(equation.implementation), negate=True))
    verdicts = [verdict(equation, mutant) for mutant in made]
    assert any(isinstance(v, CheckFailed) for v in verdicts), "the check finds no number wrong"
    return [mutant.name for mutant, caught in zip(made, verdicts, strict=True) if not caught]


@cache
def helper_survivors(helper):
    """A helper that several equations share may be caught by the check of any of them."""
    if any(helper is equation.implementation for equation in registry().values()):
        return []  # it answers to its own check
    users = [equation for id, equation in registry().items() if helper in helpers_of(id)]
    return [m.name for m in mutants(helper) if not any(verdict(user, m) for user in users)]


@cache
def survivors(id):
    shared = [name for helper in helpers_of(id) for name in helper_survivors(helper)]
    return own_survivors(registry()[id]) + shared


@pytest.mark.parametrize("id", registry())
def test_every_mutant_is_caught_or_equivalent(id):
    missed = [name for name in survivors(id) if name not in EQUIVALENT]
    assert not missed, "\n".join(["the check passes with each of these mistakes:", *missed])


def test_each_mutant_called_equivalent_exists_and_survives():
    assert EQUIVALENT.keys() <= {name for id in registry() for name in survivors(id)}
    assert all(EQUIVALENT.values())


@pytest.mark.parametrize(
    ("id", "mistake"),
    [
        ("laplace-evidence", "- narrowing / 2 -> log_likelihood - distance / 2"),
        ("laplace-evidence", "log_determinant: 2 * np.log("),
        ("random-effects", "-> evidence - digamma(alpha)"),
        ("random-effects", "-> digamma(alpha) + digamma(alpha.sum())"),
        ("random-effects", "digamma: np.log(y) - 0.5 / y -> np.log(y) + 0.5 / y"),
    ],
)
def test_the_mutants_include_these(id, mistake):
    functions = [registry()[id].implementation, *helpers_of(id)]
    assert any(mistake in mutant.name for function in functions for mutant in mutants(function))


def test_a_check_that_compares_nothing_is_exposed():
    idle = dataclasses.replace(registry()["entropy"], check=lambda entropy: entropy([0.5, 0.5]))
    with pytest.raises(AssertionError, match="finds no number wrong"):
        own_survivors(idle)
