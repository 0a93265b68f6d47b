"""Decide which files hold trials, and say why each of the others does not."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, NamedTuple

from cookbook.fitting.study import Entry
from cookbook.fitting.tables import files
from cookbook.fitting.tables.files import SUFFIXES, File, Grid, load, suffix, unpacked
from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.sheet import (
    SUBJECT_COLUMNS,
    Sheet,
    from_columns,
    listed,
    mentions,
    only_sheet,
    parse,
)

Source = str | Path | File

BIDS = re.compile(r"sub-.*/.*_(events|beh)\.tsv(\.gz)?", re.IGNORECASE)
FIT_FILES = re.compile(r"(subjects|parameters|trials|evidence|groups|recovery)\.csv")
# These are skipped as a matter of course. Any other file that is skipped might be someone's data.
HIDDEN, NO_TABLE, FITTED = "hidden", "not a table", "written by an earlier fit"
NOT_BIDS, OTHER_TASK = "not a BIDS file of behaviour", "of another task"
OTHER_SHEET = "not the sheet that was asked for"
ROUTINE = (HIDDEN, NO_TABLE, FITTED, NOT_BIDS, OTHER_TASK, OTHER_SHEET)


class Found(NamedTuple):
    source: Source
    name: str
    inside: str = ""  # its path within a folder that was given, or blank if it was given by name
    why_not: str = ""  # where the path alone shows that it holds no trials

    @property
    def expected(self) -> bool:
        """Whether it was surely meant to be read, so that a fault in it must stop the reading."""
        plain = re.fullmatch(r"[^/]*\.[ct]sv", self.inside) or BIDS.fullmatch(self.inside)
        return bool(plain or not self.inside)


class Tables(NamedTuple):
    sheets: list[Sheet]
    people: Sheet | None
    files: list[Entry]  # those that were skipped, and the table of participants


def read_tables(tables: Any, participants: Source | None, how: Layout) -> Tables:
    """The sheets of trials, and that of participants if there is one."""
    names = (how.subject or "", *SUBJECT_COLUMNS)
    listing = None if participants is None else load(participants)
    skipped: dict[str, str] = {}
    if hasattr(tables, "items"):
        sheets = [from_columns(tables)]
    else:
        everything = _found_in(tables)
        skipped = {each.name: each.why_not for each in everything if each.why_not}
        wanted = [each for each in everything if not each.why_not]
        if listing is None and len(wanted) > 1:
            listing = next((load(e.source) for e in wanted if _is_participants(e.name)), None)
        if skipped and not wanted:
            seen = listed((PurePath(name).name for name in skipped), 3)
            raise ValueError(
                f"there is no table to read among {seen}. "
                f"Save the data as one of {', '.join(SUFFIXES)}."
            )
        sheets = _sheets(wanted, listing, how, skipped)
    entries = [Entry(name, "skipped", why) for name, why in skipped.items()]
    entries += [Entry(listing.name, "participants")] if listing else []
    return Tables(sheets, listing and only_sheet(listing, names), entries)


def paths_in(sources: Sequence[Path]) -> list[Path]:
    """The sources, with each folder replaced by the files in it that may be read."""
    return [Path(each.name) for each in _found_in(sources) if not each.why_not]


def sift(paths: Sequence[str]) -> dict[str, str]:
    """For each path inside one folder, why it cannot hold trials; or a blank, if it may."""
    bids = any(BIDS.fullmatch(path) for path in paths)
    fits = {PurePosixPath(path).parent for path in paths if path.split("/")[-1] == "result.json"}

    def why_not(path: PurePosixPath) -> str:
        if any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts):
            return HIDDEN
        if suffix(path.name) in files.OTHER_WORKBOOKS:
            return "a kind of workbook that cannot be read; save it as .xlsx"
        if suffix(path.name) not in SUFFIXES:
            return NO_TABLE
        if path.parent in fits and FIT_FILES.fullmatch(path.name):
            return FITTED
        listing = len(path.parts) == 1 and _is_participants(path.name)
        return NOT_BIDS if bids and not listing and not BIDS.fullmatch(str(path)) else ""

    return {path: why_not(PurePosixPath(path)) for path in sorted(paths, key=_naturally)}


def _found_in(sources: Source | Sequence[Source]) -> list[Found]:
    """A file in memory is in a folder if its name begins with one."""

    def depth(each: Found) -> int:
        return len(PurePosixPath(each.inside).parts)

    found: list[Found] = []
    folders: dict[str, dict[str, Source]] = {}
    for source in [sources] if isinstance(sources, str | Path | File) else sources:
        if isinstance(source, File) and "/" in source.name:
            top, _, inside = source.name.partition("/")
            folders.setdefault(top, {})[inside] = source
        elif isinstance(source, File) or not Path(source).is_dir():
            found.append(Found(source, source.name if isinstance(source, File) else str(source)))
        else:
            for inside, why_not in sift(list(_below(Path(source)))).items():
                found.append(Found(path := Path(source, inside), str(path), inside, why_not))
    for top, held in folders.items():
        found += [Found(held[p], f"{top}/{p}", p, why) for p, why in sift(list(held)).items()]
    # A file below one folder may also be given by name, or through its own subfolder.
    distinct: dict[str, Found] = {}
    for each in sorted(found, key=depth):
        real = each.name if isinstance(each.source, File) else os.path.realpath(each.name)
        first = distinct.setdefault(real, each)
        if first is not each and not each.why_not and depth(each) <= max(1, depth(first)):
            raise ValueError(f"{real} is given twice")
    kept = set(map(id, distinct.values()))
    return [each for each in found if id(each) in kept]


def _below(folder: Path) -> Iterator[str]:
    """Every file's path. A hidden folder, such as `.git`, is listed but not entered."""
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        entered.add(Path(parent).resolve())
        hidden = [name for name in folders if name.startswith(".")]
        folders[:] = [
            f for f in folders if f not in hidden and Path(parent, f).resolve() not in entered
        ]
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in names + hidden)


