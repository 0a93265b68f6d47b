/** What cookbook/labs/tree/page.py sends. */

export type Point = [number, number];

/** Something that the reader did to the tree. */
export type Change = (number | "cut")[];

export interface Ellipse {
  mean: Point;
  radii: Point;
  angle: number;
}

export interface Tip {
  row: number;
  root: boolean;
  truth: Point;
  prior: Ellipse;
  belief: Ellipse;
  plan: Record<"headings" | "information_gain" | "pragmatic_value" | "G" | "probability", number[]>;
  heading: number;
  charge: number;
  predicted: number;
  reading: number;
  error: number;
  before: number;
  F: number;
  complexity: number;
  accuracy: number;
}

export interface Frame {
  /** Whether this is a new tree, and not changes to the last. */
  fresh: boolean;
  step: number;
  care: Change[];
  sun: number;
  segments: number;
  pruned: number;
  growing: number;
  /** Whether the budget is spent on what is in view. */
  stalled: boolean;
  shape: { fork_angle: number; alignment: number; ground: number };
  context: [Point, Point];
  soil: { columns: number; cell: number; moisture: string };
  changes: Record<"row" | "parent" | "born" | "end" | "vigour" | "charge" | "supply", string>;
  tip: Tip | null;
}

export type DialName = "precision" | "preference" | "curiosity";

export interface Opening {
  settings: Record<DialName | "seed" | "step" | "sun", number>;
  limits: Record<DialName | "sun", Point> & { soil: [Point, Point] };
  budget: number;
  maxCare: number;
  maxZoom: number;
  finest: number;
  sharpening: number;
  trunk: number;
  frame: Frame;
}

export function bytes(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const result = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) result[i] = text.charCodeAt(i);
  return result;
}
