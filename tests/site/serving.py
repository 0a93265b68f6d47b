import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from threading import Thread


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def process_group(command, **options):
    """A process that ends with the block, along with any that it started."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def started(command):
    """A command that serves the site, once it is up."""
    with process_group(command, stderr=subprocess.PIPE, text=True) as server:
        said = ""
        while "Serving on" not in said and (line := server.stderr.readline()):
            said += line
        assert "Serving on" in said, said
        Thread(target=server.stderr.read, daemon=True).start()
        yield


@contextmanager
def serving(*options):
    """`cookbook serve` on a free port. Gives its address."""
    port = free_port()
    with started([sys.executable, "-m", "cookbook", "serve", *options, "--port", str(port)]):
        yield f"http://127.0.0.1:{port}/"
