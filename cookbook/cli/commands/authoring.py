"""`cookbook new` and `cookbook check`."""

import shlex
from argparse import Namespace
from pathlib import Path

from cookbook.cli import Commands


def register(commands: Commands) -> None:
    parser = commands.add("new", "Write a working recipe to start from, in --recipes or ./recipes.")
    parser.add_argument("slug", help="its name, in lower-case words joined by hyphens")
    parser.set_defaults(handler=new)
    parser = commands.add("check", "Test recipes' claims across their dials, presets and seeds.")
    parser.add_argument("pattern", help="a recipe's name, or a pattern such as 'bayes-*'")
    parser.set_defaults(handler=check)


def new(args: Namespace) -> None:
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
    starter = (PACKAGE / "cli" / "starter.py").read_text(encoding="utf-8")
    title = args.slug.replace("-", " ").capitalize()
    path = folder / f"{args.slug}.py"
    write_new(path, starter.replace("Your title", title).encode())
    print(f"Wrote {path}. To see its card: cookbook serve --recipes {shlex.quote(str(folder))}")


def check(args: Namespace) -> None:
    from cookbook.recipe.checks import problems
    from cookbook.recipe.library import load_all

    modules, failed = load_all(args.recipes, args.pattern), 0
    if not modules:
        raise ValueError(f"no recipe matches {args.pattern!r}; for your own, add --recipes DIR")
    for module in modules:
        found = problems(module, range(20), thorough=True)
        print(f"{module.slug}: {'FAILS' if found else 'ok'}", *found, sep="\n  ", flush=True)
        failed += bool(found)
    if failed:
        raise ValueError(f"{failed} of {len(modules)} recipes failed")
