"""What Labs, Studio and Glass call. A run crosses as JSON text, which only Python reads."""

import importlib
import io
import math
from collections.abc import Collection
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

from cookbook.workbench import files, labs, runs, settings, sharing, studio
from cookbook.workbench.builder.draft import Draft
from cookbook.workbench.builder.view import view
from cookbook.workbench.files import Data, dumps
from cookbook.workbench.glass import Index
from cookbook.workbench.held import Held
from cookbook.workbench.runs import KeptRun
from cookbook.workbench.templates import TEMPLATES
from cookbook.worlds import Scenario, World

SLICE_SECONDS = 0.15

_runs: Held[KeptRun] = Held()


def hold(key: str, parts: list[str], checkpoint: str) -> None:
    _runs[key] = KeptRun.joined(parts, checkpoint)


def _made(key: str, run: KeptRun) -> Data:
    _runs[key] = run
    return {"name": run.data["name"], "text": dumps(run.data), "summary": studio.summary(run)}


def _draft(data: Any) -> Draft | None:
    """The data as a draft, valid or not, if it has all that Builder itself would have written."""
    try:
        draft = Draft.read(data)
        for tab in (*"ABCDE", "world"):
            view(draft, tab, {})
        studio.model_summary(data)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        return None
    return draft


def _model(data: Any, name: str) -> Data:
    """A model for the store. A draft is kept as it is, and any other file gains its defaults."""
    draft = _draft(data)
    valid = not (draft and draft.problem)
    if valid:
        scenario = files.scenario_of(data)
        data = data if draft else scenario.to_dict()
    return {"name": name, "text": dumps(data), "summary": studio.model_summary(data, valid)}


# Making a run


def from_file(key: str, text: str | bytes, name: str, origin: Data | None = None) -> Data:
    """A run file, or a model file as a run that has not begun."""
    data = files.parse(text)
    try:
        return _made(key, KeptRun.read(data, name, origin))
    except ValueError:
        if (draft := _draft(data)) and draft.problem:
            problem = draft.problem["message"]
            raise ValueError(f"“{name}” needs finishing in Builder. {problem}") from None
        raise


def from_import(key: str, text: str | bytes, name: str) -> Data:
    """A run file as a run, and a model file as a model."""
    if files.is_run(data := files.parse(text)):
        return _made(key, KeptRun.read(data, name))
    return _model(data, name)


def from_link(key: str, text: str) -> Data:
    """The model that a link holds, or its run, taken again step by step."""
    data = sharing.unpacked(text)
    if "steps" not in data:
        noted = dumps({"origin": data["origin"]})
        return _model(data["scenario"], data["name"]) | {"checkpoint": noted}
    run = KeptRun.new(data["name"], files.scenario_of(data["scenario"]), origin=data["origin"])
    for chosen in data["steps"]:
        run.step(**chosen)
    run.advance(0)
    return _made(key, run)


def from_recipe(key: str, **order: Any) -> Data:
    with redirect_stdout(io.StringIO()):
        return _made(key, runs.of_recipe(**order))


def from_trace(key: str, name: str, target: str, arguments: Data) -> Data:
    """What another page's function returns.

    That is a `Trace`, or a list of one for each trial. It may come paired with a `Scenario`, whose
    model then names the numbers.
    """
    module, _, function = target.partition(":")
    found = getattr(importlib.import_module(module), function)(**arguments)
    traces, scenario = found if isinstance(found, tuple) else (found, None)
    run = KeptRun.new(name, scenario)
    if isinstance(traces, list):
        for trial, trace in enumerate(traces):
            run.keep(trace, trial=trial)
    else:
        run.keep(traces)
    return _made(key, run)


# Model files, each with where its seed and world came from


def _file(scenario: Scenario, origin: Data) -> Data:
    return {"text": dumps(scenario.to_dict()), "origin": origin}


def template(name: str) -> str:
    return dumps(TEMPLATES[name].make().to_dict())


def recipe_model(slug: str, source: str, dials: Data, seed: Any) -> Data:
    from cookbook.recipe.page import compiled

    with redirect_stdout(io.StringIO()):
        module = compiled(slug, source)
        outcome = module.cook(runs.own_dials(module, dials), seed)
    if outcome.scenario is None:
        raise ValueError("this recipe puts no discrete agent in a world; Studio and Glass open it")
    return _file(outcome.scenario, {"card": {"seed": outcome.seed, "drawn": outcome.scenario.seed}})


def run_model(key: str) -> Data:
    return _file(_runs[key].scenario, _runs[key].origin)


