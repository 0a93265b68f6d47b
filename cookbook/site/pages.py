"""From recipes and the registry to a site's files. Nothing here depends on MkDocs."""

import html
import importlib
import json
import pkgutil
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from cookbook.equations.registry import registry, verification_status
from cookbook.recipe.library import find, load_all
from cookbook.site import embeds
from cookbook.site.cards import Card, build_card
from cookbook.site.maths import typeset
from cookbook.site.memory import code_version, remembered
from cookbook.site.templating import ROOT

EMBED = re.compile(r"<!--\s*embed:\s*(\w+)(.*?)-->", re.DOTALL)
LINK = re.compile(r'href="(recipe|equation|page):([\w/-]+)([^"]*)"')
PAGE_ENDINGS = (".md", "/index.md", ".ipynb")


def stub(title: str, description: str, embed: str, layout: str = "text") -> str:
    """The Markdown of a generated page, which is one embed."""
    meta = {"title": title, "description": description, "layout": layout}
    return f"---\n{json.dumps(meta, ensure_ascii=False)}\n---\n\n<!-- embed: {embed} -->\n"


class Site:
    """Everything that pages are made from.

    Attributes:
        cards: By slug, in reading order.
        slugs: Every recipe, including those that `only` left out.
        equations: The registry.
        statuses: Each equation's verification status in this build.
        docs: The folder of written pages.
        warnings: Faults that a preview can live with, and a strict build cannot.
    """

    def __init__(self, docs: Path, folders: Iterable[Path] = (), only: str = "*") -> None:
        folders = list(folders)
        self.docs = docs
        self.warnings: list[str] = []
        self.slugs = set(find(folders))
        self.equations = registry()
        self.statuses: dict[str, str] = remembered(
            "statuses",
            code_version(),
            lambda: {name: verification_status(e) for name, e in self.equations.items()},
        )
        self.cards: dict[str, Card] = {m.slug: build_card(m) for m in load_all(folders, only)}
        if not self.cards:
            raise ValueError(f"no recipe matches {only!r}")
        self._embeds: dict[str, ModuleType] = {
            found.name: importlib.import_module(f"{embeds.__name__}.{found.name}")
            for found in pkgutil.iter_modules(embeds.__path__)
        }

    def files(self) -> dict[str, str | bytes]:
        """Generated Markdown and assets, by path."""
        makers = [module.files for module in self._embeds.values() if hasattr(module, "files")]
        return {path: content for make in makers for path, content in make(self).items()}

    def finish(self, page: str, path: str) -> str:
        """Complete the HTML of the page at `path`, such as `equations/vfe/`."""
        page = typeset(self._expand(page))
        for module in self._embeds.values():
            if hasattr(module, "decorate"):
                page = module.decorate(self, page, path)
        page = LINK.sub(self._link, page)
        # Code may scroll sideways, so the keyboard must be able to reach it. So may a table.
        page = page.replace("<pre>", '<pre tabindex="0">')
        page = re.sub(
            r"<table>.*?</table>",
            r'<div class="scroll" tabindex="0">\g<0></div>',
            page,
            flags=re.DOTALL,
        )
        return page.replace(ROOT, "../" * path.count("/") or "./")

    def _expand(self, page: str) -> str:
        def embed(match: re.Match[str]) -> str:
            if not hasattr(self._embeds.get(match[1]), "embed"):
                raise ValueError(f"there is no embed called {match[1]!r}")
            arguments = shlex.split(html.unescape(match[2]))
            return self._expand(str(self._embeds[match[1]].embed(self, *arguments)))

        return EMBED.sub(embed, page)

    def _link(self, match: re.Match[str]) -> str:
        kind, name, rest = match.groups()
        if kind == "page":
            name = path = name.strip("/")
            exists = any(Path(f"{self.docs / name}{end}").is_file() for end in PAGE_ENDINGS)
        elif kind == "recipe":
            path, exists = f"cookbook/{name}", name in self.slugs
        else:
            path, exists = f"equations/{name}", name in self.equations
        if not exists:
            self.warnings.append(f"a link names the {kind} {name!r}, which does not exist")
        return f'href="{ROOT}{path}/{rest}"'
