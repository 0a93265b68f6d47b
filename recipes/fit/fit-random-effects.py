"""One extreme subject, and two ways of asking which model a group prefers."""

import numpy as np

from cookbook.engine.estimation.comparison import fixed_effects, random_effects
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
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
    untraced,
)

# The sizes of outlier that are swept. Random effects cost more to compute, so they get fewer.
SIZES, FEW = np.linspace(0, 150, 151), [0, 1, 2, 4, 7, 12, 60, 150]

recipe = Recipe(
    title="One subject against the rest",
    question="Most people favour one model, and one person favours the other hugely. Who wins?",
    chapter=9,
    level="intermediate",
    minutes=6,
    tags=["fitting", "model-comparison"],
    family="bayesian",
    equations=["random-effects", "laplace-evidence"],
    spec=[
        Dial(
            "outlier", "The outlier's nats for B", 60.0, 0.0, 150.0, step=1.0, quantity="surprise"
        ),
        Dial("typical", "Typical nats for A", 3.0, 0.0, 6.0, step=0.1, quantity="evidence"),
        Dial("others", "Other subjects", 14, 2, 30, step=1),
    ],
    presets=[
        Preset("extreme", "A far worse outlier", {"outlier": 150.0}),
        Preset("mild", "A mild outlier", {"outlier": 5.0}),
        Preset("few", "Only three others", {"others": 3}),
    ],
    prediction=Prediction(
        ask="Now only three subjects favour A, each clearly, against the one outlier. By random "
        "effects, what is the chance that A is the commoner model?",
        options=["Over 0.9", "About 0.75, as three is to four", "Nearer to a coin toss than that"],
        preset="few",
        answer=lambda v: np.digitize(v.protected, [0.85, 0.68]),
        because="""
            It is {{ protected:.2f }}. Three votes to one is just the sort of split that a coin
            would give. The test finds a risk of {{ risk:.2f }} that the two models are equally
            common, and protects you from reading much into it.
        """,
    ),
    claims=[
        Law(
            "Once the outlier has 60 nats, more makes no difference to random effects.",
            lambda v, s: s.outlier < 60 or np.isclose(v.protected, v.protected_at_60),
        ),
        Law(
            "Each subject casts exactly one vote.",
            lambda v, s: np.isclose(sum(v.votes), s.others + 1),
        ),
        Finding(
            "Summed over subjects, the evidence gives B a probability of over 0.99.",
            lambda v, s: v.fixed < 0.01,
            fails_at="mild",
        ),
        Finding(
            "By random effects, A is the commoner model with a probability of over 0.95.",
            lambda v, s: v.protected > 0.95,
            fails_at="few",
        ),
    ],
    explain=Explanations(
        kid="""
            The class must choose the zoo or the museum, and the teacher measures the noise.
            Fourteen children say "zoo" in ordinary voices. One has a megaphone, and bellows
            "MUSEUM". The museum wins.

            A show of hands goes differently. However much you want the museum, you have only one
            hand to put up. And a child who isn't sure can put it half way.
        """,
        real_world="""
            One volunteer misreads the instructions, and presses left, right, left, right for twenty
            minutes. Any model with a term for alternation explains this almost perfectly, and
            gains a hundred nats on one without.

            Add up the evidence and that volunteer decides the paper's conclusion about everyone
            else. Adding is right only if all subjects must share one model, as they might for a
            reflex. For strategies, they seldom do.
        """,
        equation=r"""
            Fixed effects add the subjects' log Bayes factors. The total for A is {{ summed:.1f }},
            which gives A a probability of {{ fixed:.3f }}.

            Random effects share each subject's vote $g_n$ between the models. A gets
            {{ votes[0]:.1f }} votes and B gets {{ votes[1]:.1f }}, so A is the commoner with
            probability $\varphi$ = {{ exceedance:.3f }}. There is still a risk $\rho$ =
            {{ risk:.3f }} that the two are equally common and the count is luck. Allowing for that
            leaves a protected exceedance of {{ protected:.3f }}.
        """,
        derivation=r"""
            Let a share $r$ of the population use A. A subject's choices $\tilde u_n$ came from one
            model or the other, so the likelihood of $r$ is

            $$
            \prod_n \big[\, r \, \q{evidence}{P(\tilde u_n \mid A)}
            + (1 - r) \, \q{evidence}{P(\tilde u_n \mid B)} \,\big]
            $$

            Divide each bracket by its larger evidence, which changes nothing about $r$. As the
            outlier's evidence for B grows, their bracket tends to $1 - r$ and stops there: one
            observed user of B.

            Fixed effects allow only $r = 1$ or $r = 0$. At $r = 1$ the same bracket tends to zero,
            and takes the whole product with it.
        """,
    ),
    things_to_try=[
        "Find the outlier that exactly cancels everyone else. Can you predict it from the dials?",
        "Lower the typical evidence to 0.5. Why do so many small leanings make so weak a case?",
        "How many other subjects does A need for a protected exceedance of 0.95?",
    ],
)


