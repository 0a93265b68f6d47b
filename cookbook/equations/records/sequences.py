"""Beliefs about sequences of states: the prior over them, their free energy, and three schemes."""

from itertools import product
from typing import Any

import numpy as np

from cookbook.engine.discrete import messages, perception, sequences
from cookbook.engine.discrete.chain import Chain, hidden_markov
from cookbook.engine.probability import Array, normalise, softmax
from cookbook.equations.record import Equation, Symbol, agree

D = np.array([0.3, 0.7])
B = np.array([[0.8, 0.4], [0.2, 0.6]])
SEEN = np.array([[0.9, 0.2], [0.1, 0.8], [0.5, 0.3]])
BELIEFS = np.array([[0.6, 0.4], [0.35, 0.65], [0.9, 0.1]])


def _paths(second: Array = B) -> Array:
    """P(the observations, s1, s2, s3) for each of the eight paths."""
    return np.einsum("i,i,ji,j,kj,k->ijk", D, SEEN[0], B, SEEN[1], second, SEEN[2])


def _free_energy_over_paths(beliefs: Array, second: Array = B) -> float:
    Q = np.einsum("i,j,k->ijk", *beliefs)
    return float((Q * np.log(Q / _paths(second))).sum())


def _logs() -> messages.Logs:
    return messages.floored_logs(hidden_markov(D, B, SEEN))


def _around(t: int) -> tuple[Array, messages.Neighbour, messages.Neighbour | None]:
    """What a step hears: its log likelihood, and its neighbours."""
    start = messages.Neighbour(np.ones(1), np.log(D)[:, None])
    row = [start, *(messages.Neighbour(belief, np.log(B)) for belief in BELIEFS)]
    return np.log(SEEN[t]), row[t], row[t + 2] if t < 2 else None


def _check_state_prior(predict: Any) -> None:
    """One step on by hand, and two against the sum over every path."""
    agree(predict(B, D), [0.8 * 0.3 + 0.4 * 0.7, 0.2 * 0.3 + 0.6 * 0.7])
    agree(predict(B, predict(B, D)), np.einsum("i,ji,kj->k", D, B, B))


def _check_mean_field(average: Any) -> None:
    """An average under the product of beliefs, path by path."""
    table, (a, b, c) = _paths(), BELIEFS
    paths = product(range(2), repeat=3)
    expected = sum(a[i] * b[j] * c[k] * table[i, j, k] for i, j, k in paths)
    agree(average(table, [a, b, c]), expected)
    agree(average(np.stack([table, 2 * table]), [a, b, c]), [expected, 2 * expected])
    agree(average(table, [a, b, c], but=1), np.einsum("ijk,i,k->j", table, a, c))


def _check_vfe_matrix(step_free_energies: Any) -> None:
    """With the first step's prior, the steps add up to 2.5 taken over whole paths."""
    other = np.array([[0.1, 0.7], [0.9, 0.3]])  # the second move is under another action
    chain = Chain([D], [np.dstack([B, other])], [np.log(SEEN)], np.array([[0], [1]]))
    total = step_free_energies([BELIEFS], messages.floored_logs(chain)).sum()
    agree(total - BELIEFS[0] @ np.log(D), _free_energy_over_paths(BELIEFS, other))


def _check_policy_free_energy(policy_free_energy: Any) -> None:
    """Against 2.5 taken over whole paths."""
    agree(policy_free_energy([BELIEFS], _logs()), _free_energy_over_paths(BELIEFS))


def _check_state_update(target: Any) -> None:
    """Each update lands where F, taken over whole paths, has no slope."""
    for t in range(3):
        beliefs, nudge = BELIEFS.copy(), np.outer(np.eye(3)[t], [1e-6, -1e-6])
        beliefs[t] = softmax(target(*_around(t)))
        rise = _free_energy_over_paths(beliefs + nudge) - _free_energy_over_paths(beliefs - nudge)
        agree(rise / 2e-6, 0.0, 1e-7)


def _check_marginal_messages(target: Any) -> None:
    """In probabilities: the likelihood times the geometric mean of two predictions."""
    past, future = [0.64, 0.36], [0.9 * 2 / 3 + 0.1 / 4, 0.9 / 3 + 0.1 * 3 / 4]
    middle, last = (softmax(target(*_around(t))) for t in (1, 2))
    agree(middle, normalise(SEEN[1] * np.sqrt(np.multiply(past, future))))
    agree(last, normalise(SEEN[2] * [0.54, 0.46]))


def _check_smoothing(look_back: Any) -> None:
    """Against the posterior over all eight paths."""
    filtered = sequences.filter_states(hidden_markov(D, B, SEEN)).log_joint
    posterior = _paths() / _paths().sum()
    for shift in 0, -1000:  # far too small for a float, outside logs
        smoothed, _ = look_back(filtered, np.log(SEEN) + shift, lambda _, x: np.log(np.exp(x) @ B))
        agree(np.exp(smoothed), [posterior.sum(axes) for axes in ((1, 2), (0, 2), (0, 1))])


