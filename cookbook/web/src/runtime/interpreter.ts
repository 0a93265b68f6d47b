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

export async function startInterpreter(manifest: Manifest, report: Report) {
  const onBytes = meter(manifest, report);
  const wasm = download(`${manifest.interpreter}pyodide.asm.wasm`);
  const python = fetchPack(manifest.python, onBytes);
  const packages = Promise.all(manifest.packages.map((pack) => fetchPack(pack, onBytes)));
  const arrived = wasm.then((response) =>
    counted(response.clone(), (count) => onBytes(count / WASM_INFLATION)).pipeTo(
      new WritableStream(),
    ),
  );

  const booted = withDownloads(wasm, () =>
    loadPyodide({
      indexURL: locate(manifest.interpreter),
      lockFileContents: manifest.lock as Lockfile,
      env: { PYTHONPATH: ROOT },
      fsInit: async (fs) => install(fs, await python),
    }),
  );
  const [pyodide, contents] = await Promise.all([booted, packages, python, arrived]);
  report(0.9, "Starting NumPy");
  for (const pack of contents) install(pyodide.FS, pack);
  return pyodide;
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
 * Pyodide fetches two files itself, shows no progress, and waits for ever if its wasm fails. So it
 * is handed our own download of the wasm, and an empty standard library: ours comes in a pack.
 */
async function withDownloads(wasm: Promise<Response>, load: () => Promise<PyodideAPI>) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  globalThis.fetch = async (url) => (`${url}`.endsWith(".wasm") ? wasm : new Response(EMPTY_ZIP));
  try {
    return await new Promise<PyodideAPI>((resolve, reject) => {
      WebAssembly.instantiateStreaming = (source, imports) => {
        const instance = instantiateStreaming(source, imports);
        instance.catch(reject);
        return instance;
      };
      load().then(resolve, reject);
    });
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}
