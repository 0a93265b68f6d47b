"""A card's dials, links, teaching and loading."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.browser.driving import PHONE, downloaded_result, go, until_state

COIN = "cookbook/bayes-one-step-coin/"
PLAYING = "cookbook/bayes-sequential-urns/"
COUNT_CALLS = """() => {
    window.sent = [];
    window.post ??= Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
        sent.push(JSON.stringify(message));
        post.call(this, message);
    };
}"""
MARKS = """() => [...document.querySelectorAll(".drawing :is(path, text)")].map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return [x, y, width, height];
}).flat()"""


@pytest.fixture
def coin(warm_page, host):
    go(warm_page, host.url + "equations/")
    go(warm_page, host.url + COIN)
    until_state(warm_page)
    return warm_page


def summary(page):
    return page.locator(".summary").first


def test_the_first_view_is_light_and_python_waits_under_save_data(visit, host):
    start = len(host.requests)
    page = visit(COIN, save_data=True)
    page.wait_for_selector("cb-card:defined")
    page.wait_for_load_state("networkidle")
    until_state(page, "built")
    assert page.workers == []
    assert host.compressed_size([p for p in host.requests[start:] if "woff2" not in p]) < 200_000
    assert downloaded_result(page)["dials"]["prior"] == 0.5

    built = page.evaluate(MARKS)
    page.get_by_role("button", name="Run", exact=True).click()
    until_state(page)
    assert page.evaluate(MARKS) == pytest.approx(built, abs=1)


def test_the_live_figure_takes_the_built_ones_place_exactly(visit, scriptless_page, host):
    scriptless_page.goto(host.url + COIN)
    built = scriptless_page.evaluate(MARKS)
    page = visit(COIN)
    until_state(page, "loading")
    expect(page.get_by_role("progressbar", name="Loading Python")).to_be_visible()
    until_state(page)
    assert page.evaluate(MARKS) == pytest.approx(built, abs=1)
    shift = page.evaluate(
        """() => {
            const observer = new PerformanceObserver(() => {});
            observer.observe({ type: "layout-shift", buffered: true });
            return observer.takeRecords().reduce((sum, entry) => sum + entry.value, 0);
        }"""
    )
    assert shift < 0.02


def test_a_failed_load_keeps_the_picture_and_a_retry_uses_the_moved_dial(visit, host, monkeypatch):
    monkeypatch.setattr(host, "drops", lambda path: "/interpreter-" in path)
    page = visit(COIN)
    until_state(page, "error")
    expect(page.locator(".drawing svg").first).to_be_visible()
    monkeypatch.undo()
    page.get_by_role("button", name="Try again").click()
    until_state(page, "loading")
    page.get_by_label("Prior that").fill("0.2")
    until_state(page)
    expect(summary(page)).to_contain_text("from 20% to 29%")


def test_a_storm_of_changes_ends_on_the_last_with_one_run_waiting(coin):
    coin.evaluate(COUNT_CALLS)
    entries = coin.evaluate("history.length")
    labels = coin.evaluate(
        """() => Array.from({ length: 100 }, (_, i) => {
            const dial = document.querySelector("[name=prior]");
            dial.value = ((i * 37) % 100) / 100;
            dial.dispatchEvent(new Event("input", { bubbles: true }));
            return Number(dial.parentElement.querySelector("output").textContent);
        })"""
    )
    assert labels == [i * 37 % 100 / 100 for i in range(100)]
    expect(summary(coin)).to_contain_text("from 63% to 73%")
    expect(coin).to_have_url(re.compile(r"\?prior=0\.63$"))
    assert coin.evaluate("sent.length") <= 2
    assert coin.evaluate("history.length") == entries


def test_axes_hold_during_a_drag_and_fit_after_it(warm_page, host):
    page = warm_page
    go(page, host.url + COIN)
    until_state(page)
    source = page.locator(".listing code").text_content()
    free = source.replace('Axis("probability", (0, 1), percent=True)', 'Axis("probability")')
    page.evaluate(
        "([key, source]) => localStorage.setItem(key, JSON.stringify({ version: 1, source }))",
        ["cookbook:code:bayes-one-step-coin", free],
    )
    go(page, host.url + "equations/")
    go(page, host.url + COIN)
    until_state(page)
    ticks = page.locator(".drawing").first.locator(".role-axis-label text")
    before = ticks.all_text_contents()
    dial = page.get_by_label("Prior that")
    box = dial.bounding_box()
    dial.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=5)
    expect(summary(page)).to_contain_text("from 100%")
    assert ticks.all_text_contents() == before
    page.mouse.up()
    expect(ticks).not_to_have_text(before)
    page.get_by_role("button", name="Reset", exact=True).click()


def test_numbers_in_prose_the_table_and_the_trace_follow_the_dials(coin):
    coin.get_by_label("The flip shows").select_option("tails")
    expect(coin.locator("[data-number='posterior[1]:.3f']")).to_have_text("0.286")
    expect(coin.locator(".drawing").first).to_have_accessible_name(re.compile("50% to 29%"))
    coin.get_by_text("Numbers", exact=True).first.click()
    expect(coin.locator(".numbers table").nth(1)).to_contain_text("biased coin0.2857")
    coin.get_by_text("The run’s values").click()
    expect(coin.locator("[data-part=values]").get_by_role("row", name="fair")).to_have_text(
        "fair coin0.71430.5"
    )
    coin.locator(".trace").scroll_into_view_if_needed()
    expect(coin.locator(".trace thead")).to_have_text("coinpriorlikelihoodposterior")
    expect(coin.locator(".trace").get_by_role("row").last).to_have_text("biased coin0.50.20.2857")
    coin.locator(".trace a").click()
    expect(coin.get_by_role("heading", level=1)).to_have_text("Bayes' rule (2.1)")


def test_the_prediction_comes_before_its_result_and_outlasts_back(coin):
    expect(coin.locator(".reveal")).to_be_hidden()
    coin.get_by_role("button", name="Exactly as far").click()
    expect(coin.locator(".reveal")).to_contain_text("Not so. The answer: Further")
    expect(summary(coin)).to_contain_text("Seeing tails")
    coin.get_by_label("Prior that").press("ArrowLeft")
    expect(coin.get_by_text("The dials above are now at")).to_be_hidden()
    coin.locator(".math a").first.click()
    expect(coin.get_by_role("heading", level=1)).to_contain_text("Bayes' rule")
    coin.go_back()
    expect(coin.locator(".reveal")).to_contain_text("Not so.")
    expect(coin.get_by_label("Prior that")).to_have_value("0.49")
    coin.get_by_role("button", name="Clear my answer").click()
    expect(coin.locator(".reveal")).to_be_hidden()


def test_predicting_shows_the_run_that_the_explanation_quotes(warm_page, host):
    go(warm_page, f"{host.url}{PLAYING}?seed=7")
    until_state(warm_page)
    warm_page.locator(".prediction button").first.click()
    expect(warm_page.locator(".reveal")).to_contain_text("and the seed at 0")
    expect(warm_page.get_by_label("Seed")).to_have_value("0")
    assert downloaded_result(warm_page)["seed"] == 0
    warm_page.get_by_role("button", name="Clear my answer").click()


def test_a_finding_fails_at_its_preset(coin):
    finding = coin.locator(".claims li").last
    expect(finding).to_contain_text("Holds")
    finding.get_by_role("button").click()
    expect(finding).to_contain_text("Fails")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_quantity_has_one_colour_everywhere(visit, theme):
    page = visit(COIN, save_data=True, color_scheme=theme)
    colours = page.evaluate(
        """() => [
            [".quantity.q-prior", "color"], [".katex .q-prior", "color"],
            ["[name=prior]", "accentColor"], [".drawing .mark-rect path", "fill"],
        ].map(([selector, key]) => getComputedStyle(document.querySelector(selector))[key])"""
    )
    assert set(colours) == {{"light": "rgb(93, 107, 130)", "dark": "rgb(163, 177, 201)"}[theme]}


def test_frames_play_pause_step_and_reset_and_travel_in_the_link(visit):
    page = visit(PLAYING, save_data=True, reduced_motion="reduce")
    player = page.locator(".player:visible").first
    frame = player.get_by_label("Frame", exact=True)
    expect(frame).to_have_value(frame.get_attribute("max"))  # nothing plays by itself
    player.get_by_role("button", name="Reset").click()
    expect(frame).to_have_value("0")
    player.get_by_role("button", name="Play").click()
    expect(frame).not_to_have_value(re.compile("^[01]$"))
    page.locator("footer").scroll_into_view_if_needed()  # off screen, it pauses
    expect(player.get_by_role("button", name="Play")).to_be_attached()
    assert int(frame.input_value()) < int(frame.get_attribute("max"))
    player.get_by_role("button", name="Reset").click()
    player.get_by_role("button", name="Step").click()
    expect(page).to_have_url(re.compile(r"\?frame=1$"))

    page.get_by_role("button", name="Next seed").click()
    page.locator(".dial [type=range]").first.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"\?\w+=[\d.]+&seed=1&frame=1$"))
    until_state(page)
    fresh = visit(PLAYING + "?" + page.url.partition("?")[2])
    until_state(fresh)
    assert downloaded_result(fresh) == downloaded_result(page)
    drawing = ".figure:has(.player:visible) .drawing"
    assert fresh.locator(drawing).first.text_content() == page.locator(drawing).first.text_content()
    expect(fresh.locator(".player:visible input").first).to_have_value("1")


def test_a_damaged_link_names_the_range_and_carries_no_code(warm_page, host):
    go(warm_page, f"{host.url}{COIN}?prior=7&bias=0.6&flip=<img src=x>&source=print(1)&seed=0x10")
    until_state(warm_page)
    notice = warm_page.locator(".status-words")
    expect(notice).to_be_in_viewport(ratio=1)
    expect(notice).to_contain_text("prior (it must be a number from 0 to 1, not “7”")
    expect(notice).to_contain_text("not “<img src=x>”")
    report = downloaded_result(warm_page)
    assert (report["dials"], report["seed"]) == ({"prior": 0.5, "bias": 0.6, "flip": "heads"}, 0)
    warm_page.get_by_label("Prior that").press("ArrowLeft")
    expect(notice).to_be_empty()


def test_a_link_with_others_parameters_is_whole_and_is_copied_without_them(visit, host):
    tracked = f"{COIN}?utm_source=mail&prior=0.3&flip=tails&fbclid=x"
    page = visit(tracked, save_data=True, permissions=["clipboard-read", "clipboard-write"])
    expect(page.get_by_label("The flip shows")).to_have_value("tails")
    expect(page.locator(".status-words")).to_contain_text("not yet at these settings")
    page.get_by_role("button", name="Copy link").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{host.url}{COIN}?prior=0.3&flip=tails"


def test_on_a_slow_phone_the_old_result_fades_and_an_early_move_holds(visit, host):
    page, held = visit("equations/", save_data=True, **PHONE), []
    page.route(re.compile(r"/card-\w+\.js|/python/"), lambda route: held.append(route))
    page.goto(f"{host.url}{COIN}?flip=tails", wait_until="commit")
    page.get_by_label("Prior that").fill("0.2")
    assert page.locator("cb-card:defined").count() == 0
    while not held:
        page.wait_for_timeout(50)
    held.pop().continue_()
    expect(page.get_by_label("The flip shows")).to_have_value("tails")
    expect(page.get_by_label("Prior that")).to_have_value("0.2")
    expect(summary(page)).to_have_css("opacity", "0.35")
    expect(page.locator(".status-line progress")).to_be_in_viewport()
    page.unroute_all()
    for route in held:
        with suppress(Error):  # removing the route may have let it through already
            route.continue_()
    expect(summary(page)).to_contain_text("from 20% to 9%")
    expect(summary(page)).to_have_css("opacity", "1")


def test_a_bad_seed_is_refused_where_it_was_typed_and_stays_there(warm_page, host):
    go(warm_page, host.url + PLAYING)
    until_state(warm_page)
    seed, refusal = warm_page.get_by_label("Seed"), warm_page.get_by_role("alert")
    seed.select_text()
    seed.press_sequentially("-12\n", delay=150)
    expect(refusal).to_be_in_viewport(ratio=1)
    expect(refusal).to_contain_text("a whole number from 0")
    expect(seed).to_have_value("-12")
    warm_page.get_by_role("button", name="Next seed").click()
    expect(refusal).to_have_count(0)
    expect(seed).to_have_value("1")


def test_a_card_inside_a_page_keeps_its_dials_through_a_reload(visit):
    page = visit(save_data=True, **PHONE)
    expect(page.get_by_label("Prior that")).to_be_in_viewport(ratio=1)
    page.wait_for_selector("cb-card:defined")
    page.get_by_label("Prior that").press("ArrowLeft")
    page.reload()
    expect(page.get_by_label("Prior that")).to_have_value("0.49")


def test_on_a_phone_names_stay_whole_and_the_run_bar_covers_nothing(visit):
    page = visit(PLAYING, save_data=True, **PHONE)
    assert (
        page.locator(".facts code").evaluate_all(
            "(all) => all.map((x) => x.getClientRects().length)"
        )
        == [1] * page.locator(".facts code").count()
    )
    for size in (PHONE["viewport"], {"width": 740, "height": 360}):
        page.set_viewport_size(size)
        page.locator(".drawing").first.scroll_into_view_if_needed()
        bar = page.locator(".runbar").bounding_box()
        for box in (part.bounding_box() for part in page.locator(".live .figure, .dials").all()):
            above = box["y"] + box["height"] <= bar["y"] + 1
            assert above or box["y"] >= bar["y"] + bar["height"] - 1


def test_coming_back_to_a_card_makes_one_run_in_one_worker(coin, host):
    (worker,) = coin.workers
    for path in (PLAYING, COIN):
        go(coin, host.url + path)
        until_state(coin)
    coin.evaluate(COUNT_CALLS)
    coin.get_by_role("button", name="Run", exact=True).click()
    until_state(coin)
    assert (coin.evaluate("sent.length"), coin.workers) == (1, [worker])


def test_on_a_phone_only_a_formula_that_runs_off_the_edge_has_a_shadow_there(visit, host):
    page = visit("equations/", **PHONE)
    for name, runs_off in (("smoothing", True), ("bayes", False)):
        page.goto(f"{host.url}equations/{name}/")
        formula = page.locator(".formula").first
        assert formula.evaluate("(box) => box.scrollWidth > box.clientWidth") == runs_off
        bare = formula.screenshot(style=".formula { background: none !important }")
        assert (formula.screenshot() != bare) == runs_off
