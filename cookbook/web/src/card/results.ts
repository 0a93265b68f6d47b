/** Puts a run's result into a card: figures, claims, numbers in prose, values and the trace. */
import { siteUrl } from "../shared/address";
import { all, make, one, setText } from "../shared/dom";
import { formatValue, table } from "../shared/format";
import { CardFigure, type FigureHost } from "./figure";
import type { Config, Shown, TraceEvent } from "./types";

export class Results {
  readonly figures: CardFigure[];
  shown?: Shown;
  #tracedReport = "";

  constructor(
    readonly card: HTMLElement,
    readonly config: Config,
    readonly host: FigureHost,
  ) {
    this.figures = all(card, "[data-part=figure]").map((found) => new CardFigure(found, host));
    this.#part("values")?.addEventListener("toggle", () => this.#values());
  }

  async show(shown: Shown, holdAxes: boolean): Promise<void> {
    this.shown = shown;
    await this.#figures(shown, holdAxes);
    for (const span of all(this.card, "[data-number]")) {
      const text = shown.numbers[span.dataset.number ?? ""];
      if (text !== undefined) setText(span, text);
    }
    for (const cell of all(this.card, "[data-setting]")) {
      setText(cell, formatValue(shown.report.dials[cell.dataset.setting ?? ""]));
    }
    this.#claims(shown);
    this.#values();
    this.#trace(shown);
    const output = this.#part("output");
    if (output) Object.assign(output, { textContent: shown.output ?? "", hidden: !shown.output });
    this.echo();
  }

  /** Repeat the figures beside the editor, where the real ones have scrolled out of sight. */
  echo(): void {
    if (!this.card.querySelector(".code.editing")) return;
    const copies = all(this.card, ".figures > :not([hidden]) svg").map((svg) =>
      svg.cloneNode(true),
    );
    this.#part("echo")?.replaceChildren(...copies.slice(0, 2));
  }

  #part(name: string): HTMLElement | null {
    return this.card.querySelector(`[data-part=${name}]`);
  }

  async #figures({ figures: specs }: Shown, holdAxes: boolean): Promise<void> {
    for (let last = this.figures.at(-1); last && this.figures.length < specs.length; ) {
      const element = last.element.cloneNode(true) as HTMLElement;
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
    const list = this.#part("claims");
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

  #values(): void {
    const details = this.#part("values");
    if (!this.shown || !details?.hasAttribute("open")) return;
    const rows = Object.entries(this.shown.report.values);
    one(details, ".scroll").replaceChildren(table(["Name", "Value"], rows));
  }

  #trace({ trace, report }: Shown): void {
    const panel = this.#part("trace");
    if (!panel) return;
    if (trace) this.#tracedReport = JSON.stringify(report);
    panel.classList.toggle("stale", JSON.stringify(report) !== this.#tracedReport);
    if (!trace) return;
    const steps = make("ol", {}, ...trace.events.map((event) => this.#step(event)));
    const rest = trace.total - trace.events.length;
    panel.replaceChildren(steps, rest ? make("p", {}, `And ${rest} more.`) : "");
  }

  #step({ equation_id: id, world_run_id: run, step, values }: TraceEvent): HTMLElement {
    const href = siteUrl(`equations/${encodeURIComponent(id)}/`);
    const named = Object.entries(values).map(([name, value]) =>
      make("span", {}, make("i", {}, name), ` ${formatValue(value)}`),
    );
    return make(
      "li",
      {},
      make("a", { href }, this.config.equations[id] ?? id),
      make("small", {}, `${run > 1 ? `episode ${run}, ` : ""}step ${step}`),
      make("div", {}, ...named),
    );
  }
}
