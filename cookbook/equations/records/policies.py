"""From scores to a choice of policy: priors, evidence, habits, precision and recursion."""

from itertools import product
from math import exp, log
from typing import Any

import numpy as np

from cookbook.engine.discrete import policies, precision, sophisticated
from cookbook.engine.probability import softmax
from cookbook.equations.record import Equation, Symbol, agree, require


def _check_prior(policy_posterior: Any) -> None:
    """A policy that costs ln 3 more is a third as likely, and one of infinite cost is ruled out."""
    agree(policy_posterior([1.0, 1 + log(3), np.inf]), [0.75, 0.25, 0])


def _check_posterior(policy_posterior: Any) -> None:
    """Against Bayes' rule, with exp(-F) as each policy's evidence."""
    joint = np.array([0.9 * 0.1, 0.1 * 0.6, 0])
    found = policy_posterior([0, log(3), np.inf], 2.0, F=-np.log([0.1, 0.6, 0.9]))
    agree(found, joint / joint.sum())


def _check_habits(policy_posterior: Any) -> None:
    """The result has a lower total free energy (B.8) than any of a hundred other beliefs."""
    G, F, log_E = np.array([1.0, 0.3]), np.array([0.2, 0.6]), np.log([0.8, 0.2])
    tried = np.linspace([0.005, 0.995], [0.995, 0.005], 100)
    beliefs = np.vstack([policy_posterior(G, 1.0, log_E, F), tried])
    total = (beliefs * (np.log(beliefs) - log_E + F + G)).sum(axis=1)
    require(total.argmin() == 0, "the posterior minimises the free energy over policies")
    # No habit is strong enough to choose a policy of infinite cost.
    agree(policy_posterior([1.0, np.inf], 1.0, np.log([0.01, 0.99])), [1, 0])


def _check_precision(temper: Any) -> None:
    """Against raising to a power and renormalising."""
    agree(temper([0.1, 0.2, 0.0, 0.7], 2.0), [1 / 54, 4 / 54, 0, 49 / 54])


def _check_precision_update(infer_precision: Any) -> None:
    """Against following the gradient in small steps, for two policies."""
    for rate, habit, F in (1.0, 0.0, 2.0), (0.6, 0.5, -1.5):
        beta = rate
        for _ in range(300):
            prior, posterior = (1 / (1 + exp(1 / beta - habit - x)) for x in (0, F))
            beta += 0.2 * (posterior - prior + rate - beta)  # the second policy's G is 1 higher
        agree(infer_precision([1, 2, np.inf], [F, 0, 0], rate, [0, habit, 0]), 1 / beta)
    # With large and conflicting scores, the answer must still be a point where the gradient is 0.
    G, F = np.sin(np.arange(1800.0) ** 2).reshape(2, 300, 3) * np.geomspace(1, 300, 300)[:, None]
    gamma = infer_precision(G, F, 0.7)
    shift = softmax(-gamma[:, None] * G - F) - softmax(-gamma[:, None] * G)
    agree(0.7 + np.vecdot(shift, G), 1 / gamma)


def _check_recursion(back_up: Any) -> None:
    """Against a sum over every path of one move, one outcome and a second move."""
    first, second = np.array([[1.0, 2.0]]), np.array([[3.0, 5.0], [0.5, 4.0]])
    chance, choice = np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([[0.8, 0.2], [0.7, 0.3]])
    move, seen = np.divmod(np.arange(4), 2)
    branches = sophisticated.Branches(0 * move, move, seen[:, None], chance.ravel(), seen)
    expected = np.zeros(2)
    for u, o, v in product(range(2), repeat=3):
        expected[u] += chance[u, o] * choice[o, v] * (first[0, u] + second[o, v])
    agree(back_up(first[..., None], branches, choice, second[..., None])[0, :, 0], expected)
    agree(back_up(second, None, None, None), second)


G = Symbol(r"\mathbf G", "each policy's expected free energy", "G")
F = Symbol(r"\mathbf F", "each policy's free energy over the steps observed so far", "policy_F")
PRIOR = Symbol(r"\boldsymbol\pi_0", "the prior over policies", "prior")
POSTERIOR = Symbol(r"\boldsymbol\pi", "the posterior over policies", "posterior")
GAMMA = Symbol(r"\gamma", "the precision of policies", "gamma")
SOFTMAX = Symbol(r"\sigma", "softmax: exponentiate, then normalise")

