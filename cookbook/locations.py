"""Where the recipes, the docs and `mkdocs.yml` lie: beside the package, or in it in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_BUNDLED = PACKAGE / "_bundled"
CONTENT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE.parent
