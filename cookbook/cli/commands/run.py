"""`cookbook run`."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from cookbook.cli import Commands
from cookbook.cli.output import print_json, print_table

SHOWN_ENTRIES = 8


def register(commands: Commands) -> None:
    parser = commands.add("run", "Run one recipe.", json=True)
    parser.add_argument("slug", help="the recipe's name, as `cookbook list` shows it, or its file")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="set a dial"
    )
    parser.add_argument("--seed", metavar="N", help="the random seed (default: 0)")
    parser.add_argument("--preset", metavar="NAME", help="start from a preset; --set comes on top")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="save the figures here")
    parser.add_argument("--format", choices=["svg", "png"], help="of the figures (default: svg)")
    parser.set_defaults(handler=run)


def run(args: Namespace) -> None:
    from cookbook.recipe.library import load_named

    if args.format and not args.figures:
        raise ValueError("--format applies to saved figures; add --figures DIR")
    module = load_named(args.slug, args.recipes)
    saved = {"dials": {}, "seed": 0, **module.card_settings}
    dials = dict(module.recipe.preset(args.preset).dials if args.preset else saved["dials"])
    for setting in args.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {setting!r}")
        dials[name.strip()] = value.strip()
    with redirect_stdout(sys.stderr):  # what a recipe prints is no part of the result
        outcome = module.cook(dials, saved["seed"] if args.seed is None else args.seed)
    if args.figures:
        from cookbook.cli.figures import save_figures

        save_figures(outcome.figures, args.figures, module.slug, args.format or "svg")
    report = outcome.report(module.slug)
    if args.json:
        return print_json(report)
    print(f"{module.recipe.title} (seed {outcome.seed})")
    sections = {
        "Dials": [(d.name, report["dials"][d.name], d.allowed) for d in module.recipe.dials],
        "Values": [(name, _brief(value)) for name, value in report["values"].items()],
        "Figures": [(f"{figure.title}: {figure.summary}",) for figure in outcome.figures],
        "Claims": [("holds" if holds else "FAILS", text) for text, holds in outcome.claims],
    }
    for heading, rows in sections.items():
        if rows:
            print(f"\n{heading}")
            print_table(rows, indent="  ")  # type: ignore[arg-type]


def _brief(value: Any) -> str:
    if isinstance(value, list):
        more = f", ... {len(value)} in all" * (len(value) > SHOWN_ENTRIES)
        return f"[{', '.join(map(_brief, value[:SHOWN_ENTRIES]))}{more}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
