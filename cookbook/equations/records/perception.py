"""How a discrete agent takes in one observation."""

from itertools import product
from math import log, prod
from typing import Any

import numpy as np

from cookbook.engine.discrete import perception
from cookbook.equations.record import Equation, Symbol, agree, require

A = np.array([[0.9, 0.3], [0.1, 0.7]])


def _check_likelihood(log_likelihood: Any) -> None:
    """An outcome picks a row, as multiplying by its one-hot vector does."""
    agree(log_likelihood(np.log(A), 1), np.log(np.array([0, 1]) @ A))


def _check_soft(soft_log_likelihood: Any) -> None:
    """Against summing the outcome out of the joint of the outcome and a noisy report of it."""
    report = [0.7, 0.2]  # the chance of this report, given each outcome
    expected = [sum(report[o] * A[o, s] for o in range(2)) for s in range(2)]
    agree(soft_log_likelihood(np.log(A), np.log(report)), np.log(expected))


def _check_filtering(update: Any) -> None:
    """Three steps against a sum over all eight paths."""
    B, D, seen = np.array([[0.8, 0.4], [0.2, 0.6]]), np.array([0.2, 0.8]), [0, 1, 1]
    joint = np.zeros(2)
    for path in product(range(2), repeat=3):
        moves = D[path[0]] * B[path[1], path[0]] * B[path[2], path[1]]
        joint[path[2]] += moves * prod(A[o, s] for o, s in zip(seen, path, strict=True))
    prior, total = D, 0.0
    for o in seen:
        log_belief, surprise = update(np.log(prior), np.log(A[o]))
        prior, total = B @ np.exp(log_belief), total + surprise
    agree(np.exp(log_belief), joint / joint.sum())
    agree(total, -log(joint.sum()))
    # In a batch, an agent that sees something impossible keeps its prior.
    log_beliefs, surprises = update(np.log(D), np.array([np.log(A[0]), [-np.inf, -np.inf]]))
    agree(np.exp(log_beliefs), np.array([[3 / 7, 4 / 7], D]))
    agree(surprises, [-log(0.42), np.inf])
    agree(np.exp(update(np.log(D), np.full(2, -np.inf))[0]), D)


def _check_mean_field(mean_field: Any) -> None:
    """No pair of independent beliefs on a grid has a lower free energy."""
    priors, table = np.log([[0.6, 0.4], [0.3, 0.7]]), np.log([[0.2, 0.7], [0.9, 0.4]])

    def F(q: Any, r: Any) -> Any:
        costs = [(x * (np.log(x) - p)).sum(axis=-1) for x, p in zip((q, r), priors, strict=True)]
        return np.add.outer(*costs) - q @ table @ r.T

    found = np.exp(mean_field(list(priors), [((0, 1), table)]))
    grid = np.linspace([0.01, 0.99], [0.99, 0.01], 99)
    require(F(*found) <= F(grid, grid).min(), "the sweeps end at the least free energy")


OBSERVATION = Symbol(r"o_\tau", "the outcome seen in each modality", "observation")

