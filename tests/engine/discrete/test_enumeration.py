"""Random models against brute force, by every route that the engine can take."""

import json
from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from cookbook import Agent, Learning, Model, PerAgent, Sophisticated, WholeTrial
from cookbook.engine.discrete._search import lookahead, shortcuts, tree
from tests.engine.discrete.brute_force import (
    TERMS,
    VARIANTS,
    Joint,
    close,
    random_arguments,
    random_columns,
    with_counts,
)


def replay(agent, joint, rng, steps):
    """Force a random history on the agent, and return the exact belief at its end."""
    observations, actions = joint.sample(rng, steps)
    q = joint.D
    for time, observation in enumerate(observations):
        if time:
            agent.act(actions[time - 1])
            q = joint.B[actions[time - 1]] @ q
        belief = agent.perceive(observation)
        close(belief.prior, joint.marginals(q))
        q, surprise = joint.update(q, observation)
        close([belief.joint.ravel(), belief.free_energy], [q, surprise])
        close(belief.complexity - belief.accuracy, surprise)
    return q


def agrees(plan, expected):
    close(plan.G, expected["G"])
    close([getattr(plan.terms, name) for name in TERMS], [expected[name] for name in TERMS])


def test_filtering_and_every_sequence(rngs):
    for rng in rngs:
        joint = Joint(Model(**random_arguments(rng)))
        depth = 3 if len(joint.moves) < 4 else 2
        E = random_columns(rng, len(joint.moves) ** depth)
        agent = Agent(joint.model.replace(E=E), depth, gamma=1.7)
        q = replay(agent, joint, rng, 4)
        policies = list(product(joint.moves, repeat=depth))
        expected, plan = joint.policy_terms(q, policies, 3), agent.plan()
        assert plan.policies.tolist() == np.array(policies).tolist()
        agrees(plan, expected)
        weights = E * np.exp(-1.7 * expected["G"])
        close(plan.posterior, weights / weights.sum())
        for f, marginal in enumerate(plan.action_probabilities):
            close(marginal, np.bincount(plan.policies[:, 0, f], plan.posterior))
        for move in policies[plan.best]:
            q = joint.B[move] @ q
        close([route[-1] for route in plan.predicted_states()], joint.marginals(q))


@pytest.mark.parametrize("actions", [(2, 1, 2), (1, 3, 1), (3, 2, 1)])
def test_leaps_over_factors_that_move_independently(actions, seeds, monkeypatch):
    monkeypatch.setattr(shortcuts, "leaps_pay", lambda *_: True)
    monkeypatch.setattr(shortcuts, "WORTH_LEAPING", 0)
    monkeypatch.setattr(tree, "SMALL_TREE", 0)
    monkeypatch.setattr(lookahead, "MAX_UNROLLED", 0)
    monkeypatch.delattr(lookahead.Lookahead, "children")
    for rng in map(np.random.default_rng, seeds):
        model = Model(
            A=[random_columns(rng, (3, 2, 3, 2)), random_columns(rng, (2, 2, 3))],
            A_dependencies=[[0, 1, 2], [2, 1]],
            B=[random_columns(rng, (n, n, u)) for n, u in zip((2, 3, 2), actions, strict=True)],
            log_C=[rng.normal(size=(3, 9)), None],
        )
        joint, agent = Joint(model), Agent(model, 3)
        q, plan = replay(agent, joint, rng, 2), agent.plan()
        agrees(plan, joint.policy_terms(q, plan.policies, 1))
        priors = random_columns(rng, (3, 2))
        crowd = Agent(model.replace(D={1: PerAgent(priors.T)}), 3).plan()
        close(list(crowd.G), [Agent(model.replace(D={1: x}), 3).plan().G for x in priors.T])


def test_a_crowd_with_few_beliefs_and_its_own_preferences(seeds):
    for rng in map(np.random.default_rng, seeds):
        A, B = random_columns(rng, (6, 4)), random_columns(rng, (4, 4, 4))
        D, log_C = random_columns(rng, (4, 3)).T[rng.integers(3, size=300)], rng.random((300, 6))
        G = Agent(Model(A=[A], B=[B], D=[PerAgent(D)], log_C=[PerAgent(log_C)]), 2).plan().G
        for i in rng.integers(300, size=5):
            joint = Joint(Model(A=[A], B=[B], D=[D[i]], log_C=[log_C[i]]))
            close(G[i], joint.policy_terms(D[i], list(product(joint.moves, repeat=2)), 0)["G"])


