"""In log odds, Bayes' rule is addition, and deciding is waiting for a sum to cross a line."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array, softmax
from cookbook.figures import Axis, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

recipe = Recipe(
    title="Adding up the evidence",
    question="Each glimpse is a weak clue. When have you seen enough to decide?",
    chapter=2,
    level="beginner",
    minutes=6,
    tags=["bayesian"],
    family="bayesian",
    equations=["bayes"],
    spec=[
        Dial("threshold", "Log odds needed to decide", 1.5, 0.2, 4.0, step=0.1),
        Dial(
            "reliability", "Chance that a glimpse is right", 0.65, 0.55, 0.95, quantity="likelihood"
        ),
        Fixed("trials", "Decisions simulated", 500),
        Fixed("deadline", "Glimpses before you must guess", 151),
    ],
    presets=[
        Preset("fog", "Fog", {"reliability": 0.58}),
        Preset("careful", "A careful judge", {"threshold": 4.0}),
        Preset("glance", "One glance is enough", {"reliability": 0.9, "threshold": 0.5}),
    ],
    prediction=Prediction(
        ask="Fog falls, and 42% of glimpses now point the wrong way. You keep the same threshold. "
        "How many of your decisions are wrong?",
        options=["Almost none", "Only a few more than before", "About 42%"],
        preset="fog",
        answer=lambda v: np.searchsorted([0.05, 0.3], v.error_rate),
        because="""
            You are wrong {{ error_rate:.0% }} of the time. The threshold fixes how sure you are
            when you stop, so fog is paid for mostly in time: a decision now takes
            {{ mean_glimpses:.0f }} glimpses on average.
        """,
    ),
    claims=[
        Law(
            "The log odds are a running sum: one fixed step up or down for each glimpse.",
            lambda v, s: v.gap_from_running_sum < 1e-9,
        ),
        Law(
            "On the same glimpses, a higher threshold never decides sooner.",
            lambda v, s: v.glimpses_if_doubled >= v.mean_glimpses,
        ),
        Finding(
            "Doubling the threshold takes longer, and makes fewer mistakes.",
            lambda v, s: (
                v.glimpses_if_doubled > v.mean_glimpses and v.errors_if_doubled < v.error_rate
            ),
            fails_at="glance",
        ),
    ],
    explain=Explanations(
        kid="""
            Far out at sea there is a boat. Is it sailing left or right? The waves keep hiding it,
            and each peek can fool you. So play tug of war. Every peek that says "right" pulls the
            ribbon one step right. Every peek that says "left" pulls it one step back.

            Chalk a line on each side, and shout your answer when the ribbon crosses one. With the
            lines close together you are quick, and often wrong. With them far apart you are nearly
            always right, but you may miss your tea. Where would you draw them?
        """,
        real_world="""
            In the Second World War, Abraham Wald worked out how to accept or reject a batch of
            munitions with as few tests as possible: keep a running score, and stop when it leaves
            a band. Clear cases finish early, and the effort goes to the doubtful ones.

            Psychologists use the same picture, as the drift-diffusion model, for people who judge
            which way a cloud of dots is moving. Asking them to hurry acts like lowering the
            threshold: answers come sooner and more of them are wrong.
        """,
        equation=r"""
            Write $L_t$ for the log odds on "right" after $t$ glimpses, and $r$ for the chance that
            a glimpse is correct. [Bayes' rule](equation:bayes) becomes

            $$
            \q{posterior}{L_t} = \q{prior}{L_{t-1}} \pm \q{likelihood}{\ln\frac{r}{1 - r}}
            $$

            with a plus when the glimpse says "right". Here each step is {{ step:.2f }} nats.
            Reaching ±{{ threshold:.1f }} means being at least {{ confidence:.0% }} sure. A decision
            takes {{ mean_glimpses:.1f }} glimpses on average, and {{ error_rate:.1% }} of the
            decisions are wrong. Those figures include any guesses forced by the deadline.
        """,
        derivation=r"""
            Divide Bayes' rule for "right" by Bayes' rule for "left", and take logs. The evidence
            cancels, and the product of likelihood ratios becomes a sum:

            $$
            L_t = L_0 + \sum_{i=1}^{t} \ln\frac{P(y_i \mid \text{right})}{P(y_i \mid \text{left})}
            $$

            Now take any run of glimpses that stops at $L \le -\theta$. By the meaning of $L$, with
            $L_0 = 0$, that run is at most $e^{-\theta}$ times as probable under "right" as under
            "left". Add up all such runs. If $\epsilon$ is the error rate, which by symmetry is the
            same on both sides, then $\epsilon \le e^{-\theta}(1 - \epsilon)$, so

            $$
            \epsilon \le \frac{1}{1 + e^{\theta}}
            $$

            The reliability $r$ appears nowhere. Only guesses forced by the deadline can take the
            long-run error rate past this bound.
        """,
    ),
    things_to_try=[
        "Raise the threshold slowly. Why do the results change in jumps?",
        "Go from a threshold of 1 to 2, then from 3 to 4. What does each rise buy, and cost?",
        "Combine the thickest fog with the highest threshold. What does the deadline do to errors?",
    ],
)


def eyes(reliability: float) -> Array:
    """The model: A[glimpse, direction], where 0 is left and 1 is right."""
    return np.array([[reliability, 1 - reliability], [1 - reliability, reliability]])


def accumulate(A: Array, glimpses: Array) -> Array:
    """The log odds on "right", `[trial, glimpses so far]`, by Bayes' rule after each glimpse."""
    with untraced():
        log_beliefs = bayes.update_in_turn([0.5, 0.5], A[glimpses]).log_beliefs
    return log_beliefs[..., 1] - log_beliefs[..., 0]


def decide(log_odds: Array, threshold: float) -> tuple[Array, Array]:
    """For each trial, the glimpse at which it stops, and whether its answer is wrong."""
    done = np.abs(log_odds) >= threshold - 1e-9
    done[:, -1] = True
    stops = done.argmax(axis=1)
    return stops, log_odds[np.arange(len(stops)), stops] < 0


def paths_figure(log_odds: Array, threshold: float, step: float) -> Plot:
    """The first twelve trials."""
    stops, wrong = decide(log_odds[:12], threshold)
    ends = log_odds[np.arange(12), stops]
    forced = (np.abs(ends) < threshold - 1e-9).sum()
    return Plot(
        "Twelve decisions in the making",
        f"Each sum moves in steps of {step:.2f} until it passes ±{threshold:.1f}. "
        + (f"The deadline stops {forced} of these 12 first. " if forced else "")
        + f"The answer is wrong in {wrong.sum()} of the 12.",
        x=Axis("glimpses"),
        y=Axis("log odds on the true direction"),
        layers=[
            Rule("threshold", y=[-threshold, threshold]),
            *(
                Line("log odds", np.arange(stop + 1), path[: stop + 1], "belief", faint=True)
                for path, stop in zip(log_odds[:12], stops, strict=True)
            ),
            Points("decision", stops, ends, "belief"),
        ],
    )


def tradeoff_figure(log_odds: Array, glimpses: float, error_rate: float) -> Plot:
    """The same trials, decided at other thresholds."""
    frontier = np.array([np.mean(decide(log_odds, h), axis=1) for h in np.linspace(0.2, 4, 20)])
    return Plot(
        "Speed against accuracy",
        f"This threshold takes {glimpses:.1f} glimpses on average, "
        f"and is wrong {error_rate:.1%} of the time.",
        x=Axis("average glimpses taken"),
        y=Axis("wrong decisions", (0, 0.5), percent=True),
        layers=[
            Line("other thresholds", frontier[:, 0], frontier[:, 1], "reference", dots=True),
            Points("your threshold", glimpses, error_rate, "belief", size=13),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    r, threshold = settings.reliability, settings.threshold
    A = eyes(r)
    # The truth is always "right".
    glimpses = (rng.random((settings.trials, settings.deadline)) < r).astype(int)

    log_odds = accumulate(A, glimpses)
    stops, wrong = decide(log_odds, threshold)
    slower, fewer_wrong = decide(log_odds, 2 * threshold)
    bayes.update_in_turn([0.5, 0.5], A[glimpses[0, : stops[0]]])  # the first trial, for the trace

    # The same numbers without Bayes' rule: add a step for "right", take one off for "left".
    step = np.log(r / (1 - r))
    running_sum = step * np.cumsum(2 * glimpses - 1, axis=1)
    return Result(
        values={
            "step": step,
            "confidence": softmax([0, threshold])[1],
            "mean_glimpses": stops.mean(),
            "error_rate": wrong.mean(),
            "glimpses_if_doubled": slower.mean(),
            "errors_if_doubled": fewer_wrong.mean(),
            "gap_from_running_sum": np.abs(log_odds[:, 1:] - running_sum).max(),
        },
        figures=[
            paths_figure(log_odds, threshold, step),
            tradeoff_figure(log_odds, stops.mean(), wrong.mean()),
        ],
        labels=[Labels("direction", ["left", "right"], of="prior, likelihood, posterior")],
    )
