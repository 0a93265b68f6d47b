"""A model, or a run, as text for a link. A run travels as its scenario and any choices."""

import base64
import json
import zlib

from cookbook.workbench import files
from cookbook.workbench.files import Data

MAX_LENGTH = 100_000


def packed(data: Data) -> str:
    text = base64.urlsafe_b64encode(zlib.compress(files.dumps({"version": 1} | data).encode()))
    if len(text) > MAX_LENGTH:
        raise ValueError("This is too large for a link. Export it, and send the file.")
    return text.decode().rstrip("=")


def unpacked(text: str) -> Data:
    try:
        squeezed = base64.urlsafe_b64decode(text + "==")
        data = json.loads(zlib.decompressobj().decompress(squeezed, files.MAX_BYTES))
    except (ValueError, zlib.error, RecursionError):
        raise ValueError("This link is damaged or cut short. Ask for it again.") from None
    files.require_link(data)
    return data