def test_given_policies_weighted_terms_and_a_horizon(rngs):
    for rng in rngs:
        joint = Joint(Model(**random_arguments(rng)))
        policies = np.array(joint.moves)[rng.integers(len(joint.moves), size=(5, 3))]
        weights = dict(zip(TERMS, rng.random(len(TERMS)), strict=True))
        agent = Agent(joint.model, policies=policies, terms=weights, horizon=3)
        expected = joint.policy_terms(replay(agent, joint, rng, 2), policies[:, :2], 1)
        signs = {name: 1 if "risk" in name or name == "ambiguity" else -1 for name in TERMS}
        expected["G"] = sum(signs[name] * weights[name] * expected[name] for name in TERMS)
        agrees(agent.plan(), expected)


def test_mean_field_plans_with_the_product_of_its_marginals(rngs):
    for rng in rngs:
        joint = Joint(Model(**random_arguments(rng, zeros=0)))
        agent, seen = Agent(joint.model, 2, inference="mean-field"), joint.sample(rng, 1)[0][0]
        belief = agent.perceive(seen)
        q = joint.product(belief.marginals)
        close(belief.free_energy, q @ np.log(q / joint.D / joint.likelihood(seen)))
        plan = agent.plan()
        agrees(plan, joint.policy_terms(q, plan.policies, 0, factorise=True))
        predicted = joint.B[tuple(agent.act())] @ q
        close(agent.marginals, joint.marginals(predicted))


def test_novelty(rngs):
    for rng in rngs[::2]:
        joint = Joint(Model(**with_counts(rng, random_arguments(rng))))
        plan = Agent(joint.model, 2 if len(joint.moves) < 4 else 1).plan()
        agrees(plan, joint.policy_terms(joint.D, plan.policies, 0))


@pytest.mark.parametrize("options", [{}, {"backup": "min"}, {"prune_outcomes": 0.2}])
def test_sophisticated_inference(rngs, options):
    for rng in rngs[::3]:
        joint = Joint(Model(**random_arguments(rng)))
        depth = 3 if len(joint.moves) * np.prod(joint.model.outcomes.sizes) < 9 else 2
        agent = Agent(joint.model, depth, gamma=2, planner=Sophisticated(**options))
        q, plan = replay(agent, joint, rng, 2), agent.plan()
        close(plan.G, joint.sophisticated(q, 1, depth, 2, **options))
        close(plan.terms.G, plan.G)


def test_policies_that_span_the_trial(rngs):
    for rng in rngs:
        joint = Joint(Model(**random_arguments(rng, zeros=0)))
        policies = np.array(joint.moves)[rng.integers(len(joint.moves), size=(4, 3))]
        agent = Agent(joint.model, policies=policies, planner=WholeTrial(), gamma=2)
        beliefs, F = [joint.D] * 4, np.zeros(4)
        for time, seen in enumerate(joint.sample(rng, 3)[0]):
            agent.perceive(seen)
            beliefs, surprises = zip(*(joint.update(q, seen) for q in beliefs), strict=True)
            F, pairs = F + surprises, list(zip(beliefs, policies, strict=True))
            G = np.array([joint.policy_terms(q, [p[time:]], time)["G"][0] for q, p in pairs])
            plan = agent.plan()
            close([plan.F, plan.G, plan.posterior], [F, G, softmax(-F - 2 * G)])
            assert agent.act().tolist() in policies[:, time].tolist()
            beliefs = [joint.B[tuple(p[time])] @ q for q, p in pairs]


