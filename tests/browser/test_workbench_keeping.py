"""What a person types stays as typed, through pauses, a reload and Back, and is shown by name."""

import json
import re

import pytest
from playwright.sync_api import expect

from cookbook.workbench.studio import agree
from tests.browser.conftest import Visits
from tests.browser.driving import downloaded, go, until_state
from tests.browser.workbench import (
    at_step,
    button,
    copied_link,
    exported,
    fill,
    follow,
    from_studio,
    press,
    retype,
    status,
    told,
    turn,
    upload,
)
from tests.workbench.making import SAMPLES, finished

PAUSE_MS = 800
STORE = """async ({ entries, parts }) => {
    const opening = indexedDB.open("cookbook-workbench", 1);
    await new Promise((done) => { opening.onsuccess = done });
    const writing = opening.result.transaction(["entries", "parts"], "readwrite");
    for (const entry of entries) writing.objectStore("entries").put(entry);
    for (const [key, text] of parts) writing.objectStore("parts").put(text, key);
    await new Promise((done) => { writing.oncomplete = done });
}"""


@pytest.fixture(scope="module")
def page(browser, host):
    """One window of a phone's size, so that anything which can fall out of sight does."""
    visits = Visits(browser, host)
    page = visits("studio/", viewport={"width": 390, "height": 640})
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    visits.close()


def keys(page, texts, then, pause):
    for text in texts.split():
        page.keyboard.type(text, delay=30)
        page.keyboard.press(then)
        page.wait_for_timeout(pause)


def test_typed_numbers_stay_as_they_were_typed(page, host):
    go(page, f"{host.url}builder/?template=blank")
    fill(page, "Outcomes, one a line", "x\ny\nz")
    fill(page, "States, one a line", "a\nb\nc")
    turn(page, "A: senses")
    page.get_by_label("x, given a").click()
    keys(page, "0 1 0", "Enter", PAUSE_MS)
    assert [row[0] for row in exported(page, "Export JSON")["model"]["A"][0]] == [0, 1, 0]

    page.get_by_label("x, given a").click()
    keys(page, "0.8 0.1 0.1 0.1 0.8 0.1 0.1 0.1 0.8", "Tab", PAUSE_MS / 4)
    typed = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    assert exported(page, "Export JSON")["model"]["A"][0] == typed

    retype(page.get_by_label("z, given b"), "0.35")
    page.reload()
    told(page, "In A for sense 1, the column for factor 1 “b” sums to 1.25, not 1.")
    cells = page.get_by_role("table").get_by_role("textbox")
    assert [cell.input_value() for cell in cells.all()[1::3]] == ["0.1", "0.8", "0.35"]
    button(page, "Scale each column to sum to 1").evaluate("x => x.scrollIntoView()")
    told(page, "sums to 1.25")
    press(page, "Scale each column to sum to 1")
    expect(page.get_by_label("y, given b")).to_have_value("0.64")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_agent_learns_a_in_the_world_that_was_filled_in_later(page, host):
    go(page, f"{host.url}builder/?template=blank")
    fill(page, "Name", "Learner")
    turn(page, "A: senses")
    fill(page, "yes, given one", "1")
    fill(page, "yes, given two", "0")
    page.get_by_label("Given as").select_option("a")
    told(page, "The world keeps these probabilities")
    turn(page, "B: changes")
    fill(page, "two, given one", "1")
    fill(page, "one, given two", "1")
    turn(page, "D: start")
    fill(page, "one", "1")
    press(page, "Run in Labs", "Run to the end")
    at_step(page, "step 10: finished")
    learnt = page.get_by_role("region", name="A for sense 1")
    learnt.get_by_text("The counts behind them").click()
    expect(learnt.get_by_role("table").last.locator("tr")).to_have_text(
        ["factor 1yesno", "one70", "two06"]
    )
    follow(page, "Open in Glass")
    page.get_by_label("Equation").select_option("dirichlet-a")
    expect(page.get_by_role("table", name="counts, by factor 1")).to_contain_text("yes20")
    assert "[[" not in page.locator(".wb").inner_text()


