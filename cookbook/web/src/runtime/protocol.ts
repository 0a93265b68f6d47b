/** What the page and its worker say to each other, and what the build tells the worker. */

/** JSON, with each binary value held beside it and `{"$buffer": index}` in its place. */
export interface Encoded {
  json: string;
  buffers: ArrayBufferView[];
}

export interface Request extends Encoded {
  target: string;
  progress: boolean;
  everything: boolean;
}

/** The worker serves requests in order, so an answer is always to the oldest one. */
export type Answer = Encoded & { type: "progress" | "result" | "error" };

export type Reply =
  | Answer
  | { type: "loading"; progress: number; message: string }
  | { type: "ready" }
  | { type: "failed"; message: string };

export interface Pack {
  url: string;
  size: number;
  /** The imports that call for this pack, if it is not loaded at the start. */
  modules: string[];
}

export interface Manifest {
  interpreter: string;
  wasm: Pack;
  lock: object;
  python: Pack;
  packages: Pack[];
  rest: Pack[];
}

export function encode(value: object): Encoded {
  const buffers: ArrayBufferView[] = [];
  const json = JSON.stringify(value, (_, item) => {
    const view = item instanceof ArrayBuffer ? new Uint8Array(item) : item;
    return ArrayBuffer.isView(view) ? { $buffer: buffers.push(view) - 1 } : item;
  });
  return { json, buffers };
}

export function decode({ json, buffers }: Encoded): unknown {
  if (!buffers.length) return JSON.parse(json);
  return JSON.parse(json, (_, item) =>
    item?.$buffer === undefined ? item : buffers[item.$buffer],
  );
}
