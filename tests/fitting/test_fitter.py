from dataclasses import replace

import pytest

from cookbook.fitting import fit, recover, reversal, simulate, to_json, verdict

TWO = ["active-inference", "rescorla-wagner"]


@pytest.fixture(scope="module")
def result():
    study, _ = simulate(reversal(), subjects=3, trials=40, groups=["<i>a", "b", "b"])
    first, *others = study.subjects
    return fit(replace(study, subjects=(first._replace(name="<b>Ada"), *others)), TWO)


def test_more_processes_give_the_same_result(result):
    assert (
        to_json(fit(result.study, n_jobs=2))
        == to_json(fit(result.study, n_jobs=-1))
        == to_json(result)
    )


@pytest.mark.parametrize("n_jobs", [0, -2, 1.5, "all"])
def test_a_wrong_number_of_processes_is_refused(result, n_jobs):
    with pytest.raises(ValueError, match="n_jobs"):
        fit(result.study, n_jobs=n_jobs)


def test_a_report_replaces_only_a_report(result, tmp_path):
    path = result.report(str(tmp_path / "new" / "report.html"))
    assert "Recovering" not in path.read_text("utf-8")
    text = result.report(path, recover(result, 3)).read_text("utf-8")
    assert "Recovering" in text and "half the parameter&#x27;s prior standard deviation" in text
    path.write_text("<html>my notes")
    with pytest.raises(ValueError, match="is not a report"):
        result.report(path)
    assert path.read_text() == "<html>my notes"


def test_results_show_as_tables_with_their_own_names(result):
    model = result.models["active-inference"]
    expected = [
        (result, [verdict(result).headline, "rescorla-wagner", "hazard"]),
        (model, ["Ada", "hazard", f"{model.parameters['precision'][0]:.3g}"]),
        (result.study, ["reversal", "3 subjects", "Ada", "left"]),
        (recover(result, 3), ["learning_rate", "Simulated from"]),
    ]
    for shown, words in expected:
        text, html = repr(shown), shown._repr_html_()
        assert all(word in text and word in html for word in words), text
        assert len(text) < 3000 and "array(" not in text
        assert "<table>" in html and "<b>" not in html and "<i>" not in html