EQUATIONS = [
    Equation(
        id="policy-prior",
        number="4.7",
        title="The prior over policies",
        chapter=4,
        section="4.4.1",
        latex=r"""P(\pi)=\mathrm{Cat}(\q{policy}{\boldsymbol\pi_0}),\qquad
\q{policy}{\boldsymbol\pi_0}=\sigma(-\q{expected_free_energy}{\mathbf G})""",
        meaning=(
            "The agent expects itself to follow policies of low expected free energy. Each nat of "
            "extra cost makes a policy $e$ times less probable, so planning becomes inference."
        ),
        symbols=[PRIOR, G, SOFTMAX, Symbol(r"\mathrm{Cat}", "a categorical distribution")],
        needs=["efe-pomdp"],
        implementation=policies.policy_posterior,
        check=_check_prior,
    ),
    Equation(
        id="policy-posterior",
        number="4.14",
        title="The posterior over policies",
        chapter=4,
        section="4.4.2",
        latex=r"""\q{policy}{\boldsymbol\pi}
=\sigma(-\q{expected_free_energy}{\mathbf G}-\q{free_energy}{\mathbf F})""",
        meaning=(
            "A policy is probable if its future looks good and its past fits what was seen. Where "
            "policies all start from the present, $\\mathbf F$ is the same for each and drops out. "
            "An agent with a precision $\\gamma$ uses $\\gamma\\mathbf G$, and one with habits "
            "adds $\\ln\\mathbf E$."
        ),
        symbols=[POSTERIOR, G, F, GAMMA._replace(meaning="the precision, 1 as printed"), SOFTMAX],
        needs=["policy-prior", "efe-matrix", "vfe-matrix"],
        implementation=policies.policy_posterior,
        check=_check_posterior,
    ),
    Equation(
        id="habits",
        number="B.7",
        title="Policies with habits",
        chapter=7,
        section="B.2.2",
        latex=r"""\begin{aligned}
\boldsymbol\pi_0&=\sigma(\q{prior}{\ln\mathbf E}-\q{expected_free_energy}{\mathbf G})\\
\q{policy}{\boldsymbol\pi}&=\sigma(\q{prior}{\ln\mathbf E}-\q{free_energy}{\mathbf F}
-\q{expected_free_energy}{\mathbf G})
\end{aligned}""",
        meaning=(
            "A habit is a prior over policies that takes no notice of their consequences. It wins "
            "whenever its log-odds exceed the difference in expected free energy."
        ),
        symbols=[Symbol(r"\mathbf E", "habits", "E"), PRIOR, POSTERIOR, G, F, SOFTMAX],
        needs=["policy-posterior", "efe-sum"],
        relation="reconstructed",
        note="The second line is B.9. Both are derived here from the free energy over policies.",
        implementation=policies.policy_posterior,
        check=_check_habits,
    ),
    Equation(
        id="precision",
        number="B.13",
        title="Precision as inverse temperature",
        chapter=7,
        section="B.2.4",
        latex=r"""\begin{aligned}
\q{policy}{\boldsymbol\pi_0}&=\sigma(-\q{precision}{\gamma}\,\mathbf G)\\
\q{likelihood}{\mathbf A^\zeta}&=\sigma(\q{precision}{\zeta}\ln\mathbf A),\qquad
\mathbf B^\omega=\sigma(\q{precision}{\omega}\ln\mathbf B)
\end{aligned}""",
        meaning=(
            "One number sharpens or flattens a distribution: raise each column to that power, and "
            "renormalise. An exact zero stays zero, so a low precision cannot make an impossible "
            "move possible."
        ),
        symbols=[
            GAMMA,
            Symbol(r"\zeta", "the precision of the likelihood: trust in the senses", "zeta"),
            Symbol(r"\omega", "the precision of transitions: trust in the dynamics", "omega"),
            Symbol(r"\mathbf A,\mathbf B", "the likelihood and transition matrices"),
            PRIOR,
            G,
            SOFTMAX,
        ],
        needs=["likelihood", "state-prior", "policy-prior"],
        relation="reconstructed",
        note="This gathers B.13 to B.15, with the softmax written to run down each column.",
        implementation=precision.temper,
        check=_check_precision,
    ),
    Equation(
        id="precision-update",
        number="B.20",
        title="Inferring the precision of policies",
        chapter=7,
        section="B.2.4",
        latex=r"""\dot{\boldsymbol\beta}=(\q{policy}{\boldsymbol\pi}-\q{prior}{\boldsymbol\pi_0})
^\top\q{expected_free_energy}{\mathbf G}+\beta-\boldsymbol\beta,\qquad
\q{precision}{\gamma}=1/\boldsymbol\beta""",
        meaning=(
            "Confidence rises when the evidence shifts belief towards the policies that already "
            "looked best, and falls when it shifts belief away from them. With no evidence on "
            "policies, $\\gamma$ stays at its prior."
        ),
        symbols=[
            GAMMA,
            Symbol(r"\beta", "the rate of the Gamma prior over precision", "prior_rate"),
            Symbol(r"\boldsymbol\beta", "the rate of its posterior"),
            PRIOR,
            POSTERIOR,
            G,
        ],
        needs=["precision", "habits"],
        relation="reconstructed",
        note=(
            "This is the line for $\\gamma$; the book has others for $\\zeta$ and $\\omega$. The "
            "engine solves for the resting point of the flow."
        ),
        implementation=precision.infer_precision,
        check=_check_precision_update,
    ),
    Equation(
        id="sophisticated",
        number="",
        title="Sophisticated inference",
        chapter=7,
        section="7.3",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{G(u,\mathbf s)}&=G_1(u,\mathbf s)
+\sum_o\q{prediction}{Q(o\mid u,\mathbf s)}\sum_{u'}\q{policy}{Q(u'\mid\mathbf s^{uo})}\,
G(u',\mathbf s^{uo})\\
\q{policy}{Q(u\mid\mathbf s)}&=\sigma\big(-\gamma\,G(u,\mathbf s)\big)
\end{aligned}""",
        meaning=(
            "Score a move by imagining each thing that might be seen next, the belief that it "
            "would leave, and what the agent would then do. Plans can branch on what is seen, and "
            "no information is counted twice."
        ),
        symbols=[
            Symbol(r"G(u,\mathbf s)", "the score of a move and all that follows it", "G"),
            Symbol(r"G_1", "the expected free energy of the next step alone", "step_G"),
            Symbol(r"\mathbf s^{uo}", "the belief after move $u$ and outcome $o$"),
            Symbol(r"\#\mathbf s", "the number of distinct beliefs searched", "nodes"),
            GAMMA,
            SOFTMAX,
        ],
        needs=["efe-matrix", "filtering"],
        relation="extension",
        note="The book has no equation for it. It follows Friston and colleagues (2021).",
        implementation=sophisticated.back_up,
        check=_check_recursion,
    ),
]
