"""Has MkDocs build into a draft, which replaces the earlier site only once it is complete."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.utils import CountHandler

from cookbook.site.assets.offline import LISTING, WORKER
from cookbook.writing import Output, fingerprint

RECORD = ".cookbook-site"
SITEMAP = "sitemap.xml.gz"  # every MkDocs build has one
SIGNATURE = re.compile(rb'name="generator" content="mkdocs|MkDocs version : ')  # in its themes

log = logging.getLogger("mkdocs")


class WriteAside(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """A plugin that the cookbook's own adds. Without it, MkDocs begins by emptying the folder.

    As a `guest` in somebody else's site, it refuses no folder or page that MkDocs would write.
    """

    def __init__(self, recipes: Iterable[str], guest: bool = False) -> None:
        self._guest = guest
        self._recipes, self._open = [Path(folder) for folder in recipes], ExitStack()
        self._warnings = CountHandler(level=logging.WARNING)

    @event_priority(1000)
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        target = Path(config.site_dir)
        output = Output(target, RECORD, _earlier, overwrites=self._guest)
        with _as_sentences(), ExitStack() as stack:
            draft = stack.enter_context(output.replacing())
            _check(target, self._recipes, self._guest)
            config.site_dir = str(draft)
            stack.callback(setattr, config, "site_dir", str(target))
            log.addHandler(self._warnings)
            stack.callback(log.removeHandler, self._warnings)
            self._open = stack.pop_all()

    @event_priority(-1000)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if config.strict and self._warnings.get_counts():
            return  # MkDocs is about to reject this build
        with _as_sentences():
            self._open.close()
        log.info("The site is now in %s", config.site_dir)

    def on_build_error(self, *, error: Exception) -> None:
        self.on_shutdown()

    def on_shutdown(self) -> None:
        """Drop the draft, if it was not put in place."""
        self._open.__exit__(RuntimeError, RuntimeError("the build stopped"), None)


@contextmanager
def _as_sentences() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise PluginError(str(error)) from error


def _check(target: Path, recipes: Iterable[Path], guest: bool) -> None:
    for folder in recipes:
        if folder.resolve().is_relative_to(target.resolve()):
            raise ValueError(
                f"your recipes in {folder} lie inside {target}, where the site is written. "
                "Move them out of it, or choose another folder for the site."
            )
    built = any((target / name).exists() for name in (RECORD, SITEMAP))
    if not (built or guest) and any(path.name != "CNAME" for path in target.glob("[!.]*")):
        raise ValueError(
            f"{target} holds other files and no earlier site. Name a new or empty folder, so "
            "that the site's many files are not mixed with yours."
        )


def _earlier(folder: Path, names: list[str]) -> Iterator[str]:
    """The files of a build that kept no record: version 0.1.0's, or plain MkDocs's."""
    worker = folder / WORKER
    if worker.is_file() and worker.read_bytes().startswith(b"const LISTING="):
        # The list of files for use offline has the hash of each.
        listing = json.loads(worker.read_bytes().split(b";\n")[0].partition(b"=")[2])
        for address, about in listing.items():
            name = f"{address}index.html" if address[-1:] in ("", "/") else address
            if fingerprint(folder / name)[:12] == about["version"]:
                yield name
        yield from (LISTING, WORKER)
    elif (folder / RECORD).exists() or (folder / SITEMAP).exists():
        yield from names
        for page in folder.rglob("*.html"):
            if page.is_file() and SIGNATURE.search(page.read_bytes()):
                yield page.relative_to(folder).as_posix()