def test_going_between_labs_and_builder_keeps_one_model_and_its_undo(page, host):
    go(page, f"{host.url}builder/?template=t-maze")
    fill(page, "Name", "To and fro")
    turn(page, "Planning")
    fill(page, "Trials", "7")
    press(page, "Run in Labs", "Step")
    expect(page.locator(".wb-showpieces")).to_be_hidden()
    press(page, "Edit in Builder")
    expect(button(page, "Undo")).to_be_enabled()
    press(page, "Run in Labs", "Settings")
    retype(page.get_by_label("Seed"), "12")
    press(page, "Edit in Builder")
    told(page, "now has the settings and world of that run")
    turn(page, "Planning")
    expect(page.get_by_label("Seed")).to_have_value("12")
    press(page, "Undo", "Undo")
    expect(page.get_by_label("Trials")).to_have_value("3")
    follow(page, "New")
    expect(page.get_by_role("link", name="To and fro")).to_have_count(1)


def test_an_older_run_never_overwrites_later_work_from_a_second_tab(page, host):
    go(page, f"{host.url}builder/?template=blank")
    fill(page, "Name", "Two tabs")
    told(page, "Saved in this browser")
    second = page.context.new_page()
    second.goto(page.url)
    press(page, "Run in Labs", "Step")
    fill(second, "Name of the sense", "smell")
    exported(second, "Export JSON")
    press(page, "Edit in Builder")
    told(page, "has changed since that run")
    expect(page.get_by_label("Name of the sense")).to_have_value("sense 1")
    fill(page, "Name of the sense", "touch")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Two tabs 2")
    follow(second, "New")
    expect(second.get_by_role("link", name="from smell")).to_be_visible()
    second.close()


def test_back_and_a_reload_keep_typing_settings_and_opened_files(page, host):
    go(page, f"{host.url}studio/")
    go(page, f"{host.url}builder/?template=blank")
    outcomes = page.get_by_label("Outcomes, one a line")
    retype(outcomes, "hot\ncold\nwarm")
    expect(status(page)).not_to_contain_text("Saved")
    page.go_back()
    expect(page.get_by_role("tab", name="Trash")).to_be_visible()
    page.go_forward()
    expect(outcomes).to_have_value("hot\ncold\nwarm")
    expect(page.locator(".wb-graph")).to_contain_text("3 outcomes")

    go(page, f"{host.url}labs/?template=t-maze")
    page.get_by_label("World", exact=True).select_option("template=misleading-cue")
    press(page, "Settings")
    fill(page, "Trials", "2")
    expect(page.get_by_text("What you are typing")).to_have_count(0)
    retype(page.get_by_label("Seed"), "41")
    page.reload()
    expect(page.get_by_label("Trials")).to_have_value("2")
    press(page, "Step")
    assert exported(page)["scenario"]["seed"] == 41
    expect(page.get_by_label("World", exact=True).locator(":checked")).to_contain_text("lying cue")

    upload(page, "run.json", (SAMPLES / "run-1.json").read_bytes())
    run = json.loads((SAMPLES / "run-1.json").read_bytes())
    expect(page.get_by_label("Name")).to_have_value(run["name"])
    address = page.url
    go(page, f"{host.url}studio/")
    go(page, address)
    assert exported(page) == run


def test_a_cards_seed_is_the_one_shown_whatever_else_its_link_holds(page, host):
    slug = "dirichlet-learn-and-plan-simultaneously"
    go(page, f"{host.url}cookbook/{slug}/?seed=5")
    until_state(page)
    follow(page.locator(".wb-open-in"), "Builder")
    turn(page, "Planning")
    expect(page.get_by_label("Seed")).to_have_value("5")
    press(page, "Run in Labs", "Settings", "Step")
    expect(page.get_by_label("Seed")).to_have_value("5")
    scenario = exported(page)["scenario"]
    follow(page, "Open in Studio")
    expect(page.locator(".wb-item[data-ticked=true]")).to_contain_text("world")
    go(page, f"{host.url}studio/?recipe={slug}&seed=5&utm_source=mail&fbclid=1")
    assert from_studio(page)["scenario"]["seed"] == scenario["seed"]


