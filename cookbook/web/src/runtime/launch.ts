/** Starting the worker, which starter.ts may do before client.ts has loaded. */

/** The worker's hashed file name, which the build supplies. */
declare const WORKER: string;

export type WorkerEvent = MessageEvent | ErrorEvent;

export interface Launched {
  worker: Worker;
  /** What it has said while nobody was listening. */
  unheard: WorkerEvent[];
}

declare global {
  /** The worker that starter.ts launched; null once client.ts is in charge. */
  var earlyPython: Launched | null | undefined;
}

export function launch(assets: URL | string): Launched {
  const worker = new Worker(new URL(WORKER, assets), { type: "module" });
  const unheard: WorkerEvent[] = [];
  worker.onmessage = worker.onerror = (event: WorkerEvent) => void unheard.push(event);
  return { worker, unheard };
}

export function savingData(): boolean {
  return !!(navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
}
