"""What a reader does in Builder, Labs, Studio and Glass."""

import json

from playwright.sync_api import expect

from tests.browser.driving import downloaded

PASTE = """(cell, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(within, *names):
    for name in names:
        button(within, name).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).last.click()


def turn(page, name):
    tab = page.get_by_role("tab", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-selected", "true")


def fill(within, label, text):
    field = within.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Tab")


def settled(page):
    expect(page.locator(".wb")).to_have_attribute("data-run-state", "done")


def at_step(page, text):
    expect(page.locator(".wb-scrub output")).to_contain_text(text)


def exported(page, name="Export run", within=None):
    return json.loads(downloaded(page, button(within or page, name)))


def upload(page, name, text):
    content = text if isinstance(text, bytes) else text.encode()
    file = {"name": name, "mimeType": "application/json", "buffer": content}
    page.locator(".wb input[type=file]").set_input_files(file)


def from_studio(page):
    """The file of the run that is ticked."""
    item = page.locator(".wb-item[data-ticked=true]")
    press(item, "More")
    return exported(page, "Export", item)


def retype(field, text):
    """Type over what a field holds, key by key, and stay in it."""
    field.click()
    field.press("Control+a")
    field.press_sequentially(text, delay=20)


def status(page):
    return page.locator(".wb > .status-line")


def told(page, text):
    """The status line says this, where the reader can see it."""
    expect(status(page).get_by_text(text)).to_be_in_viewport()


def copied_link(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy link")
    expect(button(page, "Link copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
