/** What `cookbook.workbench.glass` says of a trace. */
import type { Table } from "../../kit/numbers";
import type { Stored } from "../../shared/format";

export type Filter = "equation_id" | "agent" | "world_run_id" | "trial" | "step";
export type Filters = Partial<Record<Filter, string>>;

export interface TraceEvent {
  equation_id: string;
  span_id: number;
  world_run_id: number;
  bundle_id: string;
  trace_id: string;
  agent: string;
  trial?: number;
  step: number;
  values: Record<string, unknown>;
}

export interface Overview {
  /** The values that occur; for `step`, the least and the greatest. */
  options: Record<Filter, (string | number)[]>;
  total: number;
  dropped: number;
  uncounted: number;
}

export interface Slice {
  equation_id: string;
  events: number;
  F: Stored;
  bins: Stored[];
}

export interface Page {
  count: number;
  total: Stored;
  slices: Slice[];
  first: number;
  rows: TraceEvent[];
}

export interface Opened {
  event: TraceEvent;
  facts: [string, unknown][];
  tables: Table[];
}

export type Titles = (id: string) => string;

export const when = ({ trial, step }: TraceEvent): string =>
  `${trial === undefined ? "" : `trial ${trial + 1}, `}step ${step}`;
