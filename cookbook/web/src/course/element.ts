import { watchProgress } from "./progress";

/** An element that keeps itself in step with the reader's progress while it is on the page. */
export abstract class ProgressElement extends HTMLElement {
  #life?: AbortController;

  abstract show(): void;

  connectedCallback(): void {
    this.#life = new AbortController();
    watchProgress(this.#life.signal, () => this.show());
  }

  disconnectedCallback(): void {
    this.#life?.abort();
  }
}
