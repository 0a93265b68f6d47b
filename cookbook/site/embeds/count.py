"""`<!-- embed: count recipes -->` or `equations`: how many this build has."""

from cookbook.site.pages import Site


def embed(site: Site, what: str) -> str:
    return str(len({"recipes": site.cards, "equations": site.equations}[what]))
