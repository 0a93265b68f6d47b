import pytest

from cookbook.fitting.tables.evidence import compare_table
from cookbook.fitting.tables.files import File


def compare(text):
    return compare_table(File("e.csv", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "subject,a,b\n1,-1.5,-2.125\n2,-3,-1\n",
        "\ufeffEvidence\nSubject;a;b\n1;-1,5;−2,125\n\n2;-3;-1",
    ],
)
def test_evidence_is_summed_by_model(text):
    assert compare(text).fixed_effects.log_evidence.tolist() == [-4.5, -3.125]


@pytest.mark.parametrize("cell", ["-1,200.5", "-1.200,5", "-1\u00a0200,5"])
def test_thousands_are_read_where_the_decimals_show_and_remarks_are_passed_over(cell):
    found = compare(f"subject;a;remarks;b\nann;{cell};checked;-3\n")
    assert (found.models, found.fixed_effects.log_evidence.tolist()) == (["a", "b"], [-1200.5, -3])


def test_a_subject_with_a_blank_is_left_out_by_name():
    found = compare("subject,a,b\nann,-1,-2\nbob,,-1\n")
    assert (found.subjects, found.excluded) == (["ann"], {"bob": "no evidence for a"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject;a;b\n1;-1,250;-2\n", "row 2, column 'a': does the comma"),
        ("subject,a,b\n1,-1,-2\nTotal,-1,-2\n", "row 3, column 'subject': is 'Total' a subject"),
        ("subject,a,b\n1,-1,low\n2,-1,-2\n", "row 2, column 'b': 'low' is not a finite number"),
        ("subject,a,b\n1,-1,-2\n1,-1,-2\n", "row 3, column 'subject': '1' is also in row 2"),
        ("subject,a,a\n1,-1,-2\n", "both called 'a'"),
        ("subject,a\n1,-1\n", "two or more models"),
        ("a,b\n-1,-2\n", "needs a column 'subject'"),
        ("subject,a,b\n1,,-2\n", "no subject has evidence under every model"),
    ],
)
def test_what_is_ambiguous_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        compare(text)


def test_scores_where_lower_is_better_do_not_crown_the_worst_model():
    table = File("e.csv", b"subject,a,b\n1,100,90\n2,120,100\n")
    with pytest.raises(ValueError, match="add --values bic"):
        compare_table(table)
    for values, summed in ("bic", [-110, -95]), ("negative-log-evidence", [-220, -190]):
        assert compare_table(table, values).fixed_effects.log_evidence.tolist() == summed


@pytest.mark.parametrize(("title", "cell"), [("Age", "21.5"), ("BDI", "12")])
def test_a_number_about_the_subjects_is_not_a_model(title, cell):
    with pytest.raises(ValueError, match=f"is '{title}' a model"):
        compare(f"subject,{title},a,b\n1,{cell},-1,-2\n")
