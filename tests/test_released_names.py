"""Names that the first release's reference showed, and that today's shows elsewhere."""

import numpy as np
import pytest
from cookbook.engine.discrete.checks import ModelError, PerAgent
from cookbook.engine.discrete.names import Variables

import cookbook
from cookbook.engine import bayes
from cookbook.engine.discrete.sequences import carry


def test_the_classes_are_the_same_at_their_first_addresses():
    assert [cookbook.ModelError, cookbook.PerAgent] == [ModelError, PerAgent]
    assert cookbook.Variables is Variables


def test_the_functions_give_what_they_gave():
    prior, likelihood, B = np.array([0.5, 0.5]), np.array([0.2, 0.6]), [[0.9, 0.3], [0.1, 0.7]]
    log_posterior, log_evidence = bayes.condition(np.log(prior * likelihood))
    assert np.exp([*log_posterior, log_evidence]) == pytest.approx([0.25, 0.75, 0.4])
    at_the_floor = bayes.free_energy_terms(np.exp(log_posterior), prior, likelihood).F
    assert at_the_floor == pytest.approx(-np.log(0.4))
    chain = cookbook.hidden_markov(prior, B, [likelihood, likelihood])
    assert np.exp(carry(chain, 0, np.log(prior))) == pytest.approx([0.6, 0.4])
    assert np.exp(carry(chain, 0, np.log(likelihood), backwards=True)) == pytest.approx(
        [0.24, 0.48]
    )
