"""The notices that must travel with the third-party code which the site serves."""

import zipfile
from collections.abc import Iterator

from cookbook.site.assets import bytecode, node, packs
from cookbook.site.assets.layout import WEB

# Pyodide's npm package has no licence file.
PYODIDE = """\
Pyodide is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source, with the notices of what it links, is at https://github.com/pyodide/pyodide

It holds CPython and its standard library, served here as bytecode without docstrings.
Copyright (c) 2001 Python Software Foundation; All Rights Reserved.
They are under the PSF License Agreement: https://docs.python.org/3/license.html"""


def notices() -> str:
    sections = [("Pyodide and Python", PYODIDE), *_numpy(), *_readers(), *_npm()]
    return "\n\n".join(f"{title}\n{'=' * len(title)}\n\n{text.strip()}" for title, text in sections)


def _numpy() -> Iterator[tuple[str, str]]:
    with zipfile.ZipFile(bytecode.numpy_wheel()) as wheel:
        for name in wheel.namelist():
            part = name.partition(".dist-info/licenses/")[2]
            if part and not part.endswith("/"):
                yield f"NumPy: {part}", wheel.read(name).decode()


def _readers() -> Iterator[tuple[str, str]]:
    for pin in (pin for reader in packs.READERS.values() for pin in reader.pins):
        for name, text in bytecode.read_zip(bytecode.wheel(pin)).items():
            if ".dist-info/" in name and name.rpartition("/")[2].startswith("LICEN"):
                yield f"{pin.replace('==', ' ')}: {name.rpartition('/')[2]}", text.decode()


def _npm() -> Iterator[tuple[str, str]]:
    for path, package in node.locked_packages().items():
        if path and not package.get("dev"):
            files = sorted((WEB / path).glob("[Ll][Ii][Cc][Ee][Nn]*"))
            text = "\n".join(file.read_text(encoding="utf-8") for file in files)
            name = path.rpartition("node_modules/")[2]
            yield f"{name} {package['version']}", text or f"Licence: {package.get('license')}"