def log_evidence(others: Array, outlier: float) -> Array:
    """The study, as `[subject, model]`. Only differences matter, so B's is 0."""
    for_A = np.append(others, -outlier)
    return np.column_stack([for_A, np.zeros_like(for_A)])


def verdicts_figure(
    outlier: float, summing: list[float], voting: list[float], fixed: float, protected: float
) -> Plot:
    return Plot(
        "Two verdicts as the outlier grows",
        f"Summing gives A a probability of {fixed:.0%}; random effects give it {protected:.0%}.",
        x=Axis("the outlier's evidence for B, in nats", (0, 150)),
        y=Axis("probability that A wins", (-0.03, 1.03), percent=True),
        layers=[
            Line("random effects", FEW, voting, "posterior"),
            Line("summed evidence", SIZES, summing, "surprise"),
            Rule("your outlier", x=outlier),
        ],
    )


def subjects_figure(for_A: Array, votes: Array) -> Plot:
    return Plot(
        "What each subject says",
        f"The evidence for A is {for_A[:-1].sum():.0f} nats from the others and {for_A[-1]:.0f} "
        "from the outlier, for a total "
        f"of {for_A.sum():.0f}. As votes, A has {votes[0]:.1f} and B has {votes[1]:.1f}.",
        x=Axis("subject", (0, len(for_A) + 1)),
        y=Axis("log Bayes factor, A over B"),
        layers=[
            Rule("no preference", y=0),
            Points("the others", np.arange(1, len(for_A)), for_A[:-1], "evidence", size=10),
            Points("the outlier", len(for_A), for_A[-1], "surprise", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    # Each subject's log Bayes factor for A over B. The others vary about the typical value.
    others = settings.typical * np.linspace(1.6, 0.4, settings.others)
    table = log_evidence(others, settings.outlier)

    fixed, random = fixed_effects(table).posterior[0], random_effects(table)
    with untraced():  # the same two verdicts, for outliers of other sizes
        summing = [fixed_effects(log_evidence(others, size)).posterior[0] for size in SIZES]
        voting = [random_effects(log_evidence(others, n)).protected_exceedance[0] for n in FEW]

    protected = random.protected_exceedance[0]
    return Result(
        values={
            "summed": table[:, 0].sum(),
            "fixed": fixed,
            "votes": random.alpha - 1,
            "exceedance": random.exceedance[0],
            "risk": random.omnibus_risk,
            "protected": protected,
            "protected_at_60": voting[FEW.index(60)],
        },
        figures=[
            verdicts_figure(settings.outlier, summing, voting, fixed, protected),
            subjects_figure(table[:, 0], random.alpha - 1),
        ],
        labels=[Labels("model", ["A", "B"], of="votes, alpha, exceedance, protected")],
    )
