"""Fit active inference to one subject's choices, and see what each trial adds."""

import numpy as np

from cookbook.engine.estimation.laplace import log_joint
from cookbook.engine.normal import Normal
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Band, Line, Plot, Points, Rule
from cookbook.fitting import ModelFit, Study, fit, replay, reversal, simulate, trial_terms
from cookbook.recipe import (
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
)

recipe = Recipe(
    title="Fitting one subject",
    question="All you have is a list of someone's choices. How do you find the model behind them?",
    chapter=9,
    level="intermediate",
    minutes=7,
    tags=["fitting"],
    family="pomdp",
    equations=["choice-likelihood", "gradient-ascent", "laplace-evidence", "parameter-bayes"],
    spec=[
        Dial(
            "precision", "The subject's precision", 6.0, 0.1, 30.0, log=True, quantity="precision"
        ),
        Dial("hazard", "Their belief in swaps", 0.1, 0.01, 0.45, quantity="prior"),
        Dial("trials", "Trials", 100, 20, 300, step=10),
    ],
    presets=[
        Preset("decisive", "A decisive subject", {"precision": 20.0, "trials": 200}),
        Preset("guesser", "A guesser", {"precision": 0.1}),
    ],
    prediction=Prediction(
        ask="A decisive subject is easy to predict. Of all the nats that the fitted model loses, "
        "what share comes from its worst tenth of the trials?",
        options=["Over three quarters", "About half", "About a tenth"],
        preset="decisive",
        answer=lambda v: np.digitize(v.worst_tenth, [0.75, 0.25]),
        because="""
            It is {{ worst_tenth:.0% }}. A choice that the model expected costs almost nothing, and
            the cost of one that it did not expect has no ceiling. So a fit is steered by its few
            surprises, which is why one mis-recorded trial matters.
        """,
    ),
    claims=[
        Law(
            "The trials' terms add up to the log-likelihood.",
            lambda v, s: np.isclose(v.sum_of_terms, v.log_likelihood),
        ),
        Law(
            "Given these choices, the estimate is at least as probable as the true parameters.",
            lambda v, s: v.gain_over_truth > -1e-6,
        ),
        Finding(
            "The fitted model predicts the choices over 10 nats better than a coin.",
            lambda v, s: v.log_likelihood > v.coin + 10,
            fails_at="guesser",
        ),
    ],
    explain=Explanations(
        kid="""
            Your sister is picking between two sweet machines, and you build a robot to guess her
            next pick. Before each pick the robot places its bets. Then it watches what she really
            does, and what she gets, and bets again.

            A confident wrong bet loses a lot of points. The robot has dials on its back, such as
            "how jumpy" and "how sure". Turn them until it loses the fewest points, and the dials
            now tell you something about your sister.
        """,
        real_world="""
            Two patients both win 60% of the time in a learning task. One abandons a good option
            after a single loss. The other knows which option is good, but often presses the other
            key anyway. Their scores are the same and their troubles are not.

            A fit separates them, because it uses the order of events. The first shows up as a high
            belief in swaps, and the second as a low [[precision]].
        """,
        equation=r"""
            The model is never allowed to choose. On each trial it gives a probability
            $\q{action}{\mathbf u_t}$ to each option. It is then made to take the subject's choice,
            and is shown the subject's outcome.

            The logs of the probabilities that it gave to those choices add up to the
            [[likelihood|log-likelihood]] $\q{likelihood}{\mathcal L}$ = {{ log_likelihood:.1f }};
            a coin scores {{ coin:.1f }}. Climbing $\mathcal L$ plus the log [[prior]] gives a
            precision of {{ estimated_precision:.1f }}, with a 90% interval from
            {{ precision_interval[0]:.1f }} to {{ precision_interval[1]:.1f }}.

            The interval can miss the truth. By luck alone, one in ten does. It misses more often
            for a subject whom the prior thinks unlikely, because the fit then prefers an ordinary
            subject who would make similar choices.
        """,
        derivation=r"""
            Write the probability of everything that happened as a product over trials. Each choice
            $u_t$ and each outcome $o_t$ depends on the history $h_t$ before it:

            $$
            P(\tilde u, \tilde o \mid \theta)
            = \prod_t \q{action}{P(u_t \mid h_t, \theta)} \; P(o_t \mid u_t, h_t)
            $$

            The second factor belongs to the experimenter's apparatus. It has no $\theta$ in it, so
            it cancels from the posterior over $\theta$. Taking logs of the first leaves
            $\mathcal L(\theta) = \sum_t \ln P(u_t \mid h_t, \theta)$.

            Notice what is not scored: how well the subject predicted the outcomes. That is the
            subject's free energy. Ours is about their choices.
        """,
    ),
    things_to_try=[
        "Cut the trials to 20, then raise them to 300. How does the interval for precision change?",
        "Raise the belief in swaps to 0.45. How much of the past do the bets now remember?",
        "Find the costliest trial. What had just happened, and what did the subject do?",
    ],
)


