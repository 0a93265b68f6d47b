"""A whole study: a table with a flaw in it, rival models, two groups, and what to report."""

from dataclasses import replace

import numpy as np

from cookbook.engine.probability import Array
from cookbook.figures import Plot, Rule
from cookbook.fitting import (
    Fit,
    estimates,
    fit,
    frequencies,
    group_findings,
    read_study,
    reversal,
    simulate,
    verdict,
)
from cookbook.fitting.verdicts import chance
from cookbook.recipe import (
    Choice,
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
    Switch,
)

PRECISION, GROUPS, TRIALS = 8.0, ["anxious"] * 16 + ["calm"] * 16, 90
OURS = "active-inference"

recipe = Recipe(
    title="A study from table to result",
    question="Do anxious people expect the world to change more often? Follow one study through.",
    chapter=9,
    level="advanced",
    minutes=10,
    tags=["fitting", "model-comparison"],
    family="pomdp",
    equations=[
        "choice-likelihood",
        "group-model",
        "laplace-evidence",
        "random-effects",
        "gaussian-reduction",
        "parameter-bayes",
        "gradient-ascent",
    ],
    spec=[
        Dial("hazard", "Anxious group's hazard", 0.18, 0.02, 0.4, quantity="prior"),
        Choice(
            "truth",
            "Everyone really uses",
            "active inference",
            ["active inference", "a rule of thumb"],
        ),
        Switch("marked", "Mark the missed trials", True),
        Fixed("calm", "Calm group's hazard", 0.05),
        Fixed("missed", "Share of trials missed", 0.15),
    ],
    presets=[
        Preset("unmarked", "Forget the missed trials", {"marked": False}),
        Preset("null", "The groups are alike", {"hazard": 0.05}),
        Preset("rival", "A rule of thumb", {"truth": "a rule of thumb"}),
    ],
    prediction=Prediction(
        ask="When a subject was too slow, the software logged a left choice and a loss. If you "
        "forget to mark those trials as missed, what happens to the estimates of precision?",
        options=[
            "They fall by over a quarter",
            "They hardly change",
            "They rise by over a quarter",
        ],
        preset="unmarked",
        answer=lambda v: np.digitize(v.precision / PRECISION, [0.75, 1.25]),
        because="""
            The median falls to {{ precision:.1f }}, where the truth is 8. Choices that nobody made
            look like noise, so everyone seems careless. The fit itself shows no sign of this. A
            group that missed more trials would seem to have lower [[precision]].
        """,
    ),
    claims=[
        Finding(
            "Active inference is the commonest model, with a probability of over 0.95.",
            lambda v, s: v.protected_exceedance[0] > 0.95,
            fails_at="rival",
        ),
        Finding(
            "The anxious group is reported to have the higher hazard.",
            lambda v, s: v.hazard_probability > 0.95 and v.hazards[0] > v.hazards[1],
            fails_at="null",
        ),
        Finding(
            "The median estimate of precision is within a quarter of its true value.",
            lambda v, s: abs(v.precision / PRECISION - 1) < 0.25,
            fails_at="unmarked",
        ),
    ],
    explain=Explanations(
        kid="""
            A good detective works in order. First, check the clues: that muddy footprint might be
            your own. Next, line up more than one suspect, since with only one you will always
            catch him. Only when you know who did it do you ask why.

            Scientists do the same. They tidy their notes, make several explanations compete, and
            then ask what the winner says about the people they studied.
        """,
        real_world="""
            Computational psychiatry hopes to describe a symptom as a setting of a model: here,
            anxiety as a belief that the rules keep changing. These 32 subjects are simulated, so
            that you can check the answer. They are no evidence about anxiety.

            The logging flaw is taken from life, though. One of the public studies in the guides
            fills in a choice on every missed trial. To run these steps on a table of your own,
            use the [fitting page](page:fit).
        """,
        equation=r"""
            1. **Read.** The table has {{ rows }} rows, of which {{ scored }} are scored as choices.
            2. **Fit.** Equation 9.2 scores each subject under each model, and 9.3 turns the best
               score into [[evidence]].
            3. **Compare the models.** {{ headline }}.
            4. **Compare the groups,** by 9.5. {{ finding }}

            Those values are the group model's, so they need not equal the medians of the separate
            fits in the second figure. Step 4 means something only if active inference survives
            step 3. A model that loses still has parameters, and they may still differ.
        """,
        derivation=r"""
            Why do a few false rows do so much harm? Suppose a subject picks the option that they
            think better with probability $p = \sigma(\gamma d)$, where $d$ is its advantage.
            Replace a share $\epsilon$ of the choices by "left", which is better half the time:

            $$
            p' = (1 - \epsilon)\, p + \tfrac12 \epsilon
            $$

            The fit matches $p'$, so it finds $\gamma' d = \ln\frac{p'}{1 - p'}$. With $p = 0.98$
            and $\epsilon = 0.15$, the log-odds drop from 3.9 to 2.3. However decisive the subject,
            $p'$ cannot pass $1 - \epsilon / 2$, so the most precise subjects lose the most.
        """,
    ),
    things_to_try=[
        "Let everyone use the rule of thumb. What would you have reported with no rival?",
        "Bring the anxious group's hazard down. At what value does the study stop detecting it?",
        "Forget the missed trials. Do the false rows change the winner, or only its values?",
    ],
)


