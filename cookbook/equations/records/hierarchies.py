"""Boundaries and levels: Markov blankets, deep temporal models and hybrids."""

from typing import Any

import numpy as np

from cookbook.engine import blanket, hybrid
from cookbook.engine.discrete import perception
from cookbook.equations.record import Equation, Symbol, agree


def _check_blanket(mutual_information: Any) -> None:
    """A chain of three, then a ring, against -½ ln(1 - r²) for the (partial) correlation r."""
    chain = np.array([[2.0, -1, 0], [-1, 3, -1], [0, -1, 2]])
    agree(mutual_information(chain, [0], [2], [1]), 0.0)
    agree(mutual_information(chain, [0], [2]), -np.log(1 - (1 / 5) ** 2) / 2)
    ring = chain - 0.5 * np.fliplr(np.diag([1, 0, 1]))
    agree(mutual_information(ring, [0], [2], [1]), -np.log(1 - (1 / 4) ** 2) / 2)


def _check_hybrid_prior(mean_target: Any) -> None:
    """Against the mean of the mixture of Gaussians, by quadrature."""
    outcomes, targets, v = [0.2, 0.5, 0.3], [-1.0, 0.5, 2.0], np.linspace(-12, 12, 241)
    density = np.exp(-(np.subtract.outer(v, targets) ** 2) / 2) @ outcomes
    agree(mean_target(outcomes, np.transpose([targets])), [v @ density / density.sum()])


def _check_deep_temporal(soft_log_likelihood: Any) -> None:
    """Against the joint over a slow state, its outcome, and the fast state that is observed."""
    prior, A = np.array([0.3, 0.7]), np.array([[0.6, 0.1], [0.3, 0.2], [0.1, 0.7]])
    D, seen = np.array([[0.9, 0.5, 0.2], [0.1, 0.5, 0.8]]), np.array([0.8, 0.1])
    joint = np.einsum("s,ks,fk,f->skf", prior, A, D, seen)
    message = soft_log_likelihood(np.log(A), np.log(seen @ D))
    agree(prior * np.exp(message), joint.sum(axis=(1, 2)))


EQUATIONS = [
    Equation(
        id="markov-blanket",
        number="Box 3.1",
        title="Markov blanket",
        chapter=3,
        section="3.2",
        latex=r"\begin{aligned}p(\mu,x\mid b)&=p(\mu\mid b)\,p(x\mid b)\\"
        r"\iff\quad I(\mu;x\mid b)&=0\end{aligned}",
        meaning="Once the blanket is known, the inside holds no further news of the outside. The "
        "two may still be closely correlated, since both are tied to the blanket. Among Gaussian "
        r"variables the condition is that the precision matrix has zeros between $\mu$ and $x$.",
        symbols=[
            Symbol(r"\mu", "the internal states", "inside"),
            Symbol("x", "the external states", "outside"),
            Symbol("b", "the blanket: sensory and active states", "blanket"),
            Symbol(
                "I", r"the information that $\mu$ and $x$ share given $b$, in nats", "information"
            ),
        ],
        needs=["kl"],
        note="The book gives the first line. The second says the same as a number to compute.",
        implementation=blanket.mutual_information,
        check=_check_blanket,
    ),
    Equation(
        id="deep-temporal",
        number="",
        title="Messages between a slow level and a fast one",
        chapter=7,
        section="7.6",
        latex=r"\begin{aligned}\q{prediction}{\mathbf o}&=\mathbf A\,\q{prior}{\mathbf s^-}\\"
        r"\mathbf D&=\sum_k\q{prediction}{\mathbf o_k}\,\mathbf D_k,\quad"
        r"\ln\mathbf C=\sum_k\q{prediction}{\mathbf o_k}\ln\mathbf C_k\\"
        r"\q{posterior}{\mathbf s}&=\sigma\big(\ln\q{prior}{\mathbf s^-}"
        r"+\ln\mathbf A^\top e^{\q{evidence}{\mathbf L}}\big)\end{aligned}",
        meaning="One step of the slow level lasts a whole run of the fast one. The slow level's "
        "predicted outcome goes down, as the fast level's first prior and its preferences. When "
        "the run ends, its evidence for each outcome comes up, and stands in for an observation. "
        r"The function below computes that message, $\ln\mathbf A^\top e^{\mathbf L}$, and the "
        "slow level then takes an ordinary step of filtering with it.",
        symbols=[
            Symbol(r"\q{prior}{\mathbf s^-}", "the slow belief before the run", "prior"),
            Symbol(r"\mathbf A", "the slow likelihood, over outcomes $k$ that are never seen"),
            Symbol(r"\q{prediction}{\mathbf o}", "the predicted outcome", "outcomes"),
            Symbol(r"\mathbf D_k,\mathbf C_k", "the fast prior and preferences that $k$ sets"),
            Symbol(r"\mathbf D,\mathbf C", "those that the run uses"),
            Symbol(
                r"\q{evidence}{\mathbf L}",
                "for each $k$, the log probability of what the level below observed",
                "log_evidence",
            ),
            Symbol(r"\q{posterior}{\mathbf s}", "the slow belief after the run", "posterior"),
        ],
        needs=["likelihood", "state-prior", "filtering"],
        relation="reconstructed",
        note="The book describes this scheme in words and figures, with no numbered equation. We "
        "send up the evidence, and not the fast level's posterior, which already holds the slow "
        "level's prediction and would count it twice. Preferences set from above are our addition.",
        implementation=perception.soft_log_likelihood,
        check=_check_deep_temporal,
    ),
    Equation(
        id="hybrid-prior",
        number="8.8",
        title="From a discrete outcome to a continuous prior",
        chapter=8,
        section="8.5",
        latex=r"\begin{aligned}p(\tilde v\mid o_\tau=k)&=\mathcal N(\tilde\eta_k,\tilde\Pi_v)\\"
        r"\q{prior}{p(\tilde v)}&\approx\mathcal N(\q{prediction}{\tilde\eta},\tilde\Pi_v)\\"
        r"\q{prediction}{\tilde\eta}&=\sum_k\q{belief}{\mathbf o_{\tau k}}\,\tilde\eta_k"
        r"\end{aligned}",
        meaning="Each outcome of a discrete model names a point, such as a place to reach for. The "
        "continuous level takes the average of those points as the prior on its causes. Model "
        "reduction (B.40) then says how well each point would have done, and that evidence "
        "returns to the discrete level in place of an observed outcome.",
        symbols=[
            Symbol(r"\tilde v", "the top causes of the continuous level"),
            Symbol(r"\q{belief}{\mathbf o_{\tau k}}", "the probability of outcome $k$", "outcomes"),
            Symbol(r"\tilde\eta_k", "the target that outcome $k$ names", "targets"),
            Symbol(r"\q{prediction}{\tilde\eta}", "the prior mean that is sent down", "eta"),
            Symbol(r"\tilde\Pi_v", "the precision of the prior, the same for every target"),
        ],
        needs=["efe-matrix", "laplace-free-energy", "gaussian-reduction"],
        relation="reconstructed",
        note="The notation is ours. The true prior is a mixture of Gaussians. The approximation "
        "keeps its mean, and leaves out the spread between the targets.",
        implementation=hybrid.mean_target,
        check=_check_hybrid_prior,
    ),
]
