"""A plain static host under a sub-path, and the browser that visits it."""

import gzip
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

SUB_PATH = "/course/aif/"
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


class Host(ThreadingHTTPServer):
    """Serves `folder` at `url`, and lists the paths that are asked for in `requests`."""

    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = Path(folder)
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.requests = []
        self.drops = lambda path: False
        """Where this is true of a path, the connection closes unanswered, as with no network."""
        self.refuses = False

    def handle_error(self, request, client_address):
        """A browser that leaves a page abandons its downloads; that is no fault."""

    def compressed_size(self, paths):
        """The bytes that these requests cost on a host that gzips."""
        files = (self.folder / path.removeprefix(SUB_PATH) for path in paths)
        files = (file / "index.html" if file.is_dir() else file for file in files)
        contents = (file.read_bytes() for file in files if file.is_file())
        return sum(min(len(data), len(gzip.compress(data, 6))) for data in contents)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.folder)

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append(path)
        if self.server.drops(path):
            return
        if self.server.refuses:
            self.send_error(403)
        elif path.startswith(SUB_PATH):
            super().do_GET()
        else:
            self.send_error(404)

    def translate_path(self, path):
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]))

    def log_message(self, *args):
        pass


@contextmanager
def hosted(folder, kind=Host):
    with kind(folder) as host:
        threading.Thread(target=partial(host.serve_forever, 0.05), daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


def launch_chromium(playwright):
    """The Chromium on the PATH, and otherwise Playwright's own."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