def collect(settings: Settings, rng: np.random.Generator) -> dict[str, Array]:
    """The table that the experiment's software saved."""
    hazards = np.where(np.array(GROUPS) == "anxious", settings.hazard, settings.calm)
    model, values = OURS, {"hazard": hazards, "precision": PRECISION, "repetition": 0}
    if settings.truth != "active inference":
        model, values = "win-stay-lose-shift", {"win_stay": 2.5, "lose_shift": 1.0}
    study, _ = simulate(
        reversal(), model, subjects=len(GROUPS), trials=TRIALS, parameters=values, seed=rng
    )

    # A missed trial is a row of its own, between the real ones, which says "left" and "loss".
    choices, outcomes = (table.ravel() for table in study.trials()[:2])
    rows = np.repeat(np.arange(len(choices)), rng.geometric(1 - settings.missed, len(choices)))
    slow = np.append(rows[:-1] == rows[1:], False)
    return {
        "subject": rows // TRIALS,
        "group": np.array(GROUPS)[rows // TRIALS],
        "choice": np.where(slow | (choices[rows] == 0), "left", "right"),
        "outcome": np.where(slow, 0, outcomes[rows]),
        "too_slow": 1 * slow,
    }


def hazard_figure(result: Fit) -> Plot:
    """Each subject's own estimate, captioned with what the group model makes of them all."""
    found, parameter = result.groups[0], result.models[OURS].candidate.parameters[0]
    return replace(
        estimates(result, OURS, parameter),
        summary=f"The group model puts the hazard at {found.reference_value:.0%} in the "
        f"{found.reference} group and {found.group_value:.0%} in the {found.group} group. "
        f"The probability that they differ is {chance(found.probability)}.",
    )


def precision_figure(result: Fit, planted: bool) -> Plot:
    """A true precision exists only if the subjects really use active inference."""
    ours = result.models[OURS]
    figure = estimates(result, OURS, ours.candidate.parameters[1])
    truth = f"the truth is {PRECISION:.0f}" if planted else "the rule of thumb has no precision"
    return replace(
        figure,
        summary=f"The median estimate is {np.median(ours.parameters['precision']):.1f}; {truth}.",
        layers=[*figure.layers, *[Rule("truth", y=PRECISION, colour="truth")] * planted],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    table = collect(settings, rng)

    study = read_study(table, "reversal", missed_if="too_slow=1" if settings.marked else "none")
    result = fit(study, [OURS, "win-stay-lose-shift"], starts=1, held_out=False)

    hazard = result.groups[0]
    return Result(
        values={
            "rows": len(table["choice"]),
            "scored": result.trials.sum(),
            "protected_exceedance": result.comparison.random_effects.protected_exceedance,
            "headline": verdict(result).headline,
            "precision": np.median(result.models[OURS].parameters["precision"]),
            "hazards": [hazard.reference_value, hazard.group_value],
            "hazard_probability": hazard.probability,
            "finding": list(group_findings(result))[-1],
        },
        figures=[
            precision_figure(result, planted=settings.truth == "active inference"),
            hazard_figure(result),
            frequencies(result),
        ],
        labels=[
            Labels("model", result.models, of="protected_exceedance, alpha, exceedance, protected"),
            Labels("group", [hazard.reference, hazard.group], of="hazards"),
        ],
    )
