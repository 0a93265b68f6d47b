"""What the search box knows of a page. The reader's browser fetches it only to search."""

import html
import re
from typing import Any

UNSAID = re.compile(r"<(svg|script|pre|math|nav|button)\b.*?</\1>", re.DOTALL)
KINDS = {"cookbook": "Recipe", "equations": "Equation", "learn": "Lesson", "labs": "Lab"}


def entry(path: str, title: str, description: str, page: str) -> dict[str, Any]:
    """The page's distinct words stand for its text, which keeps the index small."""
    text = html.unescape(re.sub(r"<[^>]+>", " ", UNSAID.sub(" ", page)))
    words = dict.fromkeys(re.findall(r"[^\W\d_]{3,}", text.lower()))
    kind = KINDS.get(path.partition("/")[0], "Page") if path.count("/") > 1 else "Page"
    return {
        "path": path,
        "kind": kind,
        "title": title,
        "about": description,
        "text": " ".join(words),
    }