def _sheets(
    wanted: list[Found], listing: File | None, how: Layout, skipped: dict[str, str]
) -> list[Sheet]:
    """A file that was asked for by name must be read. One that was only found may be skipped."""
    columns = (how.choice, how.outcome, *how.outcome.split("+"))
    expected = [*columns, how.subject or "", *SUBJECT_COLUMNS]
    numbered = [f"{stem}1" for stem in ("", "t", "trial", "x", "v", how.choice)]
    opened: list[tuple[Found, dict[str, Grid]]] = []
    likely: dict[str, list[str]] = {}  # each file's sheets that have the column of choices
    for each in wanted:
        try:
            file = load(each.source)
            if listing and file.data == listing.data:
                continue
            tabs = files.grids(file)
        except ValueError as error:
            if each.expected or len(wanted) == 1:
                raise
            skipped[each.name] = str(error).removeprefix(each.name).strip()
            continue
        marks = numbered if how.wide else [how.choice]
        likely[each.name] = [tab for tab, grid in tabs.items() if mentions(grid, marks)]
        if not likely[each.name] and not how.wide:  # a long log need not be kept
            tabs = {tab: grid[: 2 * files.HEAD] for tab, grid in tabs.items()}
        opened.append((each, tabs))
    if not any(likely.values()) and not (how.wide and opened):
        return _for_naming_columns(opened, expected)

    def skip(whys: dict[str, str]) -> None:
        skipped.update(whys)
        opened[:] = [pair for pair in opened if pair[0].name not in whys]

    lacking = "with no numbered columns" if how.wide else f"with no column {how.choice!r}"
    for each, tabs in list(opened):
        # A plain table with outcomes but no choices is more likely a faulty file than another kind.
        faulty = each.expected and "/" not in each.inside and mentions(tabs.get("", []), columns)
        if each.inside and not likely[each.name] and not faulty and any(likely.values()):
            skipped[each.name] = lacking
    skip(dict(skipped))
    skip(_other_tasks([each.name for each, _ in opened], how))
    skip(dict(_spare([each for each, _ in opened if each.inside])))

    sheets = []
    for each, tabs in opened:
        chosen = _tabs(each.name, tabs, likely[each.name], how)
        for tab, grid in tabs.items():
            name = f"{each.name} [{tab}]" if len(tabs) > 1 else each.name
            if tab in chosen:
                sheets.append(parse(name, grid, expected, tab if len(chosen) > 1 else ""))
            elif any(map(any, grid)):
                skipped[name] = OTHER_SHEET if tab in likely[each.name] else lacking
    return sheets


