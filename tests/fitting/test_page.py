import shlex

import pytest

from cookbook.fitting import audit, bandit, fit, page, reversal, simulate
from cookbook.fitting.auditing import traces
from tests.fitting.tables.reading import SAMPLES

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


def test_a_header_is_found_whatever_its_columns_are_called():
    own = [{"name": "own.csv", "data": (SAMPLES / "own-names.csv").read_bytes()}]
    options = {"task": "reversal", "choice": "", "subject": ""}
    assert page.inspect(own, options)["columns"] == ["id", "arm", "trial", "key", "paid"]
    screens = [{"name": "s.csv", "data": b"screen,key\ncue,1\nchoice,2\ncue,3\nchoice,4\n"}]
    assert page.inspect(screens, options)["columns"] == ["screen", "key"]


def test_a_question_comes_with_answers_that_the_form_and_the_terminal_take():
    text = "phase,screen,choice,outcome\n" + "".join(
        f"{phase},fixation,,\n{phase},pick,l,1\n" for phase in ["practice"] + ["main"] * 3
    )
    files, options = [{"name": "t.csv", "data": text.encode()}], {"task": "reversal"}
    for _ in range(2):
        options |= page.inspect(files, options)["answers"][0]["options"]
    seen = page.inspect(files, options)
    assert seen["reading"]["Trials"] == "3 scored, 0 missed"
    assert "--rows=screen=pick --rows=phase=main" in seen["command"]


def test_a_folder_gives_its_tables_only():
    paths = ["d/README", "d/participants.tsv", "d/sub-1/beh/sub-1_events.tsv", "d/x.csv", "y.txt"]
    assert page.tables_among(paths) == [paths[1], paths[2], "y.txt"]


def test_a_fit_reports_progress_and_keeps_its_trace():
    told = []
    page.run("key", FILES, {"task": "reversal", "choice": "key"}, False, told.append)
    done = [each["done"] for each in told]
    assert done == sorted(done) and (done[0], done[-1]) == (0, 1)
    used = {(event.agent, event.equation_id) for event in page.trace().events}
    assert {("active inference", "laplace-evidence"), ("comparison", "random-effects")} <= used
    assert (page.holds("key"), page.holds("other")) == (True, False)


@pytest.mark.parametrize("kind", ["hint", "bandit"])
def test_each_trials_trace_has_the_reports_equations_and_the_audits_numbers(kind):
    task = reversal(hint=True) if kind == "hint" else bandit(3)
    result = fit(simulate(task, subjects=1, trials=12)[0], ["active-inference"])
    candidate = result.models["active-inference"].candidate
    every = traces(result, 0, "active-inference")
    trials = [{event.equation_id: event.values for event in each.events} for each in every]
    for used, row in zip(trials, audit(result, result.study.subjects[0].name), strict=True):
        own = row["models"]["active-inference"]
        assert set(used) == {*candidate.equations, "choice-likelihood"}
        assert used["habits"]["posterior"] == pytest.approx(own["action_posterior"])
        assert used["choice-likelihood"]["L"] == pytest.approx(own["log_likelihood"])
    if kind == "bandit":  # what one trial learns is what the next begins with
        learnt = [used["dirichlet-a"]["counts"] for used in trials[:-1]]
        assert learnt == [used["forgetting"]["before"] for used in trials[1:]]


def test_any_file_can_be_the_table_of_participants():
    people = {"name": "who.csv", "data": b"subject,group\na,x\n"}
    options = {"task": "reversal", "choice": "key", "participants": "who.csv"}
    seen = page.inspect([*FILES, people], options)
    assert seen["counts"]["subjects"] == 1 and "group" in seen["columns"]
    assert "--participants=who.csv" in seen["command"]
    assert "--participants" not in page.inspect(FILES, options)["command"]
