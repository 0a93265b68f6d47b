"""When a belief cannot take the posterior's shape, free energy picks one peak."""

from typing import NamedTuple

import numpy as np

from cookbook.engine import bayes, normal
from cookbook.engine.normal import Normal
from cookbook.engine.probability import Array, normalise
from cookbook.figures import (
    Axis,
    Band,
    Line,
    Plot,
    Points,
    Rule,
)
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
    untraced,
)

PRIOR = Normal(1, 3)  # the phone is more probably to your right
X, DX = np.linspace(-9, 9, 361, retstep=True)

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
            on which side, so the [[posterior]] over its place $x$ has a peak on each side, unless
            the phone is so near that the two merge. The [[belief]] $Q$ must be a Gaussian, and
            descent tunes its mean and width.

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
            Straddling the peaks costs more with the square of their distance.

            The divergence in free energy, $D_{KL}[Q \,\Vert\, P]$, is called the *reverse* KL
            divergence. The *forward* one is $D_{KL}[P \,\Vert\, Q]$. Minimising the forward one
            would match the posterior's mean and width, but it is an average over $P$, so you would
            need to have the posterior already.
        """,
    ),
    things_to_try=[
        "Shorten the distance bit by bit. When does the belief let go of one peak and cover both?",
        "Compare the free energy from a start on each side. Does it point to the better peak?",
        "Choose *Start dead centre*, and play the descent. Why does it linger over both peaks?",
    ],
)


class Phone(NamedTuple):
    """The model: the prior above, and an ear that hears distance but not direction."""

    ear: Normal

    def log_likelihood(self, x: Array) -> Array:
        """The sound is as likely from x as from its mirror image."""
        return np.logaddexp(self.ear.log_density(x), self.ear.log_density(-x))

    def log_joint(self, x: Array) -> Array:
        return PRIOR.log_density(x) + self.log_likelihood(x)


def exact_answer(phone: Phone) -> tuple[Array, Array]:
    """The posterior on a fine grid, and the surprise. Under 1% of the prior lies beyond it."""
    prior = PRIOR.density(X)
    on_grid = normalise(prior), np.exp(phone.log_likelihood(X))
    return bayes.posterior(*on_grid), bayes.surprise(*on_grid) - np.log(prior.sum() * DX)


def beliefs_figure(means: Array, sds: Array, posterior: Array, matched: Normal) -> Plot:
    shown, x = np.r_[0:20:2, 20 : len(means) : 10], X[60:-60:2]
    return Plot(
        "Where is the phone?",
        f"The belief settles at {means[-1]:.1f} m, give or take {sds[-1]:.1f}.",
        x=Axis("metres to the right", (-6, 6)),
        y=Axis("probability density", (0, 1.4)),
        layers=[
            Band("posterior", x, 0 * x, posterior[60:-60:2] / DX, "reference"),
            Line("belief", x, Normal(means[shown, None], sds[shown, None]).density(x), "belief"),
            Line("same mean and width", x, matched.density(x), "divergence"),
        ],
        frames=[f"step {step}" for step in shown],
    )


def landscape_figure(phone: Phone, belief: Normal, F: Array, surprise: Array) -> Plot:
    """The free energy of a belief of the final width, at every mean."""
    places = np.linspace(-5, 5, 101)
    with untraced():
        landscape = normal.free_energy(Normal(places, belief.sd), phone.log_joint)
    return Plot(
        "Sliding that belief along the wall",
        f"Free energy comes to rest {F - surprise:.2f} nats above the surprise.",
        x=Axis("mean of the belief, metres", (-5, 5)),
        y=Axis("nats"),
        layers=[
            Line("free energy", places, landscape, "free_energy"),
            Rule("surprise", y=surprise, colour="surprise"),
            Points("where it stopped", belief.mean, F, "belief", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    phone = Phone(ear=Normal(settings.distance, settings.noise))

    path = normal.descend(Normal(settings.start, 0.3), phone.log_joint, steps=settings.steps)
    means, sds = path.arrays()
    belief = Normal(means[-1], sds[-1])
    F = normal.free_energy(belief, phone.log_joint)

    with untraced():
        posterior, surprise = exact_answer(phone)
        centre = posterior @ X
        matched = Normal(centre, np.sqrt(posterior @ (X - centre) ** 2))
        F_if_matched = normal.free_energy(matched, phone.log_joint)

    return Result(
        values={
            "mean": belief.mean,
            "sd": belief.sd,
            "F": F,
            "surprise": surprise,
            "posterior_mean": centre,
            "posterior_sd": matched.sd,
            "share_covered": posterior @ np.heaviside(np.round(X * np.sign(means[-1]), 9), 0.5),
            "F_if_matched": F_if_matched,
        },
        figures=[
            beliefs_figure(means, sds, posterior, matched),
            landscape_figure(phone, belief, F, surprise),
        ],
    )
