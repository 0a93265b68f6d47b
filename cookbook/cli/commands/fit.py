"""`cookbook fit`: from a table of choices to fitted and compared models."""

import argparse
from pathlib import Path

from cookbook.cli import Commands


def register(commands: Commands) -> None:
    parser = commands.add("fit", "fit models to a table of choices, and compare them", json=True)
    parser.set_defaults(handler=_fit)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="CSV, TSV or .xlsx tables, or a folder")
    add("--task", required=True, help="reversal, bandit, or a Python file that defines `task`")
    add("--out", type=Path, metavar="DIR", help="write the report, the CSV files and the JSON here")

    add = parser.add_argument_group("columns").add_argument
    add("--subject", metavar="COLUMN", help="or file, or folder (default: subject, else file)")
    add("--choice", metavar="COLUMN", default="choice", help="default: choice")
    add("--outcome", metavar="COLUMN", default="outcome", help="default: outcome")
    add(
        "--block",
        metavar="COLUMN",
        help="a change starts afresh; or file, or none (default: block)",
    )
    add("--trial", metavar="COLUMN", help="numbers the trials; or none (default: trial)")
    add("--group", metavar="COLUMN", help="groups to compare; or none (default: group)")
    add("--groups", metavar="A,B", default=(), help="every group, if they look like a score")
    add("--participants", type=Path, metavar="FILE", help="a table of subjects and their groups")
    add("--wide", action="store_true", help="a row is a subject, and a column a trial")

    add = parser.add_argument_group("which rows and files").add_argument
    add("--rows", action="append", metavar="COLUMN[=A,B]", help="only these are trials; or all")
    add("--gaps", metavar="missed|ignored", help="what trial numbers with no row mean")
    add("--sheet", metavar="NAME", help="the sheet of a workbook to read; or all")
    add("--bids-task", metavar="LABEL", default=(), help="the BIDS task- label to read")

    add = parser.add_argument_group("values").add_argument
    add("--missed", metavar="A,B", default=(), help="choices that mean no response")
    add("--missed-if", metavar="COLUMN[=VALUE]", help="missed where blank, or VALUE; or none")
    add("--shown", metavar="CHOICE=COLUMN,...", help="which option each key stood for; or none")
    add("--choices", metavar="A,B", default=(), help="every option, in order, without the hint")
    add("--outcomes", metavar="LOSS,WIN", default=(), help="what a loss and a win are called")
    add("--blank-outcome", metavar="loss|win|unseen", help="what a blank after a choice means")
    add("--hint", metavar="CHOICE", help="the choice that asks for a hint")
    add("--hint-outcomes", metavar="A,B", default=(), help="the hints that name the two options")

    add = parser.add_argument_group("fitting").add_argument
    add("--models", metavar="A,B", help="fit only these candidates")
    add("--reliability", type=float, metavar="P", help="how often the better option wins (0.8)")
    add("--starts", type=int, default=3, metavar="N", help="starting points for each fit (3)")
    add(
        "--recover",
        type=int,
        nargs="?",
        const=40,
        metavar="N",
        help="test recovery on N simulated subjects a model (40)",
    )
    add("--audit", metavar="SUBJECT[:TRIAL]", help="show each model's score of these trials")
    where = parser.add_argument_group("where to run").add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler")


def _fit(args: argparse.Namespace) -> None:
    from cookbook.cli import fitting

    fitting.run(args)
