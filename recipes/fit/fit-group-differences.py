"""Plant a difference between two groups, and look for it with parametric empirical Bayes."""

import numpy as np

from cookbook.figures import Axis, Bars, Series
from cookbook.fitting import fit, reversal, simulate
from cookbook.fitting.report.figures import estimates
from cookbook.recipe import (
    Choice,
    Dial,
    Explanations,
    Finding,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

recipe = Recipe(
    title="Do the groups differ?",
    question="Patients do worse than controls. Can a fit say which part of the model differs?",
    chapter=9,
    level="advanced",
    minutes=8,
    tags=["fitting"],
    family="pomdp",
    equations=[
        "group-model",
        "gaussian-reduction",
        "laplace-evidence",
        "choice-likelihood",
        "parameter-bayes",
        "gradient-ascent",
    ],
    spec=[
        Choice(
            "planted", "The patients differ in", "precision", ["precision", "hazard", "repetition"]
        ),
        Dial("effect", "By this much", -1.0, -1.5, 1.5, step=0.1, quantity="truth"),
        Dial("subjects", "Subjects in each group", 24, 3, 50, step=1),
        Dial("trials", "Trials for each", 100, 10, 200, step=10),
    ],
    presets=[
        Preset("null", "No difference", {"effect": 0.0}),
        Preset("jumpy", "Patients expect swaps", {"planted": "hazard", "effect": 1.5}),
    ],
    prediction=Prediction(
        ask="Make the groups the same. The test starts from even odds that their precision "
        "differs. Where does it end?",
        options=["Below even odds", "Stuck at even odds", "Above even odds"],
        preset="null",
        answer=lambda v: np.digitize(v.probability[1], [0.48, 0.52]),
        because="""
            It falls to {{ probability[1]:.2f }}. A model with a difference spreads its bets over
            many sizes of difference, and the data have ruled most of them out. Unlike a p-value,
            this test can find [[evidence]] that nothing is there.
        """,
    ),
    claims=[
        Finding(
            "A difference in precision is reported, with a probability of over 0.95.",
            lambda v, s: v.probability[1] > 0.95,
            fails_at="null",
        ),
        Finding(
            "No difference is reported in the hazard.",
            lambda v, s: v.probability[0] < 0.95,
            fails_at="jumpy",
        ),
    ],
    explain=Explanations(
        kid="""
            Are the children in one class taller than in another? You measured some of them
            properly, against a wall. Others ran past in the playground, and you had to guess.

            It would be silly to trust all those numbers equally. So you write "sure" or "not sure"
            beside each, and let the sure ones count for more. Then you ask whether the gap between
            the classes is bigger than luck would make it.
        """,
        real_world="""
            Older adults often switch options more than younger ones in reversal tasks. They might
            believe that the world changes more often. Or they might hold the same beliefs and act
            on them less consistently.

            Those are different parameters, and suggest different causes. The
            [worked example](page:guides/fit-two-public-studies) puts this question to 79 real
            people, with the method on this card.
        """,
        equation=r"""
            The design $X$ has a column of ones, and a column that is $-\tfrac12$ for controls and
            $+\tfrac12$ for patients. So the second row of $\beta$ is the difference between the
            groups, on each parameter's fitted scale. Each patient here is matched with a control,
            and differs only by what you planted.

            The difference in log [[precision]] is estimated at {{ difference[1]:.2f }}. Model
            reduction compares that model with one that pins the difference at zero, and gives it a
            probability of {{ probability[1]:.2f }}.
        """,
        derivation=r"""
            Take one parameter. Dividing subject $n$'s posterior by its prior leaves a Gaussian
            likelihood, centred on some $y_n$ with variance $v_n$. The group model adds its own
            variance $\tau^2$ between subjects, so integrating out $\theta_n$ gives

            $$
            y_n \sim \mathcal N\big(x_n^\top \beta,\ \text{variance } v_n + \tau^2\big)
            $$

            This is a regression in which subject $n$ has the weight $1 / (v_n + \tau^2)$. A noisy
            subject counts for little, and no subject counts for more than $1 / \tau^2$.

            For a prior that pins one effect at zero, B.40 becomes a ratio of heights: the
            posterior's density at zero over the prior's.
        """,
    ),
    things_to_try=[
        "Find the smallest effect that is reported. Is it the same for all three parameters?",
        "With an effect of −0.4, is it better to double the subjects or to double the trials?",
        "Use three subjects a group and ten trials. Why do all the bars sit near even odds?",
    ],
)


def run(settings: Settings, rng: np.random.Generator) -> Result:
    task = reversal().only(["active-inference"])
    parameters = {p.name: p for p in task.candidates[0].parameters}

    # Matched pairs, on the fitted scales: each patient is a control plus the planted effect.
    true = {}
    for name, typical in {"hazard": -1.8, "precision": 2.0, "repetition": 0.3}.items():
        controls = rng.normal(typical, 0.4, settings.subjects)
        patients = controls + settings.effect * (name == settings.planted)
        true[name] = parameters[name].value(np.append(controls, patients))
    groups = ["controls"] * settings.subjects + ["patients"] * settings.subjects
    study, _ = simulate(
        task, subjects=len(groups), trials=settings.trials, parameters=true, groups=groups, seed=rng
    )

    result = fit(study, starts=1, held_out=False)
    probability = [row.probability for row in result.groups]

    reported = [row.parameter for row in result.groups if row.probability >= 0.95]
    return Result(
        values={
            "difference": [row.difference for row in result.groups],
            "probability": probability,
        },
        figures=[
            Bars(
                "Is there a difference?",
                f"A difference is reported in {' and '.join(reported) or 'no parameter'}.",
                categories=list(parameters),
                series=[Series("probability", probability, "posterior")],
                rules=[Series("reported above", 0.95, "reference")],
                axis=Axis("probability of a difference", (0, 1), percent=True),
            ),
            estimates(result, "active-inference", parameters[settings.planted]),
        ],
    )