def _for_naming_columns(
    opened: list[tuple[Found, dict[str, Grid]]], expected: list[str]
) -> list[Sheet]:
    """No file has the column of choices. The refusal will list those of the likeliest table."""
    sheets, errors = [], []
    for each, tabs in opened:
        for grid in tabs.values():
            try:
                sheets.append(parse(each.name, grid, expected))
            except ValueError as error:
                errors.append(error)
    if not sheets:
        kinds = ", ".join(SUFFIXES)
        raise errors[0] if errors else ValueError(f"there is no table to read: expected {kinds}")
    sizes = Counter[tuple[str, ...]]()
    for sheet in sheets:
        sizes[tuple(sheet.header)] += len(sheet.rows) * len(sheet.header)
    return sorted(sheets, key=lambda sheet: -sizes[tuple(sheet.header)])


def _tabs(name: str, tabs: dict[str, Grid], likely: list[str], how: Layout) -> list[str]:
    if how.sheet in tabs:
        return [how.sheet]
    if how.sheet not in (None, "all") and "" not in tabs:
        raise ValueError(f"{name} has no sheet {how.sheet!r}; it has {listed(tabs)}")
    if len(likely) > 1 and how.sheet is None and not (how.wide and len(likely) == 2):
        answers = {f"only {tab!r} does": {"sheet": tab} for tab in likely[:3]}
        raise Question(
            f"{name} has several sheets: {listed(likely)}. Which of them holds the study?",
            answers | {"each holds a part of it": {"sheet": "all"}},
        )
    return likely or [max(tabs, key=lambda tab: len(tabs[tab]))]


def _other_tasks(names: list[str], how: Layout) -> dict[str, str]:
    """BIDS names each file's task, and two tasks must not be pooled unasked."""
    matches = {name: re.match(r"sub-.*_task-([^_.]+)", PurePath(name).name) for name in names}
    tasks = {name: match[1] for name, match in matches.items() if match}
    labels = sorted(set(tasks.values()))
    if unknown := set(how.bids_task).difference(labels):
        known = listed(labels) or "no task labels"
        raise ValueError(f"no table has the task {listed(sorted(unknown))}; they have {known}")
    if len(labels) > 1 and not how.bids_task:
        answers = {f"it is {label!r}": {"bids_task": label} for label in labels}
        raise Question(
            f"the files hold several tasks: {listed(labels)}. Which is to be fitted?",
            answers | {"they are one task": {"bids_task": ",".join(labels)}},
        )
    return {
        name: OTHER_TASK for name, task in tasks.items() if task not in (how.bids_task or labels)
    }


def _spare(found: list[Found]) -> Iterator[tuple[str, str]]:
    """Second copies in other formats, and whatever lies below a folder with tables of its own."""

    def rank(each: Found) -> tuple[bool, bool, int]:
        packed = unpacked(each.name).name != PurePath(each.name).name
        return "_beh." in each.inside, packed, max(1, SUFFIXES.index(suffix(each.name)))

    def folder(each: Found) -> PurePath:
        return PurePath(each.name).parents[each.inside.count("/")]

    shallow = {folder(each) for each in found if "/" not in each.inside}
    first: dict[str, Found] = {}
    for each in sorted(found, key=rank):
        stem = re.sub(r"_(events|beh)$", "", str(unpacked(each.name).with_suffix("")))
        if "/" in each.inside and folder(each) in shallow:
            yield each.name, "in a subfolder; to read it, give that folder too"
        elif rank(best := first.setdefault(stem, each)) != rank(each):
            yield each.name, f"named like a {suffix(best.name)} file that was read"


def _is_participants(name: str) -> bool:
    return unpacked(name).stem.casefold() == "participants"


def _naturally(path: str) -> list[str]:
    """So that run 2 comes before run 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path)]
