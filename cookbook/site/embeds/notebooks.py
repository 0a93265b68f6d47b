"""Puts each notebook's download beside its page."""

from cookbook.site.content.notebooks import download
from cookbook.site.pages import Site


def files(site: Site) -> dict[str, str]:
    found = site.docs.glob("notebooks/*.ipynb")
    return {f"notebooks/{path.stem}/{path.name}": download(path) for path in found}
