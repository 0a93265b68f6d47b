"""Learning a discrete model by counting, and pruning it afterwards."""

from math import log
from typing import Any

import numpy as np

from cookbook.engine.discrete import dirichlet
from cookbook.equations.record import Equation, Symbol, agree

# A coin's bias, on a grid of midpoints: beliefs about it can be checked by plain integration.
BIAS = (np.arange(4000) + 0.5) / 4000


def _belief(heads: float, tails: float) -> Any:
    weights = BIAS ** (heads - 1) * (1 - BIAS) ** (tails - 1)
    return weights / weights.sum()


def _divergence(q: Any, p: Any) -> float:
    return q @ np.log(q / p)


def _check_divergence(divergence: Any) -> None:
    """Against integration over the coin's bias."""
    agree(divergence([7, 4], [2, 3]), _divergence(_belief(7, 4), _belief(2, 3)), 1e-6)
    agree(divergence([7, 0, 4], [2, 0, 3]), divergence([7, 4], [2, 3]))  # 0 is impossible


def _check_likelihood_counts(accumulate: Any) -> None:
    """Counts after a head in state 1 match Bayes' rule on the bias; state 0 learns nothing."""
    counts = accumulate([[2.0, 2.0], [3.0, 3.0]], dirichlet.coincidences(0, [0.0, 1.0], 2))
    posterior = _belief(2, 3) * BIAS / (_belief(2, 3) @ BIAS)
    agree(counts[0] / counts.sum(axis=0), [0.4, posterior @ BIAS], 1e-6)
    agree(dirichlet.expected_log(counts)[0, 1], posterior @ np.log(BIAS), 1e-6)


def _check_counts(accumulate: Any) -> None:
    """Laplace's rule of succession: from (1, 1), five heads make the next 6/7 likely."""
    counts = np.ones(2)
    for _ in range(5):
        counts = accumulate(counts, [1, 0])
    agree(counts / counts.sum(), [6 / 7, 1 / 7])


def _check_forgetting(forget: Any) -> None:
    """The same outcome again and again adds up as a geometric series."""
    prior = counts = np.array([1.0, 2.0])
    for _ in range(10):
        counts = forget(counts, prior, 0.2) + np.array([1, 0])
    agree(counts, [1 + (1 - 0.8**10) / 0.2, 2])


def _check_novelty(novelty_weights: Any) -> None:
    """Each weight is the divergence that one more count would cause, by integration."""
    expected = [_divergence(_belief(*after), _belief(3, 2)) for after in ((4, 2), (3, 3))]
    agree(novelty_weights([3, 2]), expected, 1e-6)
    # With many counts, the book's approximation is within one part in a hundred.
    agree(novelty_weights([300, 200], approximate=True) / novelty_weights([300, 200]), [1, 1], 0.01)


def _check_reduction(reduce_model: Any) -> None:
    """Against fitting the reduced model to the data afresh."""
    data, prior, reduced = BIAS**8 * (1 - BIAS) ** 2, _belief(1, 1), _belief(8, 2)
    found = reduce_model(prior * data / (prior @ data), prior, reduced)
    agree(found.log_evidence_ratio, log(reduced @ data) - log(prior @ data))
    agree(found.posterior, reduced * data / (reduced @ data))


def _check_count_reduction(reduce_counts: Any) -> None:
    """Against integrating the evidence for eight heads and two tails under each prior."""
    data, found = BIAS**8 * (1 - BIAS) ** 2, reduce_counts([10, 5], [2, 3], [8, 2])
    agree(found.log_evidence_ratio, log(_belief(8, 2) @ data / (_belief(2, 3) @ data)), 1e-6)
    agree(found.posterior, [16, 4])
    # A prior under which the coin has no tails cannot explain them.
    agree(reduce_counts([10, 5], [2, 3], [8, 0]).log_evidence_ratio, -np.inf)


WHICH = Symbol(r"\theta", "the array being learned", "array")
RATIO = Symbol("R", "the log evidence ratio; above 0, the reduced model is the better", "R")
DIGAMMA = Symbol(r"\psi", "the digamma function, the derivative of $\\ln\\Gamma$")
SIGN = (
    "The book's $\\Delta F$ changes sign between its uses, so this is written as a log evidence "
    "ratio, whose sign is unambiguous."
)

