"""`<!-- embed: lab NAME MODULE -->`: `<cb-NAME-lab>`, holding what MODULE's `opening()` gives.

With no name, it gives a tile for each page under labs/. A card whose recipe is named on a lab's
page also gets a link back to that lab.
"""

import importlib
import re

from mkdocs.utils.meta import get_data

from cookbook.site.memory import code_version, remembered
from cookbook.site.pages import Site
from cookbook.site.templating import render

CARD_FOOT = '<nav class="neighbours" aria-label="More recipes">'


def embed(site: Site, name: str = "", module: str = "") -> str:
    if not name:
        files = sorted(file for file in site.docs.glob("labs/*.md") if file.stem != "index")
        labs = {file.stem: get_data(file.read_text(encoding="utf-8"))[1] for file in files}
        return render("showpieces.html", labs=labs)
    opening = remembered("lab", [module, code_version()], importlib.import_module(module).opening)
    return render("lab.html", name=name, opening=opening)


def decorate(site: Site, page: str, path: str) -> str:
    if CARD_FOOT not in page:
        return page
    named = re.compile(rf"(embed: recipes? (.* )?|recipe:){re.escape(path.split('/')[1])}(?![\w-])")
    labs = {}
    for file in sorted(site.docs.glob("labs/*.md")):
        text, meta = get_data(file.read_text(encoding="utf-8"))
        if "embed: lab " in text and named.search(text):
            labs[file.stem] = meta["title"]
    return page.replace(CARD_FOOT, str(render("card/labs.html", labs=labs)) + CARD_FOOT)
