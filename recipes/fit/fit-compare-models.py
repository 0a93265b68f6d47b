"""Fit several models to the same choices, and weigh them by their evidence."""

import numpy as np

from cookbook.engine.estimation.comparison import fixed_effects
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Series
from cookbook.fitting import Study, fit, reversal, simulate
from cookbook.recipe import (
    Choice,
    Dial,
    Explanations,
    Finding,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    best,
)

MODELS = {
    "active inference": "active-inference",
    "Rescorla–Wagner": "rescorla-wagner",
    "sticky Rescorla–Wagner": "sticky-rescorla-wagner",
    "win-stay, lose-shift": "win-stay-lose-shift",
}
TYPICAL = {
    "hazard": 0.05,
    "precision": 6.0,
    "learning_rate": 0.5,
    "inverse_temperature": 5.0,
    "repetition": 0.7,
    "win_stay": 2.5,
    "lose_shift": 0.5,
}

recipe = Recipe(
    title="Which model made these choices?",
    question="Several models could have produced the same choices. How do you decide among them?",
    chapter=9,
    level="intermediate",
    minutes=7,
    tags=["fitting", "model-comparison"],
    family="pomdp",
    equations=["laplace-evidence", "parameter-bayes", "choice-likelihood", "gradient-ascent"],
    spec=[
        Choice(
            "truth", "The subjects really use", "active inference", list(MODELS), quantity="truth"
        ),
        Dial("subjects", "Subjects", 20, 1, 40, step=1),
        Dial("trials", "Trials for each", 100, 10, 200, step=10),
    ],
    presets=[
        Preset("plain", "Plain Rescorla–Wagner", {"truth": "Rescorla–Wagner"}),
        Preset("scant", "One subject, ten trials", {"subjects": 1, "trials": 10}),
    ],
    prediction=Prediction(
        ask="The subjects use plain Rescorla–Wagner. The sticky version is the same model with one "
        "more parameter. Compared with the plain one, how does it do?",
        options=[
            "Better fit, more evidence",
            "Better fit, less evidence",
            "Worse fit, less evidence",
        ],
        preset="plain",
        answer=lambda v: int(v.sticky_evidence < 0) + int(v.sticky_fit < 0),
        because="""
            The spare parameter fits a little noise, and changes the log-likelihood by
            {{ sticky_fit:+.1f }}. But it has to be tuned to near zero for every subject, and the
            [[evidence]] charges for that: it changes by {{ sticky_evidence:+.1f }}.
        """,
    ),
    claims=[
        Law(
            "The odds between any two models are their Bayes factor.",
            lambda v, s: np.allclose(v.posterior / max(v.posterior), np.exp(v.log_bayes_factor)),
        ),
        Finding(
            "Active inference has a posterior probability of over 0.99.",
            lambda v, s: v.posterior[0] > 0.99,
            fails_at="plain",
        ),
        Finding(
            "The model that fits best also has the most evidence.",
            lambda v, s: v.best_fit == v.best_evidence,
            fails_at="plain",
        ),
    ],
    explain=Explanations(
        kid="""
            Two friends try to predict a football match. One says "two–nil". The other writes down
            twenty different scores, and after the match proudly shows you the one that was right.

            If it really was two–nil, who impresses you? Both were right, but the second friend had
            twenty goes. To be fair, you share out each friend's credit among all their guesses.
        """,
        real_world="""
            Do people track a hidden rule, or just repeat what paid lately? The two accounts make
            nearly the same choices, and each can be patched with extra parameters until it fits.

            Evidence keeps that contest honest, since every patch has a price. But it ranks only
            the models that were entered. Beating chance means little; a claim for active inference
            is as strong as the best rival that it beat.
        """,
        equation=r"""
            Equation 9.3 gives each model its [[accuracy|fit]], the log-likelihood at the mode, less
            an [[complexity|Occam penalty]]. Subjects are independent, so their log [[evidence]]
            adds up. The best fit here belongs to {{ best_fit }}, and the most evidence to
            {{ best_evidence }}.

            A difference in log evidence is a log Bayes factor; 3 means odds of 20 to 1. The winner
            leads the runner-up by {{ lead:.1f }}.
        """,
        derivation=r"""
            Apply Bayes' rule to the models themselves. If they start equally probable, then

            $$
            \q{posterior}{\frac{P(m_1 \mid \tilde u)}{P(m_2 \mid \tilde u)}}
            = \q{evidence}{\frac{P(\tilde u \mid m_1)}{P(\tilde u \mid m_2)}}
            $$

            Each evidence is the likelihood averaged over the prior, not its maximum. Suppose a
            parameter fits well only within a width $w$, where the prior allowed $W$. The average
            is then about the best likelihood times $w / W$, which costs $\ln(W / w)$ nats. A
            useless parameter gains about half a nat by fitting noise, and usually costs more.
        """,
    ),
    things_to_try=[
        "Use one subject and ten trials, and try several seeds. How often does the truth win?",
        "Double the trials. Which grows faster, a wrong model's lost fit or its penalty?",
        "Make the subjects sticky. What does the extra parameter earn now, and what does it cost?",
    ],
)


def experiment(settings: Settings, rng: np.random.Generator) -> Study:
    """Subjects who all use the true model, at its typical parameters."""
    task = reversal().only(list(MODELS.values()))
    truth = task.candidate(MODELS[settings.truth])
    parameters = {p.name: TYPICAL[p.name] for p in truth.parameters}
    size = {"subjects": settings.subjects, "trials": settings.trials}
    return simulate(task, truth.name, parameters=parameters, seed=rng, **size)[0]


def lead_of(scores: Array) -> str:
    """Which model has the highest score, and by how much."""
    ahead, (second, first) = best(MODELS, scores, within=0.005), np.sort(scores)[-2:]
    return f"{ahead} tie" if ahead.tied else f"{ahead} leads by {first - second:.2f} nats"


def costs_figure(accuracy: Array, evidence: Array) -> Bars:
    return Bars(
        "Two costs: the shortest bar wins",
        f"On fit alone, {lead_of(accuracy)}. After the penalties, {lead_of(evidence)}.",
        categories=list(MODELS),
        series=[
            Series("fit lost to the best", accuracy.max() - accuracy, "accuracy"),
            Series("penalty", accuracy - evidence, "complexity"),
        ],
        axis=Axis("nats"),
        stacked=True,
        horizontal=True,
    )


def posterior_figure(posterior: Array) -> Bars:
    return Bars(
        "The posterior over models",
        f"The highest probability is {posterior.max():.0%}, for {best(MODELS, posterior)}.",
        categories=list(MODELS),
        series=[Series("posterior", posterior, "posterior")],
        axis=Axis("probability", (0, 1), percent=True),
        horizontal=True,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    study = experiment(settings, rng)

    fits = fit(study, starts=1, held_out=False).models.values()

    accuracy = np.array([model.log_likelihood.sum() for model in fits])
    by_subject = np.transpose([model.log_evidence for model in fits])
    evidence, log_bayes_factor, posterior = fixed_effects(by_subject)
    return Result(
        values={
            "log_bayes_factor": log_bayes_factor,
            "posterior": posterior,
            "best_fit": str(best(MODELS, accuracy)),
            "best_evidence": str(best(MODELS, evidence)),
            "lead": -np.sort(log_bayes_factor)[-2],
            "sticky_fit": accuracy[2] - accuracy[1],
            "sticky_evidence": evidence[2] - evidence[1],
        },
        figures=[costs_figure(accuracy, evidence), posterior_figure(posterior)],
        labels=[Labels("model", MODELS, of="log_bayes_factor, posterior")],
    )
