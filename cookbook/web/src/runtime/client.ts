/** Python for the whole visit: one worker, started on demand. See docs/reference/runtime.md. */
import { launch, savingData, type WorkerEvent } from "./launch";
import { type Answer, decode, encode, type Reply, type Request } from "./protocol";

export interface Status {
  state: "idle" | "loading" | "ready" | "failed";
  progress: number;
  message: string;
}

export interface CallOptions<Progress> {
  /** The function also gets a `progress` argument, and what it passes to that arrives here. */
  onProgress?: (value: Progress) => void;
  /** First fetch the rest of the standard library and of NumPy. */
  everything?: boolean;
}

/** An exception raised by the Python function that was called. */
export class PythonError extends Error {
  override name = "PythonError";
  constructor(
    message: string,
    readonly kind: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** `stop()` ended the call. */
export class Stopped extends Error {
  override name = "Stopped";
}

/** Python did not load, or crashed. The next call tries again. */
export class Unavailable extends Error {
  override name = "Unavailable";
}

interface Waiter {
  resolve(value: unknown): void;
  reject(error: Error): void;
  onProgress?(value: unknown): void;
}

const IDLE: Status = { state: "idle", progress: 0, message: "" };

class Runtime {
  #status = IDLE;
  #listeners = new Set<(status: Status) => void>();
  #worker?: Worker;
  #starts: Waiter[] = [];
  #calls: Waiter[] = [];

  get ready(): boolean {
    return this.#status.state === "ready";
  }

  /** Resolves once Python is ready. The caller may ignore a failure: subscribers hear of it. */
  start(): Promise<void> {
    if (this.#status.state === "ready") return Promise.resolve();
    const ready = new Promise<void>((resolve, reject) => this.#starts.push({ resolve, reject }));
    ready.catch(() => {});
    this.#running();
    return ready;
  }

  /** Start in the background, unless the reader has asked to save data. */
  warm(): void {
    if (!savingData()) this.start();
  }

  /** Call `"package.module:function"` with keyword arguments. Calls are served in order. */
  // biome-ignore lint/suspicious/noExplicitAny: so that giving only T leaves the callback free
  call<T, Progress = any>(target: string, args: object = {}, options: CallOptions<Progress> = {}) {
    const { onProgress, everything = false } = options;
    return new Promise<T>((resolve, reject) => {
      const request: Request = { ...encode(args), target, progress: !!onProgress, everything };
      this.#calls.push({ resolve, reject, onProgress });
      this.#running()?.postMessage(request);
    });
  }

  /** End the worker, whatever it is doing. The next call starts another. */
  stop(): void {
    this.#end(new Stopped("Stopped."), IDLE);
  }

  /** Calls the listener now and on every change. Returns the function that unsubscribes it. */
  subscribe(listener: (status: Status) => void): () => void {
    this.#listeners.add(listener);
    listener(this.#status);
    return () => void this.#listeners.delete(listener);
  }

  #running(): Worker | undefined {
    if (!this.#worker) {
      const { worker, unheard } = globalThis.earlyPython ?? launch(import.meta.url);
      [this.#worker, globalThis.earlyPython] = [worker, null];
      const hear = (event: WorkerEvent) => {
        if (worker !== this.#worker) return;
        if (event instanceof MessageEvent) this.#receive(event.data);
        else this.#fail(event.message ?? "Python did not download.");
      };
      worker.onmessage = worker.onerror = hear;
      this.#announce({ state: "loading", progress: 0, message: "Downloading Python" });
      unheard.forEach(hear);
    }
    return this.#worker;
  }

  #receive(reply: Reply): void {
    if (reply.type === "loading") {
      this.#announce({ state: "loading", progress: reply.progress, message: reply.message });
    } else if (reply.type === "ready") {
      for (const waiter of this.#starts.splice(0)) waiter.resolve(undefined);
      this.#announce({ state: "ready", progress: 1, message: "Python is ready" });
    } else if (reply.type === "failed") {
      this.#fail(reply.message);
    } else {
      this.#answer(reply);
    }
  }

  #answer(answer: Answer): void {
    const value = decode(answer);
    if (answer.type === "progress") {
      this.#calls[0]?.onProgress?.(value);
    } else if (answer.type === "result") {
      this.#calls.shift()?.resolve(value);
    } else {
      const { message, kind, line } = value as PythonError;
      this.#calls.shift()?.reject(new PythonError(message, kind, line ?? undefined));
    }
  }

  #fail(message: string): void {
    this.#end(new Unavailable(message), { state: "failed", progress: 0, message });
  }

  #end(reason: Error, status: Status): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const waiter of [...this.#starts.splice(0), ...this.#calls.splice(0)]) {
      waiter.reject(reason);
    }
    this.#announce(status);
  }

  #announce(status: Status): void {
    this.#status = status;
    for (const listener of [...this.#listeners]) listener(this.#status);
  }
}

export const runtime = new Runtime();

if (globalThis.earlyPython) runtime.start();
