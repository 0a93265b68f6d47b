from dataclasses import replace

import pytest

from cookbook.equations.record import CheckFailed
from cookbook.equations.registry import registry, verification_status
from cookbook.locations import PACKAGE
from cookbook.recipe.module import execute
from cookbook.site.cards import build_card
from cookbook.site.markup import phrase
from cookbook.site.maths import typeset

STARTER = (PACKAGE / "cli" / "starters" / "inference.py").read_text(encoding="utf-8")


def test_a_quantity_has_one_class_in_prose_and_in_maths():
    page = typeset(str(phrase(r"[[free_energy]] is $\q{free_energy}{F}$, not `[[prior]]`")))
    assert page.count("q-free_energy") == 2
    assert "<code>[[prior]]</code>" in page


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"$\fraq{1}{2}$", "Undefined control sequence"),
        (r"$\q{luck}{x}$", "'luck' is not a quantity"),
        ("[[luck]]", "'luck' is not a quantity"),
        ("$x = {{ x }}$", "cannot stand inside maths"),
        ("{{ y }}", "cannot fill in"),
    ],
)
def test_broken_prose_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        typeset(str(phrase(text, {"x": 1})))


def test_a_recipes_labels_stay_text():
    hostile = "</template></script><img src=x onerror=alert(1)>"
    source = STARTER
    for label in ("Your title", "Times that it rings", "A useless alarm", "Belief in a fire"):
        source = source.replace(label, hostile)
    page = "".join(build_card(execute("hostile", source)).parts.values())
    assert "<img" not in page
    assert page.count("</script>") == 0 and page.count("</template>") == 1


def test_status_is_computed_from_the_check():
    record = registry()["bayes"]
    assert verification_status(record) == "verified"
    assert verification_status(replace(record, check=None)) == "scaffolded"
    with pytest.raises(CheckFailed, match="'bayes' fails its check"):
        verification_status(replace(record, implementation=lambda prior, likelihood: (prior, 0)))


@pytest.mark.parametrize("line", ["import scipy.special", "from scipy import special"])
def test_a_recipe_that_could_not_run_in_the_page_is_not_published(line):
    with pytest.raises(ValueError, match=r"needy\.py imports scipy, but the page has only"):
        build_card(execute("needy", f"{STARTER}\n{line}\n"))
