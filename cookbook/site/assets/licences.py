"""The notices that must travel with the third-party code which the site serves."""

import zipfile
from collections.abc import Iterator

from cookbook.site.assets import bytecode, interpreter_licences, node, packs
from cookbook.site.assets.layout import WEB


def notices() -> str:
    sections = [*interpreter_licences.notices(), *_numpy(), *_readers(), *_npm()]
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
