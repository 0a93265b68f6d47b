"""Each kind of live page also runs in Firefox. To add a page, add a row."""

import pytest
from selenium.webdriver.support.ui import WebDriverWait

from tests.browser.firefox import launch_firefox

pytestmark = pytest.mark.full

# The page; a selector that matches once Python has answered; a slider; what that should change.
PAGES = [
    (
        "cookbook/bayes-one-step-coin/?prior=0.3",
        "cb-card[data-run-state=done]",
        "cb-card .dials input[type=range]",
        "cb-card .drawing",
    ),
]

LIVE = "return !!document.querySelector(arguments[0])"
SHOWING = """const part = document.querySelector(arguments[0]);
return part instanceof HTMLCanvasElement ? part.toDataURL() : part.innerHTML"""
MOVE = """const slider = document.querySelector(arguments[0]);
slider.value = slider.value === slider.max ? slider.min : slider.max;
for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }))"""


@pytest.fixture(scope="module")
def firefox():
    with launch_firefox() as driver:
        driver.set_window_size(1280, 900)
        yield driver


@pytest.mark.parametrize(("path", "live", "slider", "result"), PAGES, ids=[p[0] for p in PAGES])
def test_python_runs_and_a_slider_changes_the_result(firefox, host, path, live, slider, result):
    wait, run = WebDriverWait(firefox, 90), firefox.execute_script
    firefox.get(host.url + path)
    wait.until(lambda _: run(LIVE, live))
    before = run(SHOWING, result)
    run(MOVE, slider)
    wait.until(lambda _: run(LIVE, live) and run(SHOWING, result) != before)
