"""The built-in tasks, by name."""

from collections.abc import Callable
from typing import NamedTuple

from cookbook.fitting.tasks.bandit import bandit
from cookbook.fitting.tasks.reversal import RELIABILITY, reversal
from cookbook.fitting.tasks.task import Task


class Kind(NamedTuple):
    reverses: bool
    make: Callable[[int, bool, float | None], Task]  # from (options, hint, reliability)


TASKS = {
    "reversal": Kind(True, lambda _, hint, p: reversal(hint, RELIABILITY if p is None else p)),
    "bandit": Kind(False, lambda arms, hint, p: bandit(arms)),
}


def built_in(name: str) -> Kind:
    if name not in TASKS:
        raise ValueError(f"there is no task {name!r}; the built-in ones are {', '.join(TASKS)}")
    return TASKS[name]
