"""Fitting as whole processes, beside SciPy and pymdp; how it scales; and in the page.

    python -m tests.benchmarks.bench_fitting [PYTHON]

PYTHON is an interpreter that has pymdp, if this one does not.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cookbook.engine.estimation.laplace import starting_points
from cookbook.fitting import reversal, simulate
from tests.benchmarks.fitting_entrants import cost, read
from tests.fitting.public_data import GUIDE

TASK = reversal()


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    output: object


def process(*command):
    began = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[:4]} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(
        time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes, json.loads(output)
    )


def entrant(name, table, starts, python=sys.executable):
    points = json.dumps(starting_points(TASK.candidates[0].prior, starts).tolist())
    return process(python, "-m", "tests.benchmarks.fitting_entrants", name, table, points)


def write_study(path, subjects, trials):
    path.write_text(simulate(TASK, subjects=subjects, trials=trials)[0].to_csv())


def table_of(folder, subjects, trials):
    """Simulated elsewhere, since a child's peak memory starts from its parent's."""
    path = Path(folder) / f"{subjects}x{trials}.csv"
    with ProcessPoolExecutor(1) as elsewhere:
        elsewhere.submit(write_study, path, subjects, trials).result()
    return path


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def met(condition):
    return "yes" if condition else "NO"


def race(table, peer_python):
    print("100 subjects x 200 trials, from CSV to each subject's mode. Best of up to three runs.\n")
    row("Starts", "Fitted by", "Seconds", "Times slower", "Its best lead, nats", "2x, as good")
    row(*["---"] * 6)
    subjects = read(table)
    for starts in (1, 3):
        rounds = [
            [entrant(name, table, starts) for name in ("cookbook", "scipy")] for _ in range(3)
        ]
        ours, scipy = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
        row(str(starts), "cookbook, in Python", f"{ours.seconds:.2f}", "1", "", "")
        options = ["--task=reversal", "--models=active-inference", f"--starts={starts}", "--json"]
        seconds = min(
            process(sys.executable, "-m", "cookbook", "fit", table, *options).seconds
            for _ in range(3)
        )
        label = "`cookbook fit`, which also fits for a held-out score"
        row(str(starts), label, f"{seconds:.2f}", f"{seconds / ours.seconds:.1f}", "", "")
        peers = {
            "SciPy, plain Python": scipy,
            "pymdp, JAX": entrant("pymdp", table, starts, peer_python),
        }
        for name, peer in peers.items():
            modes = zip(subjects, ours.output, peer.output, strict=True)
            lead = max(cost(mine, trials) - cost(theirs, trials) for trials, mine, theirs in modes)
            ratio = peer.seconds / ours.seconds
            cells = f"{peer.seconds:.2f}", f"{ratio:.1f}", f"{lead:.0e}"
            row(str(starts), name, *cells, met(ratio >= 2 and lead < 1e-4))


def scaling(folder):
    print("\nThe same fit from three starts, on more data.\n")
    row("Subjects x trials", "CPU s", "Peak MB", "Time grew", "Memory grew", "About 10x or less")
    row(*["---"] * 6)
    sizes = (100, 200), (1000, 200), (100, 2000)
    runs = [entrant("cookbook", table_of(folder, *size), 3) for size in sizes]
    for (subjects, trials), run in zip(sizes, runs, strict=True):
        grew = run.cpu / runs[0].cpu, run.megabytes / runs[0].megabytes
        cells = f"{run.cpu:.2f}", f"{run.megabytes:.0f}", *(f"{x:.1f}x" for x in grew)
        row(f"{subjects:,} x {trials:,}", *cells, met(max(grew) <= 11))


def in_the_page(folder):
    from playwright.sync_api import sync_playwright

    from tests.browser.hosting import hosted, launch_chromium

    data = Path(os.environ.get("COOKBOOK_DATA", "")) / "fitzgerald2017_reversal"
    if not data.is_dir():
        print(f"\nThe page was not timed: set COOKBOOK_DATA, as {GUIDE} describes.")
        return
    site = Path(folder) / "site"
    build = "-m", "cookbook", "build", "--site-dir", site, "--only", "fit-one-subject"
    subprocess.run([sys.executable, *build], check=True, capture_output=True)
    with hosted(site) as host, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{host.url}fit/")
        page.locator("input[aria-label='Choose a folder']").set_input_files(data)
        page.get_by_label("Choice", exact=True).select_option("condchosen")
        page.get_by_role("button", name="those trials were missed").click()
        page.wait_for_selector("text=9,817 choices")
        began = time.perf_counter()
        page.get_by_role("button", name="Fit the models").click()
        page.wait_for_selector("[data-fit-state=done]")
        seconds = time.perf_counter() - began
    print()
    row("In the page, once Python is up", "Seconds", "Under 15 s")
    row(*["---"] * 3)
    row(
        "FitzGerald: five models, held-out fits and the report", f"{seconds:.1f}", met(seconds < 15)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        race(table_of(folder, 100, 200), sys.argv[1] if sys.argv[1:] else sys.executable)
        scaling(folder)
        in_the_page(folder)
