"""The result in plain sentences, the same in the terminal and in the report."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cookbook.engine import showing
from cookbook.engine.showing import number
from cookbook.fitting.results import CREDIBLE, GroupDifference, Results, standard_error
from cookbook.fitting.tables.sheet import listed


class Verdict(NamedTuple):
    outcome: str  # for active inference: "wins", "loses", "tie", or "" where there is no contest
    headline: str
    reasons: list[str]
    best: str


def is_active(name: str) -> bool:
    return name.startswith("active-inference")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def chance(p: float) -> str:
    return "over 0.99" if p > 0.99 else "under 0.01" if p < 0.01 else f"{p:.2f}"


def verdict(result: Results) -> Verdict:
    """A win takes a protected exceedance of 0.95; for one subject, a posterior of 0.95."""
    names, subjects, fixed, random, _ = result.comparison
    title = {name: model.candidate.title for name, model in result.models.items()}
    if len(names) == 1:
        return Verdict("", f"Only {title[names[0]]} was fitted", [], names[0])
    alone = len(subjects) == 1
    support = fixed.posterior if alone else random.protected_exceedance
    best, summed = names[int(support.round(9).argmax())], names[int(fixed.posterior.argmax())]
    active = support[list(map(is_active, names))].sum()
    contest = len(set(map(is_active, names))) == 2
    outcome = "wins" if active >= CREDIBLE else "loses" if active <= 1 - CREDIBLE else "tie"
    clear = support.max() >= CREDIBLE
    if contest and outcome == "loses":
        headline = "Active inference loses" + (f" to {title[best]}" if clear else " to its rivals")
    elif clear:
        headline = f"{title[best]} wins"
    else:
        headline = "Active inference wins" if contest and outcome == "wins" else "No clear winner"

    about = "is this subject's model" if alone else "is the commonest model"
    reasons = [f"The probability that {title[best]} {about} is {chance(support.max())}."]
    second = names[int(np.argsort(-support.round(9), kind="stable")[1])]
    if not clear:
        reasons[0] += f" For {title[second]} it is {chance(support[names.index(second)])}."
    if summed != best:
        reasons.append(f"Evidence summed over subjects favours {title[summed]} instead.")
    if contest:
        reasons += _held_out(result, title)
    return Verdict(outcome if contest else "", capital(headline), reasons, best)


def _held_out(result: Results, title: dict[str, str]) -> Iterator[str]:
    """The best of each side, subject by subject. Within two standard errors is a tie."""
    scores = {name: result.per_choice(name, held_out=True) for name in result.models}
    if not all(len(score) > 1 and np.isfinite(score).all() for score in scores.values()):
        return
    ours, theirs = (
        max((name for name in scores if is_active(name) == side), key=lambda n: scores[n].mean())
        for side in (True, False)
    )
    gaps = scores[ours] - scores[theirs]
    gap, error = gaps.mean(), standard_error(gaps)
    how = "ties with" if abs(gap) <= 2 * error else "beats" if gap > 0 else "loses to"
    yield (
        f"On held-out choices, {title[ours]} {how} {title[theirs]}: "
        f"{gap:+z.3f} nats a choice, with a standard error of {error:.3f}."
    )


def featured(result: Results) -> list[str]:
    """The models whose parameters are worth reading: the best, and active inference."""
    names = dict.fromkeys([verdict(result).best, "active-inference"])
    return [n for n in names if n in result.models and result.models[n].candidate.parameters]


def group_findings(result: Results) -> Iterator[str]:
    """For each featured model, a sentence on which parameters differ between the groups."""
    for name in featured(result) if result.groups else ():
        title = result.models[name].candidate.title
        found = [g for g in result.groups if g.model == name and g.probability >= CREDIBLE]
        said = "; ".join(map(_difference, found))
        yield f"Under {title}, {said or 'no parameter credibly differs between the groups'}."


def _difference(row: GroupDifference) -> str:
    return (
        f"{row.parameter} is {'higher' if row.difference > 0 else 'lower'} in {row.group} than in "
        f"{row.reference} ({number(row.group_value)} against {number(row.reference_value)}; "
        f"probability {chance(row.probability)})"
    )


def cautions(result: Results) -> Iterator[str]:
    """Everything that a reader should know before trusting the numbers."""
    yield from result.study.notes
    by_reason: dict[str, list[str]] = {}
    for name, why in result.excluded.items():
        by_reason.setdefault(why, []).append(name)
    for why, who in by_reason.items():
        yield f"Left out of the comparison of models ({why}): {listed(who, len(who))}."
    names = np.array([subject.name for subject in result.study.subjects])
    for model in result.models.values():
        title = capital(model.candidate.title)
        if stuck := names[model.fitted & ~model.converged].tolist():
            yield (
                f"{title} did not converge for {listed(stuck)}. They stay in the comparison, "
                "with rough evidence; more --starts may help."
            )
        for parameter, idle in zip(model.parameters, model.no_effect.T, strict=True):
            if idle.any():
                whose = "any subject's choices"
                if idle.sum() < model.fitted.sum():
                    whose = f"the choices of {listed(names[idle].tolist(), 3)}"
                yield (
                    f"Under {model.candidate.title}, {parameter} has no effect on the likelihood "
                    f"of {whose}. It cannot be estimated for them, and is left blank."
                )
        if ridges := Counter(tuple(ridge) for ridge in model.ridges if ridge):
            ridge = ridges.most_common(1)[0][0]
            what = showing.listed(ridge if ridge[1:] else [*ridge, "the other parameters"])
            who = names[list(map(bool, model.ridges))].tolist()
            yield (
                f"{title} lies on a ridge for {len(who):,} of {len(names):,} subjects "
                f"({listed(who, 3)}): {'most often, ' * (len(ridges) > 1)}"
                f"{what} cannot be told apart."
            )
