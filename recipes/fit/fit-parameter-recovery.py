"""Simulate subjects with known parameters, fit them, and see what comes back."""

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting import Study, fit, parameter_recovery, reversal, simulate, true_and_recovered
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

recipe = Recipe(
    title="Getting the parameters back",
    question="Before you trust an estimate, can your experiment find a value that you planted?",
    chapter=9,
    level="intermediate",
    minutes=6,
    tags=["fitting"],
    family="pomdp",
    equations=["parameter-bayes", "laplace-evidence", "choice-likelihood", "gradient-ascent"],
    spec=[
        Dial("trials", "Trials for each subject", 100, 4, 300, step=2),
        Dial("shift", "The prior's error, in sds", 0.0, -2.5, 2.5, step=0.1, quantity="prior"),
        Fixed("subjects", "Subjects", 80),
    ],
    presets=[
        Preset("brief", "Only four trials", {"trials": 4}),
        Preset("wrong-prior", "Few trials, wrong prior", {"trials": 10, "shift": 2.5}),
    ],
    prediction=Prediction(
        ask="With four trials each, the estimates are nearly useless. How often do their 90% "
        "intervals still hold the true value?",
        options=["Under half the time", "About two times in three", "About nine times in ten"],
        preset="brief",
        answer=lambda v: np.digitize(v.coverage, [0.5, 0.78]),
        because="""
            {{ coverage:.0% }} of them do. The intervals have grown almost as wide as the [[prior]],
            so the fit is ignorant and says so. Good coverage shows that a fit is honest. It takes
            the correlation, here {{ correlation[1]:.2f }} for precision, to show that it is useful.
        """,
    ),
    claims=[
        Finding(
            "True and estimated precision correlate at over 0.75.",
            lambda v, s: v.correlation[1] > 0.75,
            fails_at="brief",
        ),
        Finding(
            "At least four in five of the 90% intervals hold the true value.",
            lambda v, s: v.coverage >= 0.8,
            fails_at="wrong-prior",
        ),
    ],
    explain=Explanations(
        kid="""
            You have built a machine that guesses what is inside a wrapped present. Is it any good?
            With real presents you would have to wait until your birthday to find out.

            So wrap some yourself: a sock, a brick, a bell. You know what is in each, and the
            machine doesn't. If it says "sock" about the brick, better to learn that today.
        """,
        real_world="""
            A laboratory plans to relate one parameter to anxiety in 200 volunteers. If true and
            estimated values correlate at only 0.5, any real link with anxiety will appear at half
            its size, and the study will need about four times as many people to find it.

            A recovery test takes seconds, and can be run before anyone is recruited. It is how you
            decide the number of trials.
        """,
        equation=r"""
            Each of {{ subjects }} simulated subjects gets parameters $\theta$, does the reversal
            task, and is fitted. The [[posterior]] $\q{posterior}{P(\theta \mid \tilde u)}$ gives
            an estimate and a 90% interval.

            Estimates correlate with the truth at {{ correlation[0]:.2f }} for the hazard, the
            believed chance of a swap; at {{ correlation[1]:.2f }} for [[precision]]; and at
            {{ correlation[2]:.2f }} for the habit of repeating. Of all the intervals,
            {{ coverage:.0% }} hold the true value.
        """,
        derivation=r"""
            Draw $\theta$ from the prior, and choices $\tilde u$ from the model. By 9.1 the pair
            could just as well have been drawn the other way round: $\tilde u$ first, then $\theta$
            from the posterior. So for any interval $I(\tilde u)$ that holds 90% of the posterior,

            $$
            P\big(\theta \in I(\tilde u)\big)
            = \sum_{\tilde u} \q{evidence}{P(\tilde u)}
              \; \q{posterior}{P\big(\theta \in I(\tilde u) \mid \tilde u\big)} = 0.9
            $$

            The number of trials appears nowhere. The argument needs only that subjects really come
            from the prior, and that the posterior is computed well. Coverage tests those two.
        """,
    ),
    things_to_try=[
        "Cut the trials. Towards which value do the estimates flatten, and why that one?",
        "Keep the wrong [[prior]], and go up to 300 trials. Which estimates begin to follow the "
        "truth? Do the intervals become honest?",
        "Shift the prior's error below 0, so that subjects are noisy. Why is the hazard lost?",
    ],
)


def experiment(settings: Settings, rng: np.random.Generator) -> tuple[Study, Array]:
    """Draw each subject from the prior, or from a population that the prior is wrong about."""
    task = reversal().only(["active-inference"])
    true = {
        p.name: p.value(rng.normal(p.mean + settings.shift * p.sd, p.sd, settings.subjects))
        for p in task.candidates[0].parameters
    }
    return simulate(
        task, subjects=settings.subjects, trials=settings.trials, parameters=true, seed=rng
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    study, theta = experiment(settings, rng)

    model = fit(study, starts=1, held_out=False).models["active-inference"]
    found = parameter_recovery(model, theta)

    return Result(
        values={
            "correlation": [each.correlation for each in found],
            "coverage": np.mean([each.covered for each in found]),
        },
        figures=[true_and_recovered(found[i], model.candidate.parameters[i]) for i in (1, 0)],
        labels=[
            Labels(
                "parameter",
                [parameter.name for parameter in model.candidate.parameters],
                of="correlation, mode, theta, gradient, ascent, precision, precision",
            )
        ],
    )
