/**
 * Turns a nested list into a quiz: questions, their options, and under each option its reason.
 * The reason of a right option begins in bold. See docs/reference/labs.md.
 */
import { make } from "../shared/dom";

export interface QuizAnswer {
  /** The quiz's `id`. */
  quiz: string;
  question: number;
  option: number;
  correct: boolean;
  /** Questions answered so far, how many of them rightly at the first try, and how many there are. */
  answered: number;
  score: number;
  total: number;
}

/** A list item's own words, and the items of the list inside it. */
function split(item: Element): [Node[], Element[]] {
  const list = item.querySelector(":scope > ul, :scope > ol");
  const words = [...item.childNodes].filter((node) => node !== list);
  return [
    words.flatMap((node) => (node.nodeName === "P" ? [...node.childNodes] : node)),
    [...(list?.children ?? [])],
  ];
}

export default class Quiz extends HTMLElement {
  #questions: HTMLElement[] = [];
  #firstTries = new Map<number, boolean>();
  #results = make("p", { role: "status" });
  #again = make("button", { type: "button", onclick: () => this.#restart() }, "Try again");

  connectedCallback() {
    if (this.#questions.length) return;
    this.#questions = [...(this.querySelector("ol")?.children ?? [])] as HTMLElement[];
    this.#questions.forEach((item, question) => {
      const [words, options] = split(item);
      const choices = options.map((option, index) => this.#option(option, question, index));
      item.replaceChildren(make("fieldset", {}, make("legend", {}, ...words), ...choices));
    });
    this.append(make("div", { className: "quiz-results" }, this.#results, this.#again));
    this.#report();
  }

  #option(item: Element, question: number, option: number): HTMLElement {
    const [words, [because]] = split(item);
    const reason = because ? split(because)[0] : [];
    const correct = reason.find((node) => node.textContent?.trim())?.nodeName === "STRONG";
    const verdict = correct ? [] : [make("strong", {}, "Not quite. ")];
    const said = make("div", { className: "quiz-reason", ariaLive: "polite" });
    const button = make("button", { type: "button" }, make("span", {}, ...words));
    const choice = make("div", { className: "quiz-option" }, button, said);
    button.onclick = () => {
      choice.dataset.verdict = correct ? "right" : "wrong";
      said.replaceChildren(...verdict, ...reason);
      if (!this.#firstTries.has(question)) this.#firstTries.set(question, correct);
      const detail: QuizAnswer = { quiz: this.id, question, option, correct, ...this.#report() };
      this.dispatchEvent(new CustomEvent("quiz-answer", { bubbles: true, detail }));
    };
    return choice;
  }

  #report() {
    const [answered, total] = [this.#firstTries.size, this.#questions.length];
    const missed = [...this.#firstTries].filter(([, right]) => !right).map(([index]) => index + 1);
    const score = answered - missed.length;
    const review = missed.length
      ? ` Look again at: ${missed.sort((a, b) => a - b).join(", ")}.`
      : "";
    this.#results.textContent =
      answered < total
        ? `${answered} of ${total} answered.`
        : `Results: ${score} of ${total} right at the first try.${review}`;
    this.#again.hidden = answered < total;
    this.dataset.state = answered < total ? "open" : "finished";
    return { answered, score, total };
  }

  #restart() {
    this.#firstTries.clear();
    for (const choice of this.querySelectorAll<HTMLElement>(".quiz-option")) {
      delete choice.dataset.verdict;
      choice.lastElementChild?.replaceChildren();
    }
    this.#report();
    this.querySelector("button")?.focus();
  }
}
