/** An episode in Labs, and what Python says of it. */

import type { Stored } from "../../shared/format";
import type { Setting } from "../controls";
import { Kept } from "../kept";
import type { ModelFile } from "../sources";
import type { Summary } from "../store";

export interface Variable {
  name: string;
  labels: string[];
}

export interface Layout {
  shape: [number, number];
  factor: number;
  cells: [number, number][];
  marks: string[];
}

export interface Setup {
  factors: Variable[];
  senses: Variable[];
  actions: Variable[];
  truths: Variable[];
  twins: (number | null)[];
  layout: Layout | null;
  /** The world, in words that follow "in". */
  world: string;
  learns: boolean;
  agents: number;
  policies: number;
  interface: string;
}

export type Term =
  "risk" | "ambiguity" | "information_gain" | "pragmatic_value" | "novelty" | "state_value";
export type Policy = Record<Term | "G" | "probability", Stored> & { name: string };

export interface Step extends Record<"F" | "complexity" | "accuracy", Stored> {
  trial: number;
  time: number;
  chosen: string[];
  state: number[];
  trail: number[][];
  observation: (number | null)[];
  /** For each sense that gave uncertain evidence, the weight of each outcome. */
  soft?: (number[] | null)[];
  policies: Policy[];
  move: string | null;
}

export interface Moment {
  at: number;
  done: boolean;
  settings: Setting[];
  F: Stored[];
  beliefs: number[][];
  step: Step | null;
}

export interface Order {
  /** null takes as many as fit in a moment. */
  steps: number | null;
  add_trial?: boolean;
  /** A list holds weights, as they were typed. */
  observation?: (number | null | string[])[];
  action?: number[];
}

export async function begun({ name, text, origin, home }: ModelFile): Promise<Kept> {
  return Object.assign(await Kept.made("from_file", { name, text, origin }), { home });
}

/** Take steps and store them. Gives the reason if the run could go no further. */
export async function advance(run: Kept, order: Order): Promise<string> {
  type Added = { part: string | null; checkpoint: string; summary: Summary; problem: string };
  const { part, checkpoint, summary, problem } = await run.ask<Added>("advance", order);
  if (part) {
    Object.assign(run, { parts: [...run.parts, part], checkpoint, summary });
    await run.save();
  }
  return problem;
}
