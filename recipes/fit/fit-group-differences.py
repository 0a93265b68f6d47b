"""Plant a difference between two groups, and look for it with parametric empirical Bayes."""

import numpy as np

from cookbook.figures import Axis, Bars, Series
from cookbook.fitting import Study, estimates, fit, reversal, simulate
from cookbook.recipe import (
    Choice,
    Dial,
    Explanations,
    Finding,
    Labels,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    listed,
)

TYPICAL = {"hazard": -1.8, "precision": 2.0, "repetition": 0.3}  # on the fitted scales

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
        ask="Draw both groups from the same population. For each of the three parameters, the test "
        "starts from even odds that the groups differ. Where does it end, on average?",
        options=["Below even odds", "Stuck at even odds", "Above even odds"],
        preset="null",
        answer=lambda v: np.digitize(np.mean(v.probability), [0.48, 0.52]),
        because="""
            The three end at {{ probability[0]:.0% }}, {{ probability[1]:.0% }} and
            {{ probability[2]:.0% }}. A model with a difference spreads its bets over many sizes of
            difference, and the data rule most of them out. So, unlike a p-value, this test can find
            [[evidence]] that nothing is there. Two samples can still differ by luck, so on some
            seeds one probability ends above a half.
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
            groups, on each parameter's fitted scale. Every subject here is drawn independently, as
            this design assumes. The two populations differ only by what you planted, and the two
            samples also differ by luck.

            The difference in log [[precision]] is estimated at {{ difference[1]:.2f }}. Model
            reduction compares that model with one that pins the difference at zero, and gives it a
            probability of {{ probability[1]:.0% }}.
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


def experiment(settings: Settings, rng: np.random.Generator) -> Study:
    """Two independent samples, whose populations differ only by the planted effect."""
    task = reversal().only(["active-inference"])
    groups = ["controls"] * settings.subjects + ["patients"] * settings.subjects
    effect = settings.effect * (np.array(groups) == "patients")
    true = {
        p.name: p.value(rng.normal(TYPICAL[p.name] + effect * (p.name == settings.planted), 0.4))
        for p in task.candidates[0].parameters
    }
    study, _ = simulate(
        task, subjects=len(groups), trials=settings.trials, parameters=true, groups=groups, seed=rng
    )
    return study


def differences_figure(probability: dict[str, float]) -> Bars:
    reported = [name for name, chance in probability.items() if chance >= 0.95]
    chances = listed([f"{chance:.0%} for {name}" for name, chance in probability.items()])
    return Bars(
        "Is there a difference?",
        f"The probability is {chances}. "
        + (f"A difference is reported in {listed(reported)}." if reported else "None is reported."),
        categories=list(probability),
        series=[Series("probability", list(probability.values()), "posterior")],
        rules=[Series("reported above", 0.95, "reference")],
        axis=Axis("probability of a difference", (0, 1), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    study = experiment(settings, rng)

    result = fit(study, starts=1, held_out=False)

    probability = {row.parameter: row.probability for row in result.groups}
    parameters = {p.name: p for p in result.models["active-inference"].candidate.parameters}
    return Result(
        values={
            "difference": [row.difference for row in result.groups],
            "probability": list(probability.values()),
        },
        figures=[
            differences_figure(probability),
            estimates(result, "active-inference", parameters[settings.planted]),
        ],
        labels=[
            Labels(
                "parameter",
                probability,
                of="difference, probability, mode, theta, gradient, ascent, effects",
            )
        ],
    )
