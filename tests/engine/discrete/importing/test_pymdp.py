"""pymdp is large, so the tests that run it are in tests/benchmarks/check_pymdp.py."""

import pytest

from cookbook import Agent, Model


@pytest.mark.parametrize("importer", [Model.from_pymdp, Agent.from_pymdp])
def test_what_is_no_agent_is_refused(importer):
    with pytest.raises(ValueError, match="needs an Agent of pymdp"):
        importer({"A": [[1.0]]})
