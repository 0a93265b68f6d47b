import socket
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread


@contextmanager
def serving(*options):
    """`cookbook serve` on a free port. Gives its address once it is up."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "cookbook", "serve", *options, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while "Serving on" not in said and (line := server.stderr.readline()):
                said += line
            assert "Serving on" in said, said
            Thread(target=server.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
