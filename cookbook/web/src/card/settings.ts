/** A card's dials, seed and frames, and their place in a link and in the tab's history. */
import { decimal, type Field, type Fields, listOf, oneOf, queryOf, whole } from "../kit/fields";
import { Link } from "../kit/link";
import { recall, remember, visitKey } from "../kit/storage/memory";
import type { Config, Control, Dials, Panel, Value } from "./types";

/** For each figure that plays, the frame that the reader chose. One entry stands for them all. */
export type Frames = (number | "last")[];

/** What a reload and Back need, and no address can hold. */
interface Visit {
  address: string;
  moved: Dials;
  seed: number;
  mine: boolean;
}

export function fieldOf(control: Control): Field<Value> {
  const field: Field<Value> =
    control.kind === "dial"
      ? (control.whole ? whole : decimal)(control.default, control.low, control.high)
      : oneOf(
          control.default as string | boolean,
          control.kind === "choice" ? control.options : [true, false],
        );
  const parse = (text: string) =>
    field.parse(control.kind === "switch" ? text.toLowerCase() : text);
  return { ...field, parse, allowed: control.allowed };
}

const frame = whole(0, 0, Number.MAX_SAFE_INTEGER);
const FRAMES: Field<Frames> = {
  ...listOf<Frames[number]>(
    [],
    { parse: (text) => (text === "last" ? text : frame.parse(text)), format: String },
    (frames) => frames.length > 0,
  ),
  allowed: "a whole number from 0",
};
const FLAG: Field<boolean> = {
  fallback: false,
  parse: (text) => text === "1",
  format: (on) => (on ? "1" : "0"),
};
const VIEWS = { frame: FRAMES, embed: FLAG, lecture: FLAG };
type Views = { frame: Frames; embed: boolean; lecture: boolean };

export class Settings {
  /** The dials of the code that last ran. */
  panel: Panel;
  /** The dials that are off their defaults. */
  moved: Dials = {};
  seed = 0;
  views: Views = { frame: [], embed: false, lecture: false };
  /** Whether the card runs the reader's edits, if there are any. A link runs the original. */
  mine = true;
  /** Only a card on its own page has the address to itself. */
  readonly link?: Link<Record<string, unknown>>;
  readonly #fields: Fields<Dials>;

  /** `place` tells the cards of one page apart. `start` is what an embed comment has set. */
  constructor(
    readonly config: Config,
    ownPage: boolean,
    readonly place: number,
    start: Dials,
  ) {
    this.panel = config.panel;
    this.take(start);
    this.seed = Number(start.seed ?? 0);
    const controls = [...config.panel.controls, config.seed];
    this.#fields = Object.fromEntries(controls.map((control) => [control.name, fieldOf(control)]));
    if (ownPage) {
      // A dial may be called `frame`, and then the name is its own.
      const fields = { ...this.#fields, ...VIEWS, ...this.#fields };
      this.link = new Link<Record<string, unknown>>(fields, { version: "" });
      const { settings } = this.link;
      this.take(settings as Dials);
      this.seed = settings.seed as number;
      for (const name of this.#ownViews) Object.assign(this.views, { [name]: settings[name] });
      this.mine = !this.link.linked;
    }
    const visit = recall<Visit>(this.#key, "tab");
    if (visit?.address !== this.#address) return;
    [this.moved, this.seed, this.mine] = [visit.moved, visit.seed, visit.mine];
  }

  get #key(): string {
    return `card:${visitKey()}:${this.config.slug}:${this.place}`;
  }

  get #address(): string {
    return this.link?.href ?? "";
  }

  get #ownViews(): (keyof Views)[] {
    return (Object.keys(VIEWS) as (keyof Views)[]).filter((name) => !(name in this.#fields));
  }

  value({ name, default: usual }: Control): Value {
    return this.moved[name] ?? usual;
  }

  /** Those of `dials` that are valid for `panel`, and off its defaults. */
  within(panel: Panel, dials = this.moved): Dials {
    const kept = panel.controls.filter((control) => {
      const value = dials[control.name] ?? control.default;
      return value !== control.default && fieldOf(control).parse(String(value)) === value;
    });
    return Object.fromEntries(kept.map(({ name }) => [name, dials[name] as Value]));
  }

  /** Set every dial: those that are not given go back to their defaults. */
  take(dials: Dials): void {
    this.moved = this.within(this.panel, dials);
  }

  /** Whether the dials are at this preset. "" is the defaults. */
  isAt(preset: string): boolean {
    const its = this.panel.presets.find(({ name }) => name === preset)?.dials ?? {};
    return JSON.stringify(this.within(this.panel, its)) === JSON.stringify(this.moved);
  }

  /** The settings as the original recipe takes them, which is all that a link can carry. */
  get #shared(): Dials {
    const { panel } = this.config;
    const defaults = Object.fromEntries(panel.controls.map((dial) => [dial.name, dial.default]));
    return { ...defaults, ...this.within(panel), seed: this.seed };
  }

  get query(): URLSearchParams {
    return queryOf(this.#fields, this.#shared);
  }

  /** Write the settings to the address, and to this entry of the tab's history. */
  keep(): void {
    const views = this.#ownViews.map((name) => [name, this.views[name]]);
    this.link?.set({ ...this.#shared, ...Object.fromEntries(views) });
    const { moved, seed, mine } = this;
    remember(this.#key, { address: this.#address, moved, seed, mine } satisfies Visit, "tab");
  }
}
