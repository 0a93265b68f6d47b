"""`cookbook list` and `cookbook equations`."""

from argparse import Namespace

from cookbook.cli import Commands
from cookbook.cli.output import print_json, print_table


def register(commands: Commands) -> None:
    parser = commands.add("list", "List the recipes.", json=True)
    parser.add_argument("--tag", help="only those with this tag")
    parser.set_defaults(handler=list_recipes)
    parser = commands.add("equations", "Check and list the equations.", json=True)
    parser.set_defaults(handler=list_equations)


def list_recipes(args: Namespace) -> None:
    from cookbook.recipe.library import load_all

    recipes = {module.slug: module.recipe for module in load_all(args.recipes)}
    tags = sorted({tag for recipe in recipes.values() for tag in recipe.tags})
    if args.tag and args.tag not in tags:
        raise ValueError(f"no recipe has the tag {args.tag!r}; the tags are {', '.join(tags)}")
    fields = ("title", "tags", "chapter", "equations")
    rows = [
        {"slug": slug} | {field: getattr(recipe, field) for field in fields}
        for slug, recipe in recipes.items()
        if not args.tag or args.tag in recipe.tags
    ]
    if args.json:
        return print_json(rows)
    chapters = [f"chapter {row['chapter']}" if row["chapter"] else "" for row in rows]
    print_table([(row["slug"], at, row["title"]) for row, at in zip(rows, chapters, strict=True)])


def list_equations(args: Namespace) -> None:
    from cookbook.equations.registry import registry, verification_status

    rows = [
        {"id": e.id, "number": e.number, "verification_status": verification_status(e)}
        | {"title": e.title}
        for e in registry().values()
    ]
    if args.json:
        return print_json(rows)
    print_table([list(row.values()) for row in rows])
