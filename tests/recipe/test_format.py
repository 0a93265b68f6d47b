import json

import numpy as np
import pytest

from cookbook.cli.commands.authoring import STARTS
from cookbook.locations import PACKAGE
from cookbook.recipe import Choice, Dial, Switch, page
from cookbook.recipe.checks import problems
from cookbook.recipe.library import find, load
from cookbook.recipe.module import RecipeError, execute
from cookbook.recipe.prose import render_number
from tests.recipe.draft import DRAFT

STARTER = (PACKAGE / "cli" / "starters" / "inference.py").read_text(encoding="utf-8")


def edited(old, new):
    assert old in STARTER
    return STARTER.replace(old, new, 1)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('    title="Your title",\n', "", "Recipe needs the field 'title'"),
        ("title=", "titel=", "Recipe has no field 'titel'. Did you mean 'title'?"),
        ("title=", "", "Recipe needs the name of each field"),
        ("0.8, 0.5, 0.99", "0.8", "Dial needs the fields 'low' and 'high'"),
        ("10, step=1", "10, 1, step=1", "Dial was given the field 'step' twice"),
        ('fire", 0.1)', 'fire", 0.1, 1)', "Fixed was given too many values"),
        (', fails_at="useless"', "", "Finding needs the field 'fails_at'"),
        ("kid=", "child=", "Explanations has no field 'child'. Its fields are kid, real_world"),
        ('{"reliability": 0.5}', "0.5", "field presets, 'useless': must give its dials as a dict"),
        ('"Your title"', '" "', "field title"),
        ("chapter=2", "chapter=11", "field chapter"),
        ("chapter=2", 'chapter="2"', "field chapter"),
        ('level="beginner"', 'level="easy"', "field level"),
        ('family="bayesian"', 'family="nope"', "field family"),
        ('tags=["bayesian"]', 'tags="bayesian"', "field tags"),
        ('tags=["bayesian"]', 'tags=["Two Words"]', "field tags"),
        ('equations=["bayes"]', 'equations=["bays"]', "field equations.*did you mean 'bayes'"),
        ("0.8, 0.5, 0.99", "0.3, 0.5, 0.99", "field spec: reliability must be a number from 0.5"),
        ("0.8, 0.5, 0.99", "0.8, 0.99, 0.5", "field spec"),
        ("0.8, 0.5, 0.99", '0.8, "0.5", 0.99', "field spec"),
        ('Dial("rings"', 'Dial("seed"', "field spec"),
        ('Dial("rings"', 'Dial("prior"', "field spec: has two"),
        ('quantity="likelihood"', 'quantity="luck"', "field spec"),
        ('{"reliability": 0.5}', '{"reliability": 5}', "field presets, 'useless'"),
        ('{"reliability": 0.5}', '{"trust": 0.5}', "field presets, 'useless'"),
        ('fails_at="useless"', 'fails_at="other"', "field claims"),
        ('preset="useless"', 'preset="other"', "field prediction.preset"),
        ('["Nothing", "It changes it"]', '["Nothing"]', "field prediction.options"),
        ("recipe = Recipe", "header = Recipe", "needs a header"),
        ("def run(", "def go(", "needs a function run"),
    ],
)
def test_a_malformed_header_names_the_file_and_the_field(tmp_path, old, new, named):
    path = tmp_path / "broken-one.py"
    path.write_text(edited(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"broken-one.py.*{named}"):
        load(path)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("> -1e-9", "> 0.01", "this claim fails: A ring never"),
        ("v.belief[-1] > 0.5", "v.belief[-1] > 2", "at the defaults"),
        ("v.belief[-1] > 0.5", "True", "should fail but holds"),
        ('equations=["bayes"]', 'equations=["vfe"]', "does not declare: ['bayes']"),
        ("settings.rings)", "5)", "never reads these settings: ['rings']"),
        ('{"belief": fire}', '{"belief": fire, "x": np.nan}', "NaN"),
        ("{fire[0]:.0%}", "{np.nan:.0%}", "says 'nan'"),
        ('{"belief": fire}', '{"belief": fire, "x": np.random.rand()}', "two results"),
        ("bayes.posterior(beliefs[-1], ringing)", "ringing", "trace is empty"),
    ],
)
def test_the_checks_catch_a_faulty_recipe(old, new, problem):
    assert problem in "\n".join(problems(execute("faulty", edited(old, new)), range(3)))


