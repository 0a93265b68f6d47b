"""The built-in tasks against the engine's `Agent` on the same model, and tasks of one's own."""

import numpy as np
import pytest

from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import Learning
from cookbook.fitting import Parameter, bandit, fit, model_task, read_study, reversal, simulate
from cookbook.fitting.replay import replay
from cookbook.fitting.tasks.reversal import HAZARD, likelihoods
from cookbook.fitting.trials import Trials


def go_to(places):
    return np.eye(places)[:, None, :].repeat(places, axis=1)


def reversal_model(hazard, hint=True):
    """The state is which option was better when the choice was made, and that choice."""
    return Model(
        A=[likelihoods(hint, 0.8).transpose(1, 2, 0)],
        B=[[[1 - hazard, hazard], [hazard, 1 - hazard]], go_to(2 + hint)],
        log_C=[[-0.5, 0.5, 0, 0][: 2 + 2 * hint]],
    )


def followed(agent, subject, action):
    found = []
    for choice, outcome in zip(subject.choices.tolist(), subject.outcomes.tolist(), strict=True):
        found.append(agent.plan().posterior)
        agent.act(action(choice))
        agent.perceive([outcome])
    return np.array(found)


def test_reversal_is_the_engines_agent():
    values = {
        "hazard": 0.1,
        "precision": 5,
        "information_weight": 2,
        "repetition": 0,
        "hint_bias": 0,
    }
    study, theta = simulate(reversal(hint=True), subjects=1, trials=60, parameters=values)
    agent = Agent(reversal_model(0.1), terms={"pragmatic_value": 5, "information_gain": 2})
    found = np.exp(replay(study.task.candidates[0], theta, study.trials())[0][0])
    assert set(study.subjects[0].choices) == {0, 1, 2}
    assert found == pytest.approx(followed(agent, study.subjects[0], lambda choice: [0, choice]))


def test_the_bandit_is_the_engines_agent():
    values = {"forgetting": 0.2, "precision": 5, "information_weight": 3, "repetition": 0}
    study, theta = simulate(bandit(3), subjects=1, trials=40, parameters=values)
    model = Model(a=[np.ones((2, 3))], B=[go_to(3)], log_C=[[0, 1]])
    terms = {"pragmatic_value": 5, "novelty": 3}
    agent = Agent(model, terms=terms, learning=Learning(forgetting=0.2))
    found = np.exp(replay(study.task.candidates[0], theta, study.trials())[0][0])
    assert found == pytest.approx(followed(agent, study.subjects[0], lambda choice: [choice]))


def own_reversal(hint=False, **options):
    return model_task("own", lambda hazard: reversal_model(hazard, hint), [HAZARD], **options)


def test_a_task_from_a_model_scores_as_the_built_in_one_with_uneven_blocks_and_misses():
    made, theta = simulate(reversal(), subjects=3, trials=30)
    subjects = [[x[: 30 - 4 * i].copy() for x in s[1:4]] for i, s in enumerate(made.subjects)]
    subjects[1][2][7] = True
    subjects[0][0][5] = subjects[0][1][5] = -1
    trials = Trials.of(subjects)
    ours, built_in = own_reversal(idle="0").candidates[0], made.task.candidates[0]
    assert replay(ours, theta, trials)[0] == pytest.approx(replay(built_in, theta, trials)[0])
    with pytest.raises(ValueError, match="no idle action"):
        replay(own_reversal().candidates[0], theta, trials)


def test_information_gain_is_tested_only_where_it_matters():
    assert [c.name for c in own_reversal().candidates] == ["active-inference", "chance"]
    assert own_reversal(hint=True).candidates[1].name == "active-inference-no-information-gain"
    assert len(own_reversal(wins=True).candidates) == 5


def cue_then_bet(reliability):
    """Round by round: look at a cue or wait, then bet on a side."""
    cue = np.full((2, 2, 4), 0.5)
    cue[:, :, 1] = [[reliability, 1 - reliability], [1 - reliability, reliability]]
    prize = np.zeros((3, 2, 4))
    prize[0, :, :2] = 1
    prize[1:, :, 2], prize[1:, :, 3] = [[0.1, 0.9], [0.9, 0.1]], [[0.9, 0.1], [0.1, 0.9]]
    return Model(
        A=[cue, prize],
        B=[None, go_to(4)],
        log_C=[None, [0, -2, 1]],
        states={"side": ["left", "right"], "place": None},
        outcomes={"cue": ["left", "right"], "prize": ["none", "loss", "win"]},
        actions={"place": ["wait", "look", "left", "right"]},
    )


def test_a_two_step_task_is_simulated_read_and_recovered():
    belief = Parameter("reliability", mean=1, scale="logit")
    task = model_task("cue", cue_then_bet, [belief], depth=2, horizon=2)
    values = {"reliability": 0.9, "precision": [1.0, 4.0], "repetition": 0}
    made, _ = simulate(task, subjects=2, trials=100, parameters=values)
    rows = [line.replace("+", ",").split(",") for line in made.to_csv().splitlines()[1:]]
    columns = dict(
        zip(
            ("subject", "group", "block", "choice", "cue", "prize"),
            zip(*rows, strict=True),
            strict=True,
        )
    )
    result = fit(read_study(columns, task, outcome="cue+prize"), starts=1, held_out=False)
    low, high = result.models["active-inference"].parameters["precision"]
    assert low < 2 < high
    assert result.comparison.fixed_effects.posterior[0] > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [({"idle": "rest"}, "idle must be one of"), ({"hint": True, "wins": True}, "two outcomes")],
)
def test_a_task_that_cannot_work_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        own_reversal(**options)