def test_each_update_of_the_counts(rngs):
    for rng in rngs:
        model = Model(**with_counts(rng, random_arguments(rng)))
        joint, agent = Joint(model), Agent(model)
        (_, seen), (move,) = joint.sample(rng, 2, missing=0)
        agent.act(move)
        agent.perceive(seen)
        agent.new_trial()
        pair = joint.likelihood(seen)[:, None] * joint.B[move] * joint.D
        a, b, d = ([x if x is None else x.copy() for x in xs] for xs in (model.a, model.b, model.d))
        for (i, j), p in np.ndenumerate(pair / pair.sum()):
            after, before = joint.states[i], joint.states[j]
            places = [
                *(
                    (a[m], (o, *np.take(after, model.A_dependencies[m])))
                    for m, o in enumerate(seen)
                ),
                *(
                    (b[f], (after[f], *np.take(before, model.B_dependencies[f]), u))
                    for f, u in enumerate(move)
                ),
                *zip(d, before, strict=True),
            ]
            for counts, place in places:
                if counts is not None:
                    counts[place] += p
        for got, expected in zip(agent.counts[:3], (a, b, d), strict=True):
            close([x for x in got if x is not None], [x for x in expected if x is not None])


def test_the_first_state_is_learned_from_the_whole_trial(rngs):
    for rng in rngs:
        arguments = random_arguments(rng)
        model = Model(**arguments | {"D": None, "d": arguments["D"]})
        joint, agent = Joint(model), Agent(model)
        observations, actions = joint.sample(rng, 4)
        paths = np.diag(joint.D)  # [now, first]
        for time, seen in enumerate(observations):
            if time:
                paths = joint.B[tuple(agent.act(actions[time - 1]))] @ paths
            agent.perceive(seen)
            paths = joint.likelihood(seen)[:, None] * paths
        agent.new_trial()
        first = joint.marginals(paths.sum(axis=0) / paths.sum())
        close(agent.counts.d, [d + seen for d, seen in zip(model.d, first, strict=True)])


def versions(rng, shared, chance):
    """Three agents' arguments, which differ in some arrays, and the same as one batch."""
    alone, together = [dict(shared) for _ in range(3)], dict(shared)
    for name in [name for name in shared if "dependencies" not in name]:
        made = [
            [x] * 3
            if x is None or rng.random() >= chance
            else [random_columns(rng, x.shape, 0) for _ in range(3)]
            for x in shared[name]
        ]
        together[name] = [x[0] if x[0] is x[1] else PerAgent(x) for x in made]
        for i, arguments in enumerate(alone):
            arguments[name] = [x[i] for x in made]
    return alone, together


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_batch_equals_its_agents_run_alone_and_survives_saving(rngs, variant):
    for i, rng in enumerate(rngs[:24]):
        shared, learns = random_arguments(rng, zeros=0), i % 2 == 1
        if learns:
            shared = with_counts(rng, shared) | {"d": shared["D"], "D": [None] * len(shared["D"])}
        alone, together = versions(rng, shared, chance=(0, 0.5, 1)[i % 3])
        joint, gammas, rates = Joint(Model(**shared)), rng.uniform(0.5, 2, 3), rng.random(3)
        gammas = gammas if i % 4 else np.ones(3)

        def build(arguments, gamma, rate, learns=learns, **more):
            learning = Learning(rate, rate / 2) if learns else None
            return Agent(
                Model(**arguments), gamma=gamma, learning=learning, **VARIANTS[variant], **more
            )

        agents = list(map(build, alone, gammas, rates))
        settings = together, gammas if i % 4 else 1.0, rates
        batch, histories = build(*settings, batch=3), [joint.sample(rng, 3) for _ in range(3)]
        for time in range(2):
            seen, actions = ([history[k][time] for history in histories] for k in range(2))
            belief, plan = batch.perceive(seen), batch.plan()
            batch.act(actions)
            for n, agent in enumerate(agents):
                own, own_plan = agent.perceive(seen[n]), agent.plan()
                agent.act(actions[n])
                close([belief.joint[n], belief.free_energy[n]], [own.joint, own.free_energy])
                close([plan.G[n], plan.posterior[n]], [own_plan.G, own_plan.posterior])
                close([x[n] for x in plan.terms], own_plan.terms)
            saved, batch = json.dumps(batch.save(), allow_nan=False), build(*settings, batch=3)
            batch.restore(json.loads(saved))
        batch.new_trial()
        for n, agent in enumerate(agents):
            agent.new_trial()
            close(batch.parameter_complexity[n], agent.parameter_complexity)
            close([x[n] for x in batch.marginals], agent.marginals)
