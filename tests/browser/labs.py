"""What a reader does in any lab."""

from contextlib import contextmanager

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def until(page, state="done"):
    expect(page.locator(".lab")).to_have_attribute("data-run-state", state)


def copied_link(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".lab .copy-link").click()
    expect(page.locator(".lab .copy-link")).to_have_text("Link copied")
    return page.evaluate("navigator.clipboard.readText()")


@contextmanager
def window(page, width, height):
    """Give a shared page another window for a while."""
    before = page.viewport_size
    page.set_viewport_size({"width": width, "height": height})
    try:
        yield
    finally:
        page.set_viewport_size(before)


def spy_on_python(page):
    """From now on, `calls` in the page lists the functions that the worker is asked for."""
    page.evaluate(
        """() => {
            const post = Worker.prototype.postMessage;
            if (!window.calls) Worker.prototype.postMessage = function (request) {
                calls.push(request.target.split(":")[1]);
                post.call(this, request);
            };
            window.calls = [];
        }"""
    )


def sweep(slider, values):
    """Move a slider through these values, faster than Python can answer."""
    slider.evaluate(
        """(slider, values) => values.forEach((value) => {
            slider.value = value;
            slider.dispatchEvent(new Event("input"));
        })""",
        list(values),
    )


def swipe(page, *fingers):
    """Touch the screen: each finger is a start and an end."""
    session = page.context.new_cdp_session(page)
    for step in range(9):
        points = [
            {"x": x + (to_x - x) * step / 8, "y": y + (to_y - y) * step / 8}
            for (x, y), (to_x, to_y) in fingers
        ]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
