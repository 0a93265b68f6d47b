"""The path through the engine stays short enough to read, and runs the book's functions."""

import ast
import pickle
import sys
from pathlib import Path

import pytest

import cookbook
from cookbook import Agent, Model, expected_free_energy
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry
from cookbook.worlds import MAZES, Maze, t_maze_model
from tests.engine.discrete.brute_force import close

PACKAGE = Path(cookbook.__file__).parent


def called_by(work):
    """The package's named functions that run."""
    found = set()

    def note(frame, event, _):
        code = frame.f_code
        if event == "call" and code.co_filename.startswith(str(PACKAGE)) and code.co_name[0] != "<":
            found.add(code)

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return found


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_reading_a_plan_takes_few_functions_in_few_files(depth):
    agent = Agent(t_maze_model(), depth)
    agent.perceive({"sight": 0})
    functions = called_by(agent.plan)
    assert len(functions) <= 20
    assert len({code.co_filename for code in functions}) <= 7


@pytest.mark.parametrize(
    "agent",
    [
        lambda: Agent(t_maze_model(), 2),
        lambda: Agent(t_maze_model().replace(a=t_maze_model().A), 2, batch=2),
        lambda: Agent(t_maze_model(), 2, inference="mean-field"),
        lambda: Agent(Maze(MAZES["four rooms"]).model(pull=1), 4),
    ],
    ids=["small", "learning batch", "mean field", "maze"],
)
def test_an_agent_runs_the_functions_on_the_equations_pages(agent):
    agent = agent()

    def step():
        agent.act()
        assert agent.plan().posterior.sum() > 0
        assert agent.perceive({0: None}).free_energy.sum() < 1e-9

    shown = "likelihood state-prior filtering vfe efe efe-matrix efe-sum information-gain habits"
    assert {registry()[id].implementation.__code__ for id in shown.split()} <= called_by(step)


def test_the_machinery_has_one_way_in():
    """Outside a private sub-package, only its `__init__` is imported."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and ".engine.discrete._" in (node.module or ""):
                folder, *inside = node.module.split(".")[3:]
                assert not inside or folder in path.parts, f"{path} imports {node.module}"


@pytest.mark.parametrize("batch", [None, 3])
def test_a_plan_with_no_choice_is_scored_only_when_it_is_looked_at(batch):
    def agent():
        return Agent(Model(a=[[[1], [3]]], C=[[0.9, 0.1]]), 2, batch=batch, select="sample")

    with recording():
        expected = agent().plan()
    late = agent()
    plan = late.plan()
    assert expected_free_energy.__code__ not in called_by(late.act)
    late.perceive([0])  # what is learned afterwards does not change the earlier plan
    plan = pickle.loads(pickle.dumps(plan))
    close(
        [plan.G, plan.novelty, plan.posterior], [expected.G, expected.novelty, expected.posterior]
    )
