"""The worker and its client, on a page that holds nothing else."""

import re
import shutil

import pytest

from cookbook.site.assets import built_assets, bytecode
from tests.browser.hosting import hosted
from tests.docs.blocks import block

PAGE = """<!doctype html><link rel="icon" href="data:,">
<script data-assets="../../assets">{assets.starter}</script><script type="module">
import {{ runtime }} from "../../assets/{assets.client}";
window.runtime = runtime;
window.statuses = [];
runtime.subscribe((status) => statuses.push(status));
window.python = (source, globals = {{}}, options = {{}}) =>
  runtime.call("pyodide.code:eval_code", {{ source, globals }}, options)
    .catch(({{ name, kind, message, line }}) => ({{ name, kind, message, line }}));
</script>"""

IMPORT_EACH = """
import warnings
warnings.simplefilter("ignore")
failures = {}
for name in names:
    try:
        __import__(name)
    except Exception as error:
        failures[name] = repr(error)
failures
"""
# What stock Pyodide cannot import either: Windows, other processes, and NumPy's build tools.
NOT_WASM = "win32|msvcrt|mbcs_|oem_|'(_interpreters|_multiprocessing|_posixshmem|code_generators)'"
# These act when they are imported.
PROGRAMS = ("antigravity", "this", "__main__", "__hello__", "__phello__")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder, assets = tmp_path_factory.mktemp("bare"), built_assets()
    shutil.copytree(assets.directory, folder / "assets")
    (folder / "two/deep").mkdir(parents=True)
    (folder / "two/deep/index.html").write_text(PAGE.format(assets=assets))
    with hosted(folder) as host:
        yield host


@pytest.fixture(scope="module")
def ready(browser, host):
    """One page for the tests that leave its worker as they found it."""
    with browser.new_page() as page:
        page.goto(f"{host.url}two/deep/")
        page.evaluate("runtime.start()")
        yield page


@pytest.fixture
def fresh(browser, host):
    host.requests.clear()
    uncaught = []
    with browser.new_page() as page:
        page.context.on("weberror", lambda fault: uncaught.append(str(fault.error)))
        yield page
    host.drops = lambda path: False
    assert not uncaught


def python(page, source, **names):
    return page.evaluate("([source, names]) => python(source, names)", [source, names])


def packs(host, ending=""):
    names = (path.rpartition("/")[2] for path in host.requests if path.endswith(".pack"))
    kinds = (name.rpartition("-")[0] for name in names)
    return sorted(kind.removesuffix(ending) for kind in kinds if kind.endswith(ending))


def test_progress_rises_to_ready(ready):
    statuses = ready.evaluate("statuses")
    progress = [status["progress"] for status in statuses]
    assert progress == sorted(progress)
    assert (progress[0], progress[-1]) == (0, 1) and len(set(progress)) > 5
    assert [status["state"] for status in statuses[-2:]] == ["loading", "ready"]


def test_calls_the_engine_by_name(ready):
    source = "from cookbook.engine.probability import softmax; softmax(__import__('numpy').log(x))"
    assert python(ready, source, x=[1, 3]) == pytest.approx([0.25, 0.75], abs=1e-15)


def test_calls_are_served_in_order(ready):
    order = ready.evaluate("""async () => {
      const order = [];
      const call = (source, options) => python(source, {}, options).then((x) => order.push(x));
      await Promise.all([call("1", { everything: true }), call("1 / 0"), call("3")]);
      return order.map((x) => x.kind ?? x);
    }""")
    assert order == [1, "ZeroDivisionError", 3]


