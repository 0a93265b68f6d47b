import io
import json
from dataclasses import replace

import numpy as np
import pytest

from cookbook.engine.probability import softmax
from cookbook.fitting import (
    Candidate,
    Learner,
    Parameter,
    audit,
    bandit,
    fit,
    read_study,
    recover,
    reversal,
    simulate,
    to_json,
    verdict,
)
from cookbook.fitting._outputs import export
from cookbook.fitting._running import jobs
from cookbook.fitting.behaviour import behaviour, measures
from cookbook.fitting.study import Subject
from cookbook.fitting.tables.evidence import compare_table
from cookbook.fitting.tables.files import File
from cookbook.fitting.tasks.rivals import RescorlaWagner
from cookbook.fitting.trials import one_hot
from cookbook.fitting.verdicts import cautions

PAIR = ["active-inference", "rescorla-wagner"]


@pytest.fixture(scope="module")
def result():
    groups, precision = ["a", "b"] * 12, [3, 9] * 12
    parameters = {"precision": precision, "hazard": 0.08, "repetition": 0.4}
    made, _ = simulate(reversal(), subjects=24, trials=120, groups=groups, parameters=parameters)
    return fit(made, PAIR)


def written(table):
    export.write_csv(table, text := io.StringIO())
    return text.getvalue()


def test_the_true_model_wins_and_the_planted_effect_is_the_one_found(result):
    assert verdict(result).headline == "Active inference wins"
    (found,) = [g for g in result.groups if g.model == PAIR[0] and g.probability > 0.95]
    assert (found.parameter, found.group, found.reference) == ("precision", "b", "a")
    assert (found.group_value, found.reference_value) == pytest.approx((9, 3), rel=0.25)


def test_it_says_so_when_active_inference_loses():
    parameters = {"win_stay": 3, "lose_shift": 3}
    made, _ = simulate(bandit(3), "win-stay-lose-shift", trials=60, parameters=parameters)
    found = verdict(fit(made, ["active-inference", "win-stay-lose-shift"]))
    assert found.headline == "Active inference loses to win-stay, lose-shift"


def test_equal_models_tie():
    twin = RescorlaWagner(2)
    twin.name = "active-inference-twin"
    made, _ = simulate(reversal().adding(twin), PAIR[1], subjects=6, trials=40)
    found = verdict(fit(made, [twin.name, PAIR[1]]))
    assert (found.outcome, found.headline) == ("tie", "No clear winner")
    assert "ties with" in found.reasons[-1]


def test_the_held_out_score_is_the_second_half_under_a_fit_of_the_first(result):
    study = result.study
    halves = tuple(Subject(s.name, *(x[:60] for x in s[1:4])) for s in study.subjects)
    early = fit(replace(study, subjects=halves), held_out=False)
    later = audit(replace(early, study=study), "s01")[60:]
    total = sum(trial["models"][PAIR[0]]["log_likelihood"] for trial in later)
    assert result.models[PAIR[0]].held_out[0] == pytest.approx(total)


def test_the_audit_adds_up_to_the_log_likelihood(result):
    trials = audit(result, "s02")
    for name, model in result.models.items():
        own = [(t["choice"], t["models"][name]) for t in trials]
        terms = [np.log(scores["action_posterior"][choice]) for choice, scores in own]
        assert [scores["log_likelihood"] for _, scores in own] == pytest.approx(terms)
        assert sum(terms) == pytest.approx(model.log_likelihood[1])
    assert audit(result, "s02", 7) == [trials[6]]
    with pytest.raises(ValueError, match="trials 1 to 120, not 0"):
        audit(result, "s02", 0)


def test_the_tables_agree_with_the_result(result):
    text = {name: written(table) for name, table in export.tables(result).items()}
    again = compare_table(File("evidence.csv", text["evidence.csv"].encode()))
    assert again.random_effects.alpha == pytest.approx(result.comparison.random_effects.alpha)
    rows = [line.split(",") for line in text["trials.csv"].splitlines()[1:]]
    total = sum(float(row[-2]) for row in rows if row[0] == PAIR[1])
    assert total == pytest.approx(result.models[PAIR[1]].log_likelihood.sum())
    assert [text[name].count("\n") - 1 for name in ("subjects.csv", "parameters.csv")] == [48, 120]


