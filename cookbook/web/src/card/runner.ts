/** Runs a card's recipe: one run at a time, and at most one more waiting, with the latest dials. */
import { runtime, Stopped, Unavailable } from "../runtime/client";
import type { Order, Shown } from "./types";

/** How long a run may go on after its reader has left, before the worker is ended. */
const GRACE_MS = 1500;

export interface RunnerHost {
  signal: AbortSignal;
  next(): Order & { traced: boolean };
  started(): void;
  finished(shown: Shown): Promise<void>;
  /** Nothing is running or waiting. `problem` is what the last run ended with. */
  idle(problem?: unknown): void;
}

export class Runner {
  #busy = false;
  #waiting = false;
  #stopped = false;
  #calling = false;
  #drained = Promise.resolve();

  constructor(readonly host: RunnerHost) {
    host.signal.addEventListener("abort", () => this.#abandon());
  }

  get busy(): boolean {
    return this.#busy;
  }

  get waiting(): boolean {
    return this.#waiting;
  }

  /** Resolves when the card shows the outcome of the latest request. */
  request(): Promise<void> {
    this.#waiting = true;
    if (!this.#busy) this.#drained = this.#drain();
    return this.#drained;
  }

  settled(): Promise<void> {
    return this.#drained;
  }

  stop(): void {
    if (!this.#busy) return;
    [this.#stopped, this.#waiting] = [true, false];
    runtime.stop();
  }

  async #drain(): Promise<void> {
    const { host } = this;
    let problem: unknown;
    [this.#busy, this.#stopped] = [true, false];
    while (this.#waiting && !host.signal.aborted) {
      host.started();
      try {
        // Read the dials only once Python is up: they may move while it loads.
        await runtime.start();
        if (host.signal.aborted) break;
        [this.#waiting, this.#calling] = [false, true];
        const shown = await runtime.call<Shown>("cookbook.recipe.page:run", host.next());
        if (!host.signal.aborted) await host.finished(shown);
        problem = undefined;
      } catch (error) {
        problem = error;
        // If another card ended the worker, this run is still wanted.
        if (error instanceof Stopped) this.#waiting ||= !this.#stopped;
        if (error instanceof Unavailable) this.#waiting = false;
      }
      this.#calling = false;
    }
    this.#busy = false;
    if (!host.signal.aborted) host.idle(problem);
  }

  /** An endless loop left behind would block every later page. */
  #abandon(): void {
    if (this.#calling) setTimeout(() => this.stop(), GRACE_MS);
  }
}
