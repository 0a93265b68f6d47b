"""The two public studies. They are not in this repository."""

import os
from pathlib import Path

import pytest


def folder(name):
    path = Path(os.environ.get("COOKBOOK_DATA", "COOKBOOK_DATA is not set")) / name
    if not path.is_dir():
        pytest.skip(
            f"set COOKBOOK_DATA to a folder that holds {name}; "
            "docs/guides/fit-two-public-studies.md says where to download it"
        )
    return path


def fitzgerald():
    """The arguments of `cookbook fit`."""
    columns = ["--choice", "condchosen", "--missed-if", "chose_old"]
    return [folder("fitzgerald2017_reversal"), "--task", "reversal", *columns]


def markovic(part="main"):
    files = (
        folder("markovic2022_reversal_hint") / part / f"{n}.csv" for n in ("responses", "outcomes")
    )
    hint = ["--hint", "2"] * (part == "main")
    return [*files, "--task", "reversal", "--wide", "--group", "condition", *hint]