def test_a_formula_stays_text_in_a_spreadsheet():
    rows = [["=1+1", "+x", "@x", " =1", "-1+1", "-1", -1.5, "<b>x", float("nan")]]
    assert written(rows) == "'=1+1,'+x,'@x,' =1,'-1+1,-1,-1.5,<b>x,\n"


def test_how_subjects_are_cut_into_jobs_makes_no_difference(result, monkeypatch):
    monkeypatch.setattr(jobs, "JOB_SIZE", 500)
    again = fit(result.study, mapper=lambda work, each: map(work, reversed(each)))
    for name, model in again.models.items():
        assert model.log_evidence == pytest.approx(result.models[name].log_evidence, abs=1e-8)


class Product(Candidate):
    """softmax(γC), with both free. It raises an error on meeting the choice 2."""

    name = title = "product"
    options = 3
    choosing = (Parameter("gamma", scale="log"), Parameter("preference", scale="log"))

    def learner(self, values, starts):
        def learn(state, choice, outcome):
            if (choice == 2).any():
                raise ValueError("no third arm")
            return state

        return Learner(np.zeros(len(starts), int), learn, lambda state: {"C": one_hot(state, 3)})

    def choose(self, weights, terms):
        return np.log(softmax(weights["gamma"] * weights["preference"] * terms["C"]))


def test_ridges_and_failures_are_reported_and_the_rest_go_on():
    choices = {"ridge": [1, 1, 1, 2] * 40, "error": [1, 3], "absent": ["", ""]}
    columns = {
        "subject": [name for name, own in choices.items() for _ in own],
        "choice": [choice for own in choices.values() for choice in own],
        "outcome": ["win"] * 164,
    }
    found = fit(read_study(columns, bandit(3).adding(Product())), ["product", "chance"])
    error = "product: the table, row 162, trial 2: no third arm"
    assert found.excluded == {"error": error, "absent": "every trial was missed"}
    said = " ".join(cautions(found))
    assert "gamma and preference cannot be told apart" in said
    assert "'error'" in said and "'absent'" in said
    data = json.loads(json.dumps(to_json(found), allow_nan=False))
    assert data["comparison"]["subjects"] == ["ridge"]
    assert [s["log_evidence"] is None for s in data["models"]["chance"]["subjects"]] == [0, 0, 1]


def test_a_fit_that_did_not_converge_is_named_and_kept(result):
    model = result.models[PAIR[0]]
    stuck = replace(model, converged=np.arange(24) != 4)
    found = replace(result, models=result.models | {PAIR[0]: stuck})
    assert "did not converge for 's05'" in " ".join(cautions(found))
    assert "s05" in found.comparison.subjects


def test_someone_who_never_picks_an_option_still_fits():
    study = read_study({"subject": "a" * 30, "choice": "x" * 30, "outcome": "01" * 15}, "reversal")
    assert all(model.converged.all() for model in fit(study).models.values())


def test_recovery_finds_the_parameters_and_the_models(result):
    found = recover(result, 30)
    assert (np.diag(found.confusion) > 0.6).all()
    assert found.confusion.sum(axis=1) == pytest.approx(1)
    assert found.parameters[1].parameter == "precision"
    assert found.parameters[1].correlation > 0.8


def test_the_true_model_behaves_most_like_the_subjects(result):
    found = behaviour(result)
    ours, theirs = (np.abs(found.simulated[name] - found.real).max() for name in PAIR)
    assert ours < min(0.06, theirs)


def test_measures_of_behaviour_by_hand():
    choices, outcomes = np.array([0, 0, -1, 0, 2, 1, 1, 1]), np.array([1, 1, -1, 0, 3, 0, 0, 1])
    found = measures(reversal(hint=True), Subject("a", choices, outcomes, np.arange(8) % 7 == 0))
    assert list(found.values()) == [(3, 7), (1, 1), (0, 0), (0, 1), (0, 0), (1, 7), (1, 1)]


def test_the_world_is_estimated_from_the_outcomes():
    made, _ = simulate(reversal(reliability=0.7), subjects=40, trials=250)
    assert reversal().world.rates(made.trials()) == pytest.approx((0.05, 0.7), abs=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"hazard": 0.7}}, "between 0 and 0.5"),
        ({"parameters": {"hazzard": 0.1}}, "no parameter 'hazzard'"),
        ({"model": "oracle"}, "no model 'oracle'"),
        ({"subjects": 10**6}, "over the limit"),
    ],
)
def test_a_bad_simulation_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        simulate(reversal(), **options)
