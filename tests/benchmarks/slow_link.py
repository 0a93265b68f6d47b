"""A static host that gzips, behind one link that every download shares."""

import gzip
import threading
import time
from functools import cache
from http.server import SimpleHTTPRequestHandler
from urllib.parse import urlsplit

from tests.browser.hosting import SUB_PATH, Host

BITS_PER_SECOND, DELAY_SECONDS, PIECE = 10e6, 0.04, 16_384


class SlowHost(Host):
    """The browser's own throttling misses a worker's downloads, so the host does the waiting."""

    def __init__(self, folder):
        super().__init__(folder)
        self.RequestHandlerClass = _Handler
        self.content = cache(self._content)
        self._free_at, self._lock = 0.0, threading.Lock()

    def _content(self, file):
        """The bytes to send, and whether they are gzipped."""
        data = file.read_bytes()
        packed = gzip.compress(data, 6)
        return (packed, True) if len(packed) < len(data) else (data, False)

    def carry(self, size):
        """Wait until the link has had time for this many more bytes."""
        with self._lock:
            # A thread that wakes a little late must not cost the link that time.
            start = max(self._free_at, time.monotonic() - 0.005)
            self._free_at = done = start + 8 * size / BITS_PER_SECOND
        time.sleep(max(0, done - time.monotonic()))


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append(path)
        file = self.server.folder / path.removeprefix(SUB_PATH)
        file = file / "index.html" if file.is_dir() else file
        time.sleep(DELAY_SECONDS)
        if not (path.startswith(SUB_PATH) and file.is_file()):
            return self.send_error(404)
        data, gzipped = self.server.content(file)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "max-age=600")  # as GitHub Pages does
        if gzipped:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        for start in range(0, len(data), PIECE):
            piece = data[start : start + PIECE]
            self.server.carry(len(piece))
            self.wfile.write(piece)

    def log_message(self, *args):
        pass
