"""The Jupyter kernel that runs the site's notebooks: this interpreter, with this package."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from cookbook.figures import Figure
from cookbook.locations import PACKAGE
from cookbook.site.pictures import picture

NAME = "cookbook-build"  # `kernel_name` in mkdocs.yml


@contextmanager
def offered() -> Iterator[None]:
    """Let Jupyter find the kernel, without reading or writing the user's own settings."""
    with TemporaryDirectory() as scratch:
        spec = {
            "argv": [
                *(sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"),
                *(f"--ext={__name__}", "--HistoryManager.enabled=False"),
            ],
            "env": {"PYTHONPATH": str(PACKAGE.parent), "IPYTHONDIR": scratch},
            "display_name": NAME,
            "language": "python",
        }
        folder = Path(scratch, "kernels", NAME)
        folder.mkdir(parents=True)
        (folder / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
        if os.name == "posix":  # talk through a private folder, and open no port
            options = {"KernelManager": {"transport": "ipc", "ip": str(Path(scratch, "k"))}}
            Path(scratch, "jupyter_config.json").write_text(json.dumps(options), encoding="utf-8")
        places = ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")
        with patch.dict(os.environ, dict.fromkeys(places, scratch)):
            yield


def load_ipython_extension(shell: Any) -> None:
    """In the kernel: work in a scratch folder, and show figures as the rest of the site does."""
    os.chdir(os.environ["IPYTHONDIR"])
    shell.display_formatter.formatters["text/html"].for_type(Figure, lambda f: str(picture(f)))