@pytest.mark.parametrize("start", STARTS)
def test_each_start_passes_its_checks(start, seeds):
    assert problems(load(PACKAGE / "cli" / "starters" / f"{start}.py"), seeds, thorough=True) == []


def test_a_draft_needs_only_a_title_and_run():
    assert problems(execute("draft", DRAFT), range(3), thorough=True) == []
    assert page.run("draft", DRAFT, {})["report"]["values"] == {"posterior": [0.25, 0.75]}


@pytest.mark.parametrize(
    ("new", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("= 3", "SyntaxError"), ("raise SystemExit", "SystemExit")],
)
def test_an_error_names_the_readers_line(new, cause):
    old = "return np.array(beliefs)[:, 1]"
    line = STARTER[: STARTER.index(old)].count("\n") + 1
    with pytest.raises(RecipeError, match=f"mine.py, line {line}: {cause}") as caught:
        page.run("mine", edited(old, new), {})
    assert caught.value.lineno == line


def test_a_value_that_is_no_data_is_named():
    with pytest.raises(RecipeError, match="the value 'x'"):
        page.run("mine", edited('{"belief": fire}', '{"belief": fire, "x": np}'), {})


def test_infinities_survive_strict_json():
    source = edited('{"belief": fire}', '{"belief": fire, "x": np.array([-np.inf, 1])}')
    shown = json.loads(json.dumps(page.run("mine", source, {}), allow_nan=False))
    assert shown["report"]["values"]["x"] == ["-inf", 1]


@pytest.mark.parametrize("value", ["11", "0", "2.5", "nan", "inf", "", "two", None, True])
def test_a_dial_refuses_with_its_range(value):
    with pytest.raises(ValueError, match="n must be a whole number from 1 to 10"):
        Dial("n", "N", 5, 1, 10, 1).accept(value)


def test_dials_read_text():
    whole = Dial("n", "N", 5, 1, 10, 1).accept("3.0")
    assert (whole, type(whole)) == (3, int)
    assert Switch("on", "On", True).accept("False") is False
    with pytest.raises(ValueError, match="one of 'a', 'b'"):
        Choice("c", "C", "a", ["a", "b"]).accept("z")


@pytest.mark.parametrize(
    ("expression", "text"),
    [("p[1]:.0%", "75%"), ("p[-2]", "0.25"), ("tiny:.2f", "0.00"), ("low", "−2.5"), ("w", "a-inf")],
)
def test_numbers_in_prose(expression, text):
    names = {"p": np.array([0.25, 0.75]), "tiny": -1e-12, "low": -2.5, "w": "a-inf"}
    assert render_number(expression, names) == text


def test_a_recipe_saved_on_windows_is_the_same_recipe(tmp_path):
    path = tmp_path / "saved.py"
    path.write_bytes(STARTER.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(path).source == STARTER


def test_two_recipes_may_not_share_a_name(tmp_path):
    (tmp_path / "bayes-one-step-coin.py").write_text(STARTER, encoding="utf-8")
    with pytest.raises(ValueError, match="has the same name as"):
        find([tmp_path])


def with_claim(holds):
    header = f'title="T", spec=[Fixed("n", "N", 2)], claims=[Law("It is sure.", {holds})]'
    source = DRAFT.replace('title="A first draft"', header)
    return execute("draft", source.replace("import Recipe", "import Fixed, Law, Recipe"))


def test_values_and_settings_may_be_read_as_a_dictionary_is():
    module = with_claim('lambda v, s: v["posterior"][1] == 0.75 and s["n"] == 2 and "n" in s')
    assert module.cook().claims == [("It is sure.", True)]


def test_a_claim_that_gives_an_array_is_named():
    with pytest.raises(RecipeError, match=r"'It is sure\.' gives 2 answers.*np\.all"):
        with_claim("lambda v, s: v.posterior > 0.5").cook()


def test_a_check_that_raises_says_at_which_dials():
    source = edited("    fire = listen(", "    1 / (settings.rings - 1)\n    fire = listen(")
    with pytest.raises(RecipeError, match=r"ZeroDivisionError.*\(at .*'rings': 1"):
        problems(execute("faulty", source), range(1))
