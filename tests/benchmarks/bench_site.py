"""The commands as whole processes, and a rebuild of the site after one recipe is edited."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "cookbook", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    print("| Command | Seconds | Target | Met |\n|---|--:|--:|---|")
    for command in ("run bayes-one-step-coin", "run pomdp-t-maze", "list", "equations"):
        print(
            f"| `cookbook {command}` | {min(seconds(*command.split()) for _ in range(3)):.2f} | | |"
        )
    with tempfile.TemporaryDirectory() as scratch:
        mine = Path(scratch, "mine")
        build = ("build", "--recipes", mine, "--site-dir", Path(scratch, "site"))
        seconds("new", "edited", "--recipes", mine)
        seconds(*build)
        recipe = mine / "edited.py"
        # A label that no cache has seen, in the header, a formula and a figure.
        unseen = recipe.read_text("utf-8").replace("rings", f"rings{time.time_ns()}")
        recipe.write_text(unseen.replace("$n$", f"$n_{{{time.time_ns()}}}$"), "utf-8")
        took = seconds(*build)
    print(f"| `cookbook build` after an edit | {took:.1f} | 10 | {'yes' if took < 10 else 'NO'} |")


if __name__ == "__main__":
    main()
