"""The light edition as a wheel, which the site publishes.

It is zipped here and not by a build backend, because an installed cookbook builds sites too.
"""

import hashlib
import io
import re
import tomllib
import zipfile
from base64 import urlsafe_b64encode

from cookbook.edition import LIGHT_NAME, VERSION
from cookbook.locations import CONTENT, PACKAGE
from cookbook.site.assets.layout import files_under

LEFT_OUT = {"site", "web", "_bundled", "__pycache__"}
ABOUT = f"{LIGHT_NAME}-{VERSION}.dist-info"


def light_wheel() -> bytes:
    """The same bytes for the same sources, so that a copy saved for use offline stays current."""
    parts = (path for path in PACKAGE.glob("[!.]*") if path.name not in LEFT_OUT)
    paths = (file for part in parts for file in (files_under(part) if part.is_dir() else [part]))
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}
    for path in files_under(CONTENT / "recipes"):
        files[f"cookbook/_bundled/{path.relative_to(CONTENT).as_posix()}"] = path.read_bytes()
    files = dict(sorted(files.items())) | _about()
    record = [f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()]
    files[f"{ABOUT}/RECORD"] = _lines(*record, f"{ABOUT}/RECORD,,")
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _about() -> dict[str, bytes]:
    settings = tomllib.loads((CONTENT / "pyproject.toml").read_text(encoding="utf-8"))
    project, wanted = settings["project"], settings["tool"]["cookbook"]["light-dependencies"]
    needs = [need for need in project["dependencies"] if re.split(r"[^\w-]", need)[0] in wanted]
    return {
        f"{ABOUT}/METADATA": _lines(
            "Metadata-Version: 2.1",
            f"Name: {LIGHT_NAME.replace('_', '-')}",
            f"Version: {VERSION}",
            f"Summary: {project['description']}",
            f"License: {project['license']}",
            f"Requires-Python: {project['requires-python']}",
            *(f"Requires-Dist: {need}" for need in needs),
        ),
        f"{ABOUT}/WHEEL": _lines(
            "Wheel-Version: 1.0",
            "Generator: cookbook",
            "Root-Is-Purelib: true",
            "Tag: py3-none-any",
        ),
        f"{ABOUT}/entry_points.txt": _lines(
            "[console_scripts]", *(f"{name} = {to}" for name, to in project["scripts"].items())
        ),
        f"{ABOUT}/LICENSE": (CONTENT / "LICENSE").read_bytes(),
    }


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _hash(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
