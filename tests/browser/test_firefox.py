"""Each kind of live page also runs in Firefox. To add a page, add a row."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from tests.browser.firefox import launch_firefox

pytestmark = pytest.mark.full

# The page; its live part; and the buttons to press in turn, of which the last asks Python for more.
PAGES = [
    ("cookbook/bayes-one-step-coin/?prior=0.3", "cb-card", ["It lands tails"]),
    ("labs/free-energy/?step=0", ".lab", ["Skip the guide", "Step"]),
    ("labs/tree/", ".lab", ["Skip the guide", "Step"]),
    ("labs/precision/?step=2", ".lab", ["Step"]),
    ("labs/?template=bandit", ".wb", ["Step"]),
    ("builder/?template=t-maze", ".wb", ["Add a sense"]),
]

LISTEN = """window.heard = [];
addEventListener("error", () => heard.push("error"));
addEventListener("unhandledrejection", () => heard.push("error"));
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (request) {
  this.addEventListener("message", ({ data }) => heard.push(data.type));
  post.call(this, request);
};"""


@pytest.fixture(scope="module")
def firefox():
    with launch_firefox() as driver:
        driver.set_window_size(1280, 900)
        yield driver


@pytest.mark.parametrize(("path", "part", "buttons"), PAGES, ids=[row[0] for row in PAGES])
def test_a_press_gets_a_result_from_python_and_shows_it(firefox, host, path, part, buttons):
    until = WebDriverWait(firefox, 90).until

    def done(_):
        return firefox.find_element(By.CSS_SELECTOR, f"{part}[data-run-state=done]")

    firefox.get(host.url + path)
    live = until(done)
    firefox.execute_script(LISTEN)
    for name in buttons:
        before = live.text
        button = until(lambda _, name=name: live.find_element(By.XPATH, f".//button[.='{name}']"))
        firefox.execute_script("arguments[0].click()", button)
    until(lambda _: firefox.execute_script("return heard.length"))
    until(lambda _: done(_).text != before)
    assert set(firefox.execute_script("return heard")) == {"result"}
