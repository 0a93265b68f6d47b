"""The `cookbook` command. Each module of `commands` adds its own with `register`."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from cookbook.cli import commands
from cookbook.cli.output import spell_out_what_cannot_be_printed


class Commands:
    """Adds a subcommand that has the options common to all."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(self, name: str, summary: str, json: bool = False) -> argparse.ArgumentParser:
        """The caller adds its arguments, and sets the default `handler(args) -> None`."""
        parser = self._subparsers.add_parser(name, help=summary, description=summary)
        parser.add_argument(
            "--recipes",
            action="append",
            default=[],
            type=Path,
            metavar="DIR",
            help="add a folder of your own recipes",
        )
        if json:
            parser.add_argument("--json", action="store_true", help="print JSON")
        return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. An error is a sentence on standard error, and a non-zero exit."""
    spell_out_what_cannot_be_printed()
    parser = argparse.ArgumentParser(prog="cookbook", description="The Active Inference Cookbook.")
    subcommands = Commands(parser)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name).register(subcommands)
    args = parser.parse_args(argv)
    try:
        args.handler(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        print(f"cookbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cookbook: interrupted", file=sys.stderr)
        return 130
    return 0
