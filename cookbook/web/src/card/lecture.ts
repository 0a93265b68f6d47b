/** The lecture view: a card's figures and dials alone, in large type, over the whole screen. */

export class Lecture {
  #behind: HTMLElement[] = [];
  #place = 0;

  constructor(
    readonly card: HTMLElement,
    signal: AbortSignal,
    readonly changed: () => void,
  ) {
    // In full screen the browser takes Escape for itself, and reports only that it has left.
    const leave = (left: boolean) => left && this.on && this.toggle();
    card.addEventListener("fullscreenchange", () => leave(!document.fullscreenElement));
    document.addEventListener("keydown", ({ key }) => leave(key === "Escape"), { signal });
    signal.addEventListener("abort", () => this.on && this.#coverThePage(false));
  }

  get on(): boolean {
    return this.card.hasAttribute("data-lecture");
  }

  /** Where the browser refuses full screen, as in some frames, the card fills the window. */
  toggle(): void {
    const { card } = this;
    if (!this.on) this.#place = scrollY;
    const on = card.toggleAttribute("data-lecture");
    this.#coverThePage(on);
    if (on) card.requestFullscreen?.().catch(() => {});
    else {
      if (document.fullscreenElement) document.exitFullscreen();
      scrollTo(0, this.#place);
    }
    this.changed();
  }

  /** What the card covers must neither scroll nor take the keyboard. */
  #coverThePage(covered: boolean): void {
    for (const element of this.#behind.splice(0)) element.inert = false;
    const { style } = document.documentElement;
    [style.overflow, style.scrollbarGutter] = covered ? ["hidden", "auto"] : ["", ""];
    if (!covered) return;
    for (let part = this.card; part.parentElement; part = part.parentElement) {
      for (const other of part.parentElement.children) {
        if (other !== part && other instanceof HTMLElement && !other.inert) {
          other.inert = true;
          this.#behind.push(other);
        }
      }
    }
  }
}
