import re

import pytest

from cookbook.fitting import fit, read_study, recover, reversal, simulate
from cookbook.fitting.report import explorer
from cookbook.fitting.report.document import report
from cookbook.fitting.tasks.rivals import Chance

DRAWING = '<svg><clipPath id="clip1"/><g clip-path="url(#clip1)"/></svg>'


@pytest.mark.parametrize(
    "columns",
    [
        {"choice": "a", "outcome": "1"},
        {"subject": "xy", "group": "gh", "choice": "ab", "outcome": "01"},
        {"subject": "xxyy", "group": "gghh", "choice": ["a", "b", "", ""], "outcome": "1011"},
    ],
    ids=["one-trial", "one-each", "one-absent"],
)
@pytest.mark.parametrize("task", ["reversal", "bandit"])
def test_the_smallest_studies_get_a_report_with_no_nan(columns, task):
    result = fit(read_study(columns, task))
    words = re.sub(
        "<script.*?</script>", "", report(result, lambda _: "", recover(result, 2)), flags=re.S
    )
    assert "No clear winner" in words
    assert not re.search(r"\b(nan|inf)\b", words)


def test_drawings_keep_their_own_ids_and_the_report_admits_its_limits(monkeypatch):
    homemade = Chance(2)
    homemade.name, homemade.equations = "homemade", ("my-equation",)
    study, _ = simulate(reversal().adding(homemade), subjects=3, trials=20)
    monkeypatch.setattr(explorer, "MOST_NUMBERS", 170)
    text = report(fit(study, ["active-inference", "homemade"]), lambda _: DRAWING)
    ids = re.findall(r'<clipPath id="(.*?)"', text)
    assert len(set(ids)) == len(ids) > 1 and ids == re.findall(r"url\(#(.*?)\)", text)
    for phrase in ("Simulated data", "The first 2 subjects", "This was not tested", "scaffolded"):
        assert phrase in text
