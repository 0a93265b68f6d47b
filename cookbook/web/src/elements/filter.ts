/** `<cb-filter>`: each menu keeps the items whose `data-NAME` lists its value. */
import { oneOf } from "../kit/fields";
import { Link } from "../kit/link";
import { all, one, setText } from "../shared/dom";

export default class Filter extends HTMLElement {
  #link?: Link<Record<string, string>>;
  #life?: AbortController;

  connectedCallback(): void {
    const menus = all<HTMLSelectElement>(this, "select");
    const field = (menu: HTMLSelectElement) =>
      oneOf(
        "",
        [...menu.options].map(({ value }) => value),
      );
    const fields = Object.fromEntries(menus.map((menu) => [menu.name, field(menu)]));
    this.#link = new Link<Record<string, string>>(fields, { version: "" });
    for (const menu of menus) menu.value = this.#link.settings[menu.name] ?? "";
    this.onchange = () => this.#changed();
    this.#apply();

    this.#life = new AbortController();
    const listening = { capture: true, signal: this.#life.signal };
    addEventListener("hashchange", () => this.#arrive(location.hash), listening);
    addEventListener(
      "click",
      ({ target }) => {
        const link = (target as Element).closest?.("a");
        if (link?.pathname === location.pathname) this.#arrive(link.hash);
      },
      listening,
    );
    this.#arrive(location.hash);
  }

  disconnectedCallback(): void {
    this.#link?.close();
    this.#life?.abort();
  }

  /** Show the place that a link leads to, even if it was filtered out, and put the keyboard there. */
  #arrive(hash: string): void {
    const target = document.getElementById(hash.slice(1));
    if (!target || !this.contains(target)) return;
    if (target.closest("[hidden]")) {
      for (const menu of all<HTMLSelectElement>(this, "select")) menu.value = "";
      this.#changed();
      target.scrollIntoView();
    }
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }

  #changed(): void {
    const menus = all<HTMLSelectElement>(this, "select");
    this.#link?.set(Object.fromEntries(menus.map(({ name, value }) => [name, value])));
    this.#apply();
  }

  #apply(): void {
    const menus = all<HTMLSelectElement>(this, "select").filter((menu) => menu.value);
    const items = all(this, "[data-item]");
    for (const item of items) {
      item.hidden = !menus.every(({ name, value }) =>
        item.dataset[name]?.split(" ").includes(value),
      );
    }
    for (const group of all(this, "[data-group]")) {
      group.hidden = !group.querySelector("[data-item]:not([hidden])");
    }
    const shown = menus.length ? `${items.filter((item) => !item.hidden).length} of ` : "";
    setText(one(this, "output"), `${shown}${items.length} ${this.dataset.noun}`);
  }
}
