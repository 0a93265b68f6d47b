"""Just enough HTML. A plain string is always escaped, so a subject's name stays text."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    """Text that is already markup."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """`class_` is `class`, and `aria_label` is `aria-label`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def paragraph(*parts: str) -> Html:
    return tag("p", *parts)


def table(rows: Sequence[Sequence[str]], label: str, marked: Sequence[str] = ()) -> Html:
    """The first row and column are headings. Rows with a `marked` heading stand out."""
    numeric = [
        all(row[i][:1] in "-−∞0123456789" or row[i] == "n/a" for row in rows[1:])
        for i in range(len(rows[0]))
    ]

    def cells(row: Sequence[str], scope: str) -> list[Html]:
        name = "th" if scope == "col" else "td"
        rest = zip(row[1:], numeric[1:], strict=True)
        return [tag("th", row[0], scope=scope)] + [
            tag(name, text, class_="number" if right else "words") for text, right in rest
        ]

    body = (tag("tr", *cells(r, "row"), class_="marked" * (r[0] in marked)) for r in rows[1:])
    whole = tag("table", tag("thead", tag("tr", *cells(rows[0], "col"))), tag("tbody", *body))
    return tag("div", whole, class_="scroll", role="group", tabindex="0", aria_label=label)


def definitions(terms: dict[str, str]) -> Html:
    return tag("dl", *(tag("div", tag("dt", k), tag("dd", v)) for k, v in terms.items()))


def folded(summary: str, *children: str) -> Html:
    return tag("details", tag("summary", summary), *children)
