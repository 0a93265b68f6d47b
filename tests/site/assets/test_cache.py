import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from cookbook.site.assets import cache


def test_builds_that_race_leave_one_whole_folder(tmp_path):
    barrier = Barrier(4)

    def build(name):
        def fill(out):
            (out / "a").write_text(name)
            barrier.wait(10)
            (out / "b").write_text(name)

        return cache.folder(tmp_path / "entry", fill)

    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(build, "wxyz"))
    assert (folder / "a").read_text() == (folder / "b").read_text()
    assert list(tmp_path.iterdir()) == [folder]


def test_a_failed_build_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        cache.folder(tmp_path / "entry", lambda out: (out / "a").touch() or 1 / 0)
    assert list(tmp_path.iterdir()) == []


def test_forgets_only_what_has_not_been_used_for_long(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "root", lambda: tmp_path)
    for name in ("unused", "used"):
        os.utime(cache.folder(cache.entry(name), lambda out: (out / "a").touch()), (0, 0))
    used = cache.folder(cache.entry("used"), pytest.fail)
    (tmp_path / "notes").mkdir()
    os.utime(tmp_path / "notes", (0, 0))
    cache.forget_unused()
    assert sorted(tmp_path.iterdir()) == [tmp_path / "notes", used]
