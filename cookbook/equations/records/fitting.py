"""Chapter 9: from choices to parameters, to models, to groups."""

from math import comb, lgamma, log, pi
from typing import Any

import numpy as np

from cookbook.engine.estimation import comparison, groups, laplace, reduction
from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.equations.record import Equation, Symbol, agree


def _normal(mean: float, precision: float) -> Gaussian:
    return Gaussian(np.array([mean], float), np.array([[precision]], float))


def _log_normal(x: float, mean: float, variance: float) -> float:
    return -(log(2 * pi * variance) + (x - mean) ** 2 / variance) / 2


# One datum, 2, seen with precision 4 under a prior with mean 0.5 and precision 2. Every quantity
# has a closed form.
PRIOR, POSTERIOR, EVIDENCE = _normal(0.5, 2), _normal(1.5, 6), _log_normal(2, 0.5, 0.75)


def _check_bayes(log_joint: Any) -> None:
    """Likelihood times prior is posterior times evidence, at any parameter."""
    for theta in (-1.0, 0.5):
        left = log_joint(_log_normal(2, theta, 0.25), PRIOR, np.array([theta]))
        agree(left, _log_normal(theta, 1.5, 1 / 6) + EVIDENCE)


def _check_choices(choice_log_likelihood: Any) -> None:
    """The product of the chosen options' probabilities; a missed trial adds nothing."""
    actions, chosen = np.log([[0.7, 0.3], [0.5, 0.5], [0.2, 0.8]]), [[1, 0], [0, 0], [0, 1]]
    agree(choice_log_likelihood(actions, np.array(chosen)).sum(), log(0.7 * 0.8))


def _check_evidence(laplace_evidence: Any) -> None:
    """Exact where the model is linear and Gaussian."""
    agree(laplace_evidence(_log_normal(2, 1.5, 0.25), PRIOR, POSTERIOR), EVIDENCE)


def _check_ascent(ascent: Any) -> None:
    """The slope of the log posterior, N(1.5, 1/6), at 1 and at its mode."""
    for theta, slope in (1.0, 3.0), (1.5, 0.0):
        agree(ascent(np.array([4 * (2 - theta)]), PRIOR, np.array([theta])), [slope])


def _check_reduction(reduce_gaussian: Any) -> None:
    """Against fitting the datum afresh under the other prior."""
    reduced, change = reduce_gaussian(POSTERIOR, PRIOR, _normal(1.2, 10))
    agree(reduced.mean, [(4 * 2 + 10 * 1.2) / 14])
    agree(change, _log_normal(2, 1.2, 0.35) - EVIDENCE)


def _check_groups(group_posterior: Any) -> None:
    """With one noisy datum a subject, the whole hierarchy is a linear regression."""
    y, X = np.array([0.2, 1.0, 2.5]), np.array([[1, -0.5], [1, -0.5], [1, 0.5]])
    fits = Gaussian(((4 * y + 1) / 6)[:, None], np.full((3, 1, 1), 6.0))
    effects = Gaussian(np.array([0.3, 0.1]), 4 * np.eye(2))
    beta, gain = group_posterior(fits, PRIOR, X, effects, np.array([[5.0]]))
    data = Gaussian(X @ effects.mean, np.linalg.inv(X @ X.T / 4 + 0.45 * np.eye(3)))
    agree(beta.mean, effects.mean + X.T @ data.precision @ (y - data.mean) / 4)
    agree(gain, data.log_density(y) - sum(_log_normal(datum, 0.5, 0.75) for datum in y))


