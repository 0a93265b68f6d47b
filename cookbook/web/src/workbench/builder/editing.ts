/** A model that is open in Builder. Python makes each edit, and the result is stored soon after. */

import { recall, remember } from "../../kit/storage/memory";
import type { Stored } from "../../shared/format";
import { claim } from "../address";
import type { Setting } from "../controls";
import { type Kept, pending } from "../kept";
import { announce, type Summary } from "../store";

/** Writing out a large model holds Python up, so that waits for a longer pause in the typing. */
const saveDelay = (text = "") => Math.min(2000, text.length / 200);

export interface Factor {
  name: string;
  states: string[];
  /** A factor has actions of its own, unless the model has controls. */
  actions?: string[];
  moved_by?: number[];
  depends_on: number[];
}

export interface Control {
  name: string;
  actions: string[];
}

export interface Modality {
  name: string;
  outcomes: string[];
  depends_on: number[];
}

export interface Sheet {
  rest: number[];
  cells: Stored[][];
  /** The reader typed it, so Builder leaves it as it is. */
  typed: boolean[][];
  sums: Stored[];
  /** The column should sum to 1, and does not. */
  off: boolean[];
}

export interface ShownArray {
  id: string;
  side: string;
  letter: string;
  index: number;
  name: string;
  title: string;
  /** The world has no array of its own for this, and uses the model's. */
  follows?: boolean;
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
  controls: Control[];
  arrays: ShownArray[];
  settings: Setting[];
  /** How many of the world's arrays are its own, and how many it has. */
  ownArrays: [number, number] | null;
  extras: string[];
  problem: Problem | null;
  undo: boolean;
  redo: boolean;
  notice: string;
}

export class Editing {
  shown?: Shown;
  /** Why the latest choice was refused, or could not be stored. */
  refusal = "";
  #corners: Record<string, number[]>;
  #timer?: number;
  #edits = 0;

  constructor(
    readonly model: Kept,
    public tab: string,
    readonly changed: () => void,
  ) {
    this.#corners = recall(`corners:${model.id}`, "tab") ?? {};
  }

  async refresh(edit?: object): Promise<void> {
    this.shown = await this.model.ask("show", { tab: this.tab, corners: this.#corners, edit });
    this.refusal = "";
    this.changed();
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
      const save = () => this.save().catch(this.#refused);
      this.#timer = setTimeout(save, saveDelay(this.model.parts[0]));
    }
  }

  /** An edit that has no field of its own in which to show a refusal. */
  attempt(op: string, given?: object): Promise<void> {
    claim(this.model);
    return this.edit(op, given).catch(this.#refused);
  }

  readonly #refused = ({ message }: Error) => {
    this.refusal = message;
    this.changed();
  };

  turnTo(tab: string): Promise<void> {
    this.tab = tab;
    return this.refresh().catch(this.#refused);
  }

  moveTo(array: string, corner: number[]): Promise<void> {
    this.#corners[array] = corner;
    remember(`corners:${this.model.id}`, this.#corners, "tab");
    return this.refresh().catch(this.#refused);
  }

  async save(): Promise<void> {
    const { model } = this;
    const edits = this.#edits;
    clearTimeout(this.#timer);
    try {
      type Contents = { text: string; checkpoint: string; summary: Summary };
      const { text, checkpoint, summary } = await model.ask<Contents>("contents");
      const same = model.listed && text === model.parts[0] && checkpoint === model.checkpoint;
      Object.assign(model, { parts: [text], checkpoint, summary });
      if (!same) await model.save();
    } finally {
      if (edits === this.#edits) pending.delete(model);
      announce();
    }
  }
}
