/** `<cb-search>`: a button that opens the search dialog, as "/" does. */
import { one } from "../shared/dom";

export default class Search extends HTMLElement {
  readonly #open = async () => (await import("../shared/search")).openSearch(this);

  readonly #shortcut = (event: KeyboardEvent) => {
    const typing = (event.target as Element).closest("input, select, textarea, [contenteditable]");
    if (event.key !== "/" || typing) return;
    event.preventDefault();
    this.#open();
  };

  connectedCallback(): void {
    one(this, "button").onclick = this.#open;
    document.addEventListener("keydown", this.#shortcut);
  }

  disconnectedCallback(): void {
    document.removeEventListener("keydown", this.#shortcut);
  }
}
