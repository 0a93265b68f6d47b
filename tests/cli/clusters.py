import subprocess
import sys

from tests.site.serving import process_group


def dask(*arguments):
    """A Dask scheduler or worker on loopback, for the length of a `with` block."""
    command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
    return process_group([*command, "--dashboard-address=127.0.0.1:0"], stderr=subprocess.DEVNULL)
