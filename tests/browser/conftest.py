"""One built site, hosted under a sub-path, and pages that fail on any fault or outside request."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.hosting import hosted, launch_chromium

DESKTOP = {"width": 1280, "height": 720}
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def host(site):
    with hosted(site) as served:
        yield served


class Visits:
    """Opens pages in fresh browser profiles, and collects what none of them may do."""

    def __init__(self, browser, host):
        self.browser, self.host = browser, host
        self.contexts, self.faults = [], []

    def __call__(self, path="", save_data=False, **options):
        """`save_data` keeps Python from starting by itself, for tests that have no use for it."""
        context = self.browser.new_context(**{"viewport": DESKTOP, **options})
        self.contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("request", self._check_host)
        if save_data:
            context.add_init_script(
                "Object.defineProperty(navigator, 'connection', {value: {saveData: true}})"
            )
        page = context.new_page()
        page.goto(self.host.url + path)
        return page

    def _check_host(self, request):
        if not request.url.startswith((self.host.url, "blob:", "data:")):
            self.faults.append(f"a request outside the site: {request.url}")

    def close(self):
        for context in self.contexts:
            context.close()
        assert not self.faults


@pytest.fixture
def visit(browser, host):
    visits = Visits(browser, host)
    yield visits
    visits.close()


@pytest.fixture(scope="session")
def warm_page(browser, host):
    """One page for the whole run, whose worker stays up. Move it with `go`, never `goto`."""
    visits = Visits(browser, host)
    yield visits()
    visits.close()


@pytest.fixture(scope="session")
def scriptless_page(browser, host):
    visits = Visits(browser, host)
    yield visits(java_script_enabled=False)
    visits.close()
