"""`cookbook compare`: compare models from a table of log evidence."""

import argparse
import sys
from pathlib import Path

from cookbook.cli import Commands
from cookbook.cli.output import print_json, print_table


def register(commands: Commands) -> None:
    parser = commands.add("compare", "compare models from a table of log evidence", json=True)
    parser.add_argument(
        "file", type=Path, metavar="EVIDENCE.csv", help="a subject column, then one for each model"
    )
    parser.add_argument(
        "--values",
        choices=["log-evidence", "negative-log-evidence", "bic"],
        help="what the numbers are; bic also serves for AIC (default: log-evidence)",
    )
    parser.set_defaults(handler=_compare)


def _compare(args: argparse.Namespace) -> None:
    from cookbook.fitting._outputs import export, summaries
    from cookbook.fitting.tables.evidence import compare_table

    comparison = compare_table(args.file, args.values)
    for subject, why in comparison.excluded.items():
        print(f"Left out {subject!r}: {why}.", file=sys.stderr)
    if args.json:
        print_json(export.comparison_json(comparison))
        return
    print_table(summaries.comparison_rows(comparison))
    print(
        f"\nSubjects: {len(comparison.subjects):,}. The probability that all models are equally "
        f"common is {comparison.random_effects.omnibus_risk:.3f}."
    )
