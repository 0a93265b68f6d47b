/** `<cb-audiences>`: the four explanations as tabs. The choice holds across the site. */

import { remember } from "../kit/storage/memory";
import { all } from "../shared/dom";

export default class Audiences extends HTMLElement {
  connectedCallback(): void {
    const tabs = all(this, "[role=tab]");
    const page = document.documentElement.dataset;
    const mark = () => {
      for (const tab of tabs) {
        const chosen = tab.dataset.audience === page.audience;
        Object.assign(tab, { ariaSelected: String(chosen), tabIndex: chosen ? 0 : -1 });
      }
    };
    tabs.forEach((tab, place) => {
      tab.onclick = () => {
        page.audience = tab.dataset.audience;
        remember("audience", page.audience);
        mark();
      };
      tab.onkeydown = (event) => {
        const to = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
        if (to === undefined) return;
        event.preventDefault();
        tabs.at(to % tabs.length)?.focus();
        tabs.at(to % tabs.length)?.click();
      };
    });
    mark();
  }
}
