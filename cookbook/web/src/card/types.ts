/** What `cookbook.site.cards` and `cookbook.recipe.page` hand to a card. */
import type { Table } from "../kit/numbers";
import type { FigureSpec } from "../shared/drawing";

export type Value = number | string | boolean;
export type Dials = Record<string, Value>;

interface Described {
  name: string;
  label: string;
  quantity: string;
  allowed: string;
  default: Value;
}

export interface Slider extends Described {
  kind: "dial";
  default: number;
  low: number;
  high: number;
  step: number;
  whole: boolean;
  log: boolean;
}

export type Control =
  Slider | (Described & { kind: "choice"; options: string[] }) | (Described & { kind: "switch" });

export interface Panel {
  controls: Control[];
  presets: { name: string; label: string; dials: Dials }[];
  seeded: boolean;
}

export interface Config {
  slug: string;
  source: string;
  built: string;
  panel: Panel;
  seed: Slider;
  logPositions: number;
  equations: Record<string, string>;
  /** What makes a downloaded file run by itself, and the part of it that holds the settings. */
  ending: { text: string; settings: string };
}

/** Everything that decides a run. `dials` holds only those that are off their defaults. */
export interface Order {
  slug: string;
  source: string;
  dials: Dials;
  seed: number;
}

/** Single values, and arrays as tables. */
export interface Named {
  facts: [name: string, value: unknown][];
  tables: Table[];
}

export interface TraceEvent extends Named {
  equation: string;
  episode: number;
  step: number;
}

export interface Shown {
  report: { dials: Dials; claims: { text: string; holds: boolean }[] };
  figures: FigureSpec[];
  numbers: Record<string, string>;
  values: Named;
  trace?: { events: TraceEvent[]; total: number };
  /** Edited code's own dials. */
  panel?: Panel;
}
