/** Puts a run's result into what the build typeset: figures, claims, and numbers in prose. */
import { all, make, one, setText } from "../shared/dom";
import { formatValue } from "../shared/format";
import { CardFigure, type FigureHost } from "./figure";
import type { Frames } from "./settings";
import type { Shown } from "./types";

export class Results {
  readonly figures: CardFigure[];
  shown?: Shown;
  /** The trace of the run on show, if it has one or had one before. */
  trace?: Shown["trace"];
  /** Goes up each time that the figures have been drawn. */
  drawings = 0;

  constructor(
    readonly card: HTMLElement,
    frames: Frames,
    readonly host: FigureHost,
  ) {
    this.figures = all(card, "[data-part=figure]").map((found) => new CardFigure(found, host));
    this.#playing.forEach((figure, n) => {
      const frame = frames[frames.length > 1 ? n : 0];
      if (typeof frame === "number") figure.chosenFrame ??= frame;
    });
  }

  get frames(): Frames {
    const each = this.#playing.map(({ chosenFrame }) => chosenFrame ?? "last");
    return new Set(each).size > 1 ? each : each.slice(0, each[0] === "last" ? 0 : 1);
  }

  get #playing(): CardFigure[] {
    return this.figures.filter(({ plays }) => plays);
  }

  async show(shown: Shown, holdAxes: boolean): Promise<void> {
    const repeats = () => JSON.stringify(shown.report) === JSON.stringify(this.shown?.report);
    this.trace = shown.trace ?? (this.trace && repeats() ? this.trace : undefined);
    this.shown = shown;
    await this.#figures(shown, holdAxes);
    this.drawings++;
    for (const span of all(this.card, "[data-number]")) {
      const text = shown.numbers[span.dataset.number ?? ""];
      if (text !== undefined) setText(span, text);
    }
    for (const cell of all(this.card, "[data-setting]")) {
      setText(cell, formatValue(shown.report.dials[cell.dataset.setting ?? ""]));
    }
    this.#claims(shown);
  }

  async #figures({ figures: specs }: Shown, holdAxes: boolean): Promise<void> {
    for (let last = this.figures.at(-1); last && this.figures.length < specs.length; ) {
      const element = last.element.cloneNode(true) as HTMLElement;
      one(element, ".numbers > div").replaceChildren();
      last.element.after(element);
      last = new CardFigure(element, this.host);
      this.figures.push(last);
    }
    await Promise.all(
      this.figures.map((figure, place) => {
        const spec = specs[place];
        figure.element.hidden = !spec;
        return spec && figure.show(spec, holdAxes);
      }),
    );
  }

  #claims({ report }: Shown): void {
    const list = this.card.querySelector("[data-part=claims]");
    if (!list) return;
    const rows = all(list, "li");
    for (const row of rows) row.hidden = true;
    for (const { text, holds } of report.claims) {
      // Edited code may make claims that the build did not see.
      const known = rows.find((row) => row.hidden && one(row, ".claim").textContent === text);
      const claim = () => make("div", {}, make("span", { className: "claim" }, text));
      const row =
        known ?? list.appendChild(make("li", {}, make("span", { className: "verdict" }), claim()));
      row.hidden = false;
      row.dataset.holds = String(holds);
      setText(one(row, ".verdict"), holds ? "Holds" : "Fails");
    }
  }
}
