/**
 * `<cb-guess>`: a question and a list of options, of which the right one is bold. The live recipe
 * that follows stays blurred until the reader commits, and the verdict comes after it. If the
 * question is about one of the recipe's presets, `preset="NAME"` shows that run.
 */
import { recall, remember } from "../kit/storage/memory";
import { pageName } from "../shared/address";
import { all, make, one } from "../shared/dom";

export default class Guess extends HTMLElement {
  connectedCallback(): void {
    const list = this.querySelector("ul");
    if (!list) return;
    const card = this.nextElementSibling?.closest("cb-card");
    const answer = one(list, "strong").textContent;
    const verdict = make("p", { className: "guess-verdict", role: "status" });
    const key = `guess:${pageName()}#${all(document.body, "cb-guess").indexOf(this)}`;
    const items = all(list, "li");
    const buttons = items.map((item) =>
      make("button", { type: "button", ariaPressed: "false" }, item.textContent),
    );

    /** Show the option that was guessed, or with -1 only unveil the figure. */
    const settle = (guessed: number) => {
      if (verdict.textContent) return;
      remember(key, guessed, "tab");
      this.toggleAttribute("data-made", true);
      const item = items[guessed];
      if (!item) return;
      buttons.forEach((button, place) => {
        Object.assign(button, { ariaDisabled: "true", ariaPressed: `${place === guessed}` });
      });
      const right = !!item.querySelector("strong");
      verdict.classList.add("notice", right ? "right" : "wrong");
      verdict.textContent = right
        ? `You predicted “${answer}”, and so it turned out.`
        : `You predicted “${item.textContent}”. The answer is “${answer}”: read on to see why.`;
    };
    const reveal = (guessed: number) => {
      const preset = this.getAttribute("preset");
      if (preset && card && !verdict.textContent)
        one(card, `.presets [data-preset="${preset}"]`).click();
      settle(guessed);
    };

    buttons.forEach((button, place) => {
      button.onclick = () => reveal(place);
    });
    const skip = make("button", { type: "button", className: "quiet" }, "Just show me");
    skip.onclick = () => reveal(-1);
    list.replaceWith(make("div", { className: "toolbar" }, ...buttons, skip));
    (card ?? this).after(verdict);
    for (const event of ["click", "input"]) card?.addEventListener(event, () => settle(-1));
    const earlier = recall<number>(key, "tab");
    if (earlier !== undefined) settle(earlier);
  }
}
