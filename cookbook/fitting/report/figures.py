"""The report's figures. Recipes draw some of the same ones."""

from collections.abc import Sequence

import numpy as np

from cookbook.engine.showing import best, number
from cookbook.figures import Axis, Band, Bars, Heatmap, Line, Plot, Points, Series
from cookbook.fitting.behaviour import Behaviour
from cookbook.fitting.candidate import Parameter
from cookbook.fitting.recovery import Recovered
from cookbook.fitting.results import Results, mean

MOST_POINTS = 200
UNSEEN = 5e-4  # shares that are this close look the same in a figure, so a caption calls them tied


def titles(result: Results) -> list[str]:
    return [model.candidate.title for model in result.models.values()]


def _room_for(result: Results) -> int:
    return max(260, 80 + 40 * len(result.models))


def frequencies(result: Results) -> Bars:
    """The estimated share of the population that uses each model."""
    shares = result.comparison.random_effects.expected_frequency
    commonest = best(titles(result), shares, within=UNSEEN)
    lead = (
        f"The commonest are {commonest}, each"
        if commonest.tied
        else f"The commonest is {commonest},"
    )
    return Bars(
        "Who uses which model",
        f"{lead} in an estimated {shares.max():.0%} of the population.",
        categories=titles(result),
        series=[Series("share of subjects", shares, "posterior")],
        axis=Axis("estimated share of subjects", (0, 1), percent=True),
        height=_room_for(result),
        horizontal=True,
    )


def predictions(result: Results) -> Bars | None:
    """How well each model predicts the held-out choices. None if none were held out."""
    scores = np.exp([mean(result.per_choice(name, held_out=True)) for name in result.models])
    if not np.isfinite(scores).all():
        return None
    return Bars(
        "Predicting unseen choices",
        "Each model is fitted to the first half. A typical choice of the second half gets the most "
        f"probability, {scores.max():.0%}, from {best(titles(result), scores, within=UNSEEN)}.",
        categories=titles(result),
        series=[Series("held out", scores, "evidence")],
        axis=Axis("probability of the choice made", (0, 1), percent=True),
        height=_room_for(result),
        horizontal=True,
    )


def real_and_simulated(result: Results, found: Behaviour, models: Sequence[str]) -> Bars:
    """The subjects' behaviour beside that of the named models. `found` is from `behaviour`."""
    arose = np.isfinite(found.real)
    gaps = np.nan_to_num(np.abs(found.simulated[models[0]] - found.real))
    widest = best([f"“{measure}”" for measure in found.measures], np.where(arose, gaps, -1))
    return Bars(
        "The subjects, and the models in their place",
        f"The widest miss by {result.models[models[0]].candidate.title} is on "
        f"{widest}: {100 * gaps.max():.0f} percentage points.",
        categories=np.array(found.measures)[arose].tolist(),
        series=[Series("subjects", found.real[arose], "truth")]
        + [
            Series(result.models[name].candidate.title, found.simulated[name][arose], k)
            for k, name in enumerate(models)
        ],
        axis=Axis("share of the occasions", (0, 1), percent=True),
        horizontal=True,
        height=110 + 52 * int(arose.sum()),
    )


def estimates(result: Results, name: str, parameter: Parameter) -> Plot:
    """Each group's subjects in order of their estimates, each with its interval."""
    model = result.models[name]
    values, (low, high) = model.parameters[parameter.name], model.intervals[parameter.name].T
    groups = np.array([subject.group or "estimate" for subject in result.study.subjects])
    order = np.lexsort((values, groups))
    known = np.isfinite(values)
    if not known.any():
        raise ValueError(f"{parameter.name} has no estimate for any subject")
    order = order[known[order]]
    ranks = np.linspace(0, len(order) - 1, min(len(order), MOST_POINTS)).round().astype(int)
    shown, x = order[ranks], ranks + 1
    edges = np.add.outer(x, [-0.5, 0.5]).ravel()
    members = {group: groups[shown] == group for group in dict.fromkeys(groups[shown].tolist())}
    medians = (
        f"{np.median(values[known & (groups == group)]):.3g}" + f" in {group}" * (len(members) > 1)
        for group in members
    )
    return Plot(
        f"Each subject's {parameter.name.replace('_', ' ')}",
        f"The median estimate is {' and '.join(medians)}.",
        x=Axis("subjects, in order of their estimate", (0, len(order) + 1)),
        y=Axis(parameter.name, log=parameter.scale == "log"),
        layers=[
            Band("90% interval", edges, low[shown].repeat(2), high[shown].repeat(2), "reference"),
            *(
                Points(group, x[own], values[shown][own], k, size=6 if len(x) > 40 else 9)
                for k, (group, own) in enumerate(members.items())
            ),
        ],
        height=260,
    )


def true_and_recovered(found: Recovered, parameter: Parameter) -> Plot:
    """Estimates against true values, for one entry of a recovery's `parameters`."""
    true, estimate = (parameter.value(x[:MOST_POINTS]) for x in (found.true, found.estimate))
    covered = found.covered[:MOST_POINTS]
    ends = [min(true.min(), estimate.min()), max(true.max(), estimate.max())]
    log = parameter.scale == "log"
    return Plot(
        f"Recovering {parameter.name}",
        f"The estimates correlate with the truth at {number(found.correlation, '.2f')}, and "
        f"{mean(found.covered):.0%} of the 90% intervals hold the true value.",
        x=Axis(f"true {parameter.name}", log=log),
        y=Axis("estimate", log=log),
        layers=[
            Line("perfect", ends, ends, "reference"),
            Points("interval holds it", true[covered], estimate[covered], "posterior", size=7),
            Points("misses", true[~covered], estimate[~covered], "error", size=7),
        ],
        height=270,
    )


def confusion(shares: np.ndarray, names: Sequence[str]) -> Heatmap:
    """How often each model is taken for each other, from a recovery's `confusion`."""
    right = np.diag(shares)
    hardest = best(names, right, lowest=True)
    verdict = f"The hardest to recognise {'are' if hardest.tied else 'is'} {hardest}."
    if len(hardest.names) == len(names):
        verdict = "Every model is recognised equally often."
    return Heatmap(
        "Telling the models apart",
        f"The model that made the choices has the most evidence for {right.mean():.0%} of "
        f"simulated subjects. {verdict}",
        values=shares,
        label="share of subjects",
        rows=[f"{k + 1}. {name}" for k, name in enumerate(names)],
        columns=[str(k + 1) for k in range(len(names))],
        row_title="simulated from",
        column_title="best evidence",
        colour="posterior",
        height=max(290, 110 + 42 * len(names)),
    )
