import csv
import json
import re
from contextlib import ExitStack
from html.parser import HTMLParser
from pathlib import Path

import pytest

from cookbook.cli import fitting, main
from cookbook.fitting import reversal, simulate
from cookbook.fitting._running import jobs
from tests.cli.clusters import dask
from tests.engine.estimation.spm import SPM
from tests.fitting.results import assert_same

TWO = "--models=active-inference,rescorla-wagner"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fitting, "user_cache_path", lambda _: tmp_path / "cache")
    made, _ = simulate(reversal(), subjects=12, trials=40, groups="ab" * 6)
    (tmp_path / "t.csv").write_text(made.to_csv())
    return tmp_path / "t.csv"


@pytest.fixture
def fit(capsys):
    def run(*options, task="reversal", status=0):
        assert main(["fit", "t.csv", "--task", task, *options]) == status
        run.out, run.err = capsys.readouterr()
        return json.loads(run.out) if "--json" in options and not status else run.out

    return run


@pytest.fixture
def small_jobs(monkeypatch):
    """Two subjects each."""
    monkeypatch.setattr(jobs, "JOB_SIZE", 40)


def test_json_and_text(fit):
    found = fit("--json", "--audit=s02:3")
    first = found["models"]["active-inference"]["subjects"][0]
    assert (first["subject"], first["trials"]) == ("s01", 40)
    assert first["log_evidence"] < first["log_likelihood"] < 0
    assert list(first["parameters"]) == ["hazard", "precision", "repetition"]
    assert found["comparison"]["models"] == list(found["audit"][0]["models"])
    text = fit("--audit=s02:3", "--recover=2")
    assert found["verdict"]["headline"] in text
    assert "s02, trial 3: chose" in text and "Most often mistaken for" in text


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text, self.addresses = set(), "", []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for key, value in attributes if re.search("src|href", key)]

    def handle_data(self, data):
        self.text += data


def test_the_files_are_whole_and_names_stay_text(fit, table):
    names = {"s01": "=1+1", "s02": "<b>x", "s03": "</script><i>", ",a,": ",<u>a,", "left": "<s>l"}
    text = table.read_text() + "<q>none,b,1,,\n"
    for old, new in names.items():
        text = text.replace(old, new)
    table.write_text(text)
    found = fit(TWO, "--out=out", "--json", "--recover=3")
    assert found["comparison"]["subjects"][:2] == ["=1+1", "<b>x"]
    out = table.with_name("out")
    assert json.loads((out / "result.json").read_text()) == found
    for name in ("subjects", "parameters", "trials", "evidence"):
        rows = csv.DictReader((out / f"{name}.csv").read_text().splitlines())
        assert {"'=1+1", "<b>x"} <= {row["subject"] for row in rows}
    page = Page((out / "report.html").read_text(encoding="utf-8"))
    assert "svg" in page.tags and not page.tags & set("biusq") and not page.addresses
    for phrase in ("<q>none", "<u>a", "variational Laplace", "verified", "Recovering"):
        assert phrase in page.text
    assert "scaffolded" not in page.text

    fit("--models=chance", "--out=out")
    assert not (out / "recovery.csv").exists()


def test_out_replaces_nothing_but_an_earlier_fit(fit, table):
    table.with_name("trials.csv").write_text("mine")
    fit("--out=.", status=1)
    assert "would replace trials.csv" in fit.err
    assert table.with_name("trials.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--models=oracle", "no model 'oracle'"),
        ("--starts=0", "starts must be a whole number of at least 1"),
        ("--jobs=0", "--jobs must be 1 or more"),
        ("--recover=0", "recovery can simulate from 1"),
        ("--reliability=0.3", "reliability must be above 0.5"),
        ("--audit=nobody", "no subject is called 'nobody'"),
        ("--audit=s01:41", "trials 1 to 40"),
        ("--participants=absent.tsv", "absent.tsv"),
    ],
)
def test_an_error_is_a_sentence(fit, option, message):
    fit(option, status=1)
    assert message in fit.err and not fit.out


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "must define `task`"), ("\nx = y", "line 2: NameError"), ("x = (", "line 1")],
)
def test_a_broken_task_file_is_named(fit, table, source, message):
    table.with_name("mine.py").write_text(source)
    fit(task="mine.py", status=1)
    assert "mine.py" in fit.err and message in fit.err


def test_all_cores_give_the_same_result_with_a_task_of_ones_own(fit, table, small_jobs):
    table.with_name("mine.py").write_text(
        "from cookbook.fitting import reversal\n"
        "from cookbook.fitting.tasks.rivals import RescorlaWagner\n"
        "class Mine(RescorlaWagner): pass\n"
        "task = reversal().only(['active-inference']).adding(Mine(2))\n"
    )
    assert fit("--json", "--jobs=2", task="mine.py") == fit("--json", "--jobs=1", TWO)


def after_jobs(monkeypatch, count, event):
    """Make something happen when the command has received this many jobs."""

    def watching(mapper, _):
        def watched(work, each):
            for i, done in enumerate(mapper(work, each), 1):
                yield done
                if i == count:
                    event()

        return watched

    monkeypatch.setattr(fitting, "with_progress", watching)


def test_an_interrupted_fit_resumes(fit, table, small_jobs, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    whole = fit(TWO, "--json")
    with monkeypatch.context() as patch:
        after_jobs(patch, 5, interrupt)
        fit(TWO, status=130)
    kept = sorted(table.parent.glob("cache/*/*"))
    assert len(kept) == 5
    kept[0].write_text("[{")  # as if the power had failed

    assert fit(TWO, "--json", "--reliability=0.9") != whole
    assert "Resuming" not in fit.err
    fitted, estimate = [], jobs.estimate
    monkeypatch.setattr(jobs, "estimate", lambda *given: fitted.append(1) or estimate(*given))
    assert fit(TWO, "--json") == whole
    assert "Resuming: 8 of 24 fits" in fit.err
    assert len(fitted) == 2 * (12 - 4)
    assert not list(table.parent.glob("cache/*/*"))


def test_a_cluster_gives_the_same_result_even_if_a_worker_is_lost(fit, small_jobs, monkeypatch):
    from distributed import Client

    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    alone = fit("--json")
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port=0", "--scheduler-file=scheduler.json"))
        joining = "worker", "--scheduler-file=scheduler.json", "--nthreads=1", "--no-nanny"
        workers = [stack.enter_context(dask(*joining)) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file="scheduler.json", timeout=60))
        client.wait_for_workers(2, timeout=60)
        option = f"--scheduler={client.scheduler.address}"

        assert fit("--json", option) == alone
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        after_jobs(monkeypatch, 2, workers[0].kill)
        assert fit("--json", option) == alone
        assert len(client.nthreads()) == 1


def test_compare_agrees_with_spm(table, capsys):
    case = SPM["random_effects"][2]
    rows = [f"s{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(case["log_evidence"])]
    table.write_text("subject,x,y,z\n" + "".join(rows) + "late,-1,,-2\n")
    assert main(["compare", "t.csv", "--json"]) == 0
    out, err = capsys.readouterr()
    found = json.loads(out)
    assert found["models"] == ["x", "y", "z"] and "'late'" in err
    assert found["fixed_effects"]["posterior"][1] == pytest.approx(1)
    names = "alpha", "expected_frequency", "exceedance", "protected_exceedance", "omnibus_risk"
    assert_same([found["random_effects"][n] for n in names], [case[n] for n in names], 0.005)
    assert main(["compare", "t.csv"]) == 0
    assert "76%" in capsys.readouterr().out
