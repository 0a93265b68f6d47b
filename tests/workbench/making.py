"""What the workbench's tests start from."""

import json
from pathlib import Path

from cookbook.workbench import page
from cookbook.workbench.builder import page as builder

SAMPLES = Path(__file__).parent / "samples"
MARKUP, QUOTES = "<img src=x onerror=alert(1)>", "\"\"\"'''\\ $title {{ x }}"


def finished(text, key="run"):
    """The exported run of a model file or a run file."""
    page.from_file(key, text, "a run")
    while not page.moment(key, None, 0)["done"]:
        assert not page.advance(key, None)["problem"]
    return json.loads(page.export(key, "a run"))


class Builder:
    """Builder's Python, driven as the page drives it."""

    def __init__(self, template="blank", text=None, notes="null"):
        untyped = '{"typed": {}, "typed in the world": {}}'
        builder.hold("draft", [text or page.template(template)], notes if text else untyped)

    def reopened(self):
        """As after a reload."""
        stored = builder.contents("draft")
        return Builder(text=stored["text"], notes=stored["checkpoint"])

    def form(self, form, index=0):
        letter = form[-1].upper()
        return self.edit("form", letter, side="model", letter=letter, index=index, form=form)

    def edit(self, op, tab="names", **given):
        return builder.show("draft", tab, {}, {"op": op, **given})

    def write(self, letter, text, row=0, column=0, rest=(), index=0, side="model"):
        place = {"side": side, "letter": letter, "index": index, "rest": list(rest)}
        return self.edit("write", letter, **place, row=row, column=column, text=text)

    @property
    def text(self):
        return builder.contents("draft")["text"]

    @property
    def data(self):
        return json.loads(self.text)
