"""What Labs, Studio and Glass call. A run crosses as JSON text, which only Python reads."""

import importlib
import io
import math
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

from cookbook.workbench import files, labs, runs, settings, studio
from cookbook.workbench.files import Data, dumps
from cookbook.workbench.glass import Index
from cookbook.workbench.held import Held
from cookbook.workbench.runs import KeptRun
from cookbook.workbench.templates import TEMPLATES
from cookbook.worlds import World

SLICE_SECONDS = 0.15

_runs: Held[KeptRun] = Held()


def hold(key: str, parts: list[str], checkpoint: str) -> None:
    _runs[key] = KeptRun.joined(parts, checkpoint)


def _made(key: str, run: KeptRun) -> Data:
    _runs[key] = run
    return {"name": run.data["name"], "text": dumps(run.data), "summary": studio.summary(run)}


# Making a run


def from_file(key: str, text: str | bytes, name: str) -> Data:
    """A run file, or a model file as a run that has not begun."""
    return _made(key, KeptRun.read(files.parse(text), name))


def from_import(key: str, text: str | bytes, name: str) -> Data:
    """A run file as a run, and a model file as a model."""
    if files.is_run(data := files.parse(text)):
        return _made(key, KeptRun.read(data, name))
    data = files.scenario_of(data).to_dict()
    return {"name": name, "text": dumps(data), "summary": studio.model_summary(data)}


def from_recipe(key: str, **order: Any) -> Data:
    with redirect_stdout(io.StringIO()):
        return _made(key, runs.of_recipe(**order))


def from_trace(key: str, name: str, target: str, arguments: Data) -> Data:
    """The `Trace` that another page's function returns."""
    module, _, function = target.partition(":")
    run = KeptRun.new(name)
    run.keep(getattr(importlib.import_module(module), function)(**arguments))
    return _made(key, run)


# Model files


def template(name: str) -> str:
    return dumps(TEMPLATES[name].make().to_dict())


def recipe_model(slug: str, source: str, dials: Data, seed: Any) -> str:
    from cookbook.recipe.page import compiled

    with redirect_stdout(io.StringIO()):
        scenario = compiled(slug, source).cook(dials, seed).scenario
    if scenario is None:
        raise ValueError("this recipe puts no discrete agent in a world; Studio and Glass open it")
    return dumps(scenario.to_dict())


def run_model(key: str) -> str:
    return dumps(_runs[key].scenario.to_dict())


def with_setting(key: str, name: str, value: str) -> str:
    return dumps(settings.changed(_runs[key].data["scenario"], name, value))


def with_world(key: str, text: str | None) -> str:
    """The run's model in the world of another model file, or in its own matrices."""
    other = None if text is None else files.scenario_of(files.parse(text))
    world = other and (other.world or World(other.model))
    return dumps(_runs[key].scenario.replace(world=world).to_dict())


# Labs


def setup(key: str) -> Data:
    return labs.setup(_runs[key])


def moment(key: str, at: int | None, agent: int) -> Data:
    return labs.moment(_runs[key], at, agent)


def advance(
    key: str,
    steps: int | None,
    add_trial: bool = False,
    observation: Any = None,
    action: Any = None,
) -> Data:
    """Take some steps, or as many as fit in a moment. Returns what the page must append."""
    run = _runs[key]
    if add_trial:
        run.add_trial()
    count = math.inf if steps is None else steps
    added, problem = run.advance(count, SLICE_SECONDS, observation=observation, action=action)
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
        kept and {name: kept[name] for name in ("recipe", "dials", "seed")} for kept in recipes
    ]
    return studio.compare(chosen, names) | {"recipes": links}


def recipe_figures(key: str, source: str) -> list[Data]:
    with redirect_stdout(io.StringIO()):
        return studio.recipe_figures(_runs[key], source)


# Glass


@lru_cache(maxsize=1)
def _index_at(run: KeptRun, length: int) -> Index:
    return Index(run)


def _index(key: str) -> Index:
    run = _runs[key]
    return _index_at(run, len(run.events))


def overview(key: str) -> Data:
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
