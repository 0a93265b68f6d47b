/**
 * `<cb-guess>`: a question and a list of options, of which the right one is bold. The live recipe
 * that follows stays blurred until the reader commits, and the verdict comes after it. If the
 * question is about one of the recipe's presets, `preset="NAME"` shows that run.
 */
import { all, make, one } from "../shared/dom";

export default class Guess extends HTMLElement {
  connectedCallback(): void {
    const list = this.querySelector("ul");
    if (!list) return;
    const card = this.nextElementSibling?.closest("cb-card");
    const answer = one(list, "strong").textContent;
    const verdict = make("p", { className: "guess-verdict", role: "status" });
    const unveil = () => this.toggleAttribute("data-made", true);

    const reveal = () => {
      const preset = this.getAttribute("preset");
      if (preset && card) one(card, `.presets [data-preset="${preset}"]`).click();
      unveil();
    };

    const buttons = all(list, "li").map((item) => {
      const button = make("button", { type: "button", ariaPressed: "false" }, item.textContent);
      const right = !!item.querySelector("strong");
      button.onclick = () => {
        if (verdict.textContent) return;
        for (const other of buttons) other.ariaDisabled = "true";
        button.ariaPressed = "true";
        verdict.classList.add("notice", right ? "right" : "wrong");
        verdict.textContent = right
          ? `You predicted “${answer}”, and so it turned out.`
          : `You predicted “${item.textContent}”. The answer is “${answer}”: read on to see why.`;
        reveal();
      };
      return button;
    });
    const skip = make("button", { type: "button", className: "quiet" }, "Just show me");
    skip.onclick = reveal;
    list.replaceWith(make("div", { className: "toolbar" }, ...buttons, skip));
    (card ?? this).after(verdict);
    for (const event of ["click", "input"]) card?.addEventListener(event, unveil);
  }
}
