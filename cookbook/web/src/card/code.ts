/** The reader's edits to a card's code. This browser keeps them, and every tab shows the same. */
import { recall, remember, watchMemory } from "../kit/storage/memory";
import type { Config, Dials } from "./types";

interface SavedEdit {
  version: 1;
  source: string;
  /** No run of it has ended, so it may be an endless loop, and must not start by itself. */
  untried?: boolean;
}

export class Code {
  source: string;
  untried = false;
  /** The browser would not store the edits. */
  refused = false;
  readonly #key: string;

  /** A card that shows no code is not `editable`, and runs the recipe as its author wrote it. */
  constructor(
    readonly config: Config,
    readonly editable: boolean,
    signal: AbortSignal,
    changedElsewhere: () => void,
  ) {
    [this.source, this.#key] = [config.source, `code:${config.slug}`];
    if (!editable) return;
    this.#read();
    watchMemory(this.#key, signal, () => this.refused || (this.#read() && changedElsewhere()));
    addEventListener("beforeunload", (event) => this.refused && event.preventDefault(), { signal });
  }

  get edited(): boolean {
    return this.source !== this.config.source;
  }

  save(source: string, untried: boolean): void {
    if (source === this.source && untried === this.untried) return;
    [this.source, this.untried] = [source, untried];
    const edit: SavedEdit | undefined = this.edited ? { version: 1, source, untried } : undefined;
    this.refused = !remember(this.#key, edit) && this.edited;
  }

  /** The text of a `.py` file that runs by itself at these settings. */
  program(dials: Dials, seed: number): string {
    const { text, settings } = this.config.ending;
    const literal = (value: unknown) =>
      typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value);
    const pairs = Object.entries(dials).map((pair) => pair.map(literal).join(": "));
    const ending = text.replace(
      settings,
      () => `{"dials": {${pairs.join(", ")}}, "seed": ${seed}}`,
    );
    // The reader may have pasted in a file that they saved before.
    const [before = "", after = ""] = text.split(settings);
    const old = this.source.endsWith(after) ? this.source.lastIndexOf(`\n\n${before}`) : -1;
    return `${old < 0 ? this.source : this.source.slice(0, old)}\n\n${ending}`;
  }

  /** Returns whether the text has changed. */
  #read(): boolean {
    const [saved, old] = [recall<SavedEdit>(this.#key), this.source];
    this.source = typeof saved?.source === "string" ? saved.source : this.config.source;
    this.untried = !!saved?.untried;
    return this.source !== old;
  }
}
