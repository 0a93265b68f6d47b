/** Starts Pyodide in the worker, with what it needs to boot downloaded first. */
import { type Lockfile, loadPyodide, type PyodideAPI } from "pyodide";
import { fetchPack, install, locate, ROOT } from "./packs";
import type { Manifest } from "./protocol";

/** The share of the progress bar that downloading takes. */
const DOWNLOADS = 0.8;
/** The next downloads are asked for this many bytes early, so that the link is never idle. */
const OVERLAP = 80_000;
const EMPTY_ZIP = new Uint8Array([0x50, 0x4b, 5, 6, ...Array(18).fill(0)]);

type Report = (progress: number, message: string) => void;

export async function startInterpreter(manifest: Manifest, report: Report): Promise<PyodideAPI> {
  // The packages wait their turn, so that on a slow link Python boots while they are on their way.
  const first = manifest.wasm.size + manifest.python.size;
  const total = manifest.packages.reduce((sum, pack) => sum + pack.size, first);
  let [received, reported, nextTurn] = [0, 0, () => {}];
  const onBytes = (count: number) => {
    received += count;
    if (received > first - OVERLAP) nextTurn();
    const twentieths = Math.round((20 * received) / total);
    if (twentieths === reported) return;
    reported = twentieths;
    report((DOWNLOADS * reported) / 20, reported < 20 ? "Downloading Python" : "Starting Python");
  };
  const glue = import(locate(`${manifest.interpreter}pyodide.asm.js`));
  const wasm = fetchPack(manifest.wasm, onBytes).then((bytes) => WebAssembly.compile(bytes));
  const python = fetchPack(manifest.python, onBytes);
  const packages = new Promise<void>((resolve) => (nextTurn = resolve)).then(() =>
    Promise.all(manifest.packages.map((pack) => fetchPack(pack, onBytes))),
  );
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
