"""A downloaded recipe carries the card's settings."""

import json

from cookbook.cli import main
from cookbook.recipe.library import load_named
from cookbook.recipe.page import SHOWN_OUTPUT, run
from cookbook.recipe.program import DEFAULTS, program


def test_run_starts_from_the_files_settings_and_options_come_on_top(tmp_path, capsys):
    text = program(load_named("bayes-one-step-coin").source)
    file = tmp_path / "bayes-one-step-coin (1).py"
    saved = '{"dials": {"prior": 0.2, "flip": "tails"}, "seed": 4}'
    file.write_text(text.replace(DEFAULTS, saved), encoding="utf-8")
    assert main(["run", str(file), "--set", "bias=0.6", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["dials"], report["seed"]) == ({"prior": 0.2, "bias": 0.6, "flip": "tails"}, 4)
    assert main(["check", str(file)]) == 0


def test_a_flood_of_prints_is_cut_short_and_says_so():
    source = load_named("bayes-one-step-coin").source + "for _ in range(9999): print('word')\n"
    printed = []
    run("flood", source, {}, afresh=True, progress=printed.append)
    kept, _, note = "".join(printed).partition("\n… ")
    assert (len(kept), note) == (SHOWN_OUTPUT, "The rest is not shown.")
