"""Lets a built site be saved for use with the network off."""

import hashlib
import json
from pathlib import Path

from cookbook.site.assets import Assets
from cookbook.site.assets.layout import files_under

WORKER = "service-worker.js"
LISTING = "offline.json"


def write_offline(site: Path, assets: Assets) -> None:
    """Add the service worker and its list of files. Call this after writing everything else.

    The worker holds the list, so any change to the site changes the worker, and that is what
    makes a browser update its saved copy.
    """
    hashed = {
        site / "assets" / p.relative_to(assets.directory) for p in files_under(assets.directory)
    }
    files = {
        _address(path.relative_to(site)): _record(path.read_bytes(), path in hashed)
        for path in files_under(site)
        if path not in (site / WORKER, site / LISTING)
    }
    listing = json.dumps(files, separators=(",", ":"))
    (site / LISTING).write_text(listing)
    code = assets.service_worker.read_text(encoding="utf-8")
    (site / WORKER).write_text(f"const LISTING={listing};\n{code}", encoding="utf-8")


def _address(path: Path) -> str:
    name = path.as_posix()
    return name.removesuffix(path.name) if path.name == "index.html" else name


def _record(content: bytes, hashed: bool) -> dict[str, object]:
    """`SiteFile` in web/src/runtime/saved.ts."""
    version = hashlib.sha256(content).hexdigest()[:12]
    return {"version": version, "size": len(content), "hashed": hashed}
