"""Expected free energy, in each of the forms that the book gives it."""

from itertools import accumulate, product
from math import log
from typing import Any

import numpy as np

from cookbook.engine.discrete import dirichlet, efe
from cookbook.equations.record import Equation, Symbol, agree

A = np.array([[0.9, 0.3], [0.1, 0.7]])
B = np.array([[[0.8, 0.3], [0.4, 0.1]], [[0.2, 0.7], [0.6, 0.9]]])
C, Q = np.array([0.75, 0.25]), np.array([0.2, 0.8])
PAIRS = list(product(range(2), range(2)))


def by_definition(q: Any) -> tuple[float, float, float, float]:
    """Risk, ambiguity, information gain and pragmatic value, as sums over outcomes and states."""
    predicted = [sum(A[o, s] * q[s] for s in range(2)) for o in range(2)]
    posterior = {(o, s): A[o, s] * q[s] / predicted[o] for o, s in PAIRS}
    return (
        sum(predicted[o] * log(predicted[o] / C[o]) for o in range(2)),
        -sum(q[s] * A[o, s] * log(A[o, s]) for o, s in PAIRS),
        sum(predicted[o] * posterior[o, s] * log(posterior[o, s] / q[s]) for o, s in PAIRS),
        sum(predicted[o] * log(C[o]) for o in range(2)),
    )


def _check_terms(expected_free_energy: Any) -> None:
    """Each of the four terms against its own definition, and the two sums against each other."""
    terms = expected_free_energy(A, np.log(C), Q)
    agree(terms[:4], by_definition(Q))
    agree(terms.risk + terms.ambiguity, -terms.information_gain - terms.pragmatic_value)
    # An outcome that cannot happen adds nothing, even if it is forbidden.
    padded = expected_free_energy([*A, [0, 0]], [*np.log(C), -np.inf], Q)
    agree(padded[:4], by_definition(Q))


def _check_step(expected_free_energy: Any) -> None:
    """Each action's score against the other split of G, summed by hand."""
    predicted = [B[..., u] @ Q for u in range(2)]
    terms = expected_free_energy(A, np.log(C), predicted)
    agree(terms.ambiguity + terms.risk, [-sum(by_definition(q)[2:]) for q in predicted])
    agree(terms.information_gain, [by_definition(q)[2] for q in predicted])
    agree(terms.pragmatic_value, [by_definition(q)[3] for q in predicted])


def _check_weights(total: Any) -> None:
    """The values, negated, come to risk plus ambiguity, under any weight that they share."""
    terms, expected = efe.Terms(*np.array(by_definition(Q))), sum(by_definition(Q)[:2])
    agree(total(terms), expected)
    agree(total(terms, {"information_gain": 3, "pragmatic_value": 3}), 3 * expected)
    agree(total(terms._replace(novelty=0.5, state_value=-2.0)), expected + 1.5)
    agree(total(terms, {"risk": 3, "ambiguity": 3}), 3 * expected)


def _check_information_gain(information_gain: Any) -> None:
    """Against the expected divergence of the posterior from the prior, which is line 3."""
    _, ambiguity, gain, _ = by_definition(Q)
    agree(information_gain(-sum(p * log(p) for p in A @ Q), ambiguity), gain)


def _check_with_novelty(total: Any) -> None:
    """A coin with counts (1, 1) and flat preferences: ln 2 of cost, less ln 2 - 1/2 of novelty."""
    terms = efe.expected_free_energy([[0.5], [0.5]], np.log([0.5, 0.5]), [1.0])
    terms = terms._replace(novelty=dirichlet.novelty([1, 1]))
    agree(total(terms), 0.5)
    agree(total(terms._replace(state_value=-0.25, information_gain=np.array(0.125))), 0.625)
    agree(total(terms, {"ambiguity": 2, "novelty": 2, "risk": 1}), 1.0)


def _check_sum(sum_over_steps: Any) -> None:
    """Against rolling each of the eight three-step policies forward on its own."""

    def scores(policy: tuple[int, ...]) -> list[float]:
        beliefs = accumulate(policy, lambda q, u: B[..., u] @ q, initial=Q)
        return [sum(by_definition(q)[:2]) for q in beliefs][1:]

    steps = [np.array([scores(p)[-1] for p in product(range(2), repeat=n)]) for n in (1, 2, 3)]
    agree(sum_over_steps(steps), [sum(scores(p)) for p in product(range(2), repeat=3)])


G = Symbol(r"G(\pi)", "the expected free energy of a policy; lower is better", "G")
POLICY = Symbol(r"\pi", "a policy: a sequence of actions")
PREFERENCE = Symbol(r"P(\tilde o\mid C)", "how much each run of outcomes is preferred")
STATES = Symbol(r"Q(\tilde s\mid\pi)", "the states that the policy is predicted to lead to")
OUTCOMES = Symbol(r"Q(\tilde o\mid\pi)", "the outcomes predicted from those states")
LIKELIHOOD = Symbol(r"P(\tilde o\mid\tilde s)", "the likelihood")
GAIN = Symbol(r"\mathcal I(\pi)", "information gain, also called salience", "information_gain")
MATRIX_SYMBOLS = [
    Symbol(r"\mathbf s_{\pi\tau}", "the belief about the state at step $\\tau$, under a policy"),
    Symbol(r"\mathbf o_{\pi\tau}", "the outcome predicted from that belief"),
    Symbol(r"\mathbf H", "the entropy of each column of the likelihood"),
    Symbol(r"\mathbf C_\tau", "the preferred distribution of outcomes at that step"),
]