@pytest.mark.parametrize(
    ("source", "kind", "message", "line"),
    [
        ("raise ValueError('no <b>γ')", "ValueError", "no <b>γ", None),
        ("x = 1\nx +* 2", "SyntaxError", "invalid syntax", 2),
        ("import sys; sys.exit()", "SystemExit", "SystemExit", None),
        ("def f(): f()\nf()", "RecursionError", "recursion", None),
        ("[float('nan')]", "ValueError", "not JSON compliant", None),
        ("object()", "TypeError", "cannot be sent", None),
        ("import scipy", "ModuleNotFoundError", "scipy", None),
    ],
)
def test_an_exception_rejects_the_call_and_no_more(ready, source, kind, message, line):
    error = python(ready, source)
    assert (error["name"], error["kind"], error["line"]) == ("PythonError", kind, line)
    assert message in error["message"]
    assert python(ready, "1 + 1") == 2


def test_bytes_go_in_and_typed_arrays_come_out(ready):
    source = """import numpy as np
{"text": files[0]["data"].decode(), "bytes": b"ab", "empty": memoryview(np.zeros(0)),
 "tips": memoryview(np.arange(4, dtype="f4").reshape(2, 2).T)}"""
    out = ready.evaluate(
        """async (source) => {
          const data = new TextEncoder().encode("..γ,1").subarray(2);
          const { text, ...arrays } = await python(source, { files: [{ data }] });
          return [text, ...Object.values(arrays).map((a) => [a.constructor.name, ...a])];
        }""",
        source,
    )
    assert out == ["γ,1", ["Uint8Array", 97, 98], ["Float64Array"], ["Float32Array", 0, 2, 1, 3]]


def test_progress_arrives_before_the_result(ready):
    module = "def count(n, progress):\n for i in range(n): progress({'done': i})\n return 'end'"
    python(ready, "open('/lib/packs/counting.py', 'w').write(module)", module=module)
    heard = ready.evaluate("""async () => {
      const heard = [];
      const onProgress = (value) => heard.push(value);
      heard.push(await runtime.call("counting:count", { n: 2 }, { onProgress }));
      return heard;
    }""")
    assert heard == [{"done": 0}, {"done": 1}, "end"]


def test_imports_all_that_stock_pyodide_and_numpy_do(ready):
    paths = [*bytecode.read_zip(bytecode.PYODIDE / "python_stdlib.zip")]
    paths += [path for path in bytecode.read_zip(bytecode.numpy_wheel()) if "/tests/" not in path]
    paths = [path for path in paths if path.endswith((".py", ".so"))]
    names = {path.split(".")[0].removesuffix("/__init__").replace("/", ".") for path in paths}
    tools = ("numpy.conftest", "numpy._pyinstaller", "numpy.random._examples")
    names = sorted(n for n in names if not n.startswith(tools) and not n.endswith(PROGRAMS))
    assert len(names) > 600
    failures = python(ready, IMPORT_EACH, names=names)
    assert {name: why for name, why in failures.items() if not re.search(NOT_WASM, why)} == {}


def test_what_was_left_out_comes_when_it_is_imported(fresh, host):
    fresh.goto(f"{host.url}two/deep/")
    assert python(fresh, "import cookbook.recipe.page; 1") == 1
    assert packs(host) == ["engine", "interpreter", "numpy", "python"]

    every_module = """import cookbook.equations, cookbook.fitting, pkgutil, numpy as np
for module in pkgutil.walk_packages(cookbook.__path__, "cookbook."): __import__(module.name)
np.median(np.unique(np.random.default_rng(0).integers(3, size=99)))"""
    assert python(fresh, every_module) == 1
    assert python(fresh, "import scipy")["kind"] == "ModuleNotFoundError"
    assert packs(host, "-rest") == []

    host.drops = lambda path: "-rest-" in path
    error = python(fresh, "import calendar")
    assert error["kind"] == "ImportError" and "download" in error["message"]

    host.drops = lambda path: False
    host.requests.clear()
    assert python(fresh, "import calendar; calendar.isleap(2028)") is True
    assert packs(host, "-rest") == ["python"]
    fresh.evaluate("python('0', {}, { everything: true })")
    assert packs(host, "-rest") == ["numpy", "python"]
    assert python(fresh, "import numpy as np; np.polynomial.Polynomial([1, 2])(3)") == 7


