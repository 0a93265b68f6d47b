"""Let each model make choices, fit every model to them, and count who gets the credit."""

from dataclasses import replace

import numpy as np

from cookbook.engine.probability import Array
from cookbook.figures import (
    Axis,
    Bars,
    Series,
)
from cookbook.fitting import Study, Subject, confusion, fit, reversal, simulate, winners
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

NAMES = ["active inference", "Rescorla–Wagner", "win-stay, lose-shift", "chance"]

recipe = Recipe(
    title="Can the models be told apart?",
    question="If a subject really used one model, would your experiment pick that one?",
    chapter=9,
    level="advanced",
    minutes=6,
    tags=["fitting", "model-comparison"],
    family="pomdp",
    equations=["laplace-evidence", "choice-likelihood", "parameter-bayes", "gradient-ascent"],
    spec=[
        Dial("trials", "Trials for each subject", 80, 10, 300, step=10),
        Dial("care", "How carefully they choose", 1.0, 0.05, 2.0, step=0.05, quantity="precision"),
        Fixed("subjects", "Subjects from each model", 20),
    ],
    presets=[
        Preset("careless", "Careless subjects", {"care": 0.05}),
        Preset("brief", "Ten trials", {"trials": 10}),
    ],
    prediction=Prediction(
        ask="Now the subjects hardly care which option they pick. Which model gets the credit for "
        "most of those who really use active inference?",
        options=["Still active inference", "Rescorla–Wagner", "Win-stay, lose-shift", "Chance"],
        preset="careless",
        answer=lambda v: np.argmax(v.confusion[0]),
        because="""
            Chance takes {{ confusion[0][3]:.0% }} of them. Their beliefs are as good as ever, but
            leave almost no mark on their choices. When nothing fits better than anything else,
            the [[evidence]] goes to the model with the least to tune.
        """,
    ),
    claims=[
        Finding(
            "Over three subjects in four are credited to the right model.",
            lambda v, s: v.recognised > 0.75,
            fails_at="brief",
        ),
        Finding(
            "Each model is recognised in most of the subjects that it made.",
            lambda v, s: min(np.diag(v.confusion)) > 0.5,
            fails_at="careless",
        ),
    ],
    explain=Explanations(
        kid="""
            You say that you can tell four kinds of cola apart by taste. Fine: a friend pours twenty
            cups of each in secret, and writes down what you say.

            Afterwards you look at the mix-ups. Maybe you always get the third one, but call the
            first one "the second" half the time. Now you know which of your answers to believe.
        """,
        real_world="""
            A study finds that controls use an inference model and patients a simpler rule. Perhaps
            so. But if patients are merely tired, and choose more noisily, the simpler rule will
            win for them even though nothing about their learning differs.

            The way to find out is to simulate the inference model at the patients' level of noise,
            and see what it gets called. `cookbook fit --recover` does this for your own design.
        """,
        equation=r"""
            Each model plays {{ subjects }} subjects. Every model is then fitted to all of them, and
            each subject is credited to the one with the highest log [[evidence]] by 9.3.

            A row of the matrix is the model that made the choices, and a column is the model that
            won. A perfect experiment would fill only the diagonal. This one puts
            {{ recognised:.0% }} of subjects there.
        """,
        derivation=r"""
            The matrix holds $P(\text{winner} \mid \text{truth})$. With real data you see the winner
            and want the truth, so turn it round with Bayes' rule. If the models are equally common,

            $$
            \q{posterior}{P(\text{truth} = i \mid \text{winner} = j)}
            = \frac{\q{likelihood}{P(\text{winner} = j \mid \text{truth} = i)}}
                   {\sum_k \q{likelihood}{P(\text{winner} = j \mid \text{truth} = k)}}
            $$

            So divide each column by its sum. The two readings can differ widely. A model that wins
            for everybody is always recognised, and yet its winning tells you nothing.
        """,
    ),
    things_to_try=[
        "Choose careless subjects. Chance is recognised well; how far can you trust its wins?",
        "Which pair of models is confused most with 30 trials? What do they have in common?",
        "Find the fewest trials at which every model is recognised four times in five.",
    ],
)


def players(care: float) -> dict[str, dict[str, float]]:
    """The four models, each with the parameters that its subjects really have."""
    return {
        "active-inference": {"hazard": 0.06, "precision": 8 * care, "repetition": 0.5 * care},
        "rescorla-wagner": {"learning_rate": 0.35, "inverse_temperature": 6 * care},
        "win-stay-lose-shift": {"win_stay": 2.5 * care, "lose_shift": 1.0 * care},
        "chance": {},
    }


def experiment(settings: Settings, rng: np.random.Generator) -> Study:
    """One study, which holds the subjects of each model in turn."""
    models = players(settings.care)
    task = reversal().only(list(models))
    size = {"subjects": settings.subjects, "trials": settings.trials}
    everyone: list[Subject] = []
    for name, parameters in models.items():
        study, _ = simulate(task, name, parameters=parameters, seed=rng, **size)
        everyone += study.subjects
    return replace(study, subjects=tuple(everyone))


def readings_figure(shares: Array, deserved: Array) -> Bars:
    return Bars(
        "Two ways to read it",
        f"When active inference wins, it deserves to {deserved[0]:.0%} of the time."
        if shares[:, 0].any()
        else "Active inference wins for no subject.",
        categories=NAMES,
        series=[
            Series("wins, when true", np.diag(shares), "likelihood"),
            Series("true, when it wins", deserved, "posterior"),
        ],
        axis=Axis("share of subjects", (0, 1), percent=True),
        horizontal=True,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    study = experiment(settings, rng)

    result = fit(study, starts=1, held_out=False)

    # shares[true model, winner]
    shares = winners(result).reshape(len(NAMES), settings.subjects, -1).mean(axis=1)
    recognised = np.diag(shares)
    deserved = recognised / np.maximum(shares.sum(axis=0), 1e-12)
    return Result(
        values={"confusion": shares, "recognised": recognised.mean(), "deserved": deserved},
        figures=[confusion(shares, NAMES), readings_figure(shares, deserved)],
        labels=[
            Labels("simulated from", NAMES, of="confusion"),
            Labels("best model", NAMES, of="confusion, deserved"),
        ],
    )
