"""Soft evidence, shared actions, learned preferences, fine rates and unknown precision."""

import json
from itertools import product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import softmax

from cookbook import (
    Agent,
    Learning,
    Model,
    PerAgent,
    Soft,
    Sophisticated,
    WholeTrial,
    chain_of,
    filter_states,
    smooth_states,
)
from cookbook.engine.trace import recording
from cookbook.worlds import Scenario
from tests.engine.discrete.brute_force import (
    VARIANTS,
    Joint,
    close,
    random_arguments,
    random_columns,
    with_counts,
)

PLANNERS = [None, Sophisticated(), WholeTrial()]


def expected_G(joint, q, agent):
    if isinstance(agent.setup.planner, Sophisticated):
        return joint.sophisticated(q, agent.time, 2, 1)
    return joint.policy_terms(q, list(product(joint.moves, repeat=2)), agent.time)["G"]


def through_a_file(scenario):
    return Scenario.from_dict(json.loads(json.dumps(scenario.to_dict(), allow_nan=False)))


def test_soft_evidence_and_what_is_learned_from_it(rngs):
    for i, rng in enumerate(rngs):
        arguments = with_counts(rng, random_arguments(rng), "AB")
        c = [rng.uniform(1, 3, x.shape) for x in arguments.pop("log_C")]
        model = Model(**arguments, c=c)
        joint, agent = Joint(model), Agent(model, 2, planner=PLANNERS[i % 2])
        weights, move = [rng.uniform(0.1, 2, n) for n in model.outcomes.sizes], joint.moves[-1]
        agent.act(move)
        belief = agent.perceive(list(map(Soft, weights)))
        # The posterior over the states before and after, and over the outcomes that really came.
        a, b, c = ([x if x is None else x.copy() for x in xs] for xs in (model.a, model.b, model.c))
        paths = {
            seen: np.prod([w[o] for w, o in zip(weights, seen, strict=True)])
            * joint.likelihood(seen)[:, None]
            * joint.B[move]
            * joint.D
            for seen in product(*map(range, model.outcomes.sizes))
        }
        evidence = np.sum(list(paths.values()))
        q = sum(paths.values()).sum(axis=1) / evidence
        close([belief.joint.ravel(), belief.free_energy], [q, -np.log(evidence)])
        for seen, pair in paths.items():
            for (after, before), p in np.ndenumerate(pair / evidence):
                after, before = joint.states[after], joint.states[before]
                for m, o in enumerate(seen):
                    c[m][(o, 1)[: c[m].ndim]] += p
                    if a[m] is not None:
                        a[m][o, *np.take(after, model.A_dependencies[m])] += p
                for f, u in enumerate(move):
                    if b[f] is not None:
                        b[f][after[f], *np.take(before, model.B_dependencies[f]), u] += p
        for got, expected in zip(
            (agent.counts.a, agent.counts.b, agent.counts.c), (a, b, c), strict=True
        ):
            close([x for x in got if x is not None], [x for x in expected if x is not None])
        if len(joint.moves) <= 4:
            close(agent.plan().G, expected_G(Joint(model.replace(a=a, b=b, c=c)), q, agent))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_batch_takes_soft_and_hard_evidence_in_any_layout(variant, seeds):
    for rng in map(np.random.default_rng, seeds):
        a = [random_columns(rng, (n, 2, 3), 0) for n in (2, 3)]
        model = Model(a=a, b=[random_columns(rng, (2, 2, 2), 0), None], c=[[1, 2], [3, 2, 1]])
        w, learning = rng.random((3, 2)), Learning(0.5, {"c": 0.1})
        own = [[Soft(w[0]), 2], [Soft(w[1]), 0], [None, None]]

        def after(*observation, model=model, learning=learning, **more):
            agent = Agent(model, learning=learning, **VARIANTS[variant], **more)
            agent.act([1, 0])
            F, saved = agent.perceive(*observation).free_energy, json.dumps(agent.save())
            agent.reset()
            agent.restore(json.loads(saved))
            return [
                F,
                *agent.marginals,
                agent.plan().G,
                *agent.counts.a,
                agent.counts.b[0],
                *agent.counts.c,
            ]

        alone = [np.array(each) for each in zip(*map(after, own), strict=True)]
        absent = np.array([False, False, True])
        close(after(own, batch=3), alone)
        close(after([Soft(w), [2, 0, 1]], absent, batch=3), alone)
        close(after({0: Soft(w), 1: Soft(np.eye(3)[[2, 0, 1]])}, absent, batch=3), alone)


def test_soft_evidence_in_logs_in_a_sequence_and_in_an_episode():
    model = Model(A=[np.eye(2)])
    agent = Agent(model)
    agent.perceive(Soft(log=[0, -2000]))
    close(agent.perceive(Soft(log=[-2000, np.log(3)])).marginals, [np.array([0.25, 0.75])])
    steps = [[Soft([0.7, 0.3])], [None], [Soft([0.2, 0.6])]]
    close(smooth_states(chain_of(model, steps)).marginals[0][0], np.array([14, 18]) / 32)
    with recording() as trace:
        step = Scenario(model).start().step(observation=Soft([0.7, 0.3]))
    close([step.belief[0], step.observation], [np.array([0.7, 0.3]), np.array([-1])])
    close(np.array(trace.events[0].values["observation"]), np.array([[0.7, 0.3]]))


