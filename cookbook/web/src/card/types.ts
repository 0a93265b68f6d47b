/** What `cookbook.site.cards` and `cookbook.recipe.page` hand to a card. */
import type { FigureSpec } from "../shared/drawing";

export type Value = number | string | boolean;
export type Dials = Record<string, Value>;

interface Named {
  name: string;
  allowed: string;
  default: Value;
}

export interface Slider extends Named {
  kind: "dial";
  low: number;
  high: number;
  whole: boolean;
  log: boolean;
}

export type Control =
  Slider | (Named & { kind: "choice"; options: string[] }) | (Named & { kind: "switch" });

export interface Config {
  slug: string;
  source: string;
  built: string;
  controls: Control[];
  seed: Slider;
  presets: Record<string, Dials>;
  equations: Record<string, string>;
}

/** Everything that decides a run. `dials` holds only those that are off their defaults. */
export interface Order {
  slug: string;
  source: string;
  dials: Dials;
  seed: number;
}

export interface TraceEvent {
  equation_id: string;
  world_run_id: number;
  step: number;
  values: Record<string, unknown>;
}

export interface Shown {
  report: {
    dials: Dials;
    values: Record<string, unknown>;
    claims: { text: string; holds: boolean }[];
  };
  figures: FigureSpec[];
  numbers: Record<string, string>;
  trace?: { events: TraceEvent[]; total: number };
  output?: string;
}
