/** A card's dials and seed: their values, their inputs, and their form in a link. */
import { all, setText } from "../shared/dom";
import { formatNumber } from "../shared/format";
import type { Config, Control, Dials, Slider, Value } from "./types";

const NUMERAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function parse(control: Control, text: string): Value | undefined {
  if (control.kind === "choice") return control.options.find((option) => option === text);
  if (control.kind === "switch") return [true, false].find((on) => `${on}` === text.toLowerCase());
  const value = NUMERAL.test(text.trim()) ? Number(text) : Number.NaN;
  const fits = value >= control.low && value <= control.high;
  return fits && (!control.whole || Number.isInteger(value)) ? value : undefined;
}

/** A log slider's positions are even ratios apart. */
function fromPosition({ low, high, whole }: Slider, share: number): number {
  const value = low * (high / low) ** share;
  const round = whole ? Math.round(value) : Number(value.toPrecision(3));
  return Math.min(high, Math.max(low, round));
}

export class DialPanel {
  #values: Dials = {};
  readonly #controls: Control[];

  constructor(
    readonly form: HTMLFormElement,
    readonly config: Config,
  ) {
    this.#controls = [...config.controls, config.seed];
    for (const control of this.#controls) this.#values[control.name] = control.default;
  }

  get seed(): number {
    return Number(this.#values.seed);
  }

  /** The dials that are off their defaults. */
  get moved(): Dials {
    return this.#offDefault(this.config.controls, this.#values);
  }

  get query(): URLSearchParams {
    const moved = Object.entries(this.#offDefault(this.#controls, this.#values));
    return new URLSearchParams(moved.map(([name, value]) => [name, String(value)]));
  }

  /** Take what the reader has done to an input. Returns the problem, if it is refused. */
  read(input: HTMLInputElement): string | undefined {
    const control = this.#controls.find(({ name }) => name === input.name);
    if (!control) return;
    const text =
      control.kind === "switch"
        ? String(input.checked)
        : control.kind === "dial" && control.log
          ? String(fromPosition(control, input.valueAsNumber / Number(input.max)))
          : input.value;
    const problem = this.#take(control, text);
    this.#label();
    return problem;
  }

  /** Take a link's settings. Returns what was wrong with them; those dials keep their defaults. */
  readQuery(query: URLSearchParams): string[] {
    const problems = [...query].map(([name, text]) => {
      const control = this.#controls.find((known) => known.name === name);
      return control ? this.#take(control, text) : `There is no dial called “${name}”.`;
    });
    this.#write();
    return problems.filter((problem) => problem !== undefined);
  }

  /** A preset's name, or "" for the defaults. */
  applyPreset(name: string): void {
    for (const control of this.config.controls) {
      this.#values[control.name] = this.config.presets[name]?.[control.name] ?? control.default;
    }
    this.#write();
  }

  firstSeed(): void {
    this.#values.seed = 0;
  }

  nextSeed(): void {
    this.#values.seed = this.seed < this.config.seed.high ? this.seed + 1 : 0;
    this.#write();
  }

  /** Show the values that a run really used: edited code may have other defaults. */
  mirror(used: Dials): void {
    this.#write({ ...this.#values, ...used });
  }

  #offDefault(controls: Control[], values: Dials): Dials {
    const moved = controls.filter(({ name, default: usual }) => values[name] !== usual);
    return Object.fromEntries(moved.map(({ name }) => [name, values[name] as Value]));
  }

  #take(control: Control, text: string): string | undefined {
    const value = parse(control, text);
    if (value === undefined) return `${control.name} must be ${control.allowed}, not “${text}”.`;
    this.#values[control.name] = value;
    return undefined;
  }

  #input(control: Control): HTMLInputElement | null {
    return this.form.querySelector(`[name="${control.name}"]`);
  }

  #write(values = this.#values): void {
    for (const control of this.#controls) {
      const [input, value] = [this.#input(control), values[control.name]];
      if (!input) continue;
      if (control.kind === "switch") input.checked = !!value;
      else if (control.kind === "dial" && control.log) {
        const share = Math.log(Number(value) / control.low) / Math.log(control.high / control.low);
        input.valueAsNumber = share * Number(input.max);
      } else input.value = String(value);
    }
    this.#label(values);
  }

  #label(values = this.#values): void {
    for (const control of this.config.controls) {
      const input = this.#input(control);
      const output = input?.parentElement?.querySelector("output");
      if (!input || !output) continue;
      setText(output, formatNumber(Number(values[control.name]), 6));
      input.ariaValueText = output.textContent;
    }
    const now = JSON.stringify(this.moved);
    for (const button of all(this.form, "[data-preset]")) {
      const preset = this.config.presets[button.dataset.preset ?? ""];
      const its = preset ? this.#offDefault(this.config.controls, preset) : {};
      button.ariaPressed = String(JSON.stringify(its) === now);
    }
  }
}
