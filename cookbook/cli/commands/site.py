"""`cookbook serve` and `cookbook build`."""

import logging
import socket
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cookbook.cli import Commands


def register(commands: Commands) -> None:
    serving = commands.add("serve", "Build the site, serve it on this machine, and follow edits.")
    serving.add_argument("--port", type=int, default=8000, help="(default: 8000)")
    serving.set_defaults(handler=serve)
    building = commands.add("build", "Write the static site.")
    building.add_argument(
        "--site-dir", type=Path, default=Path("site"), metavar="DIR", help="(default: site)"
    )
    building.set_defaults(handler=build)
    for parser in (serving, building):
        parser.add_argument(
            "--only",
            default="*",
            metavar="PATTERN",
            help="for a quick preview, leave out recipes whose names do not match",
        )


@contextmanager
def _mkdocs(args: Namespace) -> Iterator[dict[str, Any]]:
    """The options for MkDocs. It logs to standard error, and its failures become sentences."""
    from mkdocs.exceptions import MkDocsException
    from mkdocs.utils.yaml import yaml_load

    from cookbook.locations import CONTENT
    from cookbook.recipe.library import find

    find(args.recipes)  # refuses a folder that is missing, before anything slow
    with (CONTENT / "mkdocs.yml").open("rb") as file:
        plugins = yaml_load(file)["plugins"]
    plugins["cookbook"] |= {"recipes": [str(f.resolve()) for f in args.recipes], "only": args.only}
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mkdocs").setLevel(logging.INFO)
    try:
        yield {"config_file": str(CONTENT / "mkdocs.yml"), "plugins": plugins}
    except MkDocsException as error:
        raise ValueError("the site did not build; the cause is above") from error


def _require_whole_edition(command: str) -> None:
    if not find_spec("cookbook.site"):
        raise ValueError(
            f"`cookbook {command}` makes a site, which this light edition cannot do. Run "
            "`pip uninstall active-inference-cookbook-light`, and then install the whole cookbook "
            "with `pip install .` in a clone of its repository, or with `pip install git+URL`. "
            "That needs Node 20 or later."
        )


def serve(args: Namespace) -> None:
    _require_whole_edition("serve")
    from mkdocs.commands.serve import serve

    try:  # MkDocs would find this out only after a whole build
        socket.create_server(("127.0.0.1", args.port)).close()
    except (OSError, OverflowError) as error:
        raise ValueError(f"port {args.port} is not free; choose another with --port") from error
    with _mkdocs(args) as options:
        serve(dev_addr=f"127.0.0.1:{args.port}", **options)


def build(args: Namespace) -> None:
    _require_whole_edition("build")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    strict = args.only == "*"  # a preview has links to the recipes that it leaves out
    with _mkdocs(args) as options:
        config = load_config(site_dir=str(args.site_dir.resolve()), strict=strict, **options)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
