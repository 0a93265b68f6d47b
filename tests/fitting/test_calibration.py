"""Whether the evidence, the intervals and the group test mean what they say."""

import numpy as np
import pytest

from cookbook.engine.estimation.quadrature import quadrature
from cookbook.fitting import bandit, fit, reversal, simulate
from cookbook.fitting.recovery import parameter_recovery
from cookbook.fitting.replay import likelihood
from cookbook.fitting.results import ModelFit, group_differences


def fitted(task, name, subjects, trials=128, **options):
    study, theta = simulate(task, name, subjects=subjects, trials=trials, **options)
    return study, theta, fit(study, [name], held_out=False).models[name]


@pytest.mark.parametrize("subjects", [4, pytest.param(60, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", ["active-inference", "sticky-rescorla-wagner"])
def test_laplace_is_within_half_a_nat_of_quadrature(name, subjects):
    study, _, model = fitted(reversal(), name, subjects)
    replayed, errors = likelihood(model.candidate, study.trials()), []
    for i, (mode, sd) in enumerate(zip(model.posterior.mean, model.posterior.sd, strict=True)):
        axes = mode[:, None] + sd[:, None] * np.linspace(-7, 7, 25)
        exact, _ = quadrature(
            lambda theta, i=i: replayed(theta[:, None], np.array([i]))[:, 0],
            model.candidate.prior,
            axes,
        )
        errors.append(abs(exact - model.log_evidence[i]))
    print(f"{name}: {np.mean(np.less(errors, 0.5)):.1%} within 0.5; worst {max(errors):.2f}")
    assert np.mean(np.less(errors, 0.5)) >= 0.95


@pytest.mark.parametrize(
    "task",
    [reversal(), *(pytest.param(t, marks=pytest.mark.full) for t in (reversal(True), bandit(3)))],
    ids=["reversal", "hint", "bandit"],
)
def test_intervals_cover_nine_in_ten_true_values(task):
    _, theta, model = fitted(task, "active-inference", 1000)
    coverage = np.mean([found.covered for found in parameter_recovery(model, theta)])
    print(f"coverage {coverage:.1%}; converged {model.converged.mean():.1%}")
    assert 0.85 <= coverage <= 0.95
    assert model.converged.mean() > 0.995


@pytest.mark.parametrize("studies", [10, pytest.param(100, marks=pytest.mark.full)])
def test_at_most_one_study_in_ten_reports_an_effect_that_is_not_there(studies):
    _, _, model = fitted(reversal(), "active-inference", 40 * studies, seed=1)
    reported = 0
    for who in np.arange(40 * studies).reshape(studies, 40):
        rows = [
            {"mode": m, "precision": p, "log_evidence": 0.0}
            for m, p in zip(*(part[who] for part in model.posterior), strict=True)
        ]
        found = group_differences(ModelFit.of(model.candidate, rows), np.array(["a", "b"] * 20))
        reported += any(row.probability >= 0.95 for row in found)
    print(f"{reported} of {studies} studies report an effect")
    assert reported <= studies / 10
