"""The page in Chromium: a cold start beside stock Pyodide, the first view's size, and the dials.

Each cold start has a new browser with an empty cache, and the two sides take turns, first on a slow
link and then over loopback. Both are timed in the page from the start of navigation, and both are
counted in gzipped bytes. Name recipes or patterns on the command line to time their dials in place
of the usual few.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.recipe.library import find
from cookbook.site.assets import bytecode
from tests.benchmarks.slow_link import SlowHost
from tests.browser.driving import go
from tests.browser.hosting import hosted, launch_chromium

CARD, HEAVY = "bayes-one-step-coin", "pomdp-t-maze"
DIALLED = ["bayes-*", "vfe-*", "efe-*", "perception-musician", "perception-sweep-*", "*t-maze"]
ROUNDS, MOVES = 5, 40

STOCK_PAGE = """<!doctype html><link rel="icon" href="data:,"><script>
new Worker("worker.js", { type: "module" }).onmessage = () => (window.took = performance.now());
</script>"""
STOCK_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide({ packages: [new URL("WHEEL", import.meta.url).href] });
pyodide.runPython("import numpy");
postMessage("imported");"""

# `shown()` resolves with the time of the first paint after the card next reports a live result.
WATCH = """window.shown = () => new Promise((resolve) => {
  const observer = new MutationObserver((changes) => {
    if (!changes.some(({ target }) => target.dataset.runState === "done")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-run-state"] });
});
shown().then((time) => (window.took = time));"""

DRAG = """async (moves) => {
  const dial = document.querySelector("cb-card .dials input[type=range]");
  if (!dial) return [];
  const [low, high] = [Number(dial.min), Number(dial.max)];
  const times = [];
  for (let move = 1; move <= moves; move++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    dial.value = low + (high - low) * ((move * 0.381966) % 1);
    const [start, end] = [performance.now(), shown()];
    dial.dispatchEvent(new Event("input", { bubbles: true }));
    times.push((await end) - start);
  }
  return times;
}"""


def write_stock(folder):
    wheel = bytecode.numpy_wheel()
    shutil.copytree(bytecode.PYODIDE, folder)
    shutil.copy(wheel, folder)
    (folder / "index.html").write_text(STOCK_PAGE)
    (folder / "worker.js").write_text(STOCK_WORKER.replace("WHEEL", wheel.name))


def opened(browser, url, script=WATCH):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.add_init_script(script)
    time.sleep(0.4)  # a new browser is still busy starting itself
    page.goto(url)
    return page


def cold_start(playwright, host, path):
    """Seconds to the result, and the paths fetched on the way."""
    host.requests.clear()
    with launch_chromium(playwright) as browser:
        took = opened(browser, host.url + path).wait_for_function("window.took", polling=200)
        return took.json_value() / 1000, list(host.requests)


def cold_starts(playwright, host, link, limit):
    """The limits are on the first card. The second needs the most: an agent, a world and chance."""
    paths = ["stock/", f"cookbook/{CARD}/?prior=0.3", f"cookbook/{HEAVY}/"]
    rounds = [[cold_start(playwright, host, path) for path in paths] for _ in range(ROUNDS)]
    seconds = np.median([[took for took, _ in turn] for turn in rounds], axis=0)
    sizes = [host.compressed_size(requests) / 1e6 for _, requests in rounds[-1]]
    row(f"Stock Pyodide imports NumPy, {link}", f"{seconds[0]:.2f} s, {sizes[0]:.2f} MB")
    for slug, took, size in zip([CARD, HEAVY], seconds[1:], sizes[1:], strict=True):
        slower, larger = took / seconds[0], size / sizes[0]
        limits = [(limit, slower <= limit), (0.5, larger <= 0.5)] if slug == CARD else [(), ()]
        row(f"Cold start of `{slug}`, {link}", f"{took:.2f} s, {slower:.2f} of stock", *limits[0])
        row("Its bytes", f"{size:.2f} MB, {larger:.2f} of stock", *limits[1])


def first_view(browser, host):
    """All that a card loads without Python, which Save-Data holds back. Fonts are apart."""
    host.requests.clear()
    saving = "Object.defineProperty(navigator, 'connection', {value: {saveData: true}})"
    with opened(browser, f"{host.url}cookbook/{CARD}/", saving) as page:
        page.wait_for_load_state("networkidle")
    size = host.compressed_size(p for p in host.requests if not p.endswith(".woff2")) / 1000
    row("First view", f"{size:.0f} kB", "200 kB", size < 200)


def dials(browser, host, slugs):
    page = opened(browser, f"{host.url}cookbook/{CARD}/")
    for slug in slugs:
        go(page, f"{host.url}cookbook/{slug}/")
        page.wait_for_selector("cb-card[data-run-state=done]")
        if times := page.evaluate(DRAG, MOVES):
            median, tail = np.percentile(times, [50, 95])
            measured = f"median {median:.0f} ms, 95th percentile {tail:.0f} ms"
            row(f"Dial to paint, `{slug}`", measured, "50 ms, 100 ms", median <= 50 and tail <= 100)


def row(what, measured, target="", met=None):
    verdict = "" if met is None else "yes" if met else "NO"
    print(f"| {what} | {measured} | {target} | {verdict} |", flush=True)


def main(patterns):
    slugs = list(find(only=",".join(patterns or DIALLED)))
    with tempfile.TemporaryDirectory() as folder:
        build = ["build", "--site-dir", folder, "--only", ",".join([CARD, HEAVY, *slugs])]
        subprocess.run([sys.executable, "-m", "cookbook", *build], check=True, capture_output=True)
        write_stock(Path(folder) / "stock")
        print("| Measure | Result | At most | Met |\n|---|---|---|---|")
        with hosted(folder) as host, sync_playwright() as playwright:
            if not patterns:
                with hosted(folder, SlowHost) as slow:
                    cold_starts(playwright, slow, "10 Mbit/s with 40 ms", 0.5)
                cold_starts(playwright, host, "loopback", 0.6)
            with launch_chromium(playwright) as browser:
                first_view(browser, host)
                dials(browser, host, slugs)


if __name__ == "__main__":
    main(sys.argv[1:])