EQUATIONS = [
    Equation(
        id="likelihood",
        number="4.5",
        title="The likelihood matrix",
        chapter=4,
        section="4.4.1",
        latex=r"""P(o_\tau\mid s_\tau)=\mathrm{Cat}(\q{likelihood}{\mathbf A}),\qquad
\q{likelihood}{\mathbf A_{ij}}=P(o_\tau=i\mid s_\tau=j)""",
        meaning=(
            "A column of $\\mathbf A$ says what one state would look like, and sums to 1. A row "
            "says how well each state explains one outcome, and need not."
        ),
        symbols=[
            Symbol(r"\mathbf A", "the likelihood, outcomes by states", "A"),
            OBSERVATION,
            Symbol(r"s_\tau", "the hidden state at step $\\tau$"),
            Symbol(r"\mathrm{Cat}", "a categorical distribution"),
        ],
        implementation=perception.log_likelihood,
        check=_check_likelihood,
    ),
    Equation(
        id="soft-evidence",
        number="",
        title="Uncertain observations",
        chapter=4,
        section="4.4.1",
        latex=r"""\q{likelihood}{P(\text{evidence}\mid s_\tau=j)}
=\sum_i\q{observation}{w_i}\,\q{likelihood}{\mathbf A_{ij}}""",
        meaning=(
            "The agent may be unsure which outcome it saw. Each outcome then gets a weight, "
            "and the likelihood is the weighted sum of their rows. If all the weight is on one "
            "outcome, this is that outcome's row. If the weights are equal, the belief stays put."
        ),
        symbols=[
            Symbol("w_i", "how well outcome $i$ would explain what was sensed"),
            Symbol(r"\mathbf A", "the likelihood, outcomes by states"),
            Symbol(r"s_\tau", "the hidden state at step $\\tau$"),
        ],
        needs=["likelihood"],
        relation="extension",
        note="This is exact. It is also called virtual evidence (Pearl, 1988).",
        implementation=perception.soft_log_likelihood,
        check=_check_soft,
    ),
    Equation(
        id="filtering",
        number="",
        title="Exact filtering",
        chapter=4,
        section="4.4.2",
        latex=r"""\begin{aligned}
\q{prior}{\bar{\mathbf s}_\tau}&=\mathbf B_u\,\mathbf s_{\tau-1},\qquad
\bar{\mathbf s}_0=\mathbf D\\
\q{posterior}{\mathbf s_\tau}&=\sigma\big(\ln\q{prior}{\bar{\mathbf s}_\tau}
+\q{likelihood}{(\ln\mathbf A)^\top o_\tau}\big)
\end{aligned}""",
        meaning=(
            "Predict with the action taken, then apply Bayes' rule. The result is the exact "
            "posterior over the present state given everything seen so far, so its free energy is "
            "the surprise."
        ),
        symbols=[
            Symbol(r"\bar{\mathbf s}_\tau", "the predicted belief, for each factor", "prior"),
            Symbol(r"\mathbf s_\tau", "the belief after the observation", "posterior"),
            OBSERVATION,
            Symbol(r"\mathbf A,\mathbf B_u,\mathbf D", "likelihood, transitions and first prior"),
            Symbol(r"\sigma", "softmax"),
            Symbol("F", "the surprise, where a whole sequence is filtered at once", "F"),
        ],
        needs=["bayes", "likelihood", "state-prior"],
        relation="extension",
        note="The book reaches beliefs by message passing (4.13), which approximates this.",
        implementation=perception.update,
        check=_check_filtering,
    ),
    Equation(
        id="factorised-perception",
        number="",
        title="Mean field over factors",
        chapter=7,
        section="7.3",
        latex=r"""\q{posterior}{\mathbf s^f_\tau}=\sigma\Big(\ln\q{prior}{\bar{\mathbf s}^f_\tau}
+\q{likelihood}{\mathbb E_{Q(s^{\setminus f})}[\ln P(o_\tau\mid s^1,\dots,s^n)]}\Big)""",
        meaning=(
            "When the joint state is too large, keep a belief about each factor and update "
            "them in turn, each against the others' current beliefs. Free energy never rises, but "
            "the result holds no correlations, and tends to be too sure."
        ),
        symbols=[
            Symbol(r"\mathbf s^f_\tau", "the belief about factor $f$", "posterior"),
            Symbol(r"\bar{\mathbf s}^f_\tau", "its prediction, before the observation", "prior"),
            Symbol(r"Q(s^{\setminus f})", "the beliefs about all the other factors"),
            OBSERVATION,
            Symbol(r"\sigma", "softmax"),
        ],
        needs=["vfe", "filtering"],
        relation="extension",
        note="The book factorises beliefs over time (4.12). This is the same step, over factors.",
        implementation=perception.mean_field,
        check=_check_mean_field,
    ),
]
