/** Downloads packs of Python files and installs them. cookbook/site/assets/packs.py writes them. */
import type { PyodideAPI } from "pyodide";
import type { Pack } from "./protocol";

type FileSystem = PyodideAPI["FS"];

/** Where every pack is installed. It comes first on Python's path. */
export const ROOT = "/lib/packs";

const get = fetch.bind(globalThis);

export const locate = (name: string) => new URL(name, import.meta.url).href;

export async function download(name: string): Promise<Response> {
  const response = await get(locate(name));
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${name}`);
  return response;
}

/** A response's body, which reports the size of each piece as it arrives. */
export function counted(response: Response, onBytes: (count: number) => void) {
  const counter = new TransformStream<Uint8Array<ArrayBuffer>, BufferSource>({
    transform(piece, stream) {
      onBytes(piece.length);
      stream.enqueue(piece);
    },
  });
  return (response.body as ReadableStream<Uint8Array<ArrayBuffer>>).pipeThrough(counter);
}

export async function fetchPack(pack: Pack, onBytes = (_: number) => {}): Promise<Uint8Array> {
  const packed = counted(await download(pack.url), onBytes);
  const inflated = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
  return new Uint8Array(await inflated.arrayBuffer());
}

/** The pack, still compressed. It blocks, because Python's `import` cannot wait for a promise. */
export function fetchPackNow(pack: Pack): Uint8Array {
  const request = new XMLHttpRequest();
  request.open("GET", locate(pack.url), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`the server answered ${request.status}`);
  return new Uint8Array(request.response);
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
