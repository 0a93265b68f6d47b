"""The package stays easy to find one's way around."""

import graphlib
from pathlib import Path

import grimp
import pytest

import cookbook

ROOT = Path(cookbook.__file__).parent
PACKAGES = sorted(str(path.parent.relative_to(ROOT.parent)) for path in ROOT.rglob("__init__.py"))


@pytest.mark.parametrize("package", PACKAGES)
def test_no_folder_has_over_15_modules(package):
    assert len(list((ROOT.parent / package).glob("*.py"))) <= 15


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions count, and so do those that only name a type."""
    graph = grimp.build_graph("cookbook", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()
