"""`<!-- embed: showpieces -->`: a tile for each page under labs/ that holds a lab."""

from mkdocs.utils.meta import get_data

from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site) -> str:
    pages = {x.stem: get_data(x.read_text(encoding="utf-8")) for x in site.docs.glob("labs/*.md")}
    labs = {name: meta for name, (_, meta) in sorted(pages.items()) if name != "index"}
    return render("showpieces.html", labs=labs)
