"""The workbench from end to end: a new reader's first model, and cards and fits handed over."""

import json

import pytest
from playwright.sync_api import expect

from cookbook.cli import main
from cookbook.fitting import reversal, simulate
from cookbook.recipe.library import find, load
from cookbook.recipe.module import execute
from cookbook.workbench.studio import agree
from cookbook.worlds import Scenario, t_maze_model
from tests.browser.driving import (
    PHONE,
    downloaded,
    downloaded_result,
    go,
    scrolls_sideways,
    serious_findings,
    small_targets,
    until_state,
)
from tests.browser.workbench import (
    PASTE,
    at_step,
    button,
    exported,
    fill,
    follow,
    from_studio,
    press,
    settled,
    turn,
)
from tests.workbench.making import MARKUP, QUOTES

PLACES = ["centre", "cue", "left arm", "right arm"]
CONTEXTS = ["reward on the right", "reward on the left"]


def name_the_t_maze(page):
    senses = {
        "sight": ["centre", "cue says left", "cue says right", "left arm", "right arm"],
        "taste": ["nothing", "reward", "punishment"],
    }
    press(page, "Add a sense", "Add a factor")
    for n, (name, outcomes) in enumerate(senses.items(), 1):
        group = page.get_by_role("group", name=f"sense {n}")
        fill(group, "Name of the sense", name)
        fill(group, "Outcomes, one a line", "\n".join(outcomes))
    for n, (name, states) in enumerate({"place": PLACES, "context": CONTEXTS}.items(), 1):
        group = page.get_by_role("group", name=f"factor {n}")
        fill(group, "Name of the factor", name)
        fill(group, "States, one a line", "\n".join(states))
    fill(page.get_by_role("group", name="factor 1"), "Actions, one a line", "\n".join(PLACES))


def fill_the_t_maze(page):
    def grid(name):
        return page.get_by_role("table", name=name, exact=True)

    turn(page, "A: senses")
    for context, good, bad in zip(CONTEXTS, PLACES[:1:-1], PLACES[2:], strict=True):
        seen = ["centre", f"cue says {good.split()[0]}", "left arm", "right arm"]
        for outcome, place in zip(seen, PLACES, strict=True):
            fill(grid(f"A for sight, context: {context}"), f"{outcome}, given {place}", "1")
        odds = {good: ("98%", "2%"), bad: ("2%", "98%")}
        rows = [["1", "1", "0", "0"]] + [
            ["0", "0", odds["left arm"][i], odds["right arm"][i]] for i in (0, 1)
        ]
        corner = grid(f"A for taste, context: {context}").get_by_role("textbox").first
        corner.evaluate(PASTE, "".join("\t".join(row) + "\r\n" for row in rows))
    turn(page, "B: changes")
    for place in PLACES:
        grid(f"B for place, action: {place}").get_by_label(f"{place}, given centre").focus()
        for key in ("1", "ArrowRight", "1", "Enter"):
            page.keyboard.press(key)
    turn(page, "C: wants")
    fill(grid("C for sight"), "centre", "-1")
    fill(grid("C for taste"), "reward", "6")
    fill(grid("C for taste"), "punishment", "-6")
    turn(page, "D: start")
    fill(grid("D for place"), "centre", "1")


def test_a_new_reader_builds_runs_and_exports_the_t_maze(visit, tmp_path, capsys):
    page = visit("builder/")
    page.get_by_role("link", name="From nothing").click()
    name_the_t_maze(page)
    turn(page, "Planning")
    fill(page, "Steps planned ahead", "2")
    fill(page, "Actions in a trial", "2")
    fill_the_t_maze(page)
    model = downloaded(page, button(page, "Export JSON"))
    assert Scenario.from_dict(json.loads(model)).model.id == t_maze_model().id

    press(page, "Run in Labs", "Run to the end")
    at_step(page, "finished")
    fill(page, "Name", "first")
    expect(page.get_by_text("Saved in Studio")).to_be_visible()
    page.reload()
    at_step(page, "Trial 1, step 2: finished")
    follow(page, "Open in Glass")
    page.get_by_label("Equation").select_option("efe")
    press(page, "cue → centre")
    expect(page.locator(".wb-slot-information_gain")).to_have_text("0.6931")
    lines = downloaded(page, button(page, "Export JSON Lines")).splitlines()
    follow(page, "Open in Studio")
    run = from_studio(page)
    assert list(map(json.loads, lines)) == [
        e for e in run["trace"]["events"] if e["equation_id"] == "efe"
    ]

    (tmp_path / "first.json").write_text(model, encoding="utf-8")
    assert main(["simulate", str(tmp_path / "first.json"), "--json"]) == 0
    assert agree(run, json.loads(capsys.readouterr().out), 1e-9)


def studio_holds_the_card(page, host, slug, query=""):
    go(page, f"{host.url}cookbook/{slug}/{query}")
    until_state(page)
    result = downloaded_result(page)
    links = page.locator(".wb-open-in a").all_inner_texts()
    follow(page.locator(".wb-open-in"), "Studio")
    expect(page.locator(".wb-comparison .drawing svg").first).to_be_visible()
    run = from_studio(page)
    assert {key: run["recipe"][key] for key in result} == result
    assert links == ["Builder", "Labs"] * bool(run["scenario"]) + ["Studio", "Glass"]
    return run