def with_controls(rng):
    """A model with two controls, and the same with an action of its own for each factor."""
    arguments, sizes = random_arguments(rng, zeros=0), (2, 3)
    movers = [rng.permutation(2)[: rng.integers(3)].tolist() for _ in arguments["B"]]
    movers[0] += sorted({0, 1} - {control for own in movers for control in own})
    B = [
        random_columns(rng, (*x.shape[:-1], *np.take(sizes, own)), 0)
        for x, own in zip(arguments["B"], [np.array(m, int) for m in movers], strict=True)
    ]
    flat = [x.reshape(*y.shape[:-1], -1) for x, y in zip(B, arguments["B"], strict=True)]

    def apart(action):
        return tuple(
            np.ravel_multi_index([action[c] for c in own], [sizes[c] for c in own]) if own else 0
            for own in movers
        )

    return arguments | {"B": B, "B_action_dependencies": movers}, arguments | {"B": flat}, apart


def test_actions_that_move_several_factors(rngs):
    for i, rng in enumerate(rngs):
        shared, separate, apart = with_controls(rng)
        if i % 2:
            shared, separate = (x | {"b": x["B"], "B": None} for x in (shared, separate))
        model, joint = through_a_file(Scenario(Model(**shared))).model, Joint(Model(**separate))
        assert model.actions.sizes == (2, 3)
        joint.moves = [apart(action) for action in product(range(2), range(3))]
        agent, seen = Agent(model, 2, planner=PLANNERS[i % 3]), [0] * len(model.outcomes)
        close(agent.plan().G, expected_G(joint, joint.D, agent))
        q = joint.B[apart([1, 2])] @ joint.D
        close(
            [x[0] for x in agent.plan().predicted_states(len(agent.plan().G) - 1)],
            joint.marginals(q),
        )
        twin = Agent(joint.model)
        agent.act([1, 2]), twin.act(apart([1, 2]))
        close(agent.perceive(seen).joint.ravel(), joint.update(q, seen)[0])
        twin.perceive(seen)
        for got, expected in zip(agent.counts.b, twin.counts.b, strict=True):
            assert got is expected is None or np.allclose(got.ravel(), expected.ravel())
        filtered = filter_states(chain_of(model, [None, seen], [[1, 2]]))
        close([x[1] for x in filtered.marginals], twin.marginals)


@pytest.mark.parametrize("variant", VARIANTS)
def test_one_named_action_moves_two_factors_of_a_world(variant):
    switch = np.dstack([np.eye(2), np.eye(2)[::-1]])
    model = Model(
        A=[np.eye(2), np.eye(2)],
        A_dependencies=[[0], [1]],
        B=[switch, switch],
        D=[[1, 0], [0, 1]],
        log_C=[[0, 3], None],
        B_action_dependencies=[["lever"], ["lever"]],
        actions={"lever": ["leave", "pull"]},
    )
    run = through_a_file(Scenario(model, agent=VARIANTS[variant] | {"batch": 2}, steps=2)).run()
    assert run.actions.tolist() == [[[1]] * 2, [[0]] * 2]
    assert run.states[:, 0].tolist() == [[0, 1], [1, 0], [1, 0]]


def test_each_array_and_outcome_has_its_own_rates():
    ones = np.ones((2, 1))
    names = {"outcomes": {"reward": ["win", "loss"], "light": None}}
    model = Model(a=[ones, ones], c=[[1, 1], None], d=[[1]], **names)
    rate = {"a": {"reward": {"win": [2, 3], 1: 0.5}}, "c": 0.25}
    learning = Learning(rate, forgetting={"a": {0: {"win": 0.5}}, "d": 0.1})
    agent = through_a_file(Scenario(model, agent={"learning": learning})).start().agent
    for seen in ["win", 0], ["loss", 0], ["loss", 1]:
        agent.perceive(seen)
    close(agent.counts.a[0][..., 0], np.array([[1 + 2 / 4, 2], [1 + 3 / 4, 2]]))
    close(
        [agent.counts.a[1][0, :, 0], agent.counts.c[0][0]],
        [np.array([3, 2]), np.array([1.25, 1.5])],
    )
    for _ in range(2):
        agent.perceive([None, None])
        agent.new_trial()
    close(agent.counts.d[0], np.full((2, 1), 1 + 0.9 + 1))
    close(agent.learned_model().C[0][1], np.array([1.25, 1.5]) / 2.75)


