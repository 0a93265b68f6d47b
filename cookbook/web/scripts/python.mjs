// Does one job for the build inside Pyodide: compiles archives in place, or lists what some imports
// load. cookbook/site/assets/bytecode.py sends the request.
import { json } from "node:stream/consumers";
import { loadPyodide } from "pyodide";

const request = await json(process.stdin);
const pyodide = await loadPyodide({
  stdLibURL: request.stdlib,
  // With no clock and no chance in the bytecode, a new build keeps the names that readers cached.
  env: {
    SOURCE_DATE_EPOCH: "946684800", // any date that a zip can hold
    PYTHONHASHSEED: "0",
    PYTHONOPTIMIZE: request.optimise ? "2" : "",
  },
});
pyodide.mountNodeFS("/work", request.work);
pyodide.mountNodeFS("/compiler", request.compiler);

const COMPILE = `
import sys
sys.path.append("/compiler")
sys.dont_write_bytecode = False
from pyodide_build.cli.py_compile import main
for name in names:
    main([f"/work/{name}", "--silent", "--compression-level=0"], standalone_mode=False)
`;

const IMPORT = `
import contextlib, json, sys
sys.path.append("/work")
for name in names:
    with contextlib.suppress(ImportError):  # not every module exists under wasm
        __import__(name)
from importlib.machinery import FrozenImporter
print(json.dumps(sorted(name for name in sys.modules if not FrozenImporter.find_spec(name))))
`;

try {
  const globals = pyodide.toPy({ names: request.compile ?? request.import });
  pyodide.runPython(request.compile ? COMPILE : IMPORT, { globals });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