def test_a_card_opens_everywhere_with_its_dials(warm_page, host):
    page, slug = warm_page, "dirichlet-learn-and-plan-simultaneously"
    assert (
        studio_holds_the_card(page, host, "bayes-one-step-coin", "?prior=0.3")["recipe"]["dials"][
            "prior"
        ]
        == 0.3
    )
    run = studio_holds_the_card(page, host, slug, "?slip=0.5&seed=4")
    follow(page.locator(".wb-item[data-ticked=true]"), "Resume")
    press(page, "Step")
    assert exported(page)["scenario"] == run["scenario"]
    go(page, f"{host.url}cookbook/{slug}/?slip=0.5&seed=4")
    until_state(page)
    follow(page.locator(".wb-open-in"), "Builder")
    assert agree(
        exported(page, "Export JSON")["world"]["process"],
        run["scenario"]["world"]["process"],
        1e-12,
    )


@pytest.mark.full
def test_studio_holds_every_card(warm_page, host, recipe_path):
    studio_holds_the_card(warm_page, host, recipe_path.stem)


def test_edited_code_is_handed_over_and_said_to_be(warm_page, host):
    page, slug = warm_page, "bayes-one-step-coin"
    source = load(find()[slug]).source.replace('title="', 'title="Mine: ', 1)
    key, edit = f"cookbook:code:{slug}", json.dumps({"version": 1, "source": source})
    page.evaluate("([key, edit]) => localStorage.setItem(key, edit)", [key, edit])
    try:
        go(page, f"{host.url}glass/?recipe={slug}")
        expect(page.get_by_label("Run", exact=True).locator(":checked")).to_contain_text(
            "Mine: One flip of a coin (edited code)"
        )
    finally:
        page.evaluate("(key) => localStorage.removeItem(key)", key)


def test_a_fit_opens_in_glass(warm_page, host):
    page = warm_page
    go(page, f"{host.url}fit/")
    made, _ = simulate(reversal(), subjects=3, trials=40)
    study = {"name": "study.csv", "mimeType": "text/csv", "buffer": made.to_csv().encode()}
    page.locator("cb-fit input[type=file]").first.set_input_files(study)
    press(page, "Fit the models", "See the whole fit’s totals in Glass")
    page.get_by_label("Equation").select_option("laplace-evidence")
    expect(page.locator(".wb-slot-log_evidence")).to_contain_text("−")
    assert page.get_by_label("Agent").locator("option").count() > 2


def test_names_stay_text(warm_page, host):
    page = warm_page

    def shows_text():
        expect(
            page.locator(".wb").get_by_text(MARKUP).locator("visible=true").first
        ).to_be_visible()
        assert not page.locator(".wb img").count()

    go(page, f"{host.url}builder/?template=t-maze")
    fill(page, "Name", MARKUP)
    group = page.get_by_role("group", name="factor 1")
    for label in ("States, one a line", "Actions, one a line"):
        fill(group, label, "\n".join([MARKUP, QUOTES, *PLACES[2:]]))
    turn(page, "B: changes")
    shows_text()
    module = execute("mine", downloaded(page, button(page, "Export recipe")))
    assert module.cook().scenario.model.states.labels[0][:2] == (MARKUP, QUOTES)
    press(page, "Run in Labs", "Run to the end")
    at_step(page, "finished")
    shows_text()
    follow(page, "Open in Glass")
    expect(button(page, MARKUP)).to_be_visible()
    shows_text()
    follow(page, "Open in Studio")
    expect(page.locator(".drawing svg")).to_contain_text(MARKUP[:12])
    shows_text()


def test_an_error_shows_in_its_cell_and_undo_removes_it(warm_page, host):
    page = warm_page
    go(page, f"{host.url}builder/?template=maze")
    turn(page, "D: start")
    cells = page.get_by_role("table", name="D for place").get_by_role("textbox")
    cells.last.fill("-1")
    page.keyboard.press("ArrowDown")  # past the last row in sight
    expect(cells.first).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(cells.last).to_be_focused()
    expect(cells.last).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_contain_text("is −1, but a probability cannot be negative")
    page.get_by_label("place", exact=True).select_option("16")
    turn(page, "Names")
    press(page, "Run in Labs")
    expect(cells.nth(15)).to_be_focused()
    page.keyboard.press("Control+z")
    expect(page.get_by_text("The model is valid")).to_be_visible()


def test_playing_the_world_and_choosing_another(warm_page, host):
    page = warm_page
    go(page, f"{host.url}labs/")
    press(page, "Step", "Play the world")
    page.get_by_label("sight").select_option(label="left arm")
    press(page, "Take this step")
    expect(page.get_by_role("alert")).to_contain_text("impossible")
    page.get_by_label("sight").select_option(label="cue says left")
    press(page, "Take this step")
    expect(page.locator(".wb-world dd").last).to_contain_text("left arm")
    assert not page.get_by_label("World", exact=True).locator("[value='template=bandit']").count()
    page.get_by_label("World", exact=True).select_option("template=misleading-cue")
    at_step(page, "Not begun")
    press(page, "Run to the end")
    at_step(page, "Trial 3, step 2: finished")
    assert exported(page)["scenario"]["world"]["process"]["A"][0][1][1] == [0.9, 0.1]
    press(page, "Add a trial")
    at_step(page, "Trial 4, step 0")


def test_every_view_suits_a_phone_and_passes_axe(visit, host):
    page = visit("builder/?template=t-maze", **PHONE, color_scheme="dark", reduced_motion="reduce")

    def check():
        settled(page)
        assert not scrolls_sideways(page)
        assert not small_targets(page)
        assert not serious_findings(page)

    turn(page, "Names")
    check()
    turn(page, "A: senses")
    check()
    press(page, "Run in Labs", "Step", "Settings")
    at_step(page, "Trial 1, step 0")
    check()
    follow(page, "Open in Glass")
    page.get_by_role("listbox").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(button(page, "cue → centre")).to_be_visible()
    check()
    follow(page, "Open in Studio")
    press(page, "More")
    expect(page.locator(".drawing svg")).to_be_visible()
    check()
