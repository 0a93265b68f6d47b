"""Puts the recipes, the docs and the built web assets inside the wheel, so it needs no Node."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # a checkout builds its assets when a site first needs them
            return
        sys.path.insert(0, self.root)
        from cookbook.site.assets import built_assets
        from cookbook.site.assets.layout import files_under

        root = Path(self.root)
        folders = {
            "recipes": root / "recipes",
            "docs": root / "docs",
            "web": built_assets().directory.parent,
        }
        bundled = {root / name: name for name in ("mkdocs.yml", "pyproject.toml", "LICENSE")} | {
            file: f"{name}/{file.relative_to(folder).as_posix()}"
            for name, folder in folders.items()
            for file in files_under(folder)
        }
        for file, name in bundled.items():
            build_data["force_include"][str(file)] = f"cookbook/_bundled/{name}"
