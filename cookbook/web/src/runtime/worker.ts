/** Runs Python off the page's thread, and serves the requests of client.ts one after another. */
import type { PySequence } from "pyodide/ffi";
import { startInterpreter } from "./interpreter";
import { fetchPack, fetchPackNow, install } from "./packs";
import type { Answer, Manifest, Reply, Request } from "./protocol";

declare const MANIFEST: Manifest;

const reply = (message: Reply, transfer: Transferable[] = []) => postMessage(message, { transfer });

function send(type: Answer["type"], json: string, views: PySequence): void {
  const buffers: ArrayBufferView[] = views.length ? views.toJs() : [];
  reply(
    { type, json, buffers },
    buffers.map((view) => view.buffer as ArrayBuffer),
  );
}

async function start(): Promise<(request: Request) => Promise<void>> {
  const pyodide = await startInterpreter(MANIFEST, (progress, message) =>
    reply({ type: "loading", progress, message }),
  );
  const bridge = pyodide.pyimport("cookbook_bridge");
  const missing = new Set(MANIFEST.rest);

  bridge.start((module: string) => {
    // Another pack may have brought a part of a package, so a submodule can be asked for first.
    const holds = (name: string) => `${module}.`.startsWith(`${name}.`);
    const pack = [...missing].find(({ modules }) => modules.some(holds));
    if (!pack) return false;
    install(pyodide.FS, fetchPackNow(pack));
    return missing.delete(pack);
  });

  // A pack that does not arrive now is asked for again by the first import that needs it.
  const fetchEverything = () =>
    Promise.allSettled(
      [...missing].map(async (pack) => {
        install(pyodide.FS, await fetchPack(pack));
        missing.delete(pack);
        bridge.forget_listings();
      }),
    );

  reply({ type: "ready" });
  return async ({ target, json, buffers, progress, everything }) => {
    if (everything) await fetchEverything();
    bridge.call(target, json, buffers, progress, send);
  };
}

/** Report a failure and then wait: the page ends this worker. */
const failure = (what: string) => (error: Error) => {
  reply({ type: "failed", message: `${what}: ${error.message}` });
  return new Promise<never>(() => {});
};

const started = start().catch(failure("Python did not load"));
let queue: Promise<unknown> = started;

self.onmessage = ({ data }: MessageEvent<Request>) => {
  queue = queue.then(async () => (await started)(data)).catch(failure("Python crashed"));
};
