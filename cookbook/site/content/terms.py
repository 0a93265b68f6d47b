"""The glossary's terms, and how to find them in running text."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

WORD = re.compile(r"(?<![\w&/.])[^\W\d_]+")
GAP = r"[\s\-–]+"
APOSTROPHE = "(?:['’]|&rsquo;|&#39;)"


@dataclass(frozen=True, kw_only=True)
class Term:
    """A `[[term]]` table of a TOML file in `docs/glossary/`.

    Attributes:
        name: As it is written in the middle of a sentence.
        topic: The file's `topic`.
        plain: For a newcomer, with no markup. This is the tooltip.
        precise: Markdown.
        equation: An id in the registry.
        recipe: A slug.
        also: Other forms and names. A plural in -s, a hyphen or an opening capital needs none.
        everyday: The name has an ordinary sense too, so it counts only as a coloured quantity.
        unless: Phrases in which the name means something else. Their case matters.
        narrows: A broader term, whose name stands for this one in some paragraphs.
        near: What such a paragraph contains, as a regular expression.
    """

    name: str
    topic: str
    plain: str
    precise: str
    equation: str = ""
    recipe: str = ""
    also: Sequence[str] = ()
    everyday: bool = False
    unless: Sequence[str] = ()
    narrows: str = ""
    near: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.also, str) or isinstance(self.unless, str):
            raise ValueError(f"`also` and `unless` of {self.name!r} must be lists")

    @property
    def id(self) -> str:
        return re.sub(r"\W+", "-", self.name.lower().replace("'", ""))

    @property
    def title(self) -> str:
        return _capital(self.name).replace("'", "’")


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def read_terms(folder: Path) -> list[Term]:
    """Every term of the folder's files, in alphabetical order."""
    terms: dict[str, Term] = {}
    for file in sorted(folder.glob("*.toml")):
        try:
            tables = tomllib.loads(file.read_text(encoding="utf-8"))
            for term in (Term(topic=tables["topic"], **table) for table in tables["term"]):
                if terms.setdefault(term.id, term) is not term:
                    raise ValueError(f"{term.name!r} is defined twice")
        except KeyError as error:
            raise ValueError(f"{file.name} has no {error}") from error
        except (TypeError, ValueError) as error:
            raise ValueError(f"{file.name}: {error}") from error
    return [terms[name] for name in sorted(terms)]


class Finder:
    """Finds terms in text, taking the longest phrase at each word."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._everyday: dict[str, Term] = {}
        self._narrower: dict[str, list[Term]] = defaultdict(list)
        phrases: dict[str, Term | None] = {}
        for term in terms:
            self._narrower[term.narrows].append(term)
            if term.everyday:
                self._everyday |= {term.name: term, f"{term.name}s": term}
            for form in (*term.also, *([] if term.everyday else [term.name])):
                if phrases.get(form, term) not in (term, None):
                    raise ValueError(f"two terms of the glossary are called {form!r}")
                phrases |= {form: term, _capital(form): term}
            phrases |= dict.fromkeys(term.unless)
        # Listed by first word, so that most words of a page cost one look-up.
        self._phrases: dict[str, list[tuple[str, Term | None]]] = defaultdict(list)
        for phrase in sorted(phrases, key=len, reverse=True):
            first = re.split(r"\W", phrase)[0]
            body = GAP.join(map(re.escape, re.split(GAP, phrase))).replace("'", APOSTROPHE)
            for word in (first, f"{first}s"):
                self._phrases[word].append((rf"{body}s?(?!\w)", phrases[phrase]))

    def meant(self, term: Term, paragraph: str) -> Term:
        """The term, or the narrower one for which its name stands in this paragraph."""
        return next((t for t in self._narrower[term.name] if re.search(t.near, paragraph)), term)

    def find(self, text: str, coloured: bool = False) -> Iterator[tuple[int, int, Term]]:
        """Where each term starts and ends. `coloured` text is the whole of a `[[quantity]]`."""
        if coloured and (term := self._everyday.get(text.lower())):
            yield 0, len(text), term
            return
        end = 0
        for word in WORD.finditer(text):
            for pattern, term in self._phrases.get(word[0], ()):
                if word.start() >= end and (found := re.compile(pattern).match(text, word.start())):
                    end = found.end()
                    if term:
                        yield word.start(), end, term
