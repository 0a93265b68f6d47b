"""What Studio says of runs, alone and side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine.plain import plain
from cookbook.recipe.naming import move_name, value_tables
from cookbook.workbench import labs, settings
from cookbook.workbench.files import Data, interface
from cookbook.workbench.origin import shown_seed, world_name
from cookbook.workbench.runs import KeptRun, total


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary(run: KeptRun) -> Data:
    """A line for the list of runs."""
    data, about = run.data, _counted(len(run.events), "event")
    if recipe := data["recipe"]:
        held = sum(claim["holds"] for claim in recipe["claims"])
        about = f"{held} of {len(recipe['claims'])} claims hold, {about}"
    elif run.kind == "episode":
        about = f"{_counted(len(data['steps']), 'step')} in {world_name(run.scenario, run.origin)}"
        about += f", seed {shown_seed(run.scenario.seed, run.origin)}"
        about += "" if run.episode.done else ", unfinished"
    resumable = run.kind != "trace" and data["scenario"] is not None
    return {"kind": run.kind, "about": about, "resumable": resumable}


def model_summary(data: Data, valid: bool = True) -> Data:
    """A line for the list of models. Only a valid one can serve as another's world."""
    factors, modalities = data["model"]["factors"], data["model"]["modalities"]
    steered = data["model"].get("controls") or factors
    hidden, sensed = (", ".join(x["name"] for x in group) for group in (factors, modalities))
    sizes = [len(x["outcomes"]) for x in modalities], [len(x["actions"]) for x in steered]
    about = f"infers {hidden:.60} from {sensed:.60}" + ", unfinished" * (not valid)
    return {"kind": "model", "about": about, "interface": interface(*sizes) if valid else ""}


def _free_energies(run: KeptRun) -> list[float]:
    """At each step, averaged over the agents."""
    each = (step["agents"] for step in run.data["steps"])
    return [total(a["F"] for a in agents if a["active"]) / len(agents) for agents in each]


def facts(run: KeptRun) -> dict[str, Data]:
    """A run's settings and results, by section and name."""
    trace = {"Events": len(run.events), "Events not kept": run.data["trace"]["dropped"] or None}
    if recipe := run.data["recipe"]:
        about = {"Recipe": recipe["title"], "Code": "edited" if recipe["edited"] else "original"}
        claims = {c["text"]: "holds" if c["holds"] else "fails" for c in recipe["claims"]}
        given = about | recipe["dials"] | {"Seed": recipe["seed"]}
        single = dict(value_tables(recipe["values"], ())["facts"])
        return {"Settings": given, "Results": single, "Claims": claims, "Trace": trace}
    if run.kind == "trace":
        return {"Trace": trace}
    model, steps = run.scenario.model, run.data["steps"]
    world = f"{world_name(run.scenario, run.origin)} ({run.episode.world.process.id})"
    fields = settings.form(run.data["scenario"], run.origin)
    given = {"Model": model.id, "World": world} | {
        ": ".join(filter(None, (x.get("group"), x["label"]))): x["value"] or None
        for x in fields
        if x.get("telling", True)
    }
    first = [step["agents"][0] for step in steps]
    results: Data = {
        "Steps taken": len(steps),
        "Steps with a choice of yours": sum(bool(step["chosen"]) for step in steps) or None,
        "Free energy, summed": total(_free_energies(run)),
    }
    for m, (name, labels) in enumerate(
        zip(model.outcomes.names, model.outcomes.labels, strict=True)
    ):
        seen = [own["observation"][m] for own in first if own["observation"][m] is not None]
        counts = zip(*np.unique(seen, return_counts=True), strict=True)
        results[f"Seen: {name}"] = ", ".join(f"{labels[o]} × {n}" for o, n in counts)
        if unsure := sum(bool(own.get("soft") and own["soft"][m]) for own in first):
            results[f"Seen uncertainly: {name}"] = unsure
    moves: dict[str, list[str]] = {}
    for step, own in zip(steps, first, strict=True):
        if own["action"]:
            trial = moves.setdefault(f"Trial {step['trial'] + 1}", [])
            trial.append(move_name(model, own["action"]))
    batch = run.episode.agent.batch
    return {
        "Settings": given,
        "Results (outcomes of the first agent)" if batch else "Results": results,
        "Trace": trace,
        "Actions of the first agent" if batch else "Actions": {
            trial: " → ".join(names) for trial, names in moves.items()
        },
    }


def compare(runs: Sequence[KeptRun], names: Sequence[str]) -> Data:
    """Every fact of any run, with a column for each, and a plot of the episodes' free energy."""
    from cookbook.figures import Axis, Line, Plot
    from cookbook.figures.vega import vega_lite

    every, sections = [facts(run) for run in runs], []
    for title in dict.fromkeys(title for own in every for title in own):
        parts = [own.get(title, {}) for own in every]
        keys = dict.fromkeys(key for part in parts for key in part if part[key] is not None)
        rows = [(key, [part.get(key) for part in parts]) for key in keys]
        listed = [{"name": k, "values": v, "differs": v.count(v[0]) < len(v)} for k, v in rows]
        sections.append({"title": title, "rows": listed})
    series = [(i, F) for i, run in enumerate(runs) if (F := _free_energies(run))]
    lines = [
        Line(f"{i + 1}. {names[i]:.24}", np.arange(len(F)), F, i, dots=len(F) < 40)
        for i, F in series
    ]
    sums = "; ".join(f"{total(F):.2f} nats in run {i + 1}" for i, F in series)
    axes: Data = {"x": Axis("observation"), "y": Axis("free energy (nats)")}
    plots = [Plot("Free energy at each observation", f"It sums to {sums}.", **axes, layers=lines)]
    figures = [vega_lite(plot, themed=True) for plot in plots if lines]
    learners = [run.kind == "episode" and run.episode.agent.setup.learns for run in runs]
    learned = [
        labs.learned(run) if learns else [] for run, learns in zip(runs, learners, strict=True)
    ]
    return {"sections": plain(sections), "figures": figures, "learned": learned}


def agree(ours: Any, theirs: Any, tolerance: float) -> bool:
    """Whether two pieces of JSON data differ only in the last digits of their numbers."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        same = ours.keys() == theirs.keys()
        return same and all(agree(ours[key], theirs[key], tolerance) for key in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all(agree(*pair, tolerance) for pair in pairs)
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return abs(ours - theirs) <= tolerance * (1 + abs(theirs))
    return ours == theirs


def cooked_again(run: KeptRun, source: str) -> Any:
    """A recipe's module and outcome, if the code still gives the values that the run has kept."""
    from cookbook.recipe.page import compiled

    kept = run.data["recipe"]
    try:
        module = compiled(kept["recipe"], source)
        outcome = module.cook(kept["dials"], kept["seed"], traced=not run.sources)
    except ValueError:
        return None
    if outcome.trace:
        run.name_from(outcome)
    values = outcome.report(kept["recipe"])["values"]
    return (module, outcome) if agree(values, kept["values"], module.recipe.tolerance) else None


def recipe_results(run: KeptRun, source: str | None) -> Data:
    """A file holds no drawings, and no names for its arrays. Both come from the recipe's code."""
    from cookbook.recipe.page import view

    again = source and cooked_again(run, source)
    tables = value_tables(run.data["recipe"]["values"], again[1].labels if again else ())["tables"]
    return {"figures": view(*again)["figures"] if again else [], "tables": plain(tables)}
