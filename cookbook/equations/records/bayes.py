"""Chapters 2 and 3: belief, surprise and the bound on it."""

from math import log
from typing import Any

import numpy as np

from cookbook.engine import bayes, normal, probability
from cookbook.equations.record import Equation, Symbol, agree, require

# The book's frog or apple: the prior, and the chance that each one jumps.
PRIOR, JUMPS = [0.1, 0.9], [0.81, 0.01]


def _check_bayes(bayes_rule: Any) -> None:
    """By counting: of 1,000 objects, 19 frogs and 891 apples sit still."""
    log_posterior, log_evidence = bayes_rule(np.log(PRIOR), np.log([0.19, 0.99]))
    agree(np.exp(log_posterior), [19 / 910, 891 / 910])
    agree(np.exp(log_evidence), 910 / 1000)


def _check_surprise(surprise: Any) -> None:
    """Of 1,000 objects, 81 frogs and 9 apples jump."""
    agree(surprise(PRIOR, JUMPS), log(1000 / 90))


def _check_kl(kl: Any) -> None:
    """Closed forms, one in each direction."""
    agree(kl([0.5, 0.5], [0.9, 0.1]), log(5 / 3))
    agree(kl([1.0, 0.0], [0.25, 0.75]), log(4))


def _check_bayesian_surprise(bayesian_surprise: Any) -> None:
    """Swapping 0.1 and 0.9 costs 0.8 ln 9, and a certain belief cannot move."""
    agree(bayesian_surprise(PRIOR, JUMPS), 0.8 * log(9))
    agree(bayesian_surprise([0.0, 1.0], JUMPS), 0.0)


def _check_vfe(free_energy: Any) -> None:
    """Each line against a sum written out by hand."""
    terms = free_energy([0.3, 0.7], np.log(PRIOR), np.log(JUMPS))
    by_hand = 0.3 * log(0.3 / 0.081) + 0.7 * log(0.7 / 0.009)
    agree(terms.F, by_hand)
    agree(terms.energy - terms.entropy, by_hand)
    agree(terms.complexity - terms.accuracy, by_hand)
    agree(terms.divergence - terms.log_evidence, by_hand)


def _check_entropy(entropy: Any) -> None:
    """A die of n equal faces has entropy ln n, whatever impossible faces are added."""
    agree(entropy([0.25, 0.25, 0.0, 0.25, 0.25]), log(4))


def _check_bound(free_energy: Any) -> None:
    """F touches the surprise at the posterior, and elsewhere lies above it by the divergence."""
    beliefs = [[0.9, 0.1], [0.89, 0.11], [0.91, 0.09], [0.0, 1.0]]
    terms, surprise = free_energy(beliefs, np.log(PRIOR), np.log(JUMPS)), -log(0.09)
    for F in terms.F, terms.energy - terms.entropy:
        agree(F[0], surprise)
        require(all(F[1:] > F[0]), "any other belief has a higher free energy")
        agree(F - surprise, terms.divergence)


def _check_jensen(free_energy: Any) -> None:
    """-F is the mean log of the ratios whose mean is the evidence."""
    ratios = np.array([0.081 / 0.5, 0.009 / 0.5])
    terms = free_energy([0.5, 0.5], np.log(PRIOR), np.log(JUMPS))
    agree([-terms.F, terms.entropy - terms.energy], [np.log(ratios).mean()] * 2)
    agree(terms.divergence, np.log(ratios.mean()) - np.log(ratios).mean())
    require(terms.divergence > 0, "the mean of the logs is below the log of the mean")


def _check_bounded_rationality(thrifty_belief: Any) -> None:
    """Against a search over a thousand beliefs."""

    def cost(q: float) -> float:
        return sum(
            belief * (3 * log(belief / prior) - log(jumps))
            for belief, prior, jumps in zip((q, 1 - q), PRIOR, JUMPS, strict=True)
        )

    best = min((n / 1000 for n in range(1, 1000)), key=cost)
    agree(thrifty_belief(PRIOR, JUMPS, 3), [best, 1 - best], 1e-3)


def _check_cue_combination(combine: Any) -> None:
    """Against the moments of the product of two densities, on a grid."""
    x = np.linspace(-10, 10, 201)
    product = probability.softmax(-((x - 1) ** 2) / 2 - (x + 2) ** 2 / 8)
    mean = product @ x
    agree(
        combine(normal.Normal(1, 1), normal.Normal(-2, 2)),
        [mean, (product @ (x - mean) ** 2) ** 0.5],
    )


