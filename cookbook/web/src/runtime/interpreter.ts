/** Starts Pyodide in the worker, with every download under way at once. */
import { type Lockfile, loadPyodide, type PyodideAPI } from "pyodide";
import { counted, download, fetchPack, install, locate, ROOT } from "./packs";
import type { Manifest } from "./protocol";

/** The share of the progress bar that downloading takes. */
const DOWNLOADS = 0.8;
/** The interpreter is counted as it is inflated, at about this many times its size on the wire. */
const WASM_INFLATION = 2.7;
const EMPTY_ZIP = new Uint8Array([0x50, 0x4b, 5, 6, ...Array(18).fill(0)]);

type Report = (progress: number, message: string) => void;

export async function startInterpreter(manifest: Manifest, report: Report): Promise<PyodideAPI> {
  const onBytes = meter(manifest, report);
  const wasm = compileWasm(`${manifest.interpreter}pyodide.asm.wasm`, onBytes);
  const python = fetchPack(manifest.python, onBytes);
  const packages = Promise.all(manifest.packages.map((pack) => fetchPack(pack, onBytes)));
  const glue = import(locate(`${manifest.interpreter}pyodide.asm.js`));
  const booted = withWasm(onSuccess(wasm), async () =>
    loadPyodide({
      createPyodideModule: (await glue).default,
      indexURL: locate(manifest.interpreter),
      lockFileContents: manifest.lock as Lockfile,
      env: { PYTHONPATH: ROOT },
      fsInit: async (fs) => install(fs, await onSuccess(python)),
    }),
  );
  const [pyodide, contents] = await Promise.all([booted, packages, python, wasm]);
  report(0.9, "Starting NumPy");
  for (const pack of contents) install(pyodide.FS, pack);
  return pyodide;
}

/** Never settles if the work fails. Pyodide leaves a failed download unhandled, so sees none. */
const onSuccess = <T>(work: Promise<T>) => work.catch(() => new Promise<never>(() => {}));

async function compileWasm(name: string, onBytes: (count: number) => void) {
  const response = await download(name);
  // A browser keeps the compiled code only of a real response, so it is a copy that is counted.
  const copy = counted(response.clone(), (count) => onBytes(count / WASM_INFLATION));
  const arrived = copy.pipeTo(new WritableStream());
  const [module] = await Promise.all([WebAssembly.compileStreaming(response), arrived]);
  return module;
}

function meter(manifest: Manifest, report: Report): (count: number) => void {
  const packs = [manifest.python, ...manifest.packages];
  const total = packs.reduce((sum, pack) => sum + pack.size, manifest.wasmSize / WASM_INFLATION);
  let [received, reported] = [0, 0];
  return (count) => {
    received += count;
    const twentieths = Math.min(20, Math.round((20 * received) / total));
    if (twentieths === reported) return;
    reported = twentieths;
    report((DOWNLOADS * reported) / 20, reported < 20 ? "Downloading Python" : "Starting Python");
  };
}

/**
 * Pyodide fetches its wasm and its standard library itself: late, with no progress, and waiting for
 * ever on a failure. So while it loads, it is handed our wasm, and an empty zip for the library.
 */
async function withWasm(wasm: Promise<WebAssembly.Module>, load: () => Promise<PyodideAPI>) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  try {
    return await new Promise<PyodideAPI>((resolve, reject) => {
      globalThis.fetch = async () => new Response(EMPTY_ZIP);
      WebAssembly.instantiateStreaming = async (_, imports) => {
        const module = await wasm;
        const instance = WebAssembly.instantiate(module, imports);
        instance.catch(reject);
        return { module, instance: await instance };
      };
      load().then(resolve, reject);
    });
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}
