"""The Precision Lab, natively and in Chromium: a step, a dial, and the sweep."""

import subprocess
import sys
import tempfile
import time

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.labs.precision import page as python
from tests.benchmarks.bench_tree import dial_lag, open_lab, press, row
from tests.browser.hosting import hosted, launch_chromium

# Defines `wait(act, test)`: the milliseconds from an act until the lab passes a test.
WAIT = """() => {
  const lab = document.querySelector(".lab");
  const buttons = lab.getElementsByTagName("button");
  window.button = (name) => [...buttons].find((button) => button.textContent === name);
  window.wait = (act, test) => new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
      if (!test(lab.dataset, +lab.querySelector(".precision-trial").dataset.episodes)) return;
      observer.disconnect();
      resolve(performance.now() - start);
    }).observe(lab, {attributes: true, subtree: true});
    act();
  });
}"""

STEPS = """async () => {
  const times = [], calls = [], post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (request) {
    const start = performance.now();
    this.addEventListener("message", (event) => calls.push(event.timeStamp - start), {once: true});
    post.call(this, request);
  };
  for (let step = 2; step < 32; step++) {
    times.push(await wait(() => button("Step").click(), (lab) => +lab.step === step));
    await new Promise((resolve) => setTimeout(resolve, 340));
  }
  Worker.prototype.postMessage = post;
  return [calls, times];
}"""

SWEEP = """async () => {
  const first = await wait(() => button("Run 7,200 episodes").click(), (_, n) => n > 0);
  const all = first + await wait(() => {}, (_, n) => n >= 720);
  return [first, all, all + await wait(() => {}, (_, n) => n === 7200)];
}"""

CANCEL = """async () => {
  await wait(() => button("Run 7,200 episodes").click(), (_, n) => n > 720);
  return wait(() => button("Cancel").click(), (lab) => lab.runState === "done");
}"""


def natively():
    start = time.process_time()
    for step in range(41):
        python.walk({"depth": 4}, {"temperature": 10}, step)
    each = 1000 * (time.process_time() - start) / 41
    row("Python: a step at depth 4", f"{each:.1f} ms of CPU", "30 ms", each < 30)
    start = time.process_time()
    python.sweep({}, 99)
    whole = time.process_time() - start
    row("Python: 7,200 episodes", f"{whole:.1f} s of CPU", "30 s", whole < 30)


def in_page(page):
    page.evaluate(WAIT)
    for end, times in zip(("Python's answer", "its picture"), page.evaluate(STEPS), strict=True):
        median, slow = np.percentile(times, [50, 95])
        measured = f"median {median:.0f} ms, 95th percentile {slow:.0f} ms"
        row(f"Page: a step at depth 4, to {end}", measured, "30 ms", median < 30)
    page.get_by_label("Planning depth").select_option("2")
    press(page, "Step", 500)
    dial_lag(page, "Page: a dial to its picture", "Trust in the senses")
    first, every, whole = np.divide(page.evaluate(SWEEP), 1000)
    measured = f"{first:.2f} s; {every:.1f} s for all 18 levels"
    row("Page: the sweep's first estimates", measured, "2 s", first < 2)
    row("Page: 7,200 episodes", f"{whole:.1f} s", "30 s", whole < 30)
    page.get_by_role("button", name="New luck").click()
    idle = page.evaluate(CANCEL) / 1000
    row("Page: Cancel until Python is idle", f"{idle:.2f} s", "1 s", idle < 1)


def main():
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    natively()
    with (
        tempfile.TemporaryDirectory() as site,
        hosted(site) as host,
        sync_playwright() as playwright,
    ):
        build = ["build", "--site-dir", site, "--only", "bayes-one-step-coin"]
        subprocess.run([sys.executable, "-m", "cookbook", *build], check=True, capture_output=True)
        address = f"{host.url}labs/precision/?depth=4&temperature=10&step=1"
        in_page(open_lab(launch_chromium(playwright), address))


if __name__ == "__main__":
    main()
