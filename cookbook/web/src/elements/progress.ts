/** `<cb-progress>`: export, import and clear the reader's progress. */
import { exported, forget, merge } from "../course/progress";
import { download, make } from "../shared/dom";

const LARGEST_FILE = 100_000;

export default class Progress extends HTMLElement {
  #said = make("p", { role: "status" });
  #picker = make("input", { type: "file", accept: ".json", hidden: true });

  connectedCallback(): void {
    const button = (label: string, onclick: () => void) =>
      make("button", { type: "button", onclick }, label);
    this.#picker.onchange = () => this.#import();
    const toolbar = make(
      "div",
      { className: "toolbar" },
      button("Export", () => download("cookbook-progress.json", exported())),
      button("Import", () => this.#picker.click()),
      button("Clear", () => this.#clear()),
    );
    this.replaceChildren(toolbar, this.#picker, this.#said);
  }

  async #import(): Promise<void> {
    const file = this.#picker.files?.[0];
    if (!file) return;
    try {
      if (file.size > LARGEST_FILE) throw new Error("This file is too large to be your progress.");
      const count = merge(await file.text());
      this.#say(`Imported ${count} lesson${count === 1 ? "" : "s"}, keeping your best scores.`);
    } catch (error) {
      this.#say((error as Error).message, "error");
    }
    this.#picker.value = ""; // so that the same file can be picked again
  }

  #clear(): void {
    if (!confirm("Forget your path and every finished lesson in this browser?")) return;
    forget();
    this.#say("Your progress is cleared.");
  }

  #say(text: string, tone = ""): void {
    Object.assign(this.#said, { textContent: text, className: `notice ${tone}` });
  }
}
