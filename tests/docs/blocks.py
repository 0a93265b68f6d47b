import re
from pathlib import Path

from cookbook.locations import CONTENT

BLOCK = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page: str | Path, *languages):
    """The (language, code) of a page's fenced blocks: those in these languages, or all."""
    found = BLOCK.findall((CONTENT / page).read_text(encoding="utf-8"))
    return [block for block in found if block[0] in languages or not languages]


def block(page, language):
    """A page's last block in this language."""
    return blocks(page, language)[-1][1]
