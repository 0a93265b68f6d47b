"""A good test for a rare illness, counted out on 100 chips."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Grid, Line, Plot, Points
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

recipe = Recipe(
    title="A good test for a rare thing",
    question="A test is right 95 times in 100, and yours is positive. Are you probably ill?",
    chapter=2,
    level="beginner",
    minutes=4,
    tags=["bayesian"],
    family="bayesian",
    equations=["bayes"],
    spec=[
        Dial("base_rate", "Share of people who are ill", 0.02, 0.01, 0.6, quantity="prior"),
        Dial("sensitivity", "Chance of a positive if ill", 0.95, 0.5, 1.0, quantity="likelihood"),
        Dial("false_alarms", "Chance of a positive if well", 0.05, 0.0, 0.5, quantity="likelihood"),
    ],
    presets=[
        Preset("keen", "It never misses a case", {"sensitivity": 1.0}),
        Preset("specific", "Fewer false alarms", {"false_alarms": 0.01}),
        Preset("clinic", "People with symptoms", {"base_rate": 0.3}),
    ],
    prediction=Prediction(
        ask="The test is improved until it never misses an ill person. Yours is positive. "
        "What is the chance that you are ill?",
        options=["Still under a third", "About 95%", "100%"],
        preset="keen",
        answer=lambda v: np.searchsorted([1 / 3, 0.999], v.ill_if_positive),
        because="""
            It is {{ ill_if_positive:.0% }}. Missed cases were never the trouble. Of every 100
            people, {{ true_positives:.1f }} are ill and positive, and {{ false_positives:.1f }} are
            well and positive. To make a positive mean more, cut the false alarms.
        """,
    ),
    claims=[
        Law(
            "Bayes' rule is counting: true positives, as a share of all positives.",
            lambda v, s: np.isclose(
                v.ill_if_positive, v.true_positives / (v.true_positives + v.false_positives)
            ),
        ),
        Finding(
            "Most people who test positive are well.",
            lambda v, s: v.ill_if_positive < 0.5 - 1e-9,
            fails_at="clinic",
        ),
        Finding(
            "Even so, a positive makes the illness over ten times as probable as it was.",
            lambda v, s: v.ill_if_positive > 10 * s.base_rate + 1e-9,
            fails_at="clinic",
        ),
    ],
    explain=Explanations(
        kid="""
            A hundred children come to a party, and two have sweets hidden in their pockets. At the
            door is a sniffer dog. It barks at both of them. Good dog!

            It hardly ever barks by mistake, only at one child in twenty. But there are ninety-eight
            children with empty pockets, so that makes about five mistakes. Now seven children have
            been barked at, and five of them have no sweets at all. The dog is good. There are just
            so many more chances for it to be wrong than to be right.
        """,
        real_world="""
            This is why a positive screening result leads to a second test and not straight to
            treatment. Screening looks among people with no symptoms, where the illness is rare. The
            very same test says much more about a patient who came in feeling unwell.

            Fraud alerts and airport scanners have the same arithmetic. When nearly everyone is
            innocent, a small rate of false alarms is enough to outnumber the real cases.
        """,
        equation=r"""
            $$
            \q{posterior}{P(\text{ill} \mid +)}
            = \frac{\q{prior}{P(\text{ill})}\,\q{likelihood}{P(+ \mid \text{ill})}}
            {\q{evidence}{P(+)}}
            $$

            The [[prior]] is the base rate, {{ base_rate:.0% }}. The [[likelihood]],
            {{ sensitivity:.0% }}, is the figure that the test's maker quotes, and it is easily
            mistaken for the [[posterior]], {{ ill_if_positive:.0% }}. A second positive, if its
            errors were independent of the first, would bring that to {{ ill_if_twice:.0% }}.
        """,
        derivation=r"""
            Take $N$ people, a base rate $b$, a sensitivity $h$ and a false-alarm rate $f$. On
            average $Nbh$ are ill and positive, and $N(1 - b)f$ are well and positive. Your result
            says only that you are in one of those two groups, so

            $$
            P(\text{ill} \mid +) = \frac{Nbh}{Nbh + N(1 - b)f}
            $$

            and $N$ cancels, leaving Bayes' rule. A positive is more often right than wrong when
            $bh > (1 - b)f$, that is, when $b > f / (h + f)$. For this test the base rate must pass
            {{ break_even:.1% }}. Since $h$ cannot exceed 1, only a smaller $f$ can take that limit
            towards 0.
        """,
    ),
    things_to_try=[
        "Raise the base rate until a positive is a coin toss. Compare it with the false alarms.",
        "Set false alarms to 0. Why does the base rate stop mattering?",
        "Make both chances 50%. What has become of the test?",
    ],
)


def screening(settings: Settings) -> tuple[Array, Array]:
    """The model: the prior on being ill or well, and the chance of a positive in each case."""
    prior = np.array([settings.base_rate, 1 - settings.base_rate])
    return prior, np.array([settings.sensitivity, settings.false_alarms])


def crowd_figure(prior: Array, positive: Array) -> Grid:
    """The same inference by counting. Chips are whole people, so the picture rounds."""
    ill = round(100 * prior[0])
    found, alarms = round(ill * positive[0]), round((100 - ill) * positive[1])
    row, column = np.divmod(np.arange(100), 10)
    flagged = np.isin(np.arange(100), np.r_[0:found, ill : ill + alarms])
    return Grid(
        "100 people, all tested",
        f"A shaded square is a positive test. To the nearest person, the positives are {found} "
        f"of the {ill} ill and {alarms} of the {100 - ill} well.",
        walls=np.zeros((10, 10), bool),
        shade=flagged.reshape(10, 10),
        label="tests positive",
        colour="observation",
        layers=[
            Points("well", column[ill:], row[ill:], "reference", size=9),
            Points("ill", column[:ill], row[:ill], "truth", size=17),
        ],
    )


def base_rate_figure(prior: Array, positive: Array, posterior: Array) -> Plot:
    """What a positive means at every base rate."""
    rates = np.linspace(0.001, 0.6, 200)
    with untraced():
        curve = bayes.posterior(np.stack([rates, 1 - rates], axis=-1), positive)[:, 0]
    return Plot(
        "One test, in different crowds",
        f"The chance of illness is {prior[0]:.0%} before the test, "
        f"and {posterior[0]:.0%} after a positive.",
        x=Axis("share of people who are ill", (0, 0.6), percent=True),
        y=Axis("chance of being ill", (0, 1), percent=True),
        layers=[
            Line("after a positive", rates, curve, "posterior"),
            Line("before the test", rates, rates, "prior"),
            Points("this crowd", prior[0], posterior[0], "posterior", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    prior, positive = screening(settings)

    posterior = bayes.posterior(prior, positive)
    with untraced():
        twice = bayes.posterior(posterior, positive)

    true_positives, false_positives = 100 * prior * positive
    return Result(
        values={
            "ill_if_positive": posterior[0],
            "ill_if_twice": twice[0],
            "true_positives": true_positives,
            "false_positives": false_positives,
            "break_even": positive[1] / positive.sum(),
        },
        figures=[crowd_figure(prior, positive), base_rate_figure(prior, positive, posterior)],
        labels=[Labels("person", ["ill", "well"], of="prior, likelihood, posterior")],
    )
