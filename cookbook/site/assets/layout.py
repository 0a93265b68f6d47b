"""Where things are, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
WEB = PACKAGE / "web"
BUNDLED = PACKAGE / "_bundled"
"""Only in a wheel: `recipes/`, `docs/`, `mkdocs.yml` and the built `web/`."""


def files_under(folder: Path) -> list[Path]:
    """Every file in a fixed order, but for hidden ones and Python's caches."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in path.relative_to(folder).parts)
    )