def experiment(settings: Settings, rng: np.random.Generator) -> tuple[Study, Array]:
    """One subject's choices, and the true parameters, which the fit is not told."""
    true = {"precision": settings.precision, "hazard": settings.hazard, "repetition": 0.0}
    return simulate(reversal(), subjects=1, trials=settings.trials, parameters=true, seed=rng)


def precision_figure(model: ModelFit, truth: float) -> Plot:
    """The prior and the posterior, which are Gaussian in the logarithm of precision."""
    parameter = model.candidate.parameters[1]
    mean, sd = model.theta[0, 1], np.sqrt(np.linalg.inv(model.posterior.precision[0])[1, 1])
    prior, posterior = Normal(parameter.mean, parameter.sd), Normal(mean, sd)
    low, high = model.intervals["precision"][0]
    x, inside = np.geomspace(0.05, 100, 200), np.geomspace(low, high, 40)
    return Plot(
        "What the choices say about precision",
        f"The estimate is {np.exp(mean):.1f}, with a 90% interval from {low:.1f} to {high:.1f}. "
        f"The truth is {truth:.1f}.",
        x=Axis("precision", (0.05, 100), log=True),
        y=Axis("density of its logarithm"),
        layers=[
            Band(
                "90% interval", inside, 0 * inside, posterior.density(np.log(inside)), "posterior"
            ),
            Line("posterior", x, posterior.density(np.log(x)), "posterior"),
            Line("prior", x, prior.density(np.log(x)), "prior"),
            Rule("truth", x=truth, colour="truth"),
        ],
    )


def bets_figure(right: Array, won: Array, log_actions: Array, terms: Array) -> Plot:
    t = np.arange(1, len(terms) + 1)
    return Plot(
        "The choices, and the model's bets",
        f"The model gives a typical choice a probability of {np.exp(terms.mean()):.0%}.",
        x=Axis("trial", (0, len(t) + 1)),
        y=Axis("", (-0.14, 1.14), ticks={0: "left", 0.5: "even", 1: "right"}),
        layers=[
            Line("model's bet", t, np.exp(log_actions[:, 1]), "action"),
            Points("chose, won", t[won], 1.14 * right[won] - 0.07, "evidence", size=6),
            Points("chose, lost", t[~won], 1.14 * right[~won] - 0.07, "error", size=6),
        ],
    )


def terms_figure(terms: Array, worst_tenth: float) -> Plot:
    return Plot(
        "Each trial's share",
        f"The terms add up to {terms.sum():.0f}, where a coin's add up to "
        f"{len(terms) * np.log(0.5):.0f}. The worst tenth cost {worst_tenth:.0%} of the total.",
        x=Axis("trial", (0, len(terms) + 1)),
        y=Axis("log probability of the choice"),
        layers=[
            Points("fitted model", np.arange(1, len(terms) + 1), terms, "likelihood", size=6),
            Rule("a coin", y=np.log(0.5)),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    study, theta = experiment(settings, rng)

    model = fit(study, ["active-inference"], held_out=False).models["active-inference"]

    # Replay the subject's trials at the estimate, to see where the log-likelihood came from.
    candidate, trials = model.candidate, study.trials()
    log_actions, _ = replay(candidate, model.theta, trials)
    terms = trial_terms(candidate, model.theta, trials)[0]
    worst_tenth = np.sort(terms)[: len(terms) // 10].sum() / terms.sum()
    at_estimate = log_joint(model.log_likelihood, candidate.prior, model.theta)
    at_truth = log_joint(trial_terms(candidate, theta, trials).sum(), candidate.prior, theta)
    return Result(
        values={
            "estimated_precision": model.parameters["precision"][0],
            "precision_interval": model.intervals["precision"][0],
            "estimated_hazard": model.parameters["hazard"][0],
            "log_likelihood": model.log_likelihood[0],
            "sum_of_terms": terms.sum(),
            "coin": settings.trials * np.log(0.5),
            "worst_tenth": worst_tenth,
            "gain_over_truth": (at_estimate - at_truth)[0],
        },
        figures=[
            precision_figure(model, settings.precision),
            bets_figure(trials.choices[0], trials.outcomes[0] == 1, log_actions[0], terms),
            terms_figure(terms, worst_tenth),
        ],
        labels=[
            Labels("end", ["low", "high"], of="precision_interval"),
            Labels(
                "parameter",
                [parameter.name for parameter in candidate.parameters],
                of="mode, theta, gradient, ascent, precision, precision",
            ),
        ],
    )
