"""When a belief cannot take the posterior's shape, free energy picks one peak."""

import numpy as np

from cookbook.engine import bayes, normal
from cookbook.engine.normal import Normal
from cookbook.engine.probability import Array, normalise
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Band, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

PRIOR = Normal(1, 3)  # the phone is more probably to your right
X = np.linspace(-9, 9, 361)

recipe = Recipe(
    title="One bump for two peaks",
    question="The answer is either here or there, but your belief has one peak. Where does it go?",
    chapter=4,
    level="advanced",
    minutes=8,
    tags=["free-energy", "approximation"],
    family="vfe",
    equations=["vfe", "kl", "surprise-bound"],
    spec=[
        Dial("distance", "Metres to the buzzing", 2.5, 0.0, 4.0, step=0.1, quantity="observation"),
        Dial("start", "First guess, metres to the right", 1.0, -5.0, 5.0, 0.5, quantity="belief"),
        Fixed("noise", "Noise in the distance, metres", 0.6),
        Fixed("steps", "Steps of descent", 120),
    ],
    presets=[
        Preset("left", "Start on the left", {"start": -1.0}),
        Preset("merged", "The peaks merge", {"distance": 0.4}),
        Preset("middle", "Start dead centre", {"start": 0.0}),
    ],
    prediction=Prediction(
        ask="The right-hand peak is the taller. Start the belief a little to the left of centre. "
        "Where does descent take it?",
        options=["Onto the smaller peak", "Across both peaks", "Onto the taller peak"],
        preset="left",
        answer=lambda v: np.searchsorted([-1, 1], v.mean),
        because="""
            It settles at {{ mean:.1f }} m, on a peak that holds only {{ share_covered:.0% }} of the
            [[posterior]]. The way to the better peak leads over a ridge of [[free_energy]], and
            descent never climbs.
        """,
    ),
    claims=[
        Finding(
            "The belief is overconfident: under half as wide as the posterior.",
            lambda v, s: v.sd < v.posterior_sd / 2,
            fails_at="merged",
        ),
        Finding(
            "A Gaussian with the posterior's own mean and width has a higher free energy.",
            lambda v, s: v.F_if_matched - v.F > 0.1,
            fails_at="merged",
        ),
        Finding(
            "Free energy exceeds surprise by minus the log of the share on the chosen side.",
            lambda v, s: abs(v.F - v.surprise + np.log(v.share_covered)) < 0.01,
            fails_at="merged",
        ),
        Law("Free energy stays above the surprise.", lambda v, s: v.surprise - 1e-6 <= v.F),
    ],
    explain=Explanations(
        kid="""
            You have one picnic blanket, and there are two sunny patches of grass with a muddy ditch
            between them. The rule is that you hate mud on your blanket much more than you mind
            missing some sun.

            You could stretch the blanket over both patches, but then its middle is in the ditch. So
            you pick whichever patch is nearer, and fit the blanket neatly onto that. It's a fine
            picnic. The only trouble comes if you start telling people that yours is the only sunny
            spot in the park.
        """,
        real_world="""
            A wire-frame drawing of a cube fits two solid shapes equally well. You never see a blend
            of them. You see one, with complete conviction, and then the other. A belief that can
            hold only one peak would behave in that way.

            For anyone who fits models with variational methods, the lesson is practical. Tight
            error bars describe the peak that was found, and say nothing of peaks that were not.
            Start from several places, and compare the free energies.
        """,
        equation=r"""
            Your phone is buzzing somewhere along a wall. You can hear how far away it is, but not
            on which side, so the [[posterior]] over its place $x$ has a peak on each side. The
            [[belief]] $Q$ must be a Gaussian, and descent tunes its mean and width.

            It ends at {{ mean:.2f }} ± {{ sd:.2f }} m, where the posterior has
            {{ posterior_mean:.2f }} ± {{ posterior_sd:.2f }}. Its [[free_energy]] is {{ F:.2f }}
            nats, against a [[surprise]] of {{ surprise:.2f }}. The Gaussian that matches the
            posterior's mean and width scores {{ F_if_matched:.2f }}.
        """,
        derivation=r"""
            Lowering $F$ lowers
            $\q{divergence}{D_{KL}[Q \,\Vert\, P]} = \mathbb E_Q[\ln Q(x) - \ln P(x \mid y)]$. The
            average is over $Q$. Belief placed where the posterior is tiny costs a great deal, while
            places that $Q$ ignores are never visited by the average.

            Suppose that the posterior is $w\,p_1 + (1 - w)\,p_2$, with two Gaussian peaks far
            apart, and take $Q = p_1$. Wherever $Q$ has weight, $P \approx w\,p_1$, so

            $$
            D_{KL}[Q \,\Vert\, P] \approx \mathbb E_{p_1}\Big[\ln\frac{p_1}{w\,p_1}\Big] = -\ln w
            $$

            Ignoring half of the posterior costs just 0.69 nats, however far away that half is.
            Straddling the peaks costs more with the square of their distance. The reverse
            divergence, $D_{KL}[P \,\Vert\, Q]$, would match the mean and width, but to average over
            $P$ you must already have it.
        """,
    ),
    things_to_try=[
        "Shorten the distance bit by bit. When does the belief let go of one peak and cover both?",
        "Compare the free energy from a start on each side. Does it point to the better peak?",
        "Choose *Start dead centre*, and play the descent. Why does it linger over both peaks?",
    ],
)


