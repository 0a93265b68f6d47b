"""Nothing is lost: reloads, two tabs, storage that fails, and files that are refused."""

import json

import pytest
from playwright.sync_api import expect

from cookbook.workbench import page as python
from cookbook.workbench.files import MAX_BYTES
from cookbook.workbench.studio import agree
from tests.browser.driving import go
from tests.browser.workbench import (
    at_step,
    button,
    exported,
    fill,
    follow,
    from_studio,
    press,
    turn,
    upload,
)
from tests.workbench.making import SAMPLES, finished

FAILURES = {
    "storage is full": """IDBObjectStore.prototype.put = function (value, key) {
        if (key?.[1] >= 0) throw new DOMException("", "QuotaExceededError");
        return put.call(this, value, key);
    }""",
    "blocking storage": """IDBDatabase.prototype.transaction = () => {
        throw new DOMException("", "SecurityError");
    }""",
}
KEEP = """() => {
    window.put = IDBObjectStore.prototype.put;
    window.begin = IDBDatabase.prototype.transaction;
}"""
MEND = "() => { IDBObjectStore.prototype.put = put; IDBDatabase.prototype.transaction = begin }"


def test_a_reload_mid_run_and_a_second_tab_lose_nothing(visit, host):
    first = visit("labs/?template=bandit")
    press(first, "Play")
    at_step(first, "step 2")
    second = first.context.new_page()
    address = first.url
    first.reload()
    second.goto(address)
    taken = len(exported(first)["steps"])
    assert 3 <= taken == len(exported(second)["steps"])

    press(first, "Run to the end")
    at_step(first, "finished")
    press(second, "Step")
    expect(second.get_by_text("Another tab changed this first")).to_be_visible()
    follow(second, "Open in Studio")
    assert len(from_studio(second)["steps"]) == taken + 1
    original = second.get_by_role("listitem", name="Three-armed bandit", exact=True)
    press(original, "More")
    whole = finished(python.template("bandit")) | {"name": "Three-armed bandit"}
    assert agree(exported(second, "Export", original), whole, 1e-9)

    go(first, f"{host.url}builder/?template=blank")
    fill(first, "Name of the sense", "smell")
    expect(first.get_by_text("Saved in this browser")).to_be_visible()
    go(second, first.url)
    expect(second.get_by_label("Name of the sense")).to_have_value("smell")
    fill(first, "Name of the sense", "touch")
    exported(first, "Export JSON")
    fill(second, "Name of the sense", "sound")
    expect(second.get_by_text("Another tab changed this first")).to_be_visible()
    go(first, f"{host.url}builder/")
    for sense in ("touch", "sound"):
        expect(first.get_by_role("link", name=f"from {sense}")).to_be_visible()


@pytest.mark.parametrize("message", FAILURES)
def test_failing_storage_warns_and_offers_an_export(warm_page, host, message):
    page = warm_page
    go(page, f"{host.url}labs/?template=reversal")
    press(page, "Step")
    at_step(page, "step 0")
    page.evaluate(KEEP)
    page.evaluate(f"() => {{ {FAILURES[message]} }}")
    try:
        press(page, "Step")
        expect(page.get_by_role("alert")).to_contain_text(message)
        follow(page, "Open in Studio")
        expect(page.locator(".wb-item[data-ticked=true]")).to_contain_text("not saved")
        assert len(exported(page, "Export it")["steps"]) == 2
    finally:
        page.evaluate(MEND)
    press(page, "Try saving again")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(from_studio(page)["steps"]) == 2


def test_refused_imports_change_nothing(warm_page, host, tmp_path):
    page, text = warm_page, (SAMPLES / "run-1.json").read_text(encoding="utf-8")
    go(page, f"{host.url}studio/")
    upload(page, "good.json", text)
    assert from_studio(page) == json.loads(text)
    before = page.locator(".wb-items").inner_text()
    newer = json.dumps(json.loads(text) | {"version": 2})
    for content, cause in [(text[:-99], "not valid JSON"), (newer, "has version 2")]:
        upload(page, "bad.json", content)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 10**6)
    page.locator(".wb input[type=file]").set_input_files(tmp_path / "huge.json")
    expect(page.get_by_role("alert")).to_contain_text("65.0 MB, and the limit is 64")
    assert page.locator(".wb-items").inner_text() == before


def test_a_run_can_be_named_duplicated_compared_shelved_and_restored(warm_page, host):
    page = warm_page
    go(page, f"{host.url}studio/")
    upload(page, "run.json", (SAMPLES / "run-1.json").read_bytes())
    original = page.locator(".wb-item[data-ticked=true]")
    press(original, "More")
    fill(original, "Name", "Rat")
    press(page.get_by_role("listitem", name="Rat", exact=True), "Duplicate")
    copy = page.get_by_role("listitem", name="Rat (copy)")
    copy.get_by_role("checkbox").check()
    expect(page.get_by_role("heading", name="Side by side")).to_be_visible()
    for action, shelf in [("Archive", "Archive"), ("Move to trash", "Trash")]:
        press(copy, "More", action)
        expect(copy).to_have_count(0)
        turn(page, shelf)
    press(copy, "Restore")
    turn(page, "Runs")
    press(copy, "More", "Move to trash")
    turn(page, "Trash")
    page.once("dialog", lambda dialog: dialog.accept())
    button(copy, "Delete for good").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
