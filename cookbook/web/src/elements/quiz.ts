/**
 * Turns a nested list into a quiz: questions, their options, and under each option its reason.
 * The reason of a right option begins in bold. See docs/reference/labs.md.
 */
import { ANSWERS } from "../course/progress";
import { recall, remember, watchMemory } from "../kit/storage/memory";
import { pageName } from "../shared/address";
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

type Pressed = [question: number, option: number][];

interface Option {
  correct: boolean;
  show(pressed: boolean): void;
}

export default class Quiz extends HTMLElement {
  #questions: Option[][] = [];
  #pressed: Pressed = [];
  #key = "";
  #life?: AbortController;
  #results = make("p", { role: "status" });
  #again = make("button", { type: "button", onclick: () => this.#restart() }, "Try again");

  connectedCallback() {
    if (!this.#questions.length) this.#build();
    this.#key = `${ANSWERS}${pageName()}#${this.id}`;
    this.#life = new AbortController();
    const load = () => this.#show(recall<Pressed>(this.#key) ?? []);
    watchMemory(this.#key, this.#life.signal, load);
    load();
  }

  disconnectedCallback() {
    this.#life?.abort();
  }

  #build() {
    [...(this.querySelector("ol")?.children ?? [])].forEach((item, question) => {
      const [words, options] = split(item);
      this.#questions.push([]);
      const choices = options.map((option, index) => this.#option(option, question, index));
      item.replaceChildren(make("fieldset", {}, make("legend", {}, ...words), ...choices));
    });
    this.append(make("div", { className: "quiz-results" }, this.#results, this.#again));
  }

  #option(item: Element, question: number, option: number): HTMLElement {
    const [words, [because]] = split(item);
    const reason = because ? split(because)[0] : [];
    const correct = reason.find((node) => node.textContent?.trim())?.nodeName === "STRONG";
    const verdict = correct ? [] : [make("strong", {}, "Not quite. ")];
    const said = make("div", { className: "quiz-reason", ariaLive: "polite" });
    const button = make("button", { type: "button" }, make("span", {}, ...words));
    const choice = make("div", { className: "quiz-option" }, button, said);
    const show = (pressed: boolean) => {
      if (pressed === !!choice.dataset.verdict) return;
      if (pressed) choice.dataset.verdict = correct ? "right" : "wrong";
      else delete choice.dataset.verdict;
      said.replaceChildren(...(pressed ? [...verdict, ...reason] : []));
    };
    this.#questions[question]?.push({ correct, show });
    button.onclick = () => {
      if (!choice.dataset.verdict) this.#keep([...this.#pressed, [question, option]]);
      const detail: QuizAnswer = { quiz: this.id, question, option, correct, ...this.#report() };
      this.dispatchEvent(new CustomEvent("quiz-answer", { bubbles: true, detail }));
    };
    return choice;
  }

  #keep(pressed: Pressed) {
    remember(this.#key, pressed.length ? pressed : undefined);
    this.#show(pressed);
  }

  #show(pressed: Pressed) {
    this.#pressed = pressed.filter(([question, option]) => this.#questions[question]?.[option]);
    this.#questions.forEach((options, question) => {
      options.forEach(({ show }, option) => {
        show(this.#pressed.some(([q, o]) => q === question && o === option));
      });
    });
    this.#report();
  }

  #report() {
    const firstTries = [...new Map(this.#pressed.toReversed())];
    const [answered, total] = [firstTries.length, this.#questions.length];
    const missed = firstTries
      .filter(([question, option]) => !this.#questions[question]?.[option]?.correct)
      .map(([question]) => question + 1);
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
    this.#keep([]);
    this.querySelector("button")?.focus();
  }
}
