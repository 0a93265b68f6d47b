/** One figure of a card: its drawing, its summary, its table of numbers and its frames. */
import { render } from "preact";
import { NumberTable } from "../kit/numbers";
import { runtime } from "../runtime/client";
import { all, one, setText, watchScreen } from "../shared/dom";
import { Drawing, type FigureSpec, rowsOf } from "../shared/drawing";
import { saveFigure } from "../shared/saving";

const PLAY_MS = { whole: 6000, fastest: 40, slowest: 800 };

export interface FigureHost {
  signal: AbortSignal;
  /** Resolves once every figure has a specification. */
  ready(): Promise<void>;
  framesChanged(): void;
  notify(text: string): void;
}

export class CardFigure {
  /** The frame that the reader chose. Without one, the figure shows its last. */
  chosenFrame?: number;
  #spec?: FigureSpec;
  #timer?: number;
  readonly #drawing: Drawing;
  readonly #slider: HTMLInputElement;
  readonly #numbers: HTMLDetailsElement;

  constructor(
    readonly element: HTMLElement,
    readonly host: FigureHost,
  ) {
    const { signal } = host;
    this.#drawing = new Drawing(one(element, ".drawing"));
    this.#slider = one(element, ".player input");
    this.#numbers = one(element, ".numbers");
    // The reader may have moved it before this script arrived.
    const { value, defaultValue } = this.#slider;
    if (value !== defaultValue && !this.#slider.ariaValueText) this.chosenFrame = Number(value);
    const actions: Record<string, () => void> = {
      play: () => (this.#timer === undefined ? this.#play() : this.#pause()),
      step: () => this.#choose(this.#frame < this.#last ? this.#frame + 1 : 0),
      reset: () => this.#choose(0),
    };
    for (const button of all(element, "[data-player]")) {
      button.onclick = () => host.ready().then(actions[button.dataset.player ?? ""]);
    }
    for (const button of all(element, "[data-save]")) {
      const failed = (error: Error) => host.notify(`The figure was not saved. ${error.message}`);
      button.onclick = () => saveFigure(button, () => this.#csv()).catch(failed);
    }
    this.#slider.oninput = () => {
      const frame = this.#slider.valueAsNumber;
      host.ready().then(() => this.#choose(frame));
    };
    this.#numbers.ontoggle = () => host.ready().then(() => this.#tabulate());
    watchScreen(element, signal, (visible) => visible || this.#pause());
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      this.#drawing.dispose();
    });
  }

  get plays(): boolean {
    return !one(this.element, ".player").hidden;
  }

  get #last(): number {
    return Math.max(0, (this.#spec?.usermeta.frames.length ?? 0) - 1);
  }

  get #frame(): number {
    return Math.min(this.chosenFrame ?? this.#last, this.#last);
  }

  async show(spec: FigureSpec, holdAxes: boolean): Promise<void> {
    this.#spec = spec;
    await this.#drawing.show(spec, this.#frame, holdAxes);
    const { title, summary, frames } = spec.usermeta;
    setText(one(this.element, "figcaption"), title);
    setText(one(this.element, ".summary"), summary);
    this.#drawing.container.ariaLabel = summary;
    one(this.element, ".player").hidden = !frames.length;
    this.#describeFrame();
  }

  async #csv(): Promise<string> {
    await this.host.ready();
    if (!this.#spec) throw new Error("Its numbers did not download.");
    return runtime.call("cookbook.figures.spreadsheet:figure_csv", { spec: this.#spec });
  }

  #choose(frame: number): void {
    this.#goTo(frame);
    this.#pause();
    this.host.framesChanged();
  }

  #goTo(frame: number): Promise<void> {
    this.chosenFrame = frame < this.#last ? frame : undefined;
    this.#describeFrame();
    return this.#drawing.setFrame(frame);
  }

  #play(): void {
    const pace = Math.min(PLAY_MS.slowest, Math.max(PLAY_MS.fastest, PLAY_MS.whole / this.#last));
    const showFrame = (frame: number) => {
      this.#goTo(frame);
      this.#timer = setTimeout(() => showFrame(this.#frame + 1), pace);
      if (frame >= this.#last) this.#pause();
    };
    setText(one(this.element, "[data-player=play]"), "Pause");
    showFrame(this.#frame < this.#last ? this.#frame + 1 : 0);
  }

  #pause(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    setText(one(this.element, "[data-player=play]"), "Play");
    this.host.framesChanged();
  }

  #describeFrame(): void {
    const label = this.#spec?.usermeta.frames[this.#frame] ?? "";
    this.#slider.max = String(this.#last);
    this.#slider.valueAsNumber = this.#frame;
    this.#slider.ariaValueText = label;
    setText(one(this.element, ".player output"), label);
    this.#tabulate();
  }

  #tabulate(): void {
    const spec = this.#spec;
    if (!spec || !this.#numbers.open) return;
    const tables = spec.usermeta.tables.map(({ data, label, headings }) => {
      const rows = rowsOf(spec, data, Object.keys(headings), this.#frame);
      return (
        <NumberTable key={data} table={{ title: label, header: Object.values(headings), rows }} />
      );
    });
    render(tables, one(this.#numbers, "div"));
  }
}