def test_linear_algebra_comes_when_it_is_first_called_even_after_a_failure(fresh, host):
    solve = "import numpy as np; np.linalg.solve([[2, 0], [0, 4]], [1, 1])"
    host.drops = lambda path: "/linalg-" in path
    fresh.goto(f"{host.url}two/deep/")
    assert python(fresh, "import numpy as np; np.linalg.norm([3, 4])") == 5
    assert "download" in python(fresh, solve)["message"]
    host.drops = lambda path: False
    assert python(fresh, solve) == [0.5, 0.25]
    assert python(fresh, "import numpy as np; np.linalg.inv([[0]])")["kind"] == "LinAlgError"


@pytest.mark.parametrize("source", ["while True: pass", "import time; time.sleep(600)"])
def test_stop_rejects_what_is_pending_and_the_next_call_works(fresh, host, source):
    fresh.goto(f"{host.url}two/deep/")
    outcome = fresh.evaluate(
        """async (source) => {
          await runtime.start();
          const pending = Promise.all([python(source), python("2")]);
          await new Promise((resolve) => setTimeout(resolve, 100));
          runtime.stop();
          return [...(await pending).map((error) => error.name), statuses.at(-1).state];
        }""",
        source,
    )
    assert outcome == ["Stopped", "Stopped", "idle"]
    assert python(fresh, "3") == 3


@pytest.mark.parametrize(
    "part", ["/worker-", "/interpreter-", "/brotli", ".asm.js", "/python-", "/engine-"]
)
def test_a_failed_load_is_reported(fresh, host, part):
    host.drops = lambda path: part in path
    fresh.goto(f"{host.url}two/deep/")
    assert python(fresh, "1")["name"] == "Unavailable"
    assert fresh.evaluate("statuses.at(-1).state") == "failed"


def test_a_call_after_a_failed_load_tries_again(fresh, host):
    host.drops = lambda path: path.endswith(".pack")
    fresh.goto(f"{host.url}two/deep/")
    fresh.wait_for_function("statuses.at(-1).state === 'failed'")
    host.drops = lambda path: False
    assert python(fresh, "1") == 1


def test_a_crash_is_reported_and_the_next_call_works(fresh, host):
    fresh.goto(f"{host.url}two/deep/")
    assert python(fresh, "import os; os._exit(1)")["name"] == "Unavailable"
    assert python(fresh, "1") == 1


def test_the_client_takes_over_a_worker_that_is_already_ready(fresh, host):
    assets = built_assets()
    fresh.goto(f"{host.url}two/")
    state = fresh.evaluate(
        """async ([starter, client]) => {
          const script = Object.assign(document.createElement("script"), { text: starter });
          script.dataset.assets = "../assets";
          document.head.append(script);
          await new Promise((resolve) => earlyPython.worker.addEventListener(
            "message", ({ data }) => data.type === "ready" && resolve()));
          const { runtime } = await import(`../assets/${client}`);
          return new Promise((resolve) => runtime.subscribe(({ state }) => resolve(state)));
        }""",
        [assets.starter, assets.client],
    )
    assert state == "ready" and len(fresh.workers) == 1


def test_save_data_leaves_python_until_it_is_called(fresh, host):
    fresh.add_init_script("Object.defineProperty(navigator, 'connection', {value: {saveData: 1}})")
    fresh.goto(f"{host.url}two/deep/")
    assert fresh.evaluate("statuses.map(({ state }) => state)") == ["idle"]
    assert python(fresh, "1") == 1


def test_the_documented_call_works(ready):
    call = block("docs/reference/runtime.md", "ts").splitlines()[-1].replace("<number[]>", "")
    assert ready.evaluate(f"async () => {{ {call} return p; }}") == pytest.approx(
        [0.26894, 0.73106], abs=1e-5
    )
