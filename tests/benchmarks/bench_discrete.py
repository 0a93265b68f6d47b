"""The discrete engine beside warm, jitted pymdp, and at its limits.

    python -m tests.benchmarks.bench_discrete

pymdp runs in single precision and this engine in double, through `Agent` with its checks on. The
two take turns, and each keeps its best time.
"""

import statistics
import sys
import time

import numpy as np

from tests.benchmarks import discrete_entrants as entrants
from tests.benchmarks.bench_fitting import met, process, row
from tests.reference import peer_step

NAMES = {
    "tmaze_d2": "T-maze, depth 2",
    "grid7_d2": "Grid 7x7, depth 2",
    "dense3_d3": "Dense, 3 factors, depth 3",
    "grid7_d4": "Grid 7x7, depth 4",
    "grid7_noisy_d4": "Grid 7x7, noisy, depth 4",
    "grid7_d5": "Grid 7x7, depth 5",
    "grid20_d4": "Grid 20x20, depth 4",
    "grid20_noisy_d4": "Grid 20x20, noisy, depth 4",
}


def best(work, seconds=0.08):
    times, end = [], time.perf_counter() + seconds
    while time.perf_counter() < end:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def race(name, ours, theirs, target):
    ours(), theirs()
    rounds = [(best(ours), best(theirs)) for _ in range(5)]
    mine, peer = np.min(rounds, axis=0)
    cells = f"{mine * 1e3:.3f}", f"{peer * 1e3:.3f}", f"{peer / mine:.1f}x", f"{target}x"
    row(name, *cells, met(peer / mine >= target))
    return peer / mine


def step_race(name, w, target=None):
    ours, theirs = entrants.our_step(w), peer_step.jax_stepper(w)
    # pymdp's beliefs are mean field, so its G is compared with this engine's under the same.
    G = entrants.our_step(w, inference="mean-field")()
    np.testing.assert_allclose(G, theirs(), rtol=0, atol=1e-3)
    return race(f"{name}: {len(G):,} policies", ours, theirs, target or (2 if len(G) >= 600 else 1))


def warm():
    print("\nOne step of perceiving, planning and acting, unless said.\n")
    row("Work", "Ours, ms", "pymdp, ms", "Faster by", "Target", "Met")
    row(*["---"] * 6)
    workloads = peer_step.workloads()
    mean = statistics.geometric_mean(step_race(NAMES[key], workloads[key]) for key in NAMES)
    row("Geometric mean of those eight", "", "", f"{mean:.1f}x", "5x", met(mean >= 5))
    step_race("Dense 10x10x8, depth 3", peer_step.dense((10, 10, 8), actions=(4, 3, 1)), 2)
    w = peer_step.tmaze(4)
    race("Sophisticated T-maze, depth 4", entrants.our_search(w), entrants.pymdp_search(w), 2)
    w = peer_step.tmaze(2)
    for name, log_C in ("one model", None), ("own preferences", entrants.own_preferences(w)):
        ours, theirs = entrants.our_crowd(w, log_C), entrants.pymdp_crowd(w, log_C)
        np.testing.assert_allclose(ours(), theirs(), atol=0.02)
        race(f"1,000 T-maze agents for 10 steps, {name}", ours, theirs, 2)


def whole_processes():
    def run(name, repeats=1):
        # A process inherits its parent's peak memory, so a small shell stands in between.
        command = "sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-m", entrants.__name__, name
        found = min((process(*command) for _ in range(repeats)), key=lambda one: one.seconds)
        return found._replace(megabytes=found.output[0], output=found.output[1])

    def report(name, found, target="", holds=None):
        verdict = "" if holds is None else met(holds)
        row(name, f"{found.seconds:.2f}", f"{found.megabytes:.0f}", target, verdict)

    print("Whole processes, with their imports.\n")
    row("Work", "Seconds", "Peak MB", "Target", "Met")
    row(*["---"] * 5)
    ours, theirs = run("ours", 5), run("pymdp", 2)
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    report("pymdp, to its first T-maze action", theirs)
    name = f"Ours: {speed:.0f}x faster, in {memory:.2f} of the memory"
    report(name, ours, "10x, 0.25", speed >= 10 and memory <= 0.25)
    deep = run("deep", 3)
    name = f"T-maze, depth 10: {deep.output:,} policies"
    report(name, deep, "1 s, 200 MB", deep.seconds < 1 and deep.megabytes < 200)
    short, long = run("short"), run("long")
    report("1,000 steps, not recorded", short)
    report(
        "100,000 steps, not recorded", long, "no more memory", long.megabytes < short.megabytes + 2
    )


if __name__ == "__main__":
    whole_processes()
    warm()
