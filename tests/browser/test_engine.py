"""The discrete engine on the page's 32-bit NumPy, which has no BLAS."""

import json

import numpy as np
from playwright.sync_api import expect

from tests.browser.test_code import add_to_run, button, coin  # noqa: F401

PROGRAM = """
import json
import numpy as np
from cookbook import Agent, Model, Soft, Sophisticated, WholeTrial
from cookbook.engine.trace import untraced
from cookbook.worlds import MAZES, Maze, Scenario, t_maze_model

maze, rat = Maze(MAZES["open room"]), t_maze_model(0.9)
scenarios = [
    Scenario(maze.model(slip=0.1, pull=1), maze.world(slip=0.1), {"depth": 4, "batch": 9}),
    Scenario(rat, None, {"depth": 10}, steps=2),
    Scenario(rat, None, {"depth": 4, "planner": Sophisticated(0.05, 0.05)}, steps=3),
    Scenario(rat, None, {"depth": 2, "planner": WholeTrial(True), "batch": 3}, steps=2),
    Scenario(rat.replace(a=rat.A, b=rat.B, d=rat.D), None, {"select": "sample"}, 2, 3),
    Scenario(rat, None, {"depth": 2, "inference": "mean-field"}, steps=3),
]
numbers = []
with untraced():
    for run in map(Scenario.run, scenarios):
        numbers += [*run.actions.flat, *run.free_energy.flat, *(x.G.mean() for x in run.plans)]
    large = Agent(Model(A=[np.stack([1 - np.eye(1100), np.eye(1100)])]))
    numbers += [np.trace(large.perceive(Soft([0.001, 1])).joint), *large.plan().G]
try:
    Agent(rat, depth=16)
except ValueError as error:
    print(json.dumps([str(error), np.array(numbers).tolist()]))
"""


def test_every_planner_and_the_limit_on_policies_match_the_terminal(coin, capsys):  # noqa: F811
    exec(PROGRAM, {})
    refusal, numbers = json.loads(capsys.readouterr().out)
    add_to_run(coin, f"exec({PROGRAM!r}, {{}})")
    button(coin, "Run code").click()
    output = coin.locator("[data-part=output]")
    expect(output).to_contain_text("4,294,967,296 policies")
    in_page = json.loads(output.text_content())
    assert in_page[0] == refusal
    np.testing.assert_allclose(in_page[1], numbers, rtol=0, atol=1e-9)
