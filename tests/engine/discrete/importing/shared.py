"""What the tests of the importers share."""

import json

from cookbook.workbench.studio import agree
from tests.engine.discrete.test_reference import CASES
from tests.workbench.making import Builder, finished

T_MAZE = next(case for case in CASES if case["name"] == "plan_tmaze_start")


def assert_builder_opens(scenario):
    """Builder finds no fault, and the file that it gives back runs the same."""
    builder = Builder(text=json.dumps(scenario.to_dict()))
    for tab in "names", "A", "B", "C", "D":
        assert builder.edit("undo", tab)["problem"] is None
    again, original = finished(builder.text), finished(json.dumps(scenario.to_dict()))
    assert agree(again["steps"], original["steps"], 1e-9)