STATE = Symbol("x", "the hidden state")
DATA = Symbol("y", "the observation")
PRIOR_TERM = Symbol(r"\q{prior}{P(x)}", "the prior: the belief before the observation", "prior")
LIKELIHOOD = Symbol(
    r"\q{likelihood}{P(y\mid x)}", "how probable each state makes the observation", "likelihood"
)
POSTERIOR = Symbol(r"\q{posterior}{P(x\mid y)}", "the posterior: the belief after it", "posterior")
EVIDENCE = Symbol(r"\q{evidence}{P(y)}", "the evidence: the observation's probability", "evidence")
SURPRISE = Symbol(r"\q{surprise}{\Im(y)}", "the surprise, in nats", "surprise")
BELIEF = Symbol(r"\q{belief}{Q(x)}", "any belief about the state", "belief")
FREE_ENERGY = Symbol(r"\q{free_energy}{F}", "variational free energy, in nats", "F")

EQUATIONS = [
    Equation(
        id="bayes",
        number="2.1",
        title="Bayes' rule",
        chapter=2,
        section="2.2",
        latex=r"\q{posterior}{P(x\mid y)}"
        r"=\frac{\q{prior}{P(x)}\,\q{likelihood}{P(y\mid x)}}{\q{evidence}{P(y)}}",
        meaning="Weigh each state by how well it predicted what you saw, then rescale so that the "
        "weights sum to 1. Only the ratios between likelihoods matter. A state that the prior "
        "rules out stays ruled out, whatever is seen.",
        symbols=[STATE, DATA, PRIOR_TERM, LIKELIHOOD, EVIDENCE, POSTERIOR],
        needs=["surprise"],
        implementation=bayes.bayes_rule,
        check=_check_bayes,
    ),
    Equation(
        id="surprise",
        number="2.2",
        title="Evidence and surprise",
        chapter=2,
        section="2.2",
        latex=r"\begin{aligned}\q{evidence}{P(y)}&=\sum_x\q{prior}{P(x)}\,"
        r"\q{likelihood}{P(y\mid x)}\\"
        r"\q{surprise}{\Im(y)}&=-\ln\q{evidence}{P(y)}\end{aligned}",
        meaning="The evidence adds up every way in which the model could have produced the "
        "observation. Surprise is the same number on a scale where it adds over observations: 0 "
        "for a certainty, and 0.69 nats more each time the probability halves. Of two models, the "
        "one that is less surprised by the same data is better supported.",
        symbols=[STATE, DATA, PRIOR_TERM, LIKELIHOOD, EVIDENCE, SURPRISE],
        implementation=bayes.surprise,
        check=_check_surprise,
    ),
    Equation(
        id="kl",
        number="2.3",
        title="KL divergence",
        chapter=2,
        section="2.2",
        latex=r"\q{divergence}{D_{KL}[Q(x)\,\Vert\,P(x)]}=\mathbb E_{Q(x)}[\ln Q(x)-\ln P(x)]",
        meaning="The extra surprise, on average, of expecting $P$ when states come from $Q$. It is "
        "0 if the two are equal and positive otherwise. It is not a distance: swapping $Q$ and $P$ "
        "changes it, and it is infinite if $Q$ allows a state that $P$ rules out.",
        symbols=[
            Symbol("Q(x)", "the distribution that the average is taken over", "q"),
            Symbol("P(x)", "the distribution that it is compared with", "p"),
            Symbol(r"\q{divergence}{D_{KL}}", "the divergence, in nats", "divergence"),
        ],
        implementation=probability.kl_divergence,
        check=_check_kl,
    ),
    Equation(
        id="bayesian-surprise",
        number="2.4",
        title="Bayesian surprise",
        chapter=2,
        section="2.2",
        latex=r"\begin{aligned}&\q{bayesian_surprise}{D_{KL}[P(x\mid y)\,\Vert\,P(x)]}\\"
        r"&\quad=\sum_x\q{posterior}{P(x\mid y)}\,"
        r"[\ln\q{posterior}{P(x\mid y)}-\ln\q{prior}{P(x)}]\end{aligned}",
        meaning="How far one observation moves the belief. A rare observation need not move it at "
        "all: if every state makes it equally rare, the posterior is the prior. Averaged over the "
        "observations that an action might bring, this is the action's information gain.",
        symbols=[
            PRIOR_TERM,
            POSTERIOR,
            Symbol(r"\q{bayesian_surprise}{D_{KL}}", "the shift, in nats", "bayesian_surprise"),
        ],
        needs=["bayes", "kl"],
        implementation=bayes.bayesian_surprise,
        check=_check_bayesian_surprise,
    ),
    Equation(
        id="vfe",
        number="2.5",
        title="Variational free energy",
        chapter=2,
        section="2.6",
        latex=r"\begin{aligned}\q{free_energy}{F[Q,y]}"
        r"&=\q{energy}{-\mathbb E_Q[\ln P(y,x)]}-\q{entropy}{H[Q(x)]}\\"
        r"&=\q{complexity}{D_{KL}[Q(x)\,\Vert\,P(x)]}-\q{accuracy}{\mathbb E_Q[\ln P(y\mid x)]}\\"
        r"&=\q{divergence}{D_{KL}[Q(x)\,\Vert\,P(x\mid y)]}-\q{evidence}{\ln P(y)}\end{aligned}",
        meaning="One score for a belief, read three ways. A good belief favours states that fit "
        "the model while staying as open as it can (line 1), and explains the observation while "
        "leaving the prior as little as it can (line 2). Neither line needs the posterior, so an "
        "agent can compute them. Line 3 says why it should: the lowest $F$ is at the posterior, "
        "where $F$ is the surprise.",
        symbols=[
            BELIEF,
            FREE_ENERGY,
            Symbol(r"\q{energy}{-\mathbb E_Q[\ln P(y,x)]}", "energy", "energy"),
            Symbol(r"\q{entropy}{H[Q(x)]}", "entropy: how open the belief is", "entropy"),
            Symbol(
                r"\q{complexity}{D_{KL}[Q(x)\,\Vert\,P(x)]}",
                "complexity: how far the belief is from the prior",
                "complexity",
            ),
            Symbol(
                r"\q{accuracy}{\mathbb E_Q[\ln P(y\mid x)]}",
                "accuracy: how well the belief predicts the observation",
                "accuracy",
            ),
            Symbol(
                r"\q{divergence}{D_{KL}[Q(x)\,\Vert\,P(x\mid y)]}",
                "divergence: how far the belief is from the posterior",
                "divergence",
            ),
            Symbol(r"\q{evidence}{\ln P(y)}", "log evidence: minus the surprise", "log_evidence"),
        ],
        needs=["bayes", "surprise", "kl"],
        implementation=bayes.variational_free_energy,
        check=_check_vfe,
    ),
    Equation(
        id="entropy",
        number="3.1",
        title="Entropy as average surprise",
        chapter=3,
        section="3.3",
        latex=r"\q{entropy}{H[P(y)]}=\mathbb E_{P(y)}[\q{surprise}{\Im(y)}]"
        r"=-\mathbb E_{P(y)}[\ln P(y)]",
        meaning="The surprise to expect from a source, before seeing what it gives. It is 0 for a "
        r"certain outcome, and at most $\ln n$ for $n$ outcomes. A creature that keeps its average "
        "surprise low is keeping to a small set of its possible sensations.",
        symbols=[
            Symbol("P(y)", "the distribution of observations", "p"),
            SURPRISE,
            Symbol(r"\q{entropy}{H}", "the entropy, in nats", "entropy"),
        ],
        needs=["surprise"],
        implementation=probability.entropy,
        check=_check_entropy,
    ),
    Equation(
        id="surprise-bound",
        number="3.2",
        title="Free energy bounds surprise",
        chapter=3,
        section="3.4.1",
        latex=r"\begin{aligned}\q{surprise}{\Im(y\mid m)}&=-\ln P(y\mid m)\\"
        r"&\le\q{divergence}{D_{KL}[Q(x)\,\Vert\,P(x\mid y,m)]}-\ln P(y\mid m)"
        r"=\q{free_energy}{F}\end{aligned}",
        meaning="A divergence is never negative, so free energy is a ceiling over surprise. "
        "Changing the belief lowers the ceiling until it touches. Only a different observation, "
        "which takes action, or a different model can lower the surprise itself.",
        symbols=[
            Symbol("m", "the model"),
            BELIEF,
            Symbol(r"\q{surprise}{\Im(y\mid m)}", "the surprise under that model", "surprise"),
            Symbol(r"\q{divergence}{D_{KL}}", "the gap between the two", "divergence"),
            FREE_ENERGY,
        ],
        needs=["vfe"],
        implementation=bayes.variational_free_energy,
        check=_check_bound,
    ),
    Equation(
        id="jensen-bound",
        number="4.2",
        title="The bound from Jensen's inequality",
        chapter=4,
        section="4.2",
        latex=r"\begin{aligned}\q{evidence}{\ln P(y)}"
        r"&=\ln\mathbb E_{\q{belief}{Q(x)}}\!\left[\frac{P(y,x)}{\q{belief}{Q(x)}}\right]\\"
        r"&\ge\mathbb E_{\q{belief}{Q(x)}}\!\left[\ln\frac{P(y,x)}{\q{belief}{Q(x)}}\right]"
        r"=-\q{free_energy}{F[Q,y]}\end{aligned}",
        meaning="The logarithm bends downwards, so the average of logs is at most the log of the "
        "average. The two meet when the ratio is the same for every state, which makes $Q$ the "
        "posterior. Machine learning calls $-F$ the evidence lower bound, or ELBO.",
        symbols=[
            BELIEF,
            Symbol("P(y,x)", "the model: the prior times the likelihood"),
            Symbol(r"\q{evidence}{\ln P(y)}", "log evidence", "log_evidence"),
            FREE_ENERGY,
        ],
        needs=["surprise"],
        implementation=bayes.variational_free_energy,
        check=_check_jensen,
    ),
    Equation(
        id="cue-combination",
        number="",
        title="Combining Gaussian cues",
        chapter=2,
        section="2.2",
        latex=r"\q{precision}{\Pi}=\sum_i\q{precision}{\Pi_i},\qquad\q{posterior}{\mu}"
        r"=\frac{\sum_i\q{precision}{\Pi_i}\,\q{observation}{y_i}}{\q{precision}{\Pi}}",
        meaning="Each cue has a vote in proportion to its precision, and precisions add, so even a "
        "poor cue sharpens the estimate. The cues' errors must be independent. A Gaussian prior "
        "counts as one more cue.",
        symbols=[
            Symbol(r"\q{observation}{y_i}", "what cue $i$ reads", "cues"),
            Symbol(r"\q{precision}{\Pi_i}", "its precision: 1 over its variance", "precisions"),
            Symbol(r"\q{posterior}{\mu}", "the posterior's mean", "mean"),
            Symbol(r"\q{precision}{\Pi}", "the posterior's precision", "precision"),
        ],
        needs=["bayes"],
        relation="extension",
        note="Equation 2.1 for Gaussian likelihoods and a flat prior. The book gives it no number.",
        implementation=normal.combine,
        check=_check_cue_combination,
    ),
    Equation(
        id="bounded-rationality",
        number="",
        title="A price on complexity",
        chapter=10,
        section="10.8",
        latex=r"\begin{aligned}\q{belief}{Q_\lambda}&=\arg\min_Q\;"
        r"\lambda\,\q{complexity}{D_{KL}[Q(x)\,\Vert\,P(x)]}"
        r"-\q{accuracy}{\mathbb E_Q[\ln P(y\mid x)]}\\\q{belief}{Q_\lambda(x)}"
        r"&\propto\q{prior}{P(x)}\,\q{likelihood}{P(y\mid x)}^{1/\lambda}\end{aligned}",
        meaning="If changing one's mind costs effort, the best belief discounts the evidence. A "
        "high price leaves it at the prior, a price of 1 gives Bayes' rule, and a price near 0 "
        "puts everything on the state that fits the observation best.",
        symbols=[
            Symbol(r"\lambda", "the accuracy that a nat of complexity must earn", "price"),
            PRIOR_TERM,
            LIKELIHOOD,
            Symbol(r"\q{belief}{Q_\lambda(x)}", "the best belief at that price", "belief"),
        ],
        needs=["vfe"],
        relation="extension",
        note="Section 10.8 relates free energy to bounded rationality in words. In 2.5 the price "
        "is always 1.",
        implementation=bayes.thrifty_belief,
        check=_check_bounded_rationality,
    ),
]
