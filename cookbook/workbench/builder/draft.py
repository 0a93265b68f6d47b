"""A model file being edited. It may be invalid for a while, and the engine says where."""

import operator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cookbook.engine.checks import ModelError
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import left_open, settings_from_dict
from cookbook.engine.plain import check_version
from cookbook.recipe.naming import policy_names
from cookbook.workbench import settings
from cookbook.workbench.builder import cells
from cookbook.workbench.builder.design import LETTERS, Design, Key, as_form, plain_table
from cookbook.workbench.files import Data
from cookbook.worlds import Scenario, World
from cookbook.worlds.scenario import VERSION

MAX_HABITS = 4096
STRUCTURAL = "rename", "relabel", "depend", "add", "remove"


@dataclass(frozen=True, eq=False)
class Draft:
    """Every edit returns a new draft, which shares the arrays that it left alone.

    Attributes:
        model: What the agent believes.
        world: The true matrices, or None while they follow the model's.
        extras: The world's changes, stopping states and map, where it has them.
        rest: The agent's settings, and the steps, trials and seed.
        typed: The column that was last typed in, and which of its rows.
        checked: The last world that was checked, and what from. Later drafts share it.
    """

    model: Design
    world: Design | None
    extras: Data
    rest: Data
    typed: tuple[Any, frozenset[int]] = (None, frozenset())
    checked: list[Any] = field(default_factory=list)

    @classmethod
    def read(cls, data: Data) -> "Draft":
        check_version(data, "scenario", VERSION)
        model, given = Design.read(data["model"]), dict(data["world"] or {})
        world = Design.read(given.pop("process")).process() if given else None
        if world and not settings.learns(data["model"]) and _same(world, model.process()):
            world = None
        extras = {name: value for name, value in given.items() if value and any(value)}
        return cls(model, world, extras, {k: data[k] for k in ("agent", "steps", "trials", "seed")})

    def write(self) -> Data:
        """The model file, with NumPy arrays in it."""
        process = self.world or (self.model.process() if self.extras else None)
        world = process and {"process": process.write(), **self.extras}
        factors, rest = self.model.factors, self.rest
        links = [x["depends_on"] for x in factors + self.model.modalities]
        if left_open([len(x["states"]) for x in factors], links, rest["agent"]):
            rest = rest | {"agent": rest["agent"] | {"inference": "exact"}}
        return {"version": VERSION, "model": self.model.write(), "world": world, **rest}

    @cached_property
    def problem(self) -> Data | None:
        """The engine's first objection, and the array and place that it is about."""
        side = "model"
        try:
            model, side = Model.from_dict(self.model.write()), "world"
            world = self._checked_world()
            world.require_fit(model)
            side = "settings"
            given: Data = self.rest | {"agent": settings_from_dict(self.rest["agent"])}
            Scenario(model, world, **given).start(record=False)
        except ValueError as error:
            found: Data = {
                "message": str(error),
                "side": side,
                "letter": "",
                "index": 0,
                "place": [],
            }
            if isinstance(error, ModelError) and error.array in LETTERS:
                found |= {"side": "world" if side == "world" else "model", "place": error.place}
                found |= {"letter": LETTERS[error.array], "index": error.index or 0}
            return found
        return None

    def _checked_world(self) -> World:
        """A world to check the rest against. Numbers that follow a valid model cannot spoil it."""
        basis = self.world, self.extras, self.model.factors, self.model.modalities
        if not (self.checked and all(map(operator.is_, self.checked[0], basis))):
            process = self.world or self.model.process()
            self.checked[:] = basis, World.from_dict({"process": process.write(), **self.extras})
        return self.checked[1]

    @cached_property
    def policies(self) -> list[str]:
        """The policies' names; none if there are too many for habits, or something is invalid."""
        try:
            model = Model.from_dict(self.model.with_table(("E", 0), None).write())
            given = settings_from_dict(self.rest["agent"] | {"learning": None})
            policies = Agent(model, **given).setup.policies
        except ValueError:
            return []
        return policy_names(model, policies) if policies.count <= MAX_HABITS else []

    def design(self, side: str) -> Design:
        return self.world if side == "world" and self.world else self.model

    def edited(self, op: str, **given: Any) -> "Draft":
        if op in STRUCTURAL:
            return self._restructured(op, given)
        if op == "setting":
            return replace(self, rest=settings.changed(self.rest, **given))
        if op == "world":
            return self._with_world(**given)
        side, key = given.pop("side"), (given.pop("letter"), given.pop("index"))
        design = self.design(side)
        draft = replace(self, typed=(None, frozenset()))
        if op == "write":
            column, row = (side, key, given["rest"], given["column"]), given["row"]
            earlier = self.typed[1] if self.typed[0] == column else frozenset()
            numbers = cells.block(given.pop("text"))
            table = cells.written(design.tables[key], numbers=numbers, earlier=earlier, **given)
            if numbers.size == 1:
                draft = replace(self, typed=(column, earlier | {row}))
        elif op == "fill":
            table = cells.filled(design.tables[key], **given)
        else:
            return draft._with_form(key, **given)
        design = design.with_table(key, table)
        return replace(draft, world=design) if side == "world" else replace(draft, model=design)

    def _with_form(self, key: Key, form: str) -> "Draft":
        """Hold an array another way. E and S can also be added, and removed with an empty form."""
        table = self.model.tables.get(key)
        if form and not table:
            if key[0] == "E" and not self.policies:
                raise ValueError(f"habits need a valid model with at most {MAX_HABITS:,} policies")
            table = (
                plain_table("E", [len(self.policies)]) if key[0] == "E" else self.model.plain(key)
            )
        model = self.model.with_table(key, as_form(table, form) if form and table else None)
        # There would be nothing to learn if the truth went on following the counts.
        world = self.world or (self.model.process() if form in ("a", "b", "d") else None)
        return replace(self, model=model, world=world)._tidied()

    def _tidied(self) -> "Draft":
        """Without learning settings, once there is nothing to learn."""
        if settings.learns(self.model.write()):
            return self
        agent = {name: value for name, value in self.rest["agent"].items() if name != "learning"}
        return replace(self, rest=self.rest | {"agent": agent})

    def _with_world(self, own: bool) -> "Draft":
        if own:
            return replace(self, world=self.model.process())
        kept = self.world is None or _alike(self.world, self.model)
        return replace(self, world=None, extras=self.extras if kept else {})

    def _restructured(self, op: str, given: Data) -> "Draft":
        """A world with the model's names follows it. Its extras last while their places do."""
        model, world, extras = getattr(self.model, op)(**given), self.world, self.extras
        if world is None or _alike(world, self.model):
            world = world and getattr(world, op)(**given).process()
            if _moved(self.model.factors, model.factors, "states"):
                extras = {}
            elif (
                _moved(self.model.modalities, model.modalities, "outcomes")
                or op == "depend"
                or (_moved(self.model.factors, model.factors, "actions"))
            ):
                extras = {name: value for name, value in extras.items() if name != "changes"}
        return Draft(model, world, extras, self.rest)._tidied()


def _moved(old: list[Data], new: list[Data], kind: str) -> bool:
    """Whether any value has come, gone or changed its place."""
    pairs = [(x[kind], y[kind]) for x, y in zip(old, new, strict=False)]
    return len(old) != len(new) or any(
        len(x) != len(y) or any(a != b and a in y for a, b in zip(x, y, strict=True))
        for x, y in pairs
    )


def _alike(one: Design, other: Design) -> bool:
    return (one.factors, one.modalities) == (other.factors, other.modalities)


def _same(one: Design, other: Design) -> bool:
    pairs = ((table.values, other.tables[key].values) for key, table in one.tables.items())
    return _alike(one, other) and all(np.array_equal(*pair) for pair in pairs)
