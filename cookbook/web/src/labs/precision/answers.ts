/** What cookbook.labs.precision.page sends. */
export const PAGE = "cookbook.labs.precision.page";

export const DIALS = ["senses", "actions", "temperature"] as const;
export type DialName = (typeof DIALS)[number];
export type Dials = Record<DialName, number>;
export type Move = "up" | "down" | "left" | "right" | "stay";
export type Cell = [row: number, column: number];

export interface Setting {
  drawing: string;
  depth: number;
  select: "sample" | "greedy";
  goal_prior: boolean;
  lost: boolean;
  seed: number;
}

/** A line of the log. `felt` and `misread` have a bit for each of up, down, left and right. */
export interface Entry {
  tile: number;
  distance: number;
  felt: number;
  misread: number;
  entropy: number;
  G: number | null;
  turned: boolean;
  move?: Move;
  /** The first move of the best plan, and the chance of the move that it drew, if it drew one. */
  planned?: Move;
  chance?: number | null;
  hit?: boolean;
  slipped?: boolean;
}

export interface Plan {
  chances: Record<Move, number>;
  best: Move[];
  route: number[];
  G: number;
  risk: number;
  ambiguity: number;
  goalPrior: number;
  informationGain: number;
  pragmaticValue: number;
  count: number;
  spread: number;
  gaps: number[];
}

export interface Frame {
  rows: string[];
  cells: Cell[];
  nearness: number[] | null;
  shortest: number;
  sweepSteps: number;
  step: number;
  arrived: boolean;
  belief: number[];
  guess: number;
  meaning: Dials;
  /** Null once the run is over. */
  plan: Plan | null;
  log: Entry[];
}

export type Measure = "steps" | "arrived" | "hits" | "spread" | "flatness";
export type Interval = [estimate: number, low: number, high: number];

export interface Level {
  dial: DialName;
  level: number;
  episodes: number;
  measures: Record<Measure, Interval>;
}

export interface Claim {
  kind: "prediction" | "disconfirmation";
  text: string;
  verdict: "holds" | "fails" | "unclear" | null;
  evidence: { measure: Measure; cell: Dials; against: Dials; gap: Interval | null }[];
}

export interface Findings {
  batches: number;
  episodes: number;
  total: number;
  cells: Level[];
  claims: Claim[];
}

export interface Design {
  levels: Record<DialName, number[]>;
  held: Record<DialName, Dials>;
  episodes: number;
}

export interface Opening {
  dials: Dials;
  setting: Setting;
  mazes: Record<string, string>;
  limits: { dial: [number, number]; depth: number; shape: Cell; steps: number };
  truth: Dials;
  breakthrough: { step: number; hot: number; cold: number };
  design: Design;
  frame: Frame;
  findings: Findings;
}

export const latest = (frame: Frame) => frame.log.at(-1) as Entry;
