"""`<!-- embed: equations -->`: the index of the registry."""

from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site) -> str:
    return render("equations.html", equations=list(site.equations.values()), statuses=site.statuses)
