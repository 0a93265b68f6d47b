/** `<cb-terms>`: one tooltip for all of a page's links to the glossary. */
import { all, make } from "../shared/dom";

const MARGIN = 8;
/** Milliseconds: a pointer that only passes over opens nothing, and one can cross to the tip. */
const [OPENING, CLOSING] = [150, 250];

const termAt = ({ target }: Event) =>
  target instanceof Element ? target.closest<HTMLAnchorElement>("a.term") : null;

export default class Terms extends HTMLElement {
  readonly #tip = make("div", { role: "tooltip", hidden: true });
  #term: HTMLAnchorElement | null = null;
  #timer = 0;
  #firstTap = false;
  #listening = new AbortController();

  connectedCallback(): void {
    // Without scripts, the browser shows the title.
    for (const term of all(document.body, "a.term[title]")) {
      term.setAttribute("aria-description", term.title);
      term.removeAttribute("title");
    }
    this.replaceChildren(this.#tip);
    this.#listening = new AbortController();
    const options = { signal: this.#listening.signal, capture: true };
    const on = <Name extends keyof WindowEventMap>(
      name: Name,
      listener: (event: WindowEventMap[Name]) => unknown,
    ) => window.addEventListener(name, listener, options);

    on("pointerover", (event) => event.pointerType === "mouse" && this.#hover(event));
    on("pointerdown", (event) => {
      const term = termAt(event);
      this.#firstTap = !!term && term !== this.#term && event.pointerType !== "mouse";
      if (!term && !this.#holds(event)) this.#show(null);
    });
    on("click", (event) => {
      if (!this.#firstTap) return;
      this.#firstTap = false;
      event.preventDefault();
      event.stopPropagation();
      this.#show(termAt(event));
    });
    on("pointercancel", () => (this.#firstTap = false));
    on("focusin", (event) => this.#holds(event) || this.#show(termAt(event)));
    on("keydown", ({ key }) => key === "Escape" && this.#show(null));
    on("scroll", () => this.#place());
    on("resize", () => this.#place());
  }

  disconnectedCallback(): void {
    this.#listening.abort();
    clearTimeout(this.#timer);
  }

  #holds({ target }: Event): boolean {
    return target instanceof Node && this.contains(target);
  }

  #hover(event: Event): void {
    clearTimeout(this.#timer);
    const term = termAt(event);
    const focused = this.#term?.matches(":focus-visible");
    if (term === this.#term || this.#holds(event) || (focused && !term)) return;
    this.#timer = window.setTimeout(() => this.#show(term), term ? OPENING : CLOSING);
  }

  #show(term: HTMLAnchorElement | null): void {
    clearTimeout(this.#timer);
    this.#term = term;
    this.#tip.hidden = !term;
    if (!term) return;
    this.#tip.replaceChildren(
      make("b", {}, term.dataset.term ?? ""),
      make("p", {}, term.getAttribute("aria-description") ?? ""),
      // The term is the same link, so the keyboard needs no second stop.
      make("a", { href: term.href, tabIndex: -1 }, "More in the glossary"),
    );
    this.#place();
  }

  /** Under the term if there is room, else over it, and always within the window's sides. */
  #place(): void {
    if (!this.#term) return;
    const { left, top, bottom } = this.#term.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = this.#tip;
    const { clientWidth, clientHeight } = document.documentElement;
    const below = bottom + height + 2 * MARGIN <= clientHeight;
    style.left = `${Math.max(MARGIN, Math.min(left, clientWidth - width - MARGIN))}px`;
    style.top = `${below ? bottom + MARGIN : top - height - MARGIN}px`;
  }
}