def _check_random_effects(random_effects: Any) -> None:
    """Subjects who leave no doubt can be counted. One who is in doubt shares a vote."""
    # Three votes to one give a Beta(4, 2), and 600 votes to 560 a Beta(601, 561).
    for first, second in (3, 1), (600, 560):
        found, n = random_effects([[0, -60]] * first + [[-60, 0]] * second), first + second
        agree(found.alpha, [first + 1, second + 1])
        agree(found.expected_frequency[0], (first + 1) / (n + 2))
        ahead = sum(comb(n + 1, k) for k in range(first + 1)) / 2 ** (n + 1)
        agree(found.exceedance, [ahead, 1 - ahead], 1e-5)
        risk = 1 / (1 + 2**n / ((n + 1) * comb(n, first)))
        agree(found.omnibus_risk, risk)
        agree(found.protected_exceedance[0], (1 - risk) * ahead + risk / 2, 1e-5)
    # Among three models, the votes 2, 1 and 0 have the chance 1/27 if all are equally common, and
    # 1/30 under the flat prior. Only differences in evidence count, however large it is.
    found = random_effects(np.array([[0, -60, -60], [0, -60, -60], [-60, 0, -60]]) - 1e15)
    agree(found.omnibus_risk, 30 / (27 + 30))
    agree(found.exceedance.sum(), 1.0, 1e-14)
    # The shared vote follows ψ, which is the slope of ln Γ.
    found = random_effects([[0, -60], [0, -60], [0, 0.5]])
    psi = [(lgamma(a + 1e-5) - lgamma(a - 1e-5)) / 2e-5 for a in found.alpha]
    agree(found.alpha[0], 3 + 1 / (1 + np.exp(0.5 + psi[1] - psi[0])), 1e-7)


THETA = Symbol(r"\theta", "the subject's parameters, each on a scale without bounds", "theta")
CHOICES = Symbol(r"\tilde u", "the choices that the subject made")
SEEN = Symbol(r"\tilde o", "the outcomes that the subject saw")
MODEL = Symbol("m", "the candidate model")
LIKELIHOOD = Symbol(r"\q{likelihood}{\mathcal L}", "the log-likelihood of the choices", "L")
MODE = Symbol(r"\q{posterior}{\mu}", "the posterior's mode", "mode")
PRIOR_TERMS = Symbol(r"\q{prior}{\eta},\ \q{prior}{\Pi}", "the prior's mean and precision")

