"""Live cards in somebody else's site. A page that embeds none is left exactly as it was."""

import html
import json
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from cookbook.recipe.library import find, load
from cookbook.site.assets import built_assets
from cookbook.site.cards import Card, build_card, embedding
from cookbook.site.pages import EMBED
from cookbook.site.pictures import palette_css
from cookbook.site.templating import render

FOLDER = "cookbook-assets/"
# The pages that these links lead to are the cookbook's own, and this site has none of them.
OWN_LINK = re.compile(r'<a [^>]*href="(?:recipe|equation|page):[^>]*>(.*?)</a>', re.DOTALL)


class Guest:
    """Builds each card when a page first asks for it."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._paths = find(folders)
        self._cards: dict[str, Card] = {}

    def finish(self, page: str, root: str, addresses: Iterable[str]) -> str:
        """Fill in a page's cards.

        `root` leads from the page to the top of the site, and `addresses` from there to each page.
        """
        first = True

        def embed(match: re.Match[str]) -> str:
            nonlocal first
            if match[1] != "recipe":
                return match[0]
            slug, *words = shlex.split(html.unescape(match[2])) or [""]
            if slug not in self._paths:
                raise ValueError(
                    f"there is no recipe called {slug!r} to embed; `cookbook list` names them all"
                )
            if slug not in self._cards:
                self._cards[slug] = build_card(load(self._paths[slug]))
            card = render(
                "guest.html",
                **embedding(self._cards[slug], words),
                folder=root + FOLDER,
                assets=built_assets() if first else None,
                addresses=json.dumps(list(addresses), separators=(",", ":")),
                palette=Markup(palette_css(guest=True)),
            )
            first = False
            return OWN_LINK.sub(r"\1", str(card))

        return EMBED.sub(embed, page)

    def publish(self, site: Path) -> None:
        """Add what the cards need to the built site, all in one folder."""
        if not self._cards:
            return
        shutil.copytree(built_assets().directory, site / FOLDER, dirs_exist_ok=True)
        for slug, card in self._cards.items():
            (site / FOLDER / slug).mkdir(exist_ok=True)
            (site / FOLDER / slug / "built.json").write_text(card.files["built.json"], "utf-8")