def with_setting(key: str, name: str, value: str) -> Data:
    run = _runs[key]
    data = settings.changed(run.data["scenario"], name, value, run.origin)
    return _file(files.scenario_of(data), run.origin)


def with_world(key: str, text: str | None, name: str = "") -> Data:
    """The run's model in the world of another model file, or in its own matrices."""
    run, other = _runs[key], None if text is None else files.scenario_of(files.parse(text))
    world = other and (other.world or World(other.model))
    chosen = {"world": {"name": name, "id": world.process.id}} if world else {}
    return _file(run.scenario.replace(world=world), run.origin | chosen)


def link(key: str, name: str) -> Data | None:
    """The query and the fragment of a link that opens this run in any browser, if there is one."""
    run = _runs[key]
    if recipe := run.data["recipe"]:
        query = {"recipe": recipe["recipe"], **recipe["dials"], "seed": recipe["seed"]}
        return None if recipe["edited"] else {"query": query, "shared": ""}
    if run.kind == "trace":
        return None
    held = {"scenario": run.data["scenario"], "origin": run.origin, "steps": run.choices}
    return {"query": {}, "shared": sharing.packed({"name": name} | held)}


# Labs


def setup(key: str) -> Data:
    return labs.setup(_runs[key])


def moment(key: str, at: int | None, agent: int) -> Data:
    return labs.moment(_runs[key], at, agent)


def learned(key: str, agent: int, opened: Collection[str] = ()) -> list[Data]:
    return labs.learned(_runs[key], agent, opened)


def _weights(outcome: Any) -> Any:
    """Uncertain evidence comes as a typed weight for each outcome. An empty one is 0."""
    if not isinstance(outcome, list):
        return outcome
    return [settings.number(text) if text.strip() else 0.0 for text in outcome]


def advance(
    key: str,
    steps: int | None,
    add_trial: bool = False,
    observation: Any = None,
    action: Any = None,
) -> Data:
    """Take some steps, or as many as fit in a moment. Returns what the page must append."""
    run = _runs[key]
    observation = observation and list(map(_weights, observation))
    if add_trial:
        run.add_trial()
    count = math.inf if steps is None else steps
    added, problem = run.advance(count, SLICE_SECONDS, observation=observation, action=action)
    if "impossible" in problem and observation is None:
        problem += f". {labs.advice(run).removesuffix('.')}"
    return {
        "part": dumps(added) if added["steps"] or add_trial else None,
        "checkpoint": dumps(run.data["checkpoint"]),
        "summary": studio.summary(run),
        "problem": problem,
    }


# Studio


def export(key: str, name: str) -> str:
    return dumps(_runs[key].data | {"name": name}) + "\n"


def compare(keys: list[str], names: list[str]) -> Data:
    chosen = [_runs[key] for key in keys]
    recipes = [run.data["recipe"] for run in chosen]
    links = [
        kept and {name: kept[name] for name in ("recipe", "edited", "dials", "seed")}
        for kept in recipes
    ]
    return studio.compare(chosen, names) | {"recipes": links}


def recipe_results(key: str, source: str | None) -> Data:
    with redirect_stdout(io.StringIO()):
        return studio.recipe_results(_runs[key], source)


# Glass


@lru_cache(maxsize=1)
def _index_at(run: KeptRun, length: int) -> Index:
    return Index(run)


def _index(key: str) -> Index:
    run = _runs[key]
    return _index_at(run, len(run.events))


def nameless(key: str) -> Data | None:
    """The recipe whose code could name this run's numbers, if they have no names yet."""
    run, recipe = _runs[key], _runs[key].data["recipe"]
    return {k: recipe[k] for k in ("recipe", "edited")} if recipe and not run.sources else None


def overview(key: str, source: str | None = None) -> Data:
    if source:
        with redirect_stdout(io.StringIO()):
            studio.cooked_again(_runs[key], source)
        _index_at.cache_clear()
    return _index(key).overview()


def events(key: str, filters: dict[str, str], first: int, count: int) -> Data:
    """A window on the events that pass the filters, and how their F divides."""
    index = _index(key)
    chosen, slices = index.filtered(filters)
    return slices | {"first": first, "rows": index.rows(chosen[first : first + count])}


def event(key: str, filters: dict[str, str], place: int) -> Data | None:
    index = _index(key)
    chosen, _ = index.filtered(filters)
    return index.opened(int(chosen[place])) if place < len(chosen) else None


def lines(key: str, filters: dict[str, str]) -> str:
    index = _index(key)
    return index.lines(index.filtered(filters)[0])
