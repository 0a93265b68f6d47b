"""`<!-- embed: count recipes -->` or `equations`: how many this build has."""

from cookbook.site.pages import Site


def embed(site: Site, what: str) -> str:
    return str({"recipes": len(site.cards), "equations": len(site.equations)}[what])