EQUATIONS = [
    Equation(
        id="parameter-bayes",
        number="9.1",
        title="Bayes' rule for parameters",
        chapter=9,
        section="9.2",
        latex=r"\q{likelihood}{P(\tilde u\mid\theta,m)}\,\q{prior}{P(\theta\mid m)}"
        r"=\q{posterior}{P(\theta\mid\tilde u,m)}\,\q{evidence}{P(\tilde u\mid m)}",
        meaning="Now the experimenter is the one who infers. The data are a subject's choices, and "
        "the hidden causes are the parameters of the subject's own model. The left side can be "
        "computed. The right side holds the two things wanted: what the parameters are, and how "
        "good the model is.",
        symbols=[
            THETA,
            CHOICES,
            MODEL,
            Symbol(r"\ln\q{likelihood}{P(\tilde u\mid\theta,m)}", "the log-likelihood", "L"),
            Symbol(r"\ln P(\tilde u,\theta\mid m)", "the log of either side", "log_joint"),
        ],
        needs=["bayes"],
        implementation=laplace.log_joint,
        check=_check_bayes,
    ),
    Equation(
        id="choice-likelihood",
        number="9.2",
        title="The likelihood of a subject's choices",
        chapter=9,
        section="9.3",
        latex=r"\begin{aligned}\q{likelihood}{\mathcal L(\theta)}"
        r"&=\ln P(\tilde u\mid\theta,m,\tilde o)=\sum_t u_t^\top\ln\q{action}{\mathbf u_t}\\"
        r"\q{action}{\mathbf u_t}&=U_t^\top\q{policy}{\boldsymbol\pi_t}\end{aligned}",
        meaning="Put the model in the subject's seat. On each trial, note the probability that it "
        "gives to the subject's choice; then make it take that choice, and show it what the "
        "subject saw. A choice is scored before its outcome is known. A missed trial adds nothing.",
        symbols=[
            LIKELIHOOD,
            THETA,
            CHOICES,
            SEEN,
            MODEL,
            Symbol("u_t", "the choice on trial $t$, one-hot"),
            Symbol(r"\q{action}{\mathbf u_t}", "the model's probability for each action"),
            Symbol(r"\q{policy}{\boldsymbol\pi_t}", "its posterior over policies"),
            Symbol("U_t", "1 where a policy begins with an action"),
        ],
        needs=["parameter-bayes", "policy-posterior"],
        relation="reconstructed",
        note="The book writes one expression for the whole sequence; the sum over trials is our "
        r"reading. It also passes $\ln\mathbf u_t$ through a softmax with its own precision. With "
        "policies of one step, that precision cannot be told from the precision over policies, so "
        "it is fixed at 1 here.",
        implementation=laplace.choice_log_likelihood,
        check=_check_choices,
    ),
    Equation(
        id="laplace-evidence",
        number="9.3",
        title="Laplace's estimate of the evidence",
        chapter=9,
        section="9.3",
        latex=r"\begin{aligned}\q{evidence}{\ln P(\tilde u\mid m)}&\approx"
        r"\q{likelihood}{\mathcal L(\mu)}"
        r"-\q{complexity}{\tfrac12(\eta-\mu)^\top\Pi(\eta-\mu)}"
        r"-\q{complexity}{\tfrac12\ln\frac{|P|}{|\Pi|}}\\"
        r"\q{precision}{P}&=\Pi-\nabla_{\mu\mu}\mathcal L(\mu)\end{aligned}",
        meaning="Treat the posterior as a Gaussian about its peak. The model earns its best fit, "
        "and pays twice: for how far the parameters had to move from the prior, and for how finely "
        "they had to be tuned. The difference between two models' log evidence is their log Bayes "
        "factor. The estimate is exact for a Gaussian posterior, and poor for one with two peaks.",
        symbols=[
            Symbol(r"\q{evidence}{\ln P(\tilde u\mid m)}", "the log evidence", "log_evidence"),
            LIKELIHOOD,
            MODE,
            Symbol(r"\q{precision}{P}", "the posterior's precision", "precision"),
            PRIOR_TERMS,
        ],
        needs=["choice-likelihood", "gradient-ascent"],
        relation="corrected",
        note="The first line of the printed equation adds the two penalties, and leaves out the "
        "prior's determinant. This form gives the exact evidence of a linear Gaussian model.",
        implementation=laplace.laplace_evidence,
        check=_check_evidence,
    ),
    Equation(
        id="gradient-ascent",
        number="9.4",
        title="Climbing to the mode",
        chapter=9,
        section="9.3",
        latex=r"\dot{\q{posterior}{\mu}}=\q{likelihood}{\nabla_\mu\mathcal L(\mu)}"
        r"+\q{prior}{\Pi(\eta-\mu)}",
        meaning="The choices pull the estimate towards a better fit, and the prior pulls it home. "
        "The mode is where the two balance. The fitter divides this slope by the curvature, which "
        "is Newton's method, and so arrives in a handful of steps.",
        symbols=[
            MODE,
            Symbol(r"\dot\mu", "the way uphill, which is zero at the mode", "ascent"),
            Symbol(r"\q{likelihood}{\nabla_\mu\mathcal L}", "the likelihood's slope", "gradient"),
            PRIOR_TERMS,
        ],
        needs=["choice-likelihood"],
        implementation=laplace.ascent,
        check=_check_ascent,
    ),
    Equation(
        id="group-model",
        number="9.5",
        title="A linear model of the group",
        chapter=9,
        section="9.4",
        latex=r"\q{prior}{P(\theta\mid\beta,X)}"
        r"=\mathcal N\big(X\beta,\ \q{precision}{\Pi^{(2)}}\big)",
        meaning="Each subject's parameters are drawn about a value that their group predicts. The "
        "group thus supplies each subject's prior, and model reduction scores any such prior "
        "without fitting again. This is parametric empirical Bayes. Unlike a test on point "
        "estimates, it knows which subjects were measured well.",
        symbols=[
            THETA,
            Symbol("X", "the design: a row for each subject, and a first column of ones"),
            Symbol(r"\beta", "the group's mean and effects", "effects"),
            Symbol(r"\q{precision}{\Pi^{(2)}}", "how closely subjects keep to them", "precision"),
        ],
        needs=["laplace-evidence", "gaussian-reduction"],
        implementation=groups.group_posterior,
        check=_check_groups,
    ),
    Equation(
        id="gaussian-reduction",
        number="B.40",
        title="Model reduction for Gaussians",
        chapter=9,
        section="B.2.6",
        latex=r"\begin{aligned}\tilde P&=P+\tilde\Pi-\Pi,\qquad"
        r"\q{posterior}{\tilde\mu}=\tilde P^{-1}(P\mu+\tilde\Pi\tilde\eta-\Pi\eta)\\"
        r"\q{evidence}{R}&=\tfrac12\ln\frac{|\tilde\Pi|\,|P|}{|\tilde P|\,|\Pi|}"
        r"-\tfrac12\big(\mu^\top P\mu-\tilde\mu^\top\tilde P\tilde\mu\big)\\"
        r"&\quad-\tfrac12\big(\tilde\eta^\top\tilde\Pi\tilde\eta-\eta^\top\Pi\eta\big)"
        r"\end{aligned}",
        meaning="Divide a posterior by its prior, and what is left is all that the data had to "
        "say. Multiply that by another prior, and you have the other model's posterior and "
        "evidence with no new fit. To ask whether an effect exists, try the prior that pins it "
        "at zero.",
        symbols=[
            Symbol(r"\mu,\ P", "the mean and precision of the fitted posterior"),
            PRIOR_TERMS,
            Symbol(r"\tilde\eta,\ \tilde\Pi", "those of the reduced prior"),
            Symbol(r"\q{posterior}{\tilde\mu}", "the reduced posterior's mean", "mean"),
            Symbol(r"\tilde P", "its precision", "precision"),
            Symbol(r"\q{evidence}{R}", "the log evidence gained by reducing", "R"),
        ],
        needs=["model-reduction"],
        relation="reconstructed",
        note="The book's sign for this change in free energy varies from place to place. $R$ is "
        "the log of the evidence ratio, so a positive value favours the reduced model.",
        implementation=reduction.reduce_gaussian,
        check=_check_reduction,
    ),
    Equation(
        id="random-effects",
        number="",
        title="Random-effects model comparison",
        chapter=9,
        section="",
        latex=r"\begin{aligned}g_{nk}&=\sigma_k\big(\q{evidence}{\ln P(\tilde u_n\mid m_k)}"
        r"+\psi(\alpha_k)\big),\qquad\q{posterior}{\alpha_k}=1+\sum_n g_{nk}\\"
        r"\varphi_k&=P(r_k\text{ is the largest}),\qquad r\sim\mathrm{Dir}(\alpha)\\"
        r"\tilde\varphi_k&=(1-\rho)\,\varphi_k+\rho/K\end{aligned}",
        meaning="People need not all use one model. Give each subject one vote, shared among the "
        "models by their evidence and by how common each seems so far, and repeat until the count "
        "settles. However extreme one subject is, they have only the one vote.",
        symbols=[
            Symbol("g_{nk}", "the probability that subject $n$ uses model $k$, of $K$"),
            Symbol(r"\q{posterior}{\alpha}", "the votes, plus one each", "alpha"),
            Symbol("r", "how common each model is in the population"),
            Symbol(r"\varphi", "exceedance: that a model is the commonest", "exceedance"),
            Symbol(r"\rho", "the omnibus risk: that all are equally common", "risk"),
            Symbol(r"\tilde\varphi", "protected exceedance", "protected"),
            Symbol(r"\psi", "the digamma function"),
        ],
        needs=["laplace-evidence"],
        relation="extension",
        note="Not in the book. The method is from Stephan and others (2009), and its protection "
        "against chance from Rigoux and others (2014).",
        implementation=comparison.random_effects,
        check=_check_random_effects,
    ),
]
