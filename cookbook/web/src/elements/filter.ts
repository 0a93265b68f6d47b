/** `<cb-filter>`: each menu keeps the items whose `data-NAME` lists its value. */
import { replaceQuery } from "../shared/address";
import { all, one, setText } from "../shared/dom";

export default class Filter extends HTMLElement {
  connectedCallback(): void {
    const query = new URLSearchParams(location.search);
    for (const menu of all<HTMLSelectElement>(this, "select")) {
      menu.value = query.get(menu.name) ?? "";
      if (menu.selectedIndex < 0) menu.value = "";
    }
    this.onchange = () => replaceQuery(this.#apply());
    this.#apply();
  }

  #apply(): URLSearchParams {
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
    return new URLSearchParams(menus.map(({ name, value }) => [name, value]));
  }
}
