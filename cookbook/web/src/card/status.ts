/** A card's `data-run-state`, and the bar that says the same in words. */
import { PythonError, runtime, type Status, Stopped, Unavailable } from "../runtime/client";
import { all, one, setText } from "../shared/dom";

/** A quicker run than this needs no sign that the card is busy. */
const BUSY_AFTER_MS = 150;

export class StatusBar {
  computedHere = false;
  #python?: Status;
  #running = false;
  #problem: unknown;
  #slow?: number;

  constructor(
    readonly card: HTMLElement,
    signal: AbortSignal,
  ) {
    const unsubscribe = runtime.subscribe((status) => {
      this.#python = status;
      if (this.#running) this.#render();
    });
    signal.addEventListener("abort", unsubscribe);
  }

  /** The last run failed or was stopped, so the picture is older than the dials. */
  get behind(): boolean {
    return this.#problem !== undefined;
  }

  get pythonIdle(): boolean {
    return this.#python?.state === "idle";
  }

  started(): void {
    this.#running = true;
    this.#render();
    this.#keepPatience();
  }

  finished(): void {
    this.computedHere = true;
    this.#keepPatience();
  }

  idle(problem: unknown): void {
    [this.#running, this.#problem] = [false, problem];
    this.#keepPatience();
    this.#render();
  }

  /** Something about the reader's input that is no failure of the run. */
  notify(text: string): void {
    Object.assign(one(this.card, "[data-part=notice]"), { textContent: text, hidden: !text });
  }

  #keepPatience(): void {
    clearTimeout(this.#slow);
    this.card.classList.remove("slow");
    if (!this.#running) return;
    this.#slow = setTimeout(() => {
      this.card.classList.add("slow");
      this.#render();
    }, BUSY_AFTER_MS);
  }

  #render(): void {
    const { card } = this;
    const loading = this.#running && this.#python?.state !== "ready";
    const stopped = this.#problem instanceof Stopped;
    const failed = !this.#running && this.behind && !stopped;
    const resting = failed ? "error" : this.computedHere ? "done" : "built";
    card.dataset.runState = loading ? "loading" : this.#running ? "running" : resting;

    const slow = !loading && card.classList.contains("slow");
    const status = one(card, "[data-part=status]");
    if (loading) setText(status, `${this.#python?.message || "Starting Python"}…`);
    else if (slow) setText(status, "Running…");
    else if (!this.#running) setText(status, this.#restingText(stopped, failed));
    const value = this.#python?.progress ?? 0;
    Object.assign(one(card, "progress"), { hidden: !loading, value });
    one(card, "[data-part=late-stop]").hidden = !slow;
    one(card, "[data-action=retry]").hidden = !failed || this.#problem instanceof PythonError;
    if (this.#running) return;
    for (const box of all(card, "[data-part=error]")) {
      Object.assign(box, { textContent: failed ? explain(this.#problem) : "", hidden: !failed });
    }
  }

  #restingText(stopped: boolean, failed: boolean): string {
    if (stopped || failed) return `${stopped ? "Stopped. " : ""}This is the last good picture.`;
    return "Computed in your browser.";
  }
}

function explain(problem: unknown): string {
  const message = problem instanceof Error ? problem.message : String(problem);
  return problem instanceof Unavailable ? `Python is not running: ${message}` : message;
}
