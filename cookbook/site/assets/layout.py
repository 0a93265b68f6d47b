"""Where the front end's sources are, and which files of a folder count."""

from pathlib import Path

from cookbook.locations import PACKAGE

WEB = PACKAGE / "web"


def files_under(folder: Path) -> list[Path]:
    """Every file in a fixed order, but for hidden ones and Python's caches."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in path.relative_to(folder).parts)
    )