def test_rates_and_forgetting_for_each_outcome_against_enumeration(rngs):
    for rng in rngs:
        arguments = random_arguments(rng)
        first = [rng.uniform(1, 3, A.shape) for A in arguments.pop("A")]
        model = Model(**arguments, a=first)
        rates, fades = ([rng.random(len(x)) for x in first] for _ in range(2))
        rate, forgetting = (
            {"a": {m: dict(enumerate(x.tolist())) for m, x in enumerate(each)}}
            for each in (rates, fades)
        )
        agent = Agent(model, learning=Learning(rate, forgetting))
        counts, q = [x.copy() for x in first], Joint(model).D
        for _ in range(3):
            joint = Joint(Model(**arguments, A=[x / x.sum(axis=0) for x in counts]))
            seen = [rng.integers(len(x)) for x in first]
            q = joint.likelihood(seen) * q
            q = q / q.sum()
            for m, o in enumerate(seen):
                for row, fade in enumerate(fades[m]):
                    counts[m][row] -= fade * (counts[m][row] - first[m][row])
                for state, p in zip(joint.states, q, strict=True):
                    counts[m][o, *np.take(state, model.A_dependencies[m])] += rates[m][o] * p
            agent.perceive(seen)
            close(list(agent.counts.a), counts)
            agent.act(joint.moves[-1])
            q = joint.B[joint.moves[-1]] @ q


def test_an_unknown_precision_against_one_agent_for_each_value(rngs):
    for i, rng in enumerate(rngs):
        model, values, prior = Model(**random_arguments(rng)), [0.3, 1, 4], [0.2, 0.5, 0.3]
        observations, actions = Joint(model).sample(rng, 3)
        each = [
            filter_states(chain_of(model.with_precision(A={0: x}), observations, actions))
            for x in values
        ]
        posterior = softmax(np.log(prior) - [x.surprise for x in each])
        unsure = through_a_file(Scenario(model.with_unknown_precision(0, values, prior))).model
        agent = Agent(unsure, 2, planner=PLANNERS[i % 2])
        for time, seen in enumerate(observations):
            if time:
                agent.act([*actions[time - 1], 0])
            belief = agent.perceive(seen)
        close(belief["precision of modality 0"], posterior)
        close(belief[0], posterior @ [x.marginals[0][-1] for x in each])
        if len(agent.plan().moves) <= 2:
            close(agent.plan().G, expected_G(Joint(unsure), belief.joint.ravel(), agent))


def test_the_default_precisions_follow_an_exponential_prior():
    A = np.array([[0.8], [0.2]])
    model = Model(A=[PerAgent([A, A[::-1]])]).with_unknown_precision(0)
    agent, values = Agent(model), np.array(model.states.labels[1], dtype=float)
    belief = [agent.perceive([o]) for o in [0] * 6 + [1] * 4][-1]

    def density(zeta, power):
        return zeta**power * np.exp(-zeta) * 4 ** (6 * zeta) / (1 + 4**zeta) ** 10

    close(belief[1][0] @ values, quad(density, 0, 20, 1)[0] / quad(density, 0, 20, 0)[0], 0.01)
    assert belief[1][1] @ values < belief[1][0] @ values


TWO = {"A": [np.ones((1, 2, 2))], "B": [np.full((2, 2, 2), 0.5), np.full((2, 2, 3), 0.5)]}
LEARNS = Model(a=[np.ones((2, 1)), None], A=[None, np.ones((1, 1))], e=[1])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Soft([0.5, -0.1]), "not negative"),
        (lambda: Soft([np.nan, 1]), "finite"),
        (lambda: Soft(), "needs a weight"),
        (lambda: Soft(log=[np.inf, 0]), "cannot be NaN"),
        (lambda: Agent(LEARNS).perceive([Soft([1, 1, 1]), 0]), "has 2 outcomes"),
        (lambda: Agent(LEARNS).perceive([Soft([1, 1])]), "for each modality"),
        (lambda: Agent(LEARNS).perceive([Soft([0, 0]), 0]), "impossible"),
        (lambda: Agent(LEARNS, batch=3).perceive([Soft([1, 1]), [0, 0]]), "one for each agent"),
        (lambda: Agent(LEARNS).act([Soft([1])]), "is no action"),
        (lambda: Model(**TWO, B_action_dependencies=[[0], [0]]), "3 actions for control 0"),
        (lambda: Model(**TWO, B_action_dependencies=[[0], []]), r"B\[1\] has shape"),
        (lambda: Model(**TWO, B_action_dependencies=[[0, 1], [1]]), "each of its 2 controls"),
        (lambda: Model(**TWO, B_action_dependencies=[[0], [5]]), "is no control"),
        (lambda: Model(**TWO, B_action_dependencies=[0, 0]), "a list of controls"),
        (lambda: Model(A=[np.eye(2)], C=[[0.5, 0.5]], c=[[1, 1]]), "both given"),
        (lambda: Learning(forgetting={"a": {0: 2}}), "from 0 to 1"),
        (lambda: Agent(LEARNS, learning=Learning({"b": 1})), "counts are a, e"),
        (lambda: Agent(LEARNS, learning=Learning({"a": {1: 1}})), r"a\[1\], but"),
        (lambda: Agent(LEARNS, learning=Learning({"a": {0: {"win": 1}}})), "'win' is no row"),
        (lambda: Agent(LEARNS, learning=Learning({"e": {0: 1}})), "of e must be a number"),
        (lambda: LEARNS.with_unknown_precision(0), "is learned"),
        (lambda: LEARNS.with_unknown_precision(1, [1, -1]), "below 0"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
