"""`cookbook new` and `cookbook check`."""

import shlex
from argparse import Namespace
from pathlib import Path

from cookbook.cli import Commands

STARTS = ("inference", "planning", "learning", "continuous")


def register(commands: Commands) -> None:
    parser = commands.add("new", "Write a working recipe to start from, in --recipes or ./recipes.")
    parser.add_argument("slug", help="its name, in lower-case words joined by hyphens")
    parser.add_argument(
        "--start", choices=STARTS, default=STARTS[0], help="the kind of model (default: inference)"
    )
    parser.set_defaults(handler=new)
    parser = commands.add("check", "Test recipes' claims across their dials, presets and seeds.")
    parser.add_argument("pattern", help="a recipe's name or file, or a pattern such as 'bayes-*'")
    parser.set_defaults(handler=check)


def new(args: Namespace) -> None:
    from cookbook.engine.showing import listed
    from cookbook.locations import PACKAGE
    from cookbook.recipe.library import find
    from cookbook.recipe.validation import SLUG
    from cookbook.writing import write_new

    if not SLUG.fullmatch(args.slug):
        raise ValueError(
            f"{args.slug!r} must be lower-case words joined by hyphens, as in my-recipe"
        )
    folder = args.recipes[-1] if args.recipes else Path("recipes")
    folder.mkdir(parents=True, exist_ok=True)
    if existing := find([*args.recipes, folder]).get(args.slug):
        raise ValueError(f"{existing} already exists; choose another name")
    starter = (PACKAGE / "cli" / "starters" / f"{args.start}.py").read_text(encoding="utf-8")
    title = args.slug.replace("-", " ").capitalize()
    path = folder / f"{args.slug}.py"
    write_new(path, starter.replace("Your title", title).encode())
    print(f"Wrote {path}, from the {args.start} start (--start takes {listed(STARTS, 'or')}).")
    print(f"To run it: cookbook run {shlex.quote(str(path))}")
    print(f"To see its card: cookbook serve --recipes {shlex.quote(str(folder))}")


def check(args: Namespace) -> None:
    from cookbook.recipe.checks import problems
    from cookbook.recipe.library import load, load_all

    is_file, failed = args.pattern.endswith(".py"), 0
    modules = [load(Path(args.pattern))] if is_file else load_all(args.recipes, args.pattern)
    if not modules:
        raise ValueError(f"no recipe matches {args.pattern!r}; for your own, add --recipes DIR")
    for module in modules:
        found = problems(module, range(20), thorough=True)
        print(f"{module.slug}: {'FAILS' if found else 'ok'}", *found, sep="\n  ", flush=True)
        failed += bool(found)
    if failed:
        raise ValueError(f"{failed} of {len(modules)} recipes failed")
