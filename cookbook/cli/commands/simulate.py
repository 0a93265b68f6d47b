"""`cookbook simulate`."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cookbook.cli import Commands
from cookbook.cli.output import print_table

if TYPE_CHECKING:
    from cookbook.workbench.runs import KeptRun


def register(commands: Commands) -> None:
    parser = commands.add(
        "simulate", "Run a model from Builder, or finish a run from Studio.", json=True
    )
    parser.add_argument("file", type=Path, metavar="MODEL.json", help="a model file or a run file")
    parser.add_argument("--seed", type=int, metavar="N", help="start afresh with this seed")
    parser.set_defaults(handler=simulate)


def simulate(args: Namespace) -> None:
    from cookbook.workbench import files
    from cookbook.workbench.runs import KeptRun

    try:
        files.require_size(args.file.stat().st_size)
        run = KeptRun.read(files.parse(args.file.read_bytes()), args.file.stem)
        if args.seed is not None or run.kind != "episode":
            seed = run.scenario.seed if args.seed is None else args.seed
            run = KeptRun.new(run.data["name"], run.scenario.replace(seed=seed))
    except ValueError as error:
        raise ValueError(f"{args.file}: {error}") from None
    _, problem = run.advance()
    if args.json:
        print(files.dumps(run.data))
    else:
        _print_steps(run)
    if problem:
        raise ValueError(f"the run stopped after {len(run.data['steps'])} steps: {problem}")


def _print_steps(run: "KeptRun") -> None:
    from cookbook.recipe.naming import move_name

    model, batch = run.scenario.model, run.episode.agent.batch
    print(
        f"{run.data['name']} (seed {run.scenario.seed})"
        + f", first of {batch} agents" * bool(batch)
    )
    rows = [["trial", "step", "sees", "believes", "F", "does"]]
    for step in run.data["steps"]:
        own = step["agents"][0]
        seen = zip(model.outcomes.labels, own["observation"], strict=True)
        held = zip(model.states.labels, own["beliefs"], strict=True)
        sees = ", ".join("-" if o is None else labels[o] for labels, o in seen)
        believes = ", ".join(f"{labels[q.index(max(q))]} {max(q):.0%}" for labels, q in held)
        does = move_name(model, own["action"]) if own["action"] else ""
        rows.append(
            [step["trial"] + 1, step["time"], sees, believes, f"{float(own['F']):z.4f}", does]
        )
    print_table(rows)
