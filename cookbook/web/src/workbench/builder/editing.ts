/** A model that is open in Builder. Python makes each edit, and the result is stored soon after. */

import type { Stored } from "../../shared/format";
import type { Setting } from "../controls";
import { type Kept, pending } from "../kept";
import { announce, type Summary } from "../store";

/** Writing out a large model holds Python up, so that waits for a longer pause in the typing. */
const saveDelay = (text = "") => Math.min(2000, 250 + text.length / 1000);

export interface Factor {
  name: string;
  states: string[];
  actions: string[];
  depends_on: number[];
}

export interface Modality {
  name: string;
  outcomes: string[];
  depends_on: number[];
}

export interface Sheet {
  rest: number[];
  cells: Stored[][];
  sums: Stored[];
}

export interface ShownArray {
  id: string;
  side: string;
  letter: string;
  index: number;
  name: string;
  /** Empty for an optional array that the model does not have. */
  form: string;
  forms: string[];
  axes: { title: string; labels: string[] }[];
  /** On each axis, the index of the first cell in sight. */
  corner: number[];
  window: [number, number];
  whole: boolean;
  sheets: Sheet[];
}

export interface Problem {
  message: string;
  side: string;
  letter: string;
  index: number;
  place: (number | null)[];
  corner: number[];
}

export interface Shown {
  tab: string;
  factors: Factor[];
  modalities: Modality[];
  arrays: ShownArray[];
  settings: Setting[];
  ownWorld: boolean;
  extras: string[];
  problem: Problem | null;
  undo: boolean;
  redo: boolean;
  notice: string;
}

export class Editing {
  tab = "names";
  #corners: Record<string, number[]> = {};
  #timer?: number;
  #edits = 0;

  constructor(
    readonly model: Kept,
    readonly show: (shown: Shown) => void,
  ) {}

  async refresh(edit?: object): Promise<void> {
    this.show(await this.model.ask("show", { tab: this.tab, corners: this.#corners, edit }));
  }

  /** Rejects if Python refuses, and then nothing has changed. */
  async edit(op: string, given: object = {}): Promise<void> {
    this.#edits += 1;
    pending.add(this.model);
    clearTimeout(this.#timer);
    try {
      await this.refresh({ op, ...given });
    } finally {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.save().catch(() => {}), saveDelay(this.model.parts[0]));
    }
  }

  turnTo(tab: string): Promise<void> {
    this.tab = tab;
    return this.refresh();
  }

  moveTo(array: string, corner: number[]): Promise<void> {
    this.#corners[array] = corner;
    return this.refresh();
  }

  async save(): Promise<void> {
    const { model } = this;
    const edits = this.#edits;
    clearTimeout(this.#timer);
    const { text, summary } = await model.ask<{ text: string; summary: Summary }>("contents");
    const same = model.listed && text === model.parts[0];
    Object.assign(model, { parts: [text], summary });
    if (!same) await model.save();
    if (edits === this.#edits) pending.delete(model);
    announce();
  }
}
