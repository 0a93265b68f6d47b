"""Deep models with more than two levels, and with counts, against sums over every path."""

import json
from itertools import product

import numpy as np
import pytest

from cookbook import Agent, DeepAgent, DeepModel, Learning, Model, UpperLevel
from cookbook.engine.probability import normalise

STEPS = 2  # of each level, in each of its runs


def columns(rng, *shape):
    return normalise(rng.random(shape) + 0.05, axis=0)


def stack(levels, tables):
    model = levels[-1]
    for level, table in zip(levels[-2::-1], tables[::-1], strict=True):
        model = DeepModel(level, model, priors={0: table})
    return model


def random_levels(rng, count):
    """Each level has two states, two actions and three outcomes."""
    shapes = {"A": (3, 2), "B": (2, 2, 2), "D": (2,)}
    levels = [Model(**{k: [columns(rng, *x)] for k, x in shapes.items()}) for _ in range(count)]
    return levels, [columns(rng, 2, 3) for _ in range(count - 1)]


def paths(levels, tables, seen, moves, first):
    """P(a run's observations, its last state), summed over every path of every level."""
    (A,), (B,), joint = levels[0].A, levels[0].B, np.zeros(2)
    if tables:
        below = [[x[t] for x in moves[1:]] for t in range(STEPS)]
        each = [
            [paths(levels[1:], tables[1:], seen[t], below[t], D).sum() for D in tables[0].T]
            for t in range(STEPS)
        ]
    else:
        each = np.eye(3)[seen]
    for (s, after), (k, later) in product(np.ndindex(2, 2), np.ndindex(3, 3)):
        outcomes = A[k, s] * each[0][k] * A[later, after] * each[1][later]
        joint[after] += first[s] * B[after, s, moves[0]] * outcomes
    return joint


def live(agent, seen, moves, level=0):
    """One run of a level. Its last step is left for the level above to conclude."""
    if len(moves) == 1:
        agent.perceive(seen[0][..., None])
        agent.act(moves[0][..., None])
        agent.perceive(seen[1][..., None])
        return None
    live(agent, seen[0], [x[0] for x in moves[1:]], level + 1)
    step = agent.conclude(moves[0][..., None], level=level)
    live(agent, seen[1], [x[1] for x in moves[1:]], level + 1)
    return step


