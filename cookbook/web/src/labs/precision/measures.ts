/** How each of the sweep's measures is named and written. */
import { fixed } from "../../shared/format";
import type { Interval, Measure } from "./answers";

interface Display {
  name: string;
  about: string;
  /** Fractions are written in hundredths. */
  scale: number;
  digits: number;
  /** The top of the axis, unless the results go higher. */
  top: number;
}

export const MEASURES: Record<Measure, Display> = {
  steps: {
    name: "Steps",
    about: "Mean steps to the goal. An agent that never arrives counts as taking them all.",
    scale: 1,
    digits: 1,
    top: 40,
  },
  arrived: {
    name: "Arrivals",
    about: "The percentage of agents that reach the goal in time.",
    scale: 100,
    digits: 1,
    top: 100,
  },
  hits: {
    name: "Wall hits",
    about: "Moves aimed at a wall, in each 100 steps.",
    scale: 100,
    digits: 1,
    top: 40,
  },
  spread: {
    name: "Spread of G",
    about: "The worst plan’s G less the best plan’s, in nats, averaged over an episode.",
    scale: 1,
    digits: 2,
    top: 4,
  },
  flatness: {
    name: "Flatness",
    about: "The entropy of its choice of plan: 0 if one plan is certain, 100 if all are alike.",
    scale: 100,
    digits: 1,
    top: 100,
  },
};

export function written(measure: Measure, interval: Interval, signed = false): string[] {
  const { scale, digits } = MEASURES[measure];
  return interval.map((value) => (signed && value > 0 ? "+" : "") + fixed(value * scale, digits));
}

export function withRange(measure: Measure, interval: Interval): string {
  const [estimate, low, high] = written(measure, interval);
  return `${estimate} (${low} to ${high})`;
}
