/** What cookbook/labs/free_energy.py sends. A string is an infinity, or 0/0. */
export type Value = number | string;

export interface Working {
  q: number[];
  ratio: Value[];
  log_ratio: Value[];
  complexity_shares: Value[];
  log_likelihood: Value[];
  accuracy_shares: Value[];
  complexity: Value;
  accuracy: Value;
  F: Value;
  joint: number[];
  evidence: number;
  posterior: number[];
  surprise: number;
  gap: Value;
  /** F as the bar that is `held` runs from 0 to 1. */
  valley: Value[];
  held: number;
  found: boolean;
  settled: boolean;
  hint: { cause: number; raise: boolean };
}

export type Settings = Record<"q" | "prior" | "likelihood", number[]>;

export interface Opening {
  settings: Settings;
  working: Working;
}

/** Each drawing is on a square of 48. */
export const CAUSES = [
  {
    name: "All is quiet",
    drawing:
      "M5 38V17M5 33h38v5M43 33v-4a5 5 0 0 0-5-5H20v9M9 27a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M22 13h5l-5 6h5M32 6h7l-7 9h7",
  },
  {
    name: "The cat",
    drawing:
      "M11 22V8l9 7h8l9-7v14c3 11-4 17-13 17S8 33 11 22zM18 24v2M30 24v2M22 30h4l-2 2.5zM3 28l9 1M4 35l9-2M45 28l-9 1M44 35l-9-2",
  },
  {
    name: "A car",
    drawing:
      "M16 34h-4v-8l4-1l4-8h13l6 8l6 2v7h-3M24 34h10M16 34a4 4 0 1 0 8 0a4 4 0 1 0-8 0M34 34a4 4 0 1 0 8 0a4 4 0 1 0-8 0M16 25h23M27 17v8M8 31H2M8 27l-4-4M8 35l-4 4",
  },
  {
    name: "A burglar",
    drawing:
      "M11 18c0-15 26-15 26 0zM11 18v9a13 13 0 0 0 26 0v-9M11 23c5-2 9-1 13 1c4-2 8-3 13-1M11 28c4 4 10 3 13 0c3 3 9 4 13 0M18 26h1M29 26h1M21 35h6M22 6a2 2 0 1 1 4 0",
  },
];
