/** `<cb-lesson>`: keeps the quiz's score, and fits the page to the reader's path. */
import { ProgressElement } from "../course/element";
import { chosenPath, finish, NOT_SAVED, scoreOf } from "../course/progress";
import { all, make, one, setText } from "../shared/dom";
import type { QuizAnswer } from "./quiz";

export default class Lesson extends ProgressElement {
  #warning = make("p", { className: "notice error", role: "alert" }, NOT_SAVED);

  override connectedCallback(): void {
    super.connectedCallback();
    const { audience } = document.documentElement.dataset;
    for (const symbols of all<HTMLDetailsElement>(this, "details.symbols"))
      symbols.open = audience === "equation" || audience === "derivation";
    this.#linkPresets();
    this.addEventListener("quiz-answer", (event) => {
      const answer = (event as CustomEvent<QuizAnswer>).detail;
      if (answer.answered === answer.total && !finish(this.dataset.lesson ?? "", answer))
        (event.target as Element).after(this.#warning);
    });
  }

  /** A preset's label, in bold in the text, becomes a button that shows that run. */
  #linkPresets(): void {
    const presets = all(this, "cb-card .presets button");
    for (const words of all(this, ":scope > p > strong, :scope > ul strong")) {
      const label = words.textContent.replace(/\s+/g, " ");
      const preset = presets.find((button) => button.textContent === label);
      if (!preset) continue;
      const onclick = () => {
        preset.click();
        one(this, "cb-card .figure").scrollIntoView({ block: "nearest" });
      };
      words.replaceChildren(make("button", { type: "button", className: "link", onclick }, label));
    }
  }

  show(): void {
    const best = scoreOf(this.dataset.lesson ?? "");
    const note = best ? ` ✓ Finished, ${best.score} of ${best.total} right` : "";
    setText(one(this, "[data-part=score]"), note);
    for (const shortcut of all(this, ".shortcut"))
      shortcut.hidden = shortcut.dataset.path !== chosenPath();
  }
}
