"""A scenario as a recipe module. Whatever its author typed goes in as a Python literal."""

import string
from typing import Any

from cookbook.engine.trace import recording
from cookbook.recipe.checks import problems
from cookbook.recipe.module import execute
from cookbook.workbench.rates import learned
from cookbook.worlds import Scenario

WIDTH = 100

TEMPLATE = string.Template('''\
"""An agent designed in Builder. The prose is general: rewrite it to say what yours shows."""

import numpy as np

from cookbook.figures import Axis, Heatmap, Line, Plot
from cookbook.recipe import Dial, Explanations, Law, Prediction, Preset, Recipe, Result, Settings
from cookbook.worlds import Scenario

DESIGN = $design

recipe = Recipe(
    title=$title,
    question="What does this agent come to believe, and how well does it predict its senses?",
    chapter=6,
    level="intermediate",
    minutes=5,
    tags=["builder"],
    family=$family,
    equations=$equations,
    spec=[
        Dial("confidence", "Policy precision, times the design's", 1.0, 0.01, 100.0, log=True),
        Dial("repeat", "Another draw of chance", 0, 0, 20, step=1),
    ],
    presets=[Preset("doubtful", "Little faith in its plans", {"confidence": 0.01})],
    prediction=Prediction(
        ask="Cut the precision of policies a hundredfold. How probable is the best first policy?",
        options=["A half or less", "More than a half"],
        preset="doubtful",
        answer=lambda v: int(v.best_policy > 0.5 + 1e-9),
        because="Its probability is {{ best_policy:.0% }}.",
    ),
    claims=[
        Law(
            "At every step, free energy is complexity less accuracy.",
            lambda v, s: np.allclose(v.free_energy, v.complexity - v.accuracy),
        ),
        Law(
            "At every step, its beliefs about a factor sum to 1.",
            lambda v, s: np.allclose(v.beliefs.sum(axis=1), 1),
        ),
    ],
    explain=Explanations(
        kid="It cannot see how things really are. It guesses from clues, and tries its best idea.",
        real_world="A robot with noisy sensors guesses at its surroundings, and plans on that.",
        equation="Over the run, [[free_energy]] sums to {{ total:.2f }} nats.",
        derivation=r"""
            Write $$P(o,s)=P(o\\mid s)P(s)$$ in $$F=\\mathbb E_Q[\\ln Q(s)-\\ln P(o,s)]$$.
            The terms in $$Q(s)$$ and $$P(s)$$ make the complexity; the rest is minus the accuracy.
        """,
    ),
    things_to_try=["Draw again, and see at which steps the agent is most surprised."],
)


def run(settings: Settings) -> Result:
    design = Scenario.from_dict(DESIGN)
    gamma = np.multiply(design.agent.get("gamma", 1.0), settings.confidence)
    scenario = design.replace(gamma=gamma, seed=design.seed ^ settings.repeat)
    episode, states = scenario.run(), scenario.model.states
    who = (0,) if episode.agent.batch else ()  # of a batch, the first agent
    F, complexity, accuracy = (
        np.array([np.asarray(getattr(step.belief, name))[who] for step in episode.steps])
        for name in ("free_energy", "complexity", "accuracy")
    )
    beliefs = [np.array([x.belief[f][who] for x in episode.steps]) for f in range(len(states))]
    steps = np.arange(len(F))

    surprise = Plot(
        "Free energy at each step",
        f"Free energy sums to {F.sum():.2f} nats over {len(F)} observations.",
        x=Axis("step"),
        y=Axis("nats"),
        layers=[Line("free energy", steps, F, "free_energy", dots=True)],
    )
    maps = [
        Heatmap(
            f"Belief about {name}",
            f"At the end, {labels[belief[-1].argmax()]} is likeliest, at {belief[-1].max():.0%}.",
            values=belief[-30:].T,
            label="belief",
            rows=labels,
            columns=[str(step) for step in steps[-30:]],
            column_title="step",
        )
        for name, labels, belief in zip(states.names, states.labels, beliefs, strict=True)
        if len(labels) <= 20
    ]
    values = {
        "free_energy": F,
        "complexity": complexity,
        "accuracy": accuracy,
        "total": F.sum(),
        "beliefs": beliefs[0],
        "best_policy": episode.plans[0].posterior[who].max() if episode.plans else 1.0,
    }
    return Result(values, [surprise, *maps[:3]], scenario)
''')


def _literal(value: Any, indent: str = "") -> str:
    """JSON data as Python, with a row of numbers on one line."""
    text, inner = repr(value), indent + "    "
    if not isinstance(value, dict | list) or len(inner + text) < WIDTH - 16:
        return text
    if isinstance(value, dict):
        items = "".join(f"{inner}{k!r}: {_literal(v, inner)},\n" for k, v in value.items())
        return f"{{\n{items}{indent}}}"
    if not any(isinstance(item, dict | list) for item in value):
        return text
    return "[\n" + "".join(f"{inner}{_literal(item, inner)},\n" for item in value) + f"{indent}]"


def recipe_module(scenario: Scenario, title: str) -> str:
    """The module's source, once it has passed what `cookbook check` asks of it."""
    data = scenario.to_dict()
    with recording() as trace:
        scenario.run(record=False)
    source = TEMPLATE.substitute(
        design=_literal(data),
        title=repr(title.strip() or "My agent"),
        family=repr("dirichlet" if learned(data["model"]) else "pomdp"),
        equations=repr(list(dict.fromkeys(event.equation_id for event in trace.events))),
    )
    for problem in problems(execute("exported", source), [0], thorough=True):
        raise ValueError(f"as a recipe, this model would fail its checks: {problem}")
    return source
