import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cookbook.writing import Output, swap, write_file, write_new
from tests.writing.failing import WAYS, at_every_step, contents, failing

OLD = {"same": "1", "changed": "old", "gone/deep/file": "old", "part/page": "old"}
NEW = {"same": "1", "changed": "new", "added/file": "new", "part/page": "new"}
USERS = {"notes.txt": "mine", "part/mine": "mine too", ".git/HEAD": "main"}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, files):
    with Output(folder, ".record", lambda folder, names: []).replacing() as draft:
        put(draft, files)


def texts(folder):
    return {name: data.decode() for name, data in contents(folder).items() if name != ".record"}


def afresh(folder):
    shutil.rmtree(folder.parent, ignore_errors=True)
    write(folder, OLD)
    put(folder, USERS)
    return folder


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda file: None)  # thousands of waits for the disk
    return afresh(tmp_path / "parent" / "out")


def test_only_our_own_files_go_and_the_folder_stays_itself(out):
    out.chmod(0o750)
    before = out.stat()
    write(out, NEW)
    assert texts(out) == NEW | USERS and not (out / "gone").exists()
    assert (out.stat().st_ino, out.stat().st_mode) == (before.st_ino, before.st_mode)
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("how", WAYS)
def test_a_failure_at_any_step_leaves_one_whole_output(out, how):
    def again():
        write(out, NEW)

    at_every_step(lambda: afresh(out), lambda n: failing(again, how, n, out.parent), out, again)


@pytest.mark.parametrize("how", WAYS)
def test_with_no_twin_nothing_is_mixed_and_the_next_command_restores_all(out, how, monkeypatch):
    monkeypatch.setattr(swap, "LARGEST_TWIN", 0)
    for n in itertools.count(1):
        if not failing(lambda: write(out, NEW), how, n, afresh(out).parent):
            break
        left = texts(out)
        assert not {"old", "new"} <= set(left.values()) and USERS.items() <= left.items()
        if how == "kill" or how == "full":
            Output(out, ".record", lambda folder, names: []).check([])
        kept = {name: text for name, text in texts(out).items() if swap.UNFINISHED not in name}
        assert kept in (OLD | USERS, NEW | USERS)
    assert n > 20


def test_a_first_output_appears_whole_or_not_at_all(tmp_path):
    out = tmp_path / "out"
    for n in itertools.count(1):
        shutil.rmtree(out, ignore_errors=True)
        if not failing(lambda: write(out, NEW), "kill", n, tmp_path):
            break
        assert not out.exists() or texts(out) == NEW


@pytest.mark.parametrize("name", ["changed", "added/file", "added"])
def test_a_users_file_in_the_way_stops_everything(out, name):
    put(out, {name: "edited"})
    before = contents(out)
    with pytest.raises(ValueError, match=f"would replace .*{name}"):
        write(out, NEW)
    assert contents(out) == before


def test_a_file_of_ours_that_the_user_changed_is_theirs(out):
    put(out, {"gone/deep/file": "annotated"})
    write(out, NEW)
    assert texts(out)["gone/deep/file"] == "annotated"


def test_nothing_outside_the_folder_is_touched(out, tmp_path):
    shutil.move(out / "gone", tmp_path / "moved")
    (out / "gone").symlink_to(tmp_path / "moved")
    put(out.parent, {"beside": "old"})
    record = json.loads((out / ".record").read_text())
    record["files"]["../beside"] = record["files"]["changed"]
    (out / ".record").write_text(json.dumps(record))
    write(out, NEW)
    assert (out / "gone/deep/file").exists() and (out.parent / "beside").exists()
    with pytest.raises(ValueError, match="would replace"):
        write(out, {"gone/another": "new"})


def test_a_file_saved_while_the_twin_stands_in_is_kept(out, monkeypatch):
    exchange, names = swap.exchange, iter(["first", "second"])
    monkeypatch.setattr(
        swap, "exchange", lambda *two: put(out, {next(names): "!"}) or exchange(*two)
    )
    write(out, NEW)
    assert texts(out) == NEW | USERS | {"first": "!", "second": "!"}


def test_the_working_folder_and_a_link_to_a_folder_can_be_written(out, monkeypatch):
    link = out.with_name("link")
    link.symlink_to(out)
    write(link, NEW)
    assert link.is_symlink() and texts(out) == NEW | USERS
    monkeypatch.chdir(out)
    write(out.relative_to(out), OLD)
    assert texts(out) == OLD | USERS


def test_writers_take_turns(out):
    outputs = [dict.fromkeys("abc", str(i)) for i in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda files: write(out, files), outputs))
    assert texts(out) in [files | USERS for files in outputs]


@pytest.mark.parametrize("how", WAYS)
def test_one_file_is_replaced_whole(tmp_path, how):
    path = tmp_path / "file"
    for n in itertools.count(1):
        path.write_text("old")
        path.chmod(0o600)
        stopped = failing(lambda: write_file(path, b"new"), how, n, tmp_path)
        assert path.read_text() in ("old", "new") and path.stat().st_mode & 0o777 == 0o600
        if not stopped:
            break
    with pytest.raises(ValueError, match="already exists"):
        write_new(path, b"")
    assert path.read_text() == "new"
