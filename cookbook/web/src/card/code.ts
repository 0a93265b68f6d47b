/** The code that a card shows and runs, and the reader's edits, which this browser keeps. */

import { recall, remember } from "../kit/storage/memory";
import { one } from "../shared/dom";
import type { Editor } from "./editor";
import type { Config } from "./types";

interface SavedEdit {
  version: 1;
  source: string;
}

export interface CodeHost {
  run(): void;
  opened(): void;
  notify(text: string): void;
}

export class Code {
  source: string;
  #editor?: Promise<Editor>;

  /** A card inside another page has no `section`, and runs the original. */
  constructor(
    readonly section: HTMLElement | null,
    readonly config: Config,
    readonly host: CodeHost,
  ) {
    const saved = section ? recall<SavedEdit>(this.#key)?.source : undefined;
    this.source = typeof saved === "string" ? saved : config.source;
    if (!this.edited) return;
    host.notify("This card runs the code as you edited it. Reset, under Code, restores it.");
    this.#open();
  }

  get edited(): boolean {
    return this.source !== this.config.source;
  }

  get #key(): string {
    return `code:${this.config.slug}`;
  }

  async edit(): Promise<void> {
    (await this.#open())?.focusOnRun();
    this.section?.scrollIntoView();
  }

  async reset(): Promise<void> {
    (await this.#editor)?.replace(this.config.source);
    this.#changed(this.config.source);
    this.host.notify("");
  }

  async markLine(line?: number): Promise<void> {
    (await this.#editor)?.markLine(line);
  }

  #changed(source: string): void {
    this.source = source;
    const edit: SavedEdit | undefined = this.edited ? { version: 1, source } : undefined;
    if (!remember(this.#key, edit) && edit) {
      this.host.notify(
        "This browser will not keep your edits. Download the .py file to save them.",
      );
    }
  }

  #open(): Promise<Editor> | undefined {
    const { section, host } = this;
    if (!section) return;
    this.#editor ??= import("./editor").then(({ Editor }) => {
      const listing = one(section, "[data-part=listing]");
      const editor = new Editor(listing, this.source, (text) => this.#changed(text), host.run);
      section.classList.add("editing");
      host.opened();
      return editor;
    });
    return this.#editor;
  }
}
