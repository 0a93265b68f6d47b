"""A command's files, in a folder that may also hold the user's own."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from cookbook.writing import swap
from cookbook.writing.files import flush
from cookbook.writing.swap import files_in, fingerprint


@dataclass(frozen=True)
class Output:
    """Where a command writes, and how it knows its own files there.

    Attributes:
        folder: It is made if it is missing.
        record: The name of a hidden file there, which lists what was written with its hashes.
        recognise: Where there is no record, this finds the command's files by their content. It
            is given the folder, and the names that are about to be written.
        overwrites: Whether a file of the same name as a new one may always be replaced.
    """

    folder: Path
    record: str | None
    recognise: Callable[[Path, list[str]], Iterable[str]]
    overwrites: bool = False

    def check(self, names: Iterable[str]) -> None:
        """Before long work, fail now if these files could not be written at its end."""
        with self._workspace():
            self._refuse_others(wanted := list(names), self._ours(wanted))

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """An empty folder to fill. If that succeeds, its files replace the earlier output."""
        with self._workspace() as work:
            draft = work / swap.DRAFT
            draft.mkdir()
            yield draft
            new = {name: fingerprint(draft / name) for name in files_in(draft)}
            old = self._ours(list(new))
            changed = [name for name in new if fingerprint(self.folder / name) != new[name]]
            self._refuse_others(changed, old)
            plan = dict.fromkeys(old - {*new}, "") | {name: new[name] for name in changed}
            if self.record:
                # A file of the user's that happens to equal ours stays theirs.
                written = {name: new[name] for name in sorted(old.union(changed) & {*new})}
                text = json.dumps({"version": 1, "files": written}, indent=0)
                (draft / self.record).write_text(text, encoding="utf-8")
                plan[self.record] = fingerprint(draft / self.record)
            for name in filter(plan.get, plan):
                flush(draft / name)
            swap.carry_out(plan, work, self.folder.resolve())

    def _ours(self, names: list[str]) -> set[str]:
        """The files there that are still as the cookbook wrote them."""
        found = None
        if self.record:
            with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
                listed = json.loads((self.folder / self.record).read_bytes())["files"]
                found = [name for name in listed if fingerprint(self.folder / name) == listed[name]]
        known = self.recognise(self.folder, names) if found is None else found
        known = [*known, *names * self.overwrites]
        return {name for name in known if self._is_inside(name) and (self.folder / name).is_file()}

    def _is_inside(self, name: str) -> bool:
        """False if the way to it passes through a link or a file, or leaves the folder."""
        folder = self.folder.resolve()
        path = folder / name
        blocked = any(parent.is_file() for parent in path.parents[: name.count("/")])
        return path.is_relative_to(folder) and path.resolve() == path and not blocked

    def _refuse_others(self, names: list[str], ours: set[str]) -> None:
        for name in names:
            path = self.folder / name
            if name not in ours and (os.path.lexists(path) or not self._is_inside(name)):
                raise ValueError(
                    f"this would replace {path}, which the cookbook did not write or which has "
                    "been changed since. Move or rename it, or choose another folder."
                )

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        """Commands that write to one folder take turns."""
        folder = self.folder.resolve()
        key = hashlib.sha256(os.fsencode(f"{Path.home()}\n{folder}")).hexdigest()[:16]
        try:
            with (
                FileLock(Path(tempfile.gettempdir(), f"cookbook-{key}.lock")),
                swap.workspace(folder) as work,
            ):
                yield work
        except OSError as error:
            if not error.strerror:  # already a sentence
                raise
            raise OSError(f"could not write to {self.folder}: {error.strerror}") from error