def _s(step: str) -> str:
    return rf"\q{{belief}}{{\mathbf s_{{\pi{step}}}}}"


NOW, BEFORE, AFTER = _s(r"\tau"), _s(r",\tau-1"), _s(r",\tau+1")
SENSES = r"\q{likelihood}{(\ln\mathbf A)^\top o_\tau}"
STEP_TERM = rf"{NOW}^\top\big(\ln{NOW}-{SENSES}-(\ln\mathbf B_{{\pi\tau}}){BEFORE}\big)"

POLICY = Symbol(r"\pi", "a policy: a sequence of actions")
BELIEF = Symbol(NOW, r"the belief about step $\tau$ under that policy", "beliefs")
EVIDENCE = Symbol(SENSES, "the log likelihood of the outcome seen at that step; 0 if none was")
TRANSITION = Symbol(r"\mathbf B_{\pi\tau}", r"the transition into step $\tau$")
FIRST = Symbol(r"\q{prior}{\mathbf D}", "the prior over the first state")
LOG_BELIEF = Symbol(r"\mathbf v_{\pi\tau}", "the log of the belief, up to a constant")
OF_POLICY = Symbol(r"\q{free_energy}{\mathbf F_\pi}", "the policy's free energy, in nats", "F")

EQUATIONS = [
    Equation(
        id="state-prior",
        number="4.6",
        title="Prior over state sequences",
        chapter=4,
        section="4.4.1",
        latex=r"\begin{aligned}\q{prior}{P(\tilde s\mid\pi)}"
        r"&=P(s_1)\prod_\tau P(s_{\tau+1}\mid s_\tau,\pi)\\"
        r"P(s_1)&=\mathrm{Cat}(\q{prior}{\mathbf D})\\"
        r"P(s_{\tau+1}\mid s_\tau,\pi)&=\mathrm{Cat}(\mathbf B_{\pi,\tau+1})\end{aligned}",
        meaning=r"A path begins with a draw from $\mathbf D$, and each later state depends only on "
        "the one before it and the action between them. So a belief moves one step into the future "
        r"by one multiplication with $\mathbf B$. The book numbers this matrix by the step that it "
        "leaves here, and by the step that it enters in 4.11 and 4.13; this site always uses the "
        "step that it enters.",
        symbols=[Symbol(r"\tilde s", "a sequence of states"), POLICY, FIRST, TRANSITION],
        implementation=perception.predict,
        check=_check_state_prior,
    ),
    Equation(
        id="vfe-matrix",
        number="4.11",
        title="Free energy in matrix form",
        chapter=4,
        section="4.4.1",
        latex=r"\begin{aligned}\q{free_energy}{F}&=\boldsymbol\pi^\top\mathbf F,\qquad"
        r"\q{free_energy}{\mathbf F_\pi}=\sum_\tau\mathbf F_{\pi\tau}\\"
        r"\mathbf F_{\pi\tau}&=" + STEP_TERM + r"\end{aligned}",
        meaning="Equation 2.5, one time step at a time. A step costs little when its belief is "
        "open, fits the outcome seen, and follows from the belief before it. The first step has no "
        r"step before it: B.4 puts $\mathbf D$ there.",
        symbols=[
            Symbol(r"\boldsymbol\pi", "the probability of each policy"),
            OF_POLICY,
            BELIEF,
            EVIDENCE,
            TRANSITION,
        ],
        needs=["vfe", "likelihood", "state-prior", "mean-field"],
        implementation=messages.step_free_energies,
        check=_check_vfe_matrix,
    ),
    Equation(
        id="mean-field",
        number="4.12",
        title="Mean-field factorisation",
        chapter=4,
        section="4.4.1",
        latex=r"\q{belief}{Q(\tilde s\mid\pi)}=\prod_\tau\q{belief}{Q(s_\tau\mid\pi)}",
        meaning="Keep a separate belief about each step, and none about how the steps go together. "
        "For $n$ states over $T$ steps that is $nT$ numbers in place of $n^T$. The price is that "
        "the belief cannot say 'both or neither', so $F$ usually stays above the surprise. The "
        "same shortcut can separate the factors of one state.",
        symbols=[
            Symbol(r"\q{belief}{Q(\tilde s\mid\pi)}", "the belief about the whole sequence"),
            Symbol(r"\q{belief}{Q(s_\tau\mid\pi)}", "the belief about one step", "beliefs"),
            POLICY,
        ],
        implementation=messages.average,
        check=_check_mean_field,
    ),
    Equation(
        id="state-update",
        number="4.13",
        title="Variational message passing",
        chapter=4,
        section="4.4.2",
        latex=rf"\begin{{aligned}}{NOW}&=\sigma(\mathbf v_{{\pi\tau}})\\"
        rf"\dot{{\mathbf v}}_{{\pi\tau}}&={SENSES}+(\ln\mathbf B_{{\pi\tau}}){BEFORE}\\"
        rf"&\quad+(\ln\mathbf B_{{\pi,\tau+1}})^\top{AFTER}-\ln{NOW}\end{{aligned}}",
        meaning="Each step listens to three messages: from the senses, from the step before and "
        "from the step after. Its log belief moves until it equals their sum. The first step hears "
        r"$\ln\mathbf D$ from the past, and the last hears nothing from the future. Updating one "
        "step at a time never raises $F$. The result tends to be too sure of itself, and with a "
        "single step it is Bayes' rule.",
        symbols=[
            BELIEF,
            LOG_BELIEF,
            Symbol(r"\sigma", "softmax: exponentiate, then scale to sum to 1"),
            EVIDENCE,
            TRANSITION,
        ],
        needs=["vfe-matrix", "mean-field"],
        implementation=messages.variational_target,
        check=_check_state_update,
    ),
    Equation(
        id="policy-free-energy",
        number="B.4",
        title="Free energy of a policy",
        chapter=4,
        section="B.2.1",
        latex=r"\begin{aligned}\q{free_energy}{\mathbf F_\pi}&="
        rf"{_s('1')}^\top\big(\ln{_s('1')}-\q{{likelihood}}{{(\ln\mathbf A)^\top o_1}}"
        r"-\ln\q{prior}{\mathbf D}\big)\\&+\sum_{\tau\ge2}" + STEP_TERM + r"\end{aligned}",
        meaning="Equation 4.11 with its first step written out. It is never less than the surprise "
        "of the outcomes under that policy, so it scores how well a policy explains what has been "
        "seen so far.",
        symbols=[OF_POLICY, BELIEF, EVIDENCE, FIRST, TRANSITION],
        needs=["vfe-matrix"],
        relation="reconstructed",
        note="The outline is the appendix's. The subscripts and transposes are derived from 4.11.",
        implementation=messages.policy_free_energy,
        check=_check_policy_free_energy,
    ),
    Equation(
        id="marginal-message-passing",
        number="B.6",
        title="Marginal message passing",
        chapter=4,
        section="B.2.1",
        latex=rf"\begin{{aligned}}\dot{{\mathbf v}}_{{\pi\tau}}&={SENSES}"
        rf"+\tfrac12\ln(\mathbf B_{{\pi\tau}}{BEFORE})\\"
        rf"&\quad+\tfrac12\ln(\mathbf B^\dagger_{{\pi,\tau+1}}{AFTER})-\ln{NOW}\end{{aligned}}",
        meaning="An alternative to 4.13 that takes the log after averaging over the neighbouring "
        "belief, and gives past and future half a vote each. It keeps more doubt than 4.13, and "
        "often more than exact smoothing does. It does not descend the free energy of B.4.",
        symbols=[
            BELIEF,
            LOG_BELIEF,
            EVIDENCE,
            TRANSITION,
            Symbol(r"\mathbf B^\dagger", r"$\mathbf B^\top$ with its columns scaled to sum to 1"),
        ],
        needs=["state-update"],
        relation="reconstructed",
        note=r"The book leaves the two ends open. Here $\mathbf D$ is the first step's message "
        "from the past, and the last step gives its past a whole vote.",
        implementation=messages.marginal_target,
        check=_check_marginal_messages,
    ),
    Equation(
        id="smoothing",
        number="",
        title="Exact smoothing",
        chapter=7,
        section="7.2",
        latex=r"\begin{aligned}\q{posterior}{P(s_\tau\mid o_{1:T})}"
        r"&\propto\q{belief}{P(s_\tau\mid o_{1:\tau})}\,\beta_\tau(s_\tau)\\"
        r"\beta_\tau(s_\tau)&=\sum_{s_{\tau+1}}P(s_{\tau+1}\mid s_\tau)\,"
        r"\q{likelihood}{P(o_{\tau+1}\mid s_{\tau+1})}\,\beta_{\tau+1}(s_{\tau+1})\end{aligned}",
        meaning="Hindsight. Take the belief held at the time, and weigh each state by how well it "
        r"explains everything seen since. One pass forwards and one back, from $\beta_T=1$, give "
        "the exact posterior at every step: the answer that 4.13 and B.6 approximate.",
        symbols=[
            Symbol(r"\q{belief}{P(s_\tau\mid o_{1:\tau})}", "the belief at the time", "filtered"),
            Symbol(r"\q{posterior}{P(s_\tau\mid o_{1:T})}", "the belief in hindsight", "smoothed"),
            Symbol(r"\beta_\tau(s_\tau)", "the probability of the later outcomes, from that state"),
            Symbol(r"\q{surprise}{-\ln P(o_{1:T})}", "the surprise, which is also $F$", "F"),
        ],
        needs=["filtering", "state-prior"],
        relation="extension",
        note="The forward-backward algorithm. The book gives belief propagation only in general "
        "form, in box 4.1.",
        implementation=sequences.look_back,
        check=_check_smoothing,
    ),
]