def test_studio_refuses_impossible_numbers_and_says_only_what_is_true(page, host):
    go(page, f"{host.url}builder/?template=blank")
    fill(page, "Name", "Half done")
    turn(page, "D: start")
    fill(page, "one", "-1")
    draft = downloaded(page, button(page, "Export JSON"))
    go(page, f"{host.url}studio/")
    upload(page, "draft.json", draft)
    told(page, "“draft” is imported")
    run = json.loads((SAMPLES / "run-1.json").read_bytes())
    run["trace"]["events"][1]["values"]["F"] = "oops"
    upload(page, "bad.json", json.dumps(run))
    told(page, "cannot hold 'oops'")
    expect(status(page)).not_to_contain_text("imported")
    run["steps"][0]["agents"][0]["beliefs"][0][0] = 7.5
    upload(page, "bad.json", json.dumps(run))
    told(page, "cannot be 7.5")
    turn(page, "Runs")
    expect(status(page)).to_have_text("")

    go(page, f"{host.url}labs/?template=reversal")
    press(page, "Run to the end")
    at_step(page, "finished")
    follow(page, "Open in Studio")
    assert page.get_by_role("row", name="Trial 1").inner_text().count("→") == 29


def test_links_open_what_their_sender_saw_in_another_browser(page, warm_page, host):
    go(page, f"{host.url}builder/?template=t-maze")
    press(page, "Let one action move several factors")
    press(page.get_by_role("group", name="control 1"), "context")
    turn(page, "C: wants")
    page.get_by_label("Given as").last.select_option("c")
    turn(page, "Planning")
    page.get_by_text("Learning C for taste").click()
    fill(page, "Learning rate for “reward”", "0.25")
    go(warm_page, copied_link(page))
    warm_page.get_by_text("Learning C for taste").click()
    expect(warm_page.get_by_label("Learning rate for “reward”")).to_have_value("0.25")
    assert exported(warm_page, "Export JSON") == exported(page, "Export JSON")

    press(page, "Run in Labs", "Step", "Play the world")
    page.get_by_label("sight").select_option(label="(uncertain)")
    retype(page.get_by_label("cue says left"), "3")
    press(page, "Take this step")
    expect(page.locator(".wb-world")).to_contain_text("cue says left 3 or cue says right 1")
    expect(page.get_by_role("region", name="C for taste")).to_contain_text("punishment")
    follow(page, "Open in Glass")
    page.get_by_label("Equation").select_option("filtering")
    page.get_by_role("listbox").get_by_role("option").last.click()
    expect(page.locator(".wb-event")).to_contain_text("cue says left 3")
    go(warm_page, copied_link(page))
    expect(warm_page.locator(".wb-event")).to_have_text(page.locator(".wb-event").text_content())


def test_the_store_of_version_1_opens_whole(page, host):
    store = json.loads((SAMPLES / "store-1.json").read_bytes())
    ids = {entry["name"]: entry["id"] for entry in store["entries"]}
    first = {key[0]: text for key, text in store["parts"] if key[1] == 0}
    go(page, f"{host.url}studio/")
    expect(page.get_by_role("tab", name="Trash")).to_be_visible()
    page.evaluate(STORE, store)
    for name in ("Coin", "Unfinished"):
        go(page, f"{host.url}builder/?model={ids[name]}")
        assert exported(page, "Export JSON") == json.loads(first[ids[name]])
    go(page, f"{host.url}studio/?run={ids['Two flips']}")
    assert len(from_studio(page)["steps"]) == 2
    expect(page.get_by_role("region", name="A for flip")).to_be_visible()
    go(page, f"{host.url}labs/?run={ids['Two flips']}")
    at_step(page, "Trial 1, step 1")
    press(page, "Step")
    at_step(page, "finished")
    assert agree(exported(page)["steps"], finished(first[ids["Coin"]])["steps"], 1e-9)


def test_a_name_given_while_the_first_write_is_under_way_is_kept(warm_page, host):
    page = warm_page
    go(page, f"{host.url}builder/?template=t-maze")
    page.get_by_label("Name", exact=True).evaluate(
        """(field) => {
            const { put } = IDBObjectStore.prototype;
            IDBObjectStore.prototype.put = function (...given) {
                IDBObjectStore.prototype.put = put;
                field.dispatchEvent(new Event("change"));
                return put.apply(this, given);
            };
            field.value = "Renamed in haste";
            field.dispatchEvent(new Event("input"));
        }"""
    )
    expect(page).to_have_url(re.compile("model="))
    press(page, "Run in Labs")
    expect(page.get_by_role("button", name="Run to the end")).to_be_visible()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Renamed in haste")
