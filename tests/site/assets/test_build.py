import re

import pytest

from cookbook.site.assets import built_assets, bytecode, cache, node, packs


def names(assets):
    return {path.name for path in assets.directory.rglob("*.*")}


def test_the_engine_is_what_runs_in_the_page():
    sources = packs.engine_sources()
    assert {"cookbook/__init__.py", "cookbook/engine/trace.py"} < set(sources)
    assert not [name for name in sources if re.match(r"cookbook/(site|cli|web)/|.*\.pyc", name)]


def test_an_edit_to_the_engine_renames_all_that_leads_to_it(monkeypatch):
    before, sources = built_assets(), packs.engine_sources()
    old = names(before)
    sources["cookbook/engine/trace.py"] += b"\nEDITED = True\n"
    monkeypatch.setattr(packs, "engine_sources", lambda: sources)
    after = built_assets()
    renamed = {name.partition("-")[0] for name in names(after) - old}
    assert {"engine", "worker", "client"} <= renamed
    assert not {"numpy", "python", "site"} & renamed


def test_a_syntax_error_names_its_file(monkeypatch):
    sources = {**packs.engine_sources(), "cookbook/broken.py": b"def ("}
    monkeypatch.setattr(packs, "engine_sources", lambda: sources)
    with pytest.raises(OSError, match=r"cookbook/broken\.py"):
        built_assets()


def test_the_stylesheet_has_each_font_once_as_woff2():
    assets = built_assets()
    css = (assets.directory / assets.stylesheet).read_text(encoding="utf-8")
    fonts = re.findall(r'url\("?([^)"]*KaTeX[^)"]*)', css)
    assert len(fonts) >= 20
    assert all(font.endswith(".woff2") and (assets.directory / font).is_file() for font in fonts)


def test_the_notices_cover_what_is_served():
    notices = (built_assets().directory / "licences.txt").read_text(encoding="utf-8")
    for holder in (
        "NumPy Developers",
        "Khan Academy",
        "University of Washington",
        "Donath",
        "Mozilla",
    ):
        assert holder in notices
    assert "This LICENSE AGREEMENT is between the Python Software Foundation" in notices
    for part in ("zstd", "libffi", "expat", "mpdecimal"):
        text = notices.partition(f"\n{part}\n=")[2].partition("\n===")[0]
        assert "Copyright" in text and '"AS IS"' in text and "<" not in text


@pytest.mark.parametrize(("version", "problem"), [(None, "not on the PATH"), ("v18.2.0", "v18")])
def test_says_when_node_is_missing_or_old(tmp_path, monkeypatch, version, problem):
    if version:
        (tmp_path / "node").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match=f"needs Node 20 or later, but .*{problem}"):
        node.install_packages()


def test_the_lock_names_no_registry():
    assert not [path for path, package in node.locked_packages().items() if "resolved" in package]


def test_bytecode_is_the_same_whenever_it_is_compiled(tmp_path, monkeypatch):
    sources, entry = {"a.py": b"odd = lambda x: x in {'one', 'three', 'five'}"}, cache.entry

    def compiled_afresh(folder):
        private = {"module": tmp_path / folder}
        monkeypatch.setattr(cache, "entry", lambda k, *rest: private.get(k) or entry(k, *rest))
        return bytecode.compiled(sources)["a.pyc"]

    assert compiled_afresh("first") == compiled_afresh("second")
