/** A lab's calls to Python: one at a time, with only the latest of each kind left waiting. */
import { useEffect, useState } from "preact/hooks";
import { runtime, type Status, Stopped, Unavailable } from "../../runtime/client";

type Job = () => Promise<unknown>;
export type RunState = "built" | "loading" | "running" | "done" | "error";

export class Python {
  status: Status = { state: "idle", progress: 0, message: "" };
  error = "";
  #waiting = new Map<string, Job>();
  #draining?: Promise<void>;
  #ran = false;

  constructor(readonly changed: () => void) {}

  /** Queue a job in place of any of its kind that waits. Resolves when none is left, or one fails. */
  run(kind: string, job: Job): Promise<void> {
    this.#waiting.set(kind, job);
    return this.resume();
  }

  resume(): Promise<void> {
    this.error = "";
    this.#draining ??= this.#drain().finally(() => {
      this.#draining = undefined;
      if (this.#waiting.size && !this.error) this.resume();
      this.changed();
    });
    this.changed();
    return this.#draining;
  }

  /** Forget the jobs that have not begun. */
  clear(): void {
    this.#waiting.clear();
  }

  get state(): RunState {
    if (this.error || this.status.state === "failed") return "error";
    if (this.status.state === "loading") return "loading";
    return this.#draining ? "running" : this.#ran ? "done" : "built";
  }

  async #drain(): Promise<void> {
    for (const [kind, job] of this.#waiting) {
      this.#waiting.delete(kind);
      try {
        await job();
        this.#ran = true;
        this.error = "";
      } catch (error) {
        if (error instanceof Stopped) continue;
        this.error = (error as Error).message;
        if (!(error instanceof Unavailable)) continue;
        this.#waiting = new Map([[kind, job], ...this.#waiting]);
        return;
      }
    }
  }
}

export function usePython(): Python {
  const [, redraw] = useState({});
  const [python] = useState(() => new Python(() => redraw({})));
  useEffect(() => {
    const unsubscribe = runtime.subscribe((status) => {
      python.status = status;
      python.changed();
    });
    runtime.warm();
    return () => {
      unsubscribe();
      python.clear();
    };
  }, []);
  return python;
}

/** One line of fixed height: Python's progress, that it is busy, an error, or the given notice. */
export function PythonStatus({ python, notice }: { python: Python; notice?: string }) {
  const { status, state } = python;
  const retry = () => {
    runtime.start();
    python.resume();
  };
  return (
    <p class="lab-status" role="status" data-state={state}>
      {state === "loading" && (
        <>
          <progress value={status.progress} aria-label="Loading Python" /> {status.message}…
        </>
      )}
      {status.state === "failed" ? (
        <>
          Python did not load, so the picture cannot change.
          <button type="button" onClick={retry}>
            Try again
          </button>
        </>
      ) : (
        state !== "loading" && (python.error || notice)
      )}
      {state === "running" && (
        <span class="lab-busy" aria-hidden="true">
          Working…
        </span>
      )}
    </p>
  );
}