EQUATIONS = [
    Equation(
        id="vfe-parameters",
        number="7.9",
        title="Free energy with uncertain parameters",
        chapter=7,
        section="7.5",
        latex=r"""\begin{aligned}
\q{free_energy}{F}&=\mathbb E_{Q(\pi,\theta)}[F(\pi,\theta)]
+\q{complexity}{D_{KL}[Q(\theta)\Vert P(\theta)]}\\
&\quad+D_{KL}[Q(\pi)\Vert P(\pi)]
\end{aligned}""",
        meaning=(
            "Learning is inference about parameters, and it minimises the same quantity as "
            "perception. Moving the belief about them away from its prior is one more complexity "
            "cost, which better predictions must repay."
        ),
        symbols=[
            Symbol(r"F(\pi,\theta)", "the free energy of states, given a policy and parameters"),
            Symbol(r"\theta", "the parameters: the entries of $A$, $B$, $C$, $D$ and $E$"),
            Symbol(r"D_{KL}[Q(\theta)\Vert P(\theta)]", "the cost of learning", "complexity"),
            Symbol(r"Q(\pi),P(\pi)", "the posterior and prior over policies"),
        ],
        needs=["vfe-matrix", "kl"],
        implementation=dirichlet.divergence,
        check=_check_divergence,
    ),
    Equation(
        id="dirichlet-a",
        number="7.10",
        title="Learning the likelihood by counting",
        chapter=7,
        section="7.5",
        latex=r"""\begin{aligned}
\q{posterior}{\mathbf a}&=\q{prior}{a}
+\sum_\tau\q{observation}{o_\tau}\otimes\q{belief}{\mathbf s_\tau}\\
\mathbb E_Q[A_{ij}]&=\frac{\mathbf a_{ij}}{\mathbf a_{0j}},\qquad
\mathbb E_Q[\ln A_{ij}]=\psi(\mathbf a_{ij})-\psi(\mathbf a_{0j})
\end{aligned}""",
        meaning=(
            "Each observation adds one count to its row, shared among the states by how strongly "
            "each is believed. The larger a column's total already is, the less one count moves it."
        ),
        symbols=[
            WHICH,
            Symbol("a", "the counts before", "before"),
            Symbol(r"\mathbf a", "the counts after", "counts"),
            Symbol(r"o_\tau\otimes\mathbf s_\tau", "the outcome seen, times the belief", "seen"),
            Symbol(r"\mathbf a_{0j}", "the total of column $j$"),
            DIGAMMA,
        ],
        needs=["likelihood", "vfe-parameters"],
        relation="corrected",
        note=(
            "The book prints the outer product as state by outcome. With outcomes down the rows "
            "of $\\mathbf A$, the outcome must come first."
        ),
        implementation=dirichlet.accumulate,
        check=_check_likelihood_counts,
    ),
    Equation(
        id="dirichlet-updates",
        number="B.12",
        title="Learning transitions, preferences, first states and habits",
        chapter=7,
        section="B.2.3",
        latex=r"""\begin{aligned}
\q{posterior}{\mathbf b_u}&=\q{prior}{b_u}+\sum_{\tau:\,u_{\tau-1}=u}Q(s_\tau,s_{\tau-1})\\
\q{posterior}{\mathbf c}&=\q{prior}{c}+\sum_\tau\q{observation}{o_\tau}\\
\q{posterior}{\mathbf d}&=\q{prior}{d}+\q{belief}{\mathbf s_1},\qquad
\q{posterior}{\mathbf e}=\q{prior}{e}+\q{policy}{\boldsymbol\pi}
\end{aligned}""",
        meaning=(
            "Every array is learned alike: add the belief about what just happened. Transitions "
            "count pairs of states, preferences count the outcomes met, the first prior counts "
            "where the trial began, and habits count what the agent did."
        ),
        symbols=[
            WHICH,
            Symbol("b,c,d,e", "the counts before", "before"),
            Symbol(r"\mathbf b,\mathbf c,\mathbf d,\mathbf e", "the counts after", "counts"),
            Symbol(
                r"Q(s_\tau,s_{\tau-1}),o_\tau,\mathbf s_1,\boldsymbol\pi", "what is added", "seen"
            ),
            Symbol("u", "the action taken"),
        ],
        needs=["dirichlet-a"],
        relation="reconstructed",
        note=(
            "The book's beliefs are independent over time, so it adds "
            "$\\mathbf s_\\tau\\otimes\\mathbf s_{\\tau-1}$; the engine adds the exact "
            "posterior over the pair. Its $\\boldsymbol\\pi$ is conditioned on the action taken."
        ),
        implementation=dirichlet.accumulate,
        check=_check_counts,
    ),
    Equation(
        id="novelty",
        number="B.31",
        title="Novelty",
        chapter=7,
        section="B.2.5",
        latex=r"""\begin{aligned}
\mathbf W_{ij}&=\ln\frac{\mathbf a_{0j}}{\mathbf a_{ij}}+\psi(\mathbf a_{ij}+1)
-\psi(\mathbf a_{0j}+1)\approx\frac1{2\mathbf a_{ij}}-\frac1{2\mathbf a_{0j}}\\
\q{novelty}{\mathcal N(\pi)}&=\sum_{\tau,i,j}\mathbf W_{ij}\,\mathbf A_{ij}\,\mathbf s_{\pi\tau j}
\end{aligned}""",
        meaning=(
            "How much one more observation would teach about the model. It is large where counts "
            "are few and shrinks as they grow, even if the outcomes stay as random as ever."
        ),
        symbols=[
            Symbol(r"\mathcal N(\pi)", "each policy's novelty, which lowers $G$", "novelty"),
            Symbol(r"\mathbf W_{ij}", "what outcome $i$ in state $j$ would teach"),
            Symbol(r"\mathbf a_{ij},\mathbf a_{0j}", "a count, and the total of its column"),
            Symbol(r"\mathbf A,\mathbf s_{\pi\tau}", "the mean likelihood, and predicted states"),
            DIGAMMA,
        ],
        needs=["dirichlet-a", "efe-novelty"],
        relation="reconstructed",
        note=(
            "The book goes on with the approximation, and treats outcomes and states as "
            "independent (B.34). The engine does neither: below a count of 1 the approximation can "
            "exceed all that an outcome could teach."
        ),
        implementation=dirichlet.novelty_weights,
        check=_check_novelty,
    ),
    Equation(
        id="model-reduction",
        number="B.39",
        title="Bayesian model reduction",
        chapter=7,
        section="B.2.6",
        latex=r"""\begin{aligned}
\q{evidence}{R}&=\ln\mathbb E_{\q{posterior}{Q(\theta)}}
\left[\frac{\tilde P(\theta)}{\q{prior}{P(\theta)}}\right]\\
\ln\tilde Q(\theta)&=\ln\q{posterior}{Q(\theta)}+\ln\tilde P(\theta)
-\ln\q{prior}{P(\theta)}-\q{evidence}{R}
\end{aligned}""",
        meaning=(
            "Two models that differ only in their priors can be compared from the posterior of "
            "one, with no second look at the data."
        ),
        symbols=[
            RATIO,
            Symbol(r"P(\theta),Q(\theta)", "the full model's prior and posterior"),
            Symbol(r"\tilde P(\theta),\tilde Q(\theta)", "the reduced model's"),
        ],
        needs=["vfe"],
        relation="reconstructed",
        note=SIGN,
        implementation=dirichlet.reduce_model,
        check=_check_reduction,
    ),
    Equation(
        id="dirichlet-reduction",
        number="B.41",
        title="Model reduction for counts",
        chapter=7,
        section="B.2.6",
        latex=r"""\begin{aligned}
\tilde{\mathbf a}&=\q{posterior}{\mathbf a}+\tilde a-\q{prior}{a}\\
\q{evidence}{R}&=\ln\mathrm B(\q{prior}{a})-\ln\mathrm B(\tilde a)
+\ln\mathrm B(\tilde{\mathbf a})-\ln\mathrm B(\q{posterior}{\mathbf a})
\end{aligned}""",
        meaning=(
            "Move the counts that were gathered onto a simpler prior, and ask whether that prior "
            "would have predicted them better. If so, the model can be pruned with no new data."
        ),
        symbols=[
            RATIO,
            Symbol(r"a,\mathbf a", "the full model's prior and posterior counts"),
            Symbol(r"\tilde a,\tilde{\mathbf a}", "the reduced model's"),
            Symbol(r"\mathrm B", "the multivariate beta function"),
        ],
        needs=["model-reduction", "dirichlet-updates"],
        relation="reconstructed",
        note=SIGN,
        implementation=dirichlet.reduce_counts,
        check=_check_count_reduction,
    ),
    Equation(
        id="forgetting",
        number="",
        title="Forgetting",
        chapter=7,
        section="7.5",
        latex=r"""\q{posterior}{\mathbf a}\leftarrow\q{prior}{a}
+(1-w)\,(\mathbf a_\text{old}-\q{prior}{a})""",
        meaning=(
            "Before each new count, let a share $w$ of the old ones fade. The agent then remembers "
            "about $1/w$ observations, and can follow a world that changes."
        ),
        symbols=[
            WHICH,
            Symbol("a", "the prior counts, which never fade", "prior"),
            Symbol(r"\mathbf a_\text{old}", "the counts before", "before"),
            Symbol(r"\mathbf a", "the counts after", "counts"),
            Symbol("w", "the rate of forgetting, from 0 to 1", "forgetting"),
        ],
        needs=["dirichlet-updates"],
        relation="extension",
        note="In the book, counts only ever grow.",
        implementation=dirichlet.forget,
        check=_check_forgetting,
    ),
]
