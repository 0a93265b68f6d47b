"""What Builder calls."""

import json
from dataclasses import replace
from typing import Any

from cookbook.engine.plain import plain
from cookbook.workbench import files, sharing
from cookbook.workbench.builder.draft import Draft
from cookbook.workbench.builder.view import view
from cookbook.workbench.files import Data
from cookbook.workbench.held import Held
from cookbook.workbench.studio import agree, model_summary

MAX_UNDO = 100
EXTRAS = {"changes": "scheduled changes", "stop": "stopping states", "layout": "map"}


class History:
    """Drafts in order, and which of them is the present one."""

    def __init__(self, draft: Draft, notice: str = "") -> None:
        self.drafts, self.at, self.notice = [draft], 0, notice

    @property
    def now(self) -> Draft:
        return self.drafts[self.at]

    def edit(self, op: str, **given: Any) -> None:
        if op in ("undo", "redo"):
            self.at = min(max(self.at + (1 if op == "redo" else -1), 0), len(self.drafts) - 1)
            return
        draft = self.now.edited(op, **given)
        if lost := [EXTRAS[name] for name in self.now.extras if name not in draft.extras]:
            self.notice = f"That no longer fits the world's {' or '.join(lost)}, now removed."
        if op == "form" and len(draft.world.tables) > len(self.now.world.tables):
            self.notice = (
                "The world keeps these probabilities, under World, for the agent to learn."
            )
        if op == "precision":
            self.notice = (
                f"“{draft.model.factors[-1]['name']}” is now a hidden factor. The world keeps the "
                "sense as it was: change that under World."
            )
        self.add(draft)

    def add(self, draft: Draft) -> None:
        self.drafts = [*self.drafts[: self.at + 1], draft][-MAX_UNDO - 1 :]
        self.at = len(self.drafts) - 1


_histories: Held[History] = Held()


def hold(key: str, parts: list[str], checkpoint: str) -> None:
    """A model's checkpoint holds the draft's notes."""
    batched = []

    def first_agent(item: Data) -> Any:
        if "per_agent" not in item:
            return item
        batched.append(item)
        return item["per_agent"][0]

    draft = Draft.read(json.loads(parts[0], object_hook=first_agent), json.loads(checkpoint))
    notice = "This model has an array for each of several agents. Builder edits the first agent's."
    _histories[key] = History(draft, notice * bool(batched))


def show(key: str, tab: str, corners: Data, edit: Data | None = None) -> Data:
    """Make an edit, if one is given. One that is refused changes nothing."""
    history = _histories[key]
    if edit:
        history.edit(**edit)
    notice, history.notice = history.notice, ""
    moves = {"undo": history.at > 0, "redo": history.at < len(history.drafts) - 1}
    return view(history.now, tab, corners) | moves | {"notice": notice}


def adopt(key: str, text: str, origin: Data, apply: bool) -> bool:
    """Whether a run of this model had the same settings and world, or now lends them to it."""
    history = _histories[key]
    ours, theirs = history.now, Draft.read(json.loads(text), {"typed in the world": {}})
    written = ours.write()
    same = agree(plain(written), plain(theirs.write()), 1e-9) or (
        not ours.problem and agree(files.scenario_of(plain(written)).to_dict(), json.loads(text), 0)
    )
    if apply and not same:
        if not agree(plain(ours.truth.write()), plain(theirs.truth.write()), 1e-9):
            ours = replace(ours, world=theirs.world)
        history.add(replace(ours, extras=theirs.extras, rest=theirs.rest, origin=origin))
        history.notice = "The model now has the settings and world of that run. Undo takes it back."
    return same or apply


def contents(key: str) -> Data:
    """The model file, valid or not, its notes, and a line for the list of models."""
    draft = _histories[key].now
    data = plain(draft.write())
    texts = {"text": files.dumps(data), "checkpoint": files.dumps(draft.notes())}
    return texts | {"summary": model_summary(data, valid=not draft.problem)}


def link(key: str, name: str) -> str:
    draft = _histories[key].now
    return sharing.packed({"name": name, "scenario": plain(draft.write()), "origin": draft.origin})


def module(key: str, name: str) -> str:
    from cookbook.workbench.builder.module import recipe_module

    return recipe_module(files.scenario_of(_histories[key].now.write()), name)
