"""The engine's objections to a draft, under the model's own names."""

import re

from cookbook.engine.checks import ModelError
from cookbook.engine.showing import listed, typeset
from cookbook.workbench.builder.design import Design
from cookbook.workbench.builder.tables import LETTERS
from cookbook.workbench.files import Data

_SUBJECT = re.compile(r"^\w(?:\w*_C)?(?:\[[^\]]*\])* ")  # such as "A[0][:, 2] "
_FOR_PROGRAMS = {
    "give log-preferences as log_C": "to use negative numbers, give it as log-preferences",
    "extend them, or give the agent horizon=": "plan fewer steps ahead, or set the horizon to ",
}


def described(error: ValueError, side: str, design: Design, policies: list[str]) -> Data:
    """What is wrong and where. `side` is the part of the draft that the engine was reading."""
    message = str(error)
    for theirs, ours in _FOR_PROGRAMS.items():
        message = message.replace(theirs, ours)
    found: Data = {"message": message, "side": side, "letter": "", "index": 0, "place": []}
    if not (isinstance(error, ModelError) and error.array in LETTERS):
        return found
    key, side = (LETTERS[error.array], error.index or 0), "world" if side == "world" else "model"
    found |= {"side": side, "letter": key[0], "index": key[1], "place": error.place}
    if key not in design.tables or not _SUBJECT.match(message):
        return found
    subject = "the world's " * (side == "world") + design.title(key)
    pairs = zip(design.headings(key, policies), error.place, strict=False)
    where = [
        f"{axis['title']} “{axis['labels'][i]}”"
        for axis, i in pairs
        if i is not None and len(axis["labels"]) > 1
    ]
    if where:
        subject = f"In {subject}, the {'column' if None in error.place else 'cell'} for "
    sentence = f"{subject}{listed(where)} {typeset(_SUBJECT.sub('', message))}."
    return found | {"message": sentence[0].upper() + sentence[1:]}
