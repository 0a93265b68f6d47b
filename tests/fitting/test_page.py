import shlex

import pytest

from cookbook.fitting import page

FILES = [{"name": "my $(data).csv", "data": b"subject,key,outcome\n" + b"a,0,1\na,1,0\n" * 9}]


@pytest.mark.parametrize("kind", ["reversal", "hint", "bandit"])
def test_each_simulated_study_is_read_with_no_options(kind):
    made = page.example(kind)
    seen = page.inspect([made], {"task": made["task"]})
    assert (seen["counts"]["choices scored"], seen["notes"]) == (3840, ())
    assert ("Hint" in seen["reading"]) == (kind == "hint")


def test_a_problem_still_shows_the_columns_and_the_command_keeps_names_as_text():
    seen = page.inspect(FILES, {"task": "reversal", "missed": "-1", "wide": False})
    assert "no column 'choice'" in seen["problem"] and "key" in seen["columns"]
    words = ["cookbook", "fit", "my $(data).csv", "--task=reversal", "--missed=-1", "--out=results"]
    assert shlex.split(seen["command"]) == words


def test_a_folder_gives_its_tables_only():
    paths = ["d/README", "d/participants.tsv", "d/sub-1/beh/sub-1_events.tsv", "d/x.csv", "y.txt"]
    assert page.tables_among(paths) == [paths[1], paths[2], "y.txt"]


def test_a_fit_reports_progress_and_keeps_its_trace():
    told = []
    page.run(FILES, {"task": "reversal", "choice": "key"}, False, told.append)
    done = [each["done"] for each in told]
    assert done == sorted(done) and (done[0], done[-1]) == (0, 1)
    used = {(event.agent, event.equation_id) for event in page.trace().events}
    assert {("active inference", "laplace-evidence"), ("comparison", "random-effects")} <= used