def run(settings: Settings) -> Result:
    def log_likelihood(x: Array) -> Array:
        """The sound is as likely from x as from its mirror image."""
        ear = Normal(settings.distance, settings.noise)
        return np.logaddexp(ear.log_density(x), ear.log_density(-x))

    def log_joint(x: Array) -> Array:
        return PRIOR.log_density(x) + log_likelihood(x)

    means, sds = normal.descend(
        Normal(settings.start, 0.3), log_joint, steps=settings.steps
    ).arrays()
    mean, sd = means[-1], sds[-1]
    F = normal.free_energy(Normal(mean, sd), log_joint)

    with untraced():
        # The exact answer, on a fine grid. Under 1% of the prior lies beyond it.
        dx, prior = X[1] - X[0], PRIOR.density(X)
        on_grid = normalise(prior), np.exp(log_likelihood(X))
        posterior = bayes.posterior(*on_grid)
        surprise = bayes.surprise(*on_grid) - np.log(prior.sum() * dx)
        centre = posterior @ X
        matched = Normal(centre, np.sqrt(posterior @ (X - centre) ** 2))
        F_if_matched = normal.free_energy(matched, log_joint)
        places = np.linspace(-5, 5, 101)
        landscape = normal.free_energy(Normal(places, sd), log_joint)

    shown, x = np.r_[0:20:2, 20 : settings.steps + 1 : 10], X[60:-60:2]
    return Result(
        values={
            "mean": mean,
            "sd": sd,
            "F": F,
            "surprise": surprise,
            "posterior_mean": centre,
            "posterior_sd": matched.sd,
            "share_covered": posterior @ np.heaviside(np.round(X * np.sign(mean), 9), 0.5),
            "F_if_matched": F_if_matched,
        },
        figures=[
            Plot(
                "Where is the phone?",
                f"The belief settles at {mean:z.1f} m, give or take {sd:.1f}.",
                x=Axis("metres to the right", (-6, 6)),
                y=Axis("probability density", (0, 0.8)),
                layers=[
                    Band("posterior", x, 0 * x, posterior[60:-60:2] / dx, "reference"),
                    Line(
                        "belief",
                        x,
                        Normal(means[shown, None], sds[shown, None]).density(x),
                        "belief",
                    ),
                    Line("same mean and width", x, matched.density(x), "divergence"),
                ],
                frames=[f"step {step}" for step in shown],
            ),
            Plot(
                "Sliding that belief along the wall",
                f"Free energy comes to rest {F - surprise:.2f} nats above the surprise.",
                x=Axis("mean of the belief, metres", (-5, 5)),
                y=Axis("nats"),
                layers=[
                    Line("free energy", places, landscape, "free_energy"),
                    Rule("surprise", y=surprise, colour="surprise"),
                    Points("where it stopped", mean, F, "belief", size=13),
                ],
            ),
        ],
    )
