"""The site's scripts, styles and Python runtime: prebuilt in a wheel, built on demand otherwise."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from cookbook.edition import LIGHT_WHEEL, SITE
from cookbook.locations import CONTENT, PACKAGE
from cookbook.site.assets import cache, licences, node, packs
from cookbook.site.assets.layout import WEB, files_under
from cookbook.writing import remove_folder

MANIFEST = "manifest.json"
BUILDS_KEPT = 4  # another process may still be copying a recent one


@dataclass(frozen=True)
class Assets:
    """A folder to copy whole to the site's `assets/`, and the names inside it that pages need."""

    directory: Path
    script: str
    """The module that every page loads."""
    stylesheet: str
    guest_stylesheet: str
    """A card's styles for somebody else's site, which reach nothing outside `.cookbook`."""
    theme: str
    """Code for the head that sets the theme before the first paint."""
    search: str
    """Code to run before Material's, which holds its search back until it is opened."""
    starter: str
    """Code that starts Python from a page's head: `<script data-assets="../assets">` holds it."""
    client: str
    """The module that exports `runtime`, for a script that is not in the bundle."""
    preloads: tuple[str, ...]
    """What `script` imports at once, for `<link rel="modulepreload">`."""
    katex: Path
    """KaTeX as a classic script, to render maths at build time."""
    service_worker: Path
    """The code that `offline.write_offline` completes with a site's list of files."""


def built_assets() -> Assets:
    """The assets of this installation, after rebuilding whatever is stale."""
    if CONTENT.is_relative_to(PACKAGE):  # an installed wheel
        return _read(CONTENT / "web")
    engine = packs.engine_sources()
    inputs = [*files_under(WEB / "src"), *files_under(WEB / "scripts"), WEB / "package-lock.json"]
    inputs += files_under(PACKAGE / "site" / "assets")
    key = cache.digest(engine, {str(p.relative_to(PACKAGE)): p.read_bytes() for p in inputs})
    folder = cache.folder(WEB / "dist" / key, lambda out: _build(engine, out))
    builds = sorted(folder.parent.glob("[!.]*"), key=lambda build: -build.stat().st_mtime)
    for old in builds[BUILDS_KEPT:]:
        remove_folder(old)
    return _read(folder)


def _build(engine: dict[str, bytes], out: Path) -> None:
    node.install_packages()
    public = out / "assets"
    runtime = packs.write_runtime(engine, public)
    edition = {"site": SITE, "wheel": LIGHT_WHEEL}
    request = {"outdir": str(public), "runtime": runtime, "edition": edition}
    names = json.loads(node.run("bundle.mjs", request))
    (public / "licences.txt").write_text(licences.notices(), encoding="utf-8")
    shutil.copy(node.MODULES / "katex" / "dist" / "katex.min.js", out)
    (out / MANIFEST).write_text(json.dumps(names))
    cache.forget_unused()


def _read(folder: Path) -> Assets:
    names = json.loads((folder / MANIFEST).read_text())
    names["preloads"] = tuple(names["preloads"])
    return Assets(
        directory=folder / "assets",
        katex=folder / "katex.min.js",
        service_worker=folder / "service-worker.js",
        **names,
    )
