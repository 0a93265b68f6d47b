"""Saving for offline use, on a small site whose every file the tests control."""

import shutil

import pytest
from playwright.sync_api import expect

from cookbook.site.assets import built_assets
from cookbook.site.assets.offline import write_offline
from tests.browser.driving import downloaded, downloaded_result, go, until_state
from tests.browser.hosting import SUB_PATH, hosted

PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script type="module" src="{assets}/{script}"></script>
<main><h1>{title}</h1></main><p class="cookbook"><cb-offline></cb-offline>
<a href="{assets}/licences.txt" download>Notices</a>"""

SAVED = """async () => {
  const opened = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
  const keys = await Promise.all(opened.map((cache) => cache.keys()));
  return keys.flat().map(({ url }) => decodeURI(new URL(url).pathname));
}"""
UPDATE = """async () => {
  const registration = await navigator.serviceWorker.ready;
  const ended = new Promise((resolve) => (registration.onupdatefound = () => {
    registration.installing.onstatechange = ({ target: { state } }) =>
      ["activated", "redundant"].includes(state) && resolve(state);
  }));
  registration.update();
  return ended;
}"""


def deploy(folder, titles):
    assets = built_assets()
    shutil.rmtree(folder)
    shutil.copytree(assets.directory, folder / "assets")
    for address, title in titles.items():
        (folder / address).mkdir(parents=True, exist_ok=True)
        page = PAGE.format(assets=f"{SUB_PATH}assets", script=assets.script, title=title)
        (folder / address / "index.html").write_text(page, encoding="utf-8")
    write_offline(folder, assets)


@pytest.fixture
def host(tmp_path):
    deploy(tmp_path, {"": "Home", "a/deep": "First", "γ 100%": "Odd", "old": "Old"})
    with hosted(tmp_path) as host:
        yield host


@pytest.fixture
def tab(browser, host):
    with browser.new_page() as page:
        page.goto(f"{host.url}a/deep/")
        yield page


def save(page, state="saved"):
    page.get_by_role("button", name="Save for offline").click()
    expect(page.locator("cb-offline")).to_have_attribute("data-state", state, timeout=120_000)


def disconnect(page, host):
    """Nothing answers, and nothing is left in the browser's ordinary cache."""
    host.drops = lambda path: True
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")


def title_at(page, url):
    page.goto(url)
    return page.locator("h1").inner_text()


def test_every_page_and_all_of_python_work_with_the_network_off(tab, host):
    expect(tab.locator("cb-offline")).to_have_attribute("data-state", "unsaved")
    assert tab.evaluate("navigator.serviceWorker.getRegistrations()") == []
    save(tab)
    disconnect(tab, host)
    addresses = {"": "Home", "a/deep?x=1": "First", "old/index.html": "Old", "γ 100%25/": "Odd"}
    assert {address: title_at(tab, host.url + address) for address in addresses} == addresses
    expect(tab.locator("cb-offline")).to_contain_text("Saved")
    leap = tab.evaluate(
        """async ([url, source]) =>
          (await import(url)).runtime.call("pyodide.code:eval_code", { source })""",
        [f"{host.url}assets/{built_assets().client}", "import calendar; calendar.isleap(2028)"],
    )
    assert leap is True


def test_a_new_deployment_replaces_the_old_one_whole_or_not_at_all(tab, host):
    save(tab)
    deploy(host.folder, {"": "Home", "a/deep": "Second", "new": "New"})
    host.drops = lambda path: path.endswith("/new/")
    assert tab.evaluate(UPDATE) == "redundant"
    disconnect(tab, host)
    assert title_at(tab, f"{host.url}a/deep/") == "First"

    host.drops = lambda path: False
    host.requests.clear()
    assert tab.evaluate(UPDATE) == "activated"
    assert not [path for path in host.requests if "/assets/" in path]
    pages = sorted(path for path in tab.evaluate(SAVED) if "/assets/" not in path)
    assert pages == [SUB_PATH + address for address in ("", "a/deep/", "new/")]
    disconnect(tab, host)
    assert [title_at(tab, host.url + a) for a in ("a/deep/", "new/")] == ["Second", "New"]


def test_a_reader_who_is_online_sees_the_newest_page(tab, host):
    save(tab)
    deploy(host.folder, {"old": "Rewritten"})
    assert title_at(tab, f"{host.url}old/") == "Rewritten"


def test_a_download_says_when_it_fails_and_comes_from_the_saved_copy(tab, host):
    link = tab.get_by_role("link", name="Notices")
    expect(tab.locator("cb-offline")).to_have_attribute("data-state", "unsaved")
    disconnect(tab, host)
    link.click()
    expect(tab.get_by_text("licences.txt did not download")).to_be_in_viewport()
    host.drops = lambda path: False
    save(tab)
    disconnect(tab, host)
    assert "NumPy" in downloaded(tab, link)
    expect(tab.get_by_role("alert")).to_have_count(0)


def test_a_network_that_refuses_the_page_does_not_hide_the_saved_one(tab, host):
    save(tab)
    host.refuses = True
    assert title_at(tab, f"{host.url}old/") == "Old"


def test_another_tab_hears_that_the_copy_was_saved_or_removed(browser, host):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for page in (first, second):
            page.goto(host.url)
            expect(page.locator("cb-offline")).to_have_attribute("data-state", "unsaved")
        save(first)
        second.get_by_role("button", name="Remove offline copy").click()
        expect(first.get_by_role("button", name="Save for offline")).to_be_visible()


def test_a_broken_save_says_so_and_carries_on_and_can_be_removed(tab, host):
    host.drops = lambda path: "/interpreter-" in path
    save(tab, "unsaved")
    expect(tab.get_by_role("status")).to_contain_text("not saved", timeout=60_000)
    held = set(tab.evaluate(SAVED))
    host.drops = lambda path: False
    host.requests.clear()
    save(tab)
    assert held and not held & set(host.requests)

    tab.get_by_role("button", name="Remove offline copy").click()
    expect(tab.locator("cb-offline")).to_have_attribute("data-state", "unsaved")
    assert tab.evaluate(SAVED) == tab.evaluate("navigator.serviceWorker.getRegistrations()") == []


def test_a_card_of_the_real_site_runs_with_the_network_off(browser, site):
    with hosted(site) as host, browser.new_page() as page:
        page.goto(f"{host.url}equations/")
        page.get_by_role("button", name="Save for offline").click()
        go(page, f"{host.url}cookbook/")  # the reader need not wait
        expect(page.locator("cb-offline")).to_have_attribute("data-state", "saved", timeout=300_000)
        disconnect(page, host)
        failed = []
        page.on("requestfailed", lambda request: failed.append(request.url))
        page.goto(f"{host.url}cookbook/bayes-one-step-coin/?prior=0.3")
        until_state(page)
        assert downloaded_result(page)["dials"]["prior"] == 0.3
        assert failed == []
