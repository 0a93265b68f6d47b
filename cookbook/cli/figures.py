"""What `cookbook run --figures` leaves in its folder."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from cookbook.drawing import png_of, svg_of
from cookbook.figures import Figure
from cookbook.figures.vega import vega_lite
from cookbook.writing import Output

# The folder holds figures and nothing else, so each must show by itself that it is ours. An
# editor that saves one writes its own opening, and an edit by hand breaks an SVG's seal.
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" version="1.1" class="marks"'  # noqa: E501
PNG = b"pHYs\0\0\x0b\x13\0\0\x0b\x13\x01"  # 72 dots an inch, and then at once the pixels
SEAL = b"<!-- cookbook "


def save_figures(figures: Sequence[Figure], folder: Path, slug: str, kind: str) -> None:
    with Output(folder, None, _drawn_by_us).replacing() as draft:
        for number, spec in enumerate(map(vega_lite, figures), 1):
            picture = png_of(spec) if kind == "png" else _sealed(svg_of(spec).encode())
            (draft / f"{slug}-{number}.{kind}").write_bytes(picture)


def _sealed(svg: bytes) -> bytes:
    return svg + SEAL + hashlib.sha256(svg).hexdigest()[:16].encode() + b" -->"


def _drawn_by_us(folder: Path, names: list[str]) -> Iterator[str]:
    for name in names:
        content = (folder / name).read_bytes() if (folder / name).is_file() else b""
        svg = content.partition(SEAL)[0]  # version 0.1.0 wrote no seal
        is_svg = svg.startswith(SVG) and content in (svg, _sealed(svg))
        if is_svg or (content[37:50], content[58:62]) == (PNG, b"IDAT"):
            yield name
