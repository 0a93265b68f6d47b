"""The fitting page gives the terminal's result, and keeps the reader's data to itself."""

import gzip
import json
import re

import pytest
from playwright.sync_api import expect

from cookbook.fitting import fit, read_study, reversal, simulate, to_json
from tests.browser.driving import (
    PHONE,
    downloaded,
    go,
    scrolls_sideways,
    serious_findings,
    small_targets,
)
from tests.fitting.public_data import folder
from tests.fitting.results import assert_same
from tests.fitting.tables.reading import SAMPLES, workbook


@pytest.fixture
def page(warm_page, host):
    go(warm_page, host.url)
    go(warm_page, f"{host.url}fit/")
    return warm_page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, files):
    page.locator(f"input[aria-label='{label}']").set_input_files(files)


def report_of(page):
    button(page, "Fit the models").click()
    expect(page.locator("[data-fit-state]")).to_have_attribute("data-fit-state", "done")
    return page.frame_locator("cb-fit iframe")


def test_a_dropped_file_gives_the_terminals_result_and_names_stay_text(page, host, tmp_path):
    made, _ = simulate(reversal(), subjects=6, trials=60, groups="ab" * 3)
    text = made.to_csv().replace("s1", "<b>x").replace("s2", "=1+1").replace("choice", "key")
    (path := tmp_path / "mine.csv").write_text(text)
    transfer = page.evaluate_handle(
        """(text) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "mine.csv"));
            return transfer;
        }""",
        text,
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": transfer})
    alert = page.locator("cb-fit [role=alert]")
    expect(alert).to_contain_text("mine.csv has no column 'choice'")
    expect(alert).to_be_in_viewport()
    expect(alert).not_to_contain_text("--")
    expect(button(page, "Fit the models")).to_be_disabled()
    expect(page.locator(".preview td").first).to_have_text("<b>x")
    page.get_by_label("Choice", exact=True).select_option("key")
    expect(page.locator("cb-fit .read")).to_contain_text("360 choices scored")
    expect(alert).to_have_count(0)

    sent = []
    page.on("request", listener := lambda request: sent.append(request))
    report = report_of(page)
    expected = to_json(fit(read_study(path, "reversal", choice="key")))
    assert_same(json.loads(downloaded(page, button(page, "result.json"))), expected, 1e-9)
    rows = downloaded(page, button(page, "trials.csv")).splitlines()
    assert "<svg" in downloaded(page, button(page, "Download report"))
    page.remove_listener("request", listener)
    assert all(r.method == "GET" and "?" not in r.url for r in sent)

    expect(report.locator("h1")).to_have_text(expected["verdict"]["headline"])
    expect(report.locator("figure svg").first).to_be_visible()
    assert report.get_by_label("Subject").locator("option").all_inner_texts()[:2] == [
        "<b>x",
        "=1+1",
    ]
    report.get_by_role("button", name="Later").click()
    first = report.locator("#audit tbody tr").first
    expect(first.locator("th")).to_have_text("13")
    term = float(rows[13].split(",")[-2])
    assert float(first.locator(".number").first.inner_text()) == pytest.approx(term, abs=0.001)

    page.get_by_label("Task").select_option("bandit")
    expect(page.locator("cb-fit .stale")).to_be_visible()


def test_a_simulated_study_is_labelled_stoppable_and_fits_a_phone(visit):
    page = visit("fit/", **PHONE)
    button(page, "Reversal with a hint").click()
    expect(page.locator("cb-fit .badge")).to_have_text("Simulated data")
    page.get_by_label("Also test recovery").check()
    button(page, "Fit the models").click()
    button(page, "Stop").click()
    expect(page.locator("[data-fit-state]")).to_have_attribute("data-fit-state", "idle")

    button(page, "Reversal").click()
    expect(page.locator(".files b")).to_have_text("simulated-reversal.csv")
    page.get_by_text("Missed trials, hints").click()
    assert not serious_findings(page)
    report = report_of(page)
    expect(report.locator(".simulated")).to_be_visible()
    expect(report.locator("h1")).to_have_text("Active inference wins")
    assert not scrolls_sideways(page) and not small_targets(page)

    alone = page.context.new_page()
    alone.set_content(downloaded(page, button(page, "Download report")))
    assert not scrolls_sideways(alone) and not serious_findings(alone)


def test_each_reader_comes_from_the_site_with_the_first_file_that_needs_it(visit, host, tmp_path):
    text = (SAMPLES / "clean.csv").read_text()
    host.requests.clear()
    page = visit("fit/")
    steps = [
        ("Søren", "a.csv", lambda t: t.encode("cp1252"), ["charset_normalizer"]),
        ("Niño", "b.txt", lambda t: t.encode("utf-16"), []),
        ("José", "c.csv.gz", lambda t: gzip.compress(t.encode()), ["gzip"]),
        ("Hélène", "d.xlsx", lambda t: workbook(data=t), ["openpyxl"]),
    ]
    expected = []
    for name, file, save, packs in steps:
        (tmp_path / file).write_bytes(save(text.replace("p1", name)))
        choose(page, "Choose files", tmp_path / file)
        expect(page.locator(".preview td").first).to_have_text(name)
        expect(page.locator("cb-fit .read")).to_contain_text("38 scored, 2 missed")
        expected += packs
        pattern = r"/(charset_normalizer|gzip|openpyxl|\w+-rest)-\w+\.pack"
        assert re.findall(pattern, " ".join(host.requests)) == expected
    licences = page.request.get(f"{host.url}assets/licences.txt").text()
    assert all(name in licences for name in ("charset-normalizer", "openpyxl", "et-xmlfile"))


def test_a_question_is_answered_on_the_page_and_every_row_is_accounted_for(page):
    choose(page, "Choose files", SAMPLES / "jspsych.csv")
    expect(page.locator(".files b")).to_have_text("jspsych.csv")
    page.get_by_label("Choice", exact=True).select_option("response")
    page.get_by_label("Outcome", exact=True).select_option("reward")
    expect(page.locator(".question")).to_contain_text("is this row a trial?")
    expect(button(page, "Fit the models")).to_be_disabled()
    assert not serious_findings(page)
    page.get_by_role("button", name="Rows that are trials: screen=pick").click()
    page.get_by_text("(set: Rows that are trials)").click()
    expect(page.get_by_label("Rows that are trials")).to_have_value("screen=pick")
    expect(page.locator("cb-fit .read")).to_contain_text("81 left out by “Rows that are trials”")

    choose(page, "Choose files", SAMPLES / "own-names.csv")
    expect(page.locator(".files b")).to_have_text("own-names.csv")
    for label, column in {"Subject": "id", "Choice": "key", "Outcome": "paid"}.items():
        page.get_by_label(label, exact=True).select_option(column)
    expect(page.locator("cb-fit .read")).to_contain_text("1 subject · 38 choices scored")

    choose(page, "Choose files", SAMPLES / "rest-breaks.csv")
    page.get_by_role("button", name="only a rest").click()
    expect(page.get_by_label("Block", exact=True)).to_have_value("none")
    report = report_of(page)
    report.get_by_label("From trial").fill("21")
    expect(report.locator("#audit tbody tr").first).to_contain_text(re.compile("^321"))
    expect(report.locator("#audit tfoot tr").last).to_contain_text("-12.2")


def test_fitzgeralds_folder_gives_the_terminals_result(page):
    data = folder("fitzgerald2017_reversal")
    choose(page, "Choose a folder", data)
    expect(page.locator(".files b")).to_have_text(data.name)
    page.get_by_label("Choice", exact=True).select_option("condchosen")
    expect(page.locator(".question")).to_contain_text("'chose_old' is blank or NaN in 295 rows")
    page.get_by_role("button", name="those trials were missed").click()
    expect(page.locator("cb-fit .read")).to_contain_text("9,817 choices scored")
    expect(page.locator("cb-fit .read")).to_contain_text("3 skipped")
    report_of(page)
    study = read_study(data, "reversal", choice="condchosen", missed_if="chose_old")
    found = json.loads(downloaded(page, button(page, "result.json")))
    assert_same(found, to_json(fit(study)), 1e-9)


def test_files_settings_and_report_outlast_back_a_reload_and_a_second_tab(visit, tmp_path):
    (people := tmp_path / "who.csv").write_text("id,arm\np1,patient\n")
    (stray := tmp_path / "stray.csv").write_text("a,b\n1,2\n")
    page = visit("fit/")
    choose(page, "Choose files", [SAMPLES / "own-names.csv", people, stray])
    page.get_by_text("Remove a file").click()
    button(page, "Remove stray.csv").click()
    expect(page.locator(".files b")).to_have_text("own-names.csv, who.csv")
    columns = {"Table of participants": "who.csv", "Subject": "id", "Choice": "key"}
    for label, column in (columns | {"Outcome": "paid"}).items():
        page.get_by_label(label, exact=True).select_option(column)
    expect(page.locator("cb-fit .read")).to_contain_text("1 subject · 38 choices scored")
    report = report_of(page)
    report.get_by_label("From trial").press("Control+a")
    page.keyboard.type("21", delay=150)
    page.get_by_label("Also test recovery").press("Space")
    expect(page.get_by_text("--recover")).to_be_attached()
    expect(page.locator("cb-fit iframe")).to_be_visible()
    expect(page.locator("cb-fit .stale")).to_have_count(0)

    report.get_by_role("button", name="Open this trial in Glass").click()
    glass = page.locator("cb-glass")
    expect(glass.get_by_label("Trial").locator("option:checked")).to_contain_text("21")
    for words in ("p1, fitted by active inference", "Exact filtering", "are for left"):
        expect(glass).to_contain_text(words)

    for comeback in (page.go_back, page.reload):
        comeback()
        expect(page.get_by_label("Outcome", exact=True)).to_have_value("paid")
        expect(report.get_by_label("From trial")).to_have_value("21")
    assert "-12.23" in downloaded(page, button(page, "evidence.csv"))

    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator("cb-fit iframe")).to_be_visible()
    button(tab, "Reversal").click()
    expect(tab.locator("cb-fit .badge")).to_be_visible()
    expect(page.locator(".files b")).to_have_text("own-names.csv, who.csv")
    page.once("dialog", lambda dialog: dialog.accept())
    expect(tab.get_by_text("Your earlier studies (1)")).to_be_visible()
    button(page, "Forget this study").click()
    expect(tab.get_by_text("Your earlier studies")).to_have_count(0)
