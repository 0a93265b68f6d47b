"""The one way that the cookbook writes to disk: aside first, and then swapped into place.

Whatever stops a write, what was there before stays whole. Only what the cookbook wrote, and
nobody has changed since, is ever replaced or removed.
"""

from cookbook.writing.files import remove_folder, write_file, write_folder, write_new
from cookbook.writing.outputs import Output
from cookbook.writing.swap import fingerprint

__all__ = ["Output", "fingerprint", "remove_folder", "write_file", "write_folder", "write_new"]
