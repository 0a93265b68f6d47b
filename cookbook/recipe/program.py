"""A recipe as a program: the file that a card's "Download .py" saves."""

# The page puts the reader's own settings in the place of `DEFAULTS`.
DEFAULTS = '{"dials": {}, "seed": 0}'
ENDING = f"""\
# The card's settings when this file was saved. `python FILE` and `cookbook run FILE` use them.
CARD_SETTINGS = {DEFAULTS}

if __name__ == "__main__":
    import sys

    from cookbook.cli import main

    sys.exit(main(["run", __file__, *sys.argv[1:]]))
"""


def program(source: str) -> str:
    """The source with an ending that runs it."""
    return f"{source}\n\n{ENDING}"
