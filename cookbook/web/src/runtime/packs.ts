/** Downloads packs of Python files and installs them. cookbook/site/assets/packs.py writes them. */

import brotliFile from "brotli.wasm";
import startBrotli, { decompress } from "brotli-dec-wasm/web";
import type { PyodideAPI } from "pyodide";
import type { Pack } from "./protocol";

type FileSystem = PyodideAPI["FS"];

/** Where every pack is installed. It comes first on Python's path. */
export const ROOT = "/lib/packs";

const get = fetch.bind(globalThis);

export const locate = (name: string) => new URL(name, import.meta.url).href;

async function download(name: string, onBytes = (_: number) => {}): Promise<ArrayBuffer> {
  const response = await get(locate(name));
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${name}`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, stream) {
      onBytes(piece.length);
      stream.enqueue(piece);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).arrayBuffer();
}

let brotli: Promise<unknown> | undefined;

/** The pack's contents. `onBytes` hears the size of each piece as it arrives. */
export async function fetchPack(pack: Pack, onBytes?: (count: number) => void) {
  brotli ??= download(brotliFile).then((module_or_path) => startBrotli({ module_or_path }));
  const [packed] = await Promise.all([download(pack.url, onBytes), brotli]);
  return decompress(new Uint8Array(packed)) as Uint8Array<ArrayBuffer>;
}

/** The same, once Python is running. It blocks, because `import` cannot wait for a promise. */
export function fetchPackNow(pack: Pack): Uint8Array {
  const request = new XMLHttpRequest();
  request.open("GET", locate(pack.url), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`the server answered ${request.status}`);
  return decompress(new Uint8Array(request.response));
}

export function install(fs: FileSystem, contents: Uint8Array): void {
  let offset = contents.indexOf(10) + 1;
  const index: [string, number][] = JSON.parse(new TextDecoder().decode(contents.slice(0, offset)));
  for (const folder of new Set(index.map(([path]) => path.slice(0, path.lastIndexOf("/") + 1)))) {
    fs.mkdirTree(`${ROOT}/${folder}`);
  }
  for (const [path, size] of index) {
    const options = { canOwn: true } as object; // keeps the view, and so saves a copy
    fs.writeFile(`${ROOT}/${path}`, contents.subarray(offset, offset + size), options);
    offset += size;
  }
}