def random_data(rng, count, *batch):
    moves = [rng.integers(2, size=(STEPS,) * i + batch) for i in range(count)]
    return rng.integers(3, size=(STEPS,) * count + batch), [np.asarray(x) for x in moves]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_any_number_of_levels_match_enumeration(count, seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        (levels, tables), data = random_levels(rng, count), random_data(rng, count)
        agent = DeepAgent(stack(levels, tables))
        first, last = live(agent, *data), agent.conclude(level=0)
        joint = paths(levels, tables, *data, levels[0].D[0])
        np.testing.assert_allclose(last.marginals[0], joint / joint.sum(), atol=1e-12)
        assert first.surprise + last.surprise == pytest.approx(-np.log(joint.sum()))


def learners(rng):
    """Three levels that learn all that they can."""
    levels, tables = random_levels(rng, 3)
    levels = [x.replace(a=[2 * x.A[0]], b=[3 * x.B[0]]) for x in levels]
    return [levels[0].replace(d=levels[0].D), *levels[1:]], tables


class Oracle:
    """Three levels as one flat table over every variable so far, with the counts kept beside it.

    Each variable's factor uses the means of the counts at the time when it is drawn. A level counts
    from the table's posterior when its step ends.
    """

    def __init__(self, levels, tables, rate):
        self.a, self.b = ([getattr(x, name)[0].copy() for x in levels] for name in "ab")
        self.tables, self.rate, self.names = tables, rate, iter(range(52))
        self.factors = []
        self.first = self.draw(levels[0].D[0])

    def draw(self, table, *parents):
        name = next(self.names)
        self.factors += [normalise(table, axis=0), [name, *parents]]
        return name

    def posterior(self, *names):
        joint = np.einsum(*self.factors, list(names), optimize="greedy")
        return joint / joint.sum()

    def run(self, level, state, seen, moves):
        for t in range(STEPS):
            if t:
                before, state = state, self.draw(self.b[level][..., moves[0]], state)
            outcome = self.draw(self.a[level], state)
            if len(moves) == 1:
                self.factors += [np.eye(3)[seen[t]], [outcome]]
            else:
                start = self.draw(self.tables[level], outcome)
                self.run(level + 1, start, seen[t], [x[t] for x in moves[1:]])
            self.a[level] += self.rate[level] * self.posterior(outcome, state)
            if t:
                self.b[level][..., moves[0]] += self.rate[level] * self.posterior(state, before)
        return state


def test_every_level_learns_from_the_exact_posterior(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        (levels, tables), data, rate = learners(rng), random_data(rng, 3), [0.5, 2, 1.5]
        slow, middle, fast = ({"learning": Learning(x)} for x in rate)
        agent = DeepAgent(stack(levels, tables), slow=slow, middle=[middle], fast=fast)
        live(agent, *data)
        belief = agent.conclude(level=0).marginals[0]
        agent.new_trial()

        oracle = Oracle(levels, tables, rate)
        np.testing.assert_allclose(belief, oracle.posterior(oracle.run(0, oracle.first, *data)))
        learned = agent.learned_model().levels
        for level, a, b in zip(learned, oracle.a, oracle.b, strict=True):
            np.testing.assert_allclose(level.a[0], a, atol=1e-12)
            np.testing.assert_allclose(level.b[0], b, atol=1e-12)
        gained = learned[0].d[0] - levels[0].d[0]
        np.testing.assert_allclose(gained, rate[0] * oracle.posterior(oracle.first))


def test_a_batch_learns_as_its_agents_do_one_by_one():
    rng = np.random.default_rng(0)
    model, (seen, moves) = stack(*learners(rng)), random_data(rng, 3, 3)

    def counts(agent, *data):
        live(agent, *data), agent.conclude(level=0)
        return [x for level in agent.learned_model().levels for x in (*level.a, *level.b)]

    together = counts(DeepAgent(model, batch=3), seen, moves)
    for i in range(3):
        alone = counts(DeepAgent(model), seen[..., i], [x[..., i] for x in moves])
        for many, one in zip(together, alone, strict=True):
            np.testing.assert_allclose(many[i], one)


def test_a_fast_level_learns_and_forgets_over_runs_as_an_agent_does_over_trials():
    rng = np.random.default_rng(1)
    fast = Model(a=[1 + rng.random((3, 2, 2))], D=[[0.3, 0.7], None], d=[None, [1, 2]])
    settings = {"learning": Learning(forgetting=0.2)}
    model = DeepModel(Model(A=[np.ones((1, 1))]), fast, priors={0: [[0.3], [0.7]]})
    deep, flat = DeepAgent(model, fast=settings), Agent(fast, **settings)
    for run in rng.integers(3, size=(4, 2, 1)):
        for seen in run:
            deep.perceive(seen), flat.perceive(seen)
        deep.conclude(), flat.new_trial()
    np.testing.assert_allclose(deep.fast.counts.a[0], flat.counts.a[0])
    np.testing.assert_allclose(deep.fast.counts.d[1], flat.counts.d[1])


def test_a_run_that_saw_nothing_teaches_nothing():
    levels, tables = learners(np.random.default_rng(2))
    agent = DeepAgent(stack(levels, tables), batch=2)
    for _ in range(2):
        agent.perceive([0], missing=np.array([True, False]))
        agent.conclude(level=0)
    for level, prior in zip(agent.learned_model().levels, levels, strict=True):
        assert (level.a[0][0] == prior.a[0]).all() and (level.b[0][0] == prior.b[0]).all()
        assert level.a[0][1].sum() == pytest.approx(prior.a[0].sum() + 2)


def test_a_refused_conclusion_leaves_every_run_open():
    model = stack(*learners(np.random.default_rng(3)))
    refused, plain = DeepAgent(model), DeepAgent(model)
    refused.perceive([1]), plain.perceive([1])
    with pytest.raises(ValueError, match="no action"):
        refused.conclude([7], level=0)
    with pytest.raises(ValueError, match="still open"):
        refused.new_trial()
    for agent in refused, plain:
        agent.conclude([0], level=0)
    ids = [[level.id for level in x.learned_model().levels] for x in (refused, plain)]
    assert ids[0] == ids[1]


def test_goals_pass_down_through_a_middle_level():
    go = np.eye(2)[:, None, :].repeat(2, axis=1)
    walker = Model(A=[np.eye(2)], B=[go])
    lower = DeepModel(walker, walker, goals={0: 3 * np.eye(2)})
    for wanted in 0, 1:
        top = Model(A=[np.eye(2)], D=[np.eye(2)[wanted]])
        agent = DeepAgent(DeepModel(top, lower, goals={0: 3 * np.eye(2)}))
        assert agent.conclude().action == [wanted]
        assert agent.act() == [wanted]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: DeepAgent(model, middle={"depth": 2}), "list of 1 settings"),
        (lambda model: DeepAgent(model, middle=[{"dept": 2}]), "dept"),
        (lambda model: DeepAgent(model).conclude(level=2), "level"),
        (lambda model: DeepAgent(model).level(3), "level"),
        (lambda model: DeepModel(model, model), "slow level must be a Model"),
        (lambda model: DeepModel(model.slow, model, priors={0: np.eye(2)}), "cannot learn it too"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(stack(*learners(np.random.default_rng(0))))


@pytest.mark.parametrize("order", [("see", "hear"), ("hear", "see")])
@pytest.mark.parametrize("batch", [None, 2])
def test_a_transition_is_counted_once_with_all_of_its_steps_evidence(order, batch):
    rng = np.random.default_rng(4)
    link, sight, D = columns(rng, 3, 2), columns(rng, 2, 2), columns(rng, 2)
    b, evidence = 1 + rng.random((2, 2, 2)), rng.random(3)
    model = Model(A=[link, sight], b=[b], D=[D])
    level = UpperLevel(model, batch=batch)
    level.act([1])
    for look in order:
        level.perceive([None, 0]) if look == "see" else level.hear(np.log(evidence))
        saved, level = json.dumps(level.save()), UpperLevel(model, batch=batch)
        level.restore(json.loads(saved))
    pairs = (evidence @ link * sight[0])[:, None] * normalise(b[..., 1], axis=0) * D
    b[..., 1] += pairs / pairs.sum()
    np.testing.assert_allclose(level.counts.b[0], np.broadcast_to(b, level.counts.b[0].shape))


def test_two_looks_count_and_forget_as_one_look_at_both_does():
    rng = np.random.default_rng(5)
    model = Model(A=[columns(rng, 2, 3), columns(rng, 2, 3)], b=[1 + rng.random((3, 3, 2))])
    once, twice = (Agent(model, learning=Learning(2, 0.3), batch=3) for _ in range(2))
    for action, first, second in rng.integers(2, size=(4, 3)).tolist():
        once.act([action]), twice.act([action])
        once.perceive([first, second], missing=np.array([[0, 0], [1, 0], [0, 1]], dtype=bool))
        twice.perceive([first, None], missing=np.array([False, True, False]))
        twice.perceive([None, second], missing=np.array([False, False, True]))
    np.testing.assert_allclose(twice.counts.b[0], once.counts.b[0])


def coins(count):
    """A slow outcome makes every coin land heads, or every coin land tails, 9 times in 10."""
    bias = np.array([[0.9, 0.1], [0.1, 0.9]])
    fast = Model(A=[np.eye(2)], A_dependencies=[[0]], D=[[0.5, 0.5]] * count)
    return DeepModel(Model(A=[np.eye(2)]), fast, priors=dict.fromkeys(range(count), bias))


def test_many_factors_set_from_above_stay_correlated():
    assert DeepAgent(coins(15)).perceive([0]).marginals[-1][0] == pytest.approx(0.9**2 + 0.1**2)


def test_too_many_factors_set_from_above_need_mean_field():
    with pytest.raises(ValueError, match=r"8,388,608 joint states.*mean-field"):
        DeepAgent(coins(23)).perceive([0])
    with pytest.raises(ValueError, match=r"under each outcome.*mean-field"):
        DeepAgent(coins(16), batch=1000).perceive([0])
    agent = DeepAgent(coins(23), fast={"inference": "mean-field"})
    agent.perceive([0])
    np.testing.assert_allclose(agent.conclude().marginals[0], [0.9, 0.1])


@pytest.mark.parametrize("batch", [None, 2])
def test_each_run_has_the_model_and_plan_of_an_agent_built_afresh(batch):
    rng = np.random.default_rng(6)
    (slow, fast), (table,) = random_levels(rng, 2)
    model = DeepModel(slow, fast, priors={0: table}, goals={0: rng.normal(size=(3, 3))})
    agent, runs = DeepAgent(model, batch=batch, seed=0), []
    for seen in 0, 2, 1:
        afresh = Agent(model.fast_model(agent.slow.expect()))
        agent.perceive([seen]), afresh.perceive([seen])
        np.testing.assert_allclose(agent.plan().G, afresh.plan().G)
        runs.append((agent.fast, afresh.model, agent.fast.model.id))
        agent.conclude()
    for run, built, name in runs:
        assert run.model.to_dict() == built.to_dict() and name == built.id
        np.testing.assert_array_equal(run.model.D, built.D)