EQUATIONS = [
    Equation(
        id="efe",
        number="2.6",
        title="Expected free energy",
        chapter=2,
        section="2.8",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{G(\pi)}
&=-\q{information_gain}{\underbrace{\mathbb E_{Q(\tilde y\mid\pi)}\big[
D_{KL}[Q(\tilde x\mid\tilde y,\pi)\Vert Q(\tilde x\mid\pi)]\big]}_{\text{information gain}}}\\
&\quad-\q{pragmatic_value}{\underbrace{
\mathbb E_{Q(\tilde y\mid\pi)}[\ln P(\tilde y\mid C)]}_{\text{pragmatic value}}}\\
&=\q{ambiguity}{\underbrace{
\mathbb E_{Q(\tilde x\mid\pi)}\big[H[P(\tilde y\mid\tilde x)]\big]}_{\text{ambiguity}}}
+\q{risk}{\underbrace{D_{KL}[Q(\tilde y\mid\pi)\Vert P(\tilde y\mid C)]}_{\text{risk}}}
\end{aligned}""",
        meaning=(
            "The score of a plan, before its observations exist. A good plan teaches the agent "
            "something and brings what it prefers; equally, it keeps predictions close to "
            "preferences and avoids places where the senses are noisy. The two splits share a "
            "total but no term: each pair differs by the entropy of the predicted outcomes."
        ),
        symbols=[
            G,
            POLICY,
            Symbol(r"\tilde x,\tilde y", "the future's hidden states and observations"),
            Symbol(
                r"\mathbb E[D_{KL}]",
                "information gain: how far the observations are expected to move the belief",
                "information_gain",
            ),
            Symbol(
                r"\mathbb E[\ln P(\tilde y\mid C)]",
                "pragmatic value: the expected log-preference",
                "pragmatic_value",
            ),
            Symbol(
                r"\mathbb E[H]",
                "ambiguity: the noise that would remain if the state were known",
                "ambiguity",
            ),
            Symbol(r"D_{KL}[Q\Vert P]", "risk: the gap from predictions to preferences", "risk"),
            Symbol(
                r"\mathbb E[\ln P(\tilde x\mid C)]",
                "the value of states, taken from $G$ only if a model has preferences over them",
                "state_value",
            ),
        ],
        needs=["kl", "entropy"],
        implementation=efe.expected_free_energy,
        check=_check_terms,
    ),
    Equation(
        id="efe-pomdp",
        number="4.9",
        title="Expected free energy of a discrete policy",
        chapter=4,
        section="4.4.1",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{G(\pi)}
&=-\q{information_gain}{\mathbb E_{\tilde Q}\big[
D_{KL}[Q(\tilde s\mid\tilde o,\pi)\Vert Q(\tilde s\mid\pi)]\big]}
-\q{pragmatic_value}{\mathbb E_{\tilde Q}[\ln P(\tilde o\mid C)]}\\
&=\q{ambiguity}{\mathbb E_{\tilde Q}\big[H[P(\tilde o\mid\tilde s)]\big]}
+\q{risk}{D_{KL}[Q(\tilde o\mid\pi)\Vert P(\tilde o\mid C)]}
\end{aligned}""",
        meaning=(
            "Expected free energy for a model with discrete states and outcomes. The agent rolls "
            "its belief forward under a policy, imagines outcomes through the likelihood, and "
            "scores them in either of two ways that always agree."
        ),
        symbols=[
            G,
            POLICY,
            Symbol(r"\tilde Q", "the predicted joint of states and outcomes"),
            STATES,
            OUTCOMES,
            LIKELIHOOD,
            PREFERENCE,
        ],
        needs=["efe", "likelihood", "state-prior"],
        implementation=efe.expected_free_energy,
        check=_check_terms,
    ),
    Equation(
        id="efe-matrix",
        number="4.10",
        title="Expected free energy in matrix form",
        chapter=4,
        section="4.4.1",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{\mathbf G_{\pi\tau}}
&=\q{ambiguity}{\mathbf H^\top\mathbf s_{\pi\tau}}
+\q{risk}{\mathbf o_{\pi\tau}^\top(\ln\mathbf o_{\pi\tau}-\ln\mathbf C_\tau)}\\
\q{prediction}{\mathbf o_{\pi\tau}}&=\mathbf A\mathbf s_{\pi\tau},\qquad
\mathbf H_j=-\sum_i\mathbf A_{ij}\ln\mathbf A_{ij}
\end{aligned}""",
        meaning=(
            "One future step's score, as vector products. The entropies $\\mathbf H$ do not depend "
            "on the belief, so an agent works them out once. It then makes one call for many "
            "beliefs and every action."
        ),
        symbols=[
            Symbol(r"\mathbf G_{\pi\tau}", "the expected free energy of one step", "G"),
            Symbol(r"\mathbf A", "the likelihood matrix"),
            *MATRIX_SYMBOLS,
        ],
        needs=["efe-pomdp", "likelihood"],
        implementation=efe.expected_free_energy,
        check=_check_step,
    ),
    Equation(
        id="efe-sum",
        number="B.30",
        title="Expected free energy summed over time",
        chapter=4,
        section="B.2.5",
        latex=r"""\q{expected_free_energy}{\mathbf G_\pi}=\sum_\tau\Big[
\q{ambiguity}{\mathbf H^\top\mathbf s_{\pi\tau}}
+\q{risk}{\mathbf o_{\pi\tau}^\top(\ln\mathbf o_{\pi\tau}-\ln\mathbf C_\tau)}\Big]""",
        meaning=(
            "A policy's score is the sum over its future steps, and over modalities. No step "
            "allows for what an earlier one will have revealed, so a policy that looks twice at "
            "one cue is credited twice with its information."
        ),
        symbols=[Symbol(r"\mathbf G_\pi", "the whole policy's score", "G"), *MATRIX_SYMBOLS],
        needs=["efe-matrix"],
        implementation=efe.sum_over_steps,
        check=_check_sum,
    ),
    Equation(
        id="epistemic-pragmatic",
        number="7.4",
        title="Epistemic and pragmatic value",
        chapter=7,
        section="7.3",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{G(\pi)}
&=\underbrace{\mathbb E_{Q(\tilde s\mid\pi)}\big[H[P(\tilde o\mid\tilde s)]\big]
-H[Q(\tilde o\mid\pi)]}_{-\q{information_gain}{\mathcal I(\pi)}}\\
&\quad-\q{pragmatic_value}{\mathbb E_{Q(\tilde o\mid\pi)}[\ln P(\tilde o\mid C)]}
\end{aligned}""",
        meaning=(
            "Exploring and exploiting are paid in one currency, nats, so nothing has to weigh one "
            "against the other. Sharper preferences favour the second term, and the first fades "
            "by itself as uncertainty is resolved."
        ),
        symbols=[G, GAIN, STATES, OUTCOMES, LIKELIHOOD, PREFERENCE],
        needs=["efe-pomdp", "information-gain"],
        implementation=efe.total,
        check=_check_weights,
    ),
    Equation(
        id="information-gain",
        number="7.8",
        title="Information gain, three ways",
        chapter=7,
        section="7.4",
        latex=r"""\begin{aligned}
\q{information_gain}{\mathcal I(\pi)}
&=\q{entropy}{H[Q(\tilde o\mid\pi)]}
-\q{ambiguity}{\mathbb E_{Q(\tilde s\mid\pi)}\big[H[P(\tilde o\mid\tilde s)]\big]}\\
&=D_{KL}[P(\tilde o\mid\tilde s)Q(\tilde s\mid\pi)\,\Vert\,
Q(\tilde o\mid\pi)Q(\tilde s\mid\pi)]\\
&=\mathbb E_{Q(\tilde o\mid\pi)}\big[
\q{bayesian_surprise}{D_{KL}[Q(\tilde s\mid\pi,\tilde o)\Vert Q(\tilde s\mid\pi)]}\big]
\end{aligned}""",
        meaning=(
            "A place is worth looking at when you cannot predict what you will see, and noise is "
            "not the reason. That is the mutual information between states and outcomes, and also "
            "the Bayesian surprise that you can expect."
        ),
        symbols=[GAIN, STATES, OUTCOMES, LIKELIHOOD, Symbol("H", "entropy")],
        needs=["bayesian-surprise", "entropy"],
        implementation=efe.information_gain,
        check=_check_information_gain,
    ),
    Equation(
        id="efe-novelty",
        number="7.11",
        title="Expected free energy with novelty",
        chapter=7,
        section="7.5",
        latex=r"""\begin{aligned}
\q{expected_free_energy}{G(\pi)}&=-\q{information_gain}{\mathcal I(\pi)}
-\q{novelty}{\mathbb E_{Q(\tilde o,\tilde s\mid\pi)}\big[
D_{KL}[Q(\theta\mid\tilde o,\tilde s)\Vert Q(\theta)]\big]}\\
&\quad-\q{pragmatic_value}{\mathbb E_{Q(\tilde o\mid\pi)}[\ln P(\tilde o\mid C)]}
\end{aligned}""",
        meaning=(
            "An agent that is unsure of its own model has a second thing to be curious about. "
            "Salience is what a policy would reveal about the state; novelty is what it would "
            "teach about the parameters."
        ),
        symbols=[
            G,
            GAIN,
            Symbol(r"\mathbb E[D_{KL}]", "novelty: what the parameters stand to gain", "novelty"),
            Symbol(r"Q(\theta)", "the belief about the model's parameters"),
            PREFERENCE,
        ],
        needs=["epistemic-pragmatic", "vfe-parameters"],
        implementation=efe.total,
        check=_check_with_novelty,
    ),
]
