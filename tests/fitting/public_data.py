"""The two public studies. They are not in this repository."""

import os
from pathlib import Path

import pytest

GUIDE = "docs/guides/fit-two-public-studies.md"


def folder(name):
    path = Path(os.environ.get("COOKBOOK_DATA", "COOKBOOK_DATA is not set")) / name
    if not path.is_dir():
        pytest.skip(f"set COOKBOOK_DATA to a folder that holds {name}; {GUIDE} says how to get it")
    return path
