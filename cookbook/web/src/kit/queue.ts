/** A view's calls to Python: one at a time, with only the latest of each kind left waiting. */
import { useEffect, useState } from "preact/hooks";
import { runtime, type Status, Stopped, Unavailable } from "../runtime/client";

/** How long a job may go on after its reader has left, before the worker is ended. */
const GRACE_MS = 1500;

/** `signal` aborts when the reader presses Stop or leaves the page. */
type Job = (signal: AbortSignal) => Promise<unknown>;
export type RunState = "built" | "loading" | "running" | "done" | "error";

export class Queue {
  status: Status = { state: "idle", progress: 0, message: "" };
  /** What a job failed with. It is forgotten when the next job is asked for. */
  problem?: Error;
  /** The reader pressed Stop, and has asked for nothing since. */
  stopped = false;
  #waiting = new Map<string, Job>();
  #current?: { kind: string; ending: AbortController };
  #draining?: Promise<void>;
  #ran = false;
  #listeners = new Set<() => void>();

  /** Follow Python until the returned function is called, which abandons every job. */
  open(): () => void {
    const unsubscribe = runtime.subscribe((status) => {
      this.status = status;
      this.#changed();
    });
    return () => {
      unsubscribe();
      this.clear();
      const left = this.#current;
      if (!left) return;
      left.ending.abort();
      // An endless loop left behind would block every later page.
      const end = () => {
        if (this.#current !== left) return;
        if (runtime.ready) runtime.stop();
        else setTimeout(end, GRACE_MS);
      };
      setTimeout(end, GRACE_MS);
    };
  }

  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Queue a job in place of any of its kind that waits. Resolves when none is left, or one fails. */
  run(kind: string, job: Job): Promise<void> {
    this.#waiting.set(kind, job);
    return this.resume();
  }

  /** Go on with the jobs that wait, as after Python failed to load. */
  resume(): Promise<void> {
    [this.problem, this.stopped] = [undefined, false];
    this.#draining ??= this.#drain().finally(() => {
      this.#draining = undefined;
      if (this.#waiting.size && !(this.problem instanceof Unavailable)) this.resume();
      this.#changed();
    });
    this.#changed();
    return this.#draining;
  }

  /** Forget the jobs that have not begun: those of one kind, or all. */
  clear(kind?: string): void {
    if (kind) this.#waiting.delete(kind);
    else this.#waiting.clear();
  }

  /** End the job in hand, whatever it is doing, and forget the rest. */
  stop(): void {
    this.clear();
    if (!this.#current) return;
    this.stopped = true;
    this.#current.ending.abort();
    runtime.stop();
  }

  /** Forget the last failure, because the reader has done something that makes it untrue. */
  forgive(): void {
    [this.problem, this.stopped] = [undefined, false];
    this.#changed();
  }

  settled(): Promise<void> {
    return this.#draining ?? Promise.resolve();
  }

  get busy(): boolean {
    return !!this.#draining;
  }

  /** The kind of the job in hand. */
  get doing(): string | undefined {
    return this.#current?.kind;
  }

  get error(): string {
    return this.problem?.message ?? "";
  }

  get state(): RunState {
    if (this.problem || this.status.state === "failed") return "error";
    if (this.status.state === "loading") return "loading";
    return this.#draining ? "running" : this.#ran ? "done" : "built";
  }

  #changed(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  async #drain(): Promise<void> {
    for (const [kind, job] of this.#waiting) {
      this.#waiting.delete(kind);
      const ending = new AbortController();
      this.#current = { kind, ending };
      try {
        await job(ending.signal);
        this.#ran = true;
      } catch (error) {
        if (ending.signal.aborted) continue;
        const superseded = this.#waiting.has(kind);
        // Another view may have ended the worker, and then this job is still wanted.
        if (error instanceof Stopped || error instanceof Unavailable) {
          if (!superseded) this.#waiting.set(kind, job);
        } else if (superseded) continue;
        if (error instanceof Stopped) continue;
        this.problem = error as Error;
        if (error instanceof Unavailable) return;
      } finally {
        this.#current = undefined;
      }
    }
  }
}

/** Redraws the component whenever the queue changes. */
export function useWatching(queue?: Queue): void {
  const [, redraw] = useState({});
  useEffect(() => {
    redraw({}); // it may have changed since the first drawing
    return queue?.watch(() => redraw({}));
  }, [queue]);
}

/** A queue for as long as the component is on the page. It starts Python in the background. */
export function useQueue(): Queue {
  const [queue] = useState(() => new Queue());
  useWatching(queue);
  useEffect(() => {
    const close = queue.open();
    runtime.warm();
    return close;
  }, []);
  return queue;
}
