"""What can go wrong in a candidate or a task that a user wrote."""

from dataclasses import replace

import numpy as np
import pytest

from cookbook import Model
from cookbook.fitting import (
    Candidate,
    Learner,
    Parameter,
    cautions,
    fit,
    model_task,
    one_hot,
    recover,
    replay,
    reversal,
    simulate,
    to_json,
)
from cookbook.fitting._outputs import export
from cookbook.fitting.trials import Trials


class Counting(Candidate):
    """Is drawn to each option by how often it was chosen in this block."""

    name = title = "counting"
    options, choosing = 2, (Parameter("pull"),)

    def learner(self, values, starts):
        def learn(counts, choice, outcome):
            return counts + one_hot(choice, 2)

        return Learner(np.zeros((len(starts), 2)), learn, lambda counts: {"pull": counts})


class InPlace(Counting):
    def learner(self, values, starts):
        def learn(counts, choice, outcome):
            counts += one_hot(choice, 2)
            return counts

        return super().learner(values, starts)._replace(learn=learn)


class InAClosure(Counting):
    def learner(self, values, starts):
        counts = np.zeros((len(starts), 2))

        def learn(state, choice, outcome):
            counts[:] += one_hot(choice, 2)
            return state

        return Learner(np.zeros(len(starts)), learn, lambda _: {"pull": counts[:, None]})


class OnItself(Counting):
    def __init__(self):
        self.history = []

    def learner(self, values, starts):
        def learn(_, choice, outcome):
            self.history.append(one_hot(choice, 2))
            return sum(self.history)

        return super().learner(values, starts)._replace(learn=learn)


@pytest.mark.parametrize("kind", [Counting, InPlace, InAClosure, OnItself])
def test_every_block_starts_afresh_wherever_the_state_is_kept(kind):
    rng, trials = np.random.default_rng(1), Trials.blank(6, 30)
    trials.choices[:] = rng.integers(-1, 2, (6, 30))
    trials.starts[1:] |= rng.random((5, 30)) < 0.2  # each subject has blocks of their own
    expected = np.zeros((6, 30, 2))
    for row, t in np.ndindex(6, 30):
        first = np.flatnonzero(trials.starts[row, : t + 1])[-1]
        expected[row, t] = [(trials.choices[row, first:t] == option).sum() for option in (0, 1)]
    assert (replay(kind(), np.ones((6, 1)), trials)[1]["pull"] == expected).all()

    made = [
        simulate(reversal().adding(k()), "counting", trials=30, blocks=3)[0]
        for k in (kind, Counting)
    ]
    assert made[0].to_csv() == made[1].to_csv()


class WithAnIdleParameter(Counting):
    learning = (Parameter("decay", mean=1, scale="logit"),)


def test_a_parameter_with_no_effect_is_named_and_has_no_estimate(tmp_path):
    task = reversal().adding(WithAnIdleParameter())
    study, _ = simulate(task, subjects=4, trials=30, groups="abab")
    result = fit(study, ["counting"])
    assert any("decay has no effect" in caution for caution in cautions(result))
    assert not any("pull has no effect" in caution for caution in cautions(result))
    first = to_json(result)["models"]["counting"]["subjects"][0]
    assert first["parameters"]["decay"] is None and first["intervals"]["decay"] == [None, None]
    assert first["parameters"]["pull"] is not None
    assert [row.parameter for row in result.groups] == ["pull"]
    rows = [row for row in export.tables(result)["parameters.csv"] if row[3] == "decay"]
    assert len(rows) == 4 and np.isnan([row[4:] for row in rows]).all()
    assert "decay has no effect" in result.report(tmp_path / "r.html").read_text("utf-8")


def test_the_hint_rate_of_someone_who_never_saw_a_hint_is_not_estimated():
    values = {"hint_bias": [-40, 0, 0], "inverse_temperature": 2}
    study, _ = simulate(reversal(hint=True), "rescorla-wagner", subjects=3, parameters=values)
    result = fit(study, ["rescorla-wagner"], held_out=False)
    assert np.isnan(result.models["rescorla-wagner"].parameters["hint_rate"]).tolist() == [1, 0, 0]
    assert any("hint_rate has no effect" in c and "'s1'" in c for c in cautions(result))


def test_a_task_with_no_world_is_fitted_and_reported_but_not_simulated(tmp_path):
    study, _ = simulate(
        reversal().only(["rescorla-wagner"]), "rescorla-wagner", subjects=2, trials=20
    )
    result = fit(replace(study, task=replace(study.task, world=None)))
    text = result.report(tmp_path / "report.html").read_text("utf-8")
    assert "cannot be simulated" in text and "<svg" in text
    for attempt in (
        lambda: recover(result),
        lambda: simulate(result.study.task, "rescorla-wagner"),
    ):
        with pytest.raises(ValueError, match="has no `world`"):
            attempt()


def test_each_subject_has_their_own_counts_of_preferences():
    def build(liking):
        go_to = np.eye(2)[:, None, :].repeat(2, axis=1)
        return Model(A=[np.eye(2)], B=[go_to], c=[[1, liking]])

    task = model_task("taste", build, [Parameter("liking", scale="log")])
    trials = simulate(task, subjects=2, trials=6)[0].trials()
    theta = np.array([[-2.0, 0, 0], [2.0, 0, 0]])
    together = replay(task.candidates[0], theta, trials)[0]
    alone = [replay(task.candidates[0], theta[[i]], trials.take([i]))[0][0] for i in range(2)]
    assert together == pytest.approx(np.array(alone))
    assert together[0, 0, 1] < np.log(0.5) < together[1, 0, 1]


def learning_two_arms():
    return Model(a=[np.ones((2, 2))], B=[np.eye(2)[:, None, :].repeat(2, axis=1)], log_C=[[0, 1]])


def test_a_learners_first_guess_is_not_taken_for_the_world():
    with pytest.raises(ValueError, match="has no `world`"):
        simulate(model_task("arms", learning_two_arms))


def test_a_miss_that_ends_a_round_needs_no_idle_action():
    trials = Trials.blank(1, 5)
    trials.choices[:], trials.outcomes[:] = [0, 1, -1, 1, 0], [1, 0, -1, 1, 0]
    tasks = (model_task("arms", learning_two_arms, horizon=1, idle=idle) for idle in (None, "1"))
    without, given = (replay(t.candidates[0], np.zeros((1, 2)), trials)[0] for t in tasks)
    assert without == pytest.approx(given)
