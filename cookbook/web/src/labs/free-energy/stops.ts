/** The lesson, one idea to a stop. */

import { fixed, percent } from "../../shared/format";
import type { Stop } from "../kit/guide";
import type { Working } from "./working";

export const STOP = {
  bang: 0,
  ratio: 1,
  log: 2,
  complexity: 3,
  chance: 4,
  accuracy: 5,
  search: 6,
  bayes: 7,
  floor: 8,
};

export function stopsFor(working: Pick<Working, "evidence" | "surprise" | "found">): Stop[] {
  const { evidence, surprise, found } = working;
  return [
    {
      title: "It is two in the morning",
      body: "Something goes bang. The dashed outlines are how likely you thought each cause a moment ago: your prior, p. Drag the bars to what you believe now, q. They always add up to 100%.",
    },
    {
      title: "How far did you move?",
      body: "Divide each new belief by the old one. A ratio of 1 means no change, 2 means twice as sure, and 0.5 half as sure. Drag a bar and watch.",
    },
    {
      title: "Make up and down fair",
      body: "Doubling and halving are changes of the same size, but 2 and 0.5 do not look it. The logarithm, ln, turns them into +0.69 and −0.69, and turns no change into 0.",
    },
    {
      title: "Add it up: complexity",
      body: "Multiply each log by your belief, so that causes you have ruled out do not count, and add. One share can be negative, but the total never is. Can you get it to 0?",
    },
    {
      title: "Would it have gone bang?",
      body: "Staying put is free, but it explains nothing. Each cause has its own chance of making a bang, L. Its log is 0 for a certainty, and ever more negative for a long shot.",
    },
    {
      title: "Add it up: accuracy",
      body: "Again multiply by your belief, and add. The nearer to 0, the better you explain the bang. Put everything on the burglar: accuracy is superb, but look at complexity.",
    },
    {
      title: "Find the lowest free energy",
      body: "Free energy is complexity minus accuracy: a charge for changing your mind, and a charge for failing to explain. Make it as low as you can.",
    },
    {
      title: found ? "You have just done Bayes’ rule" : "The bottom is Bayes’ rule",
      body: "Multiply each prior by its chance of a bang, and see what share of the total each cause has. That is Bayes’ rule, marked in gold, and it is exactly where F is lowest.",
    },
    {
      title: "The floor is surprise",
      body: `Your model gave this bang a chance of ${percent(evidence, 1)}. Minus the log of that, ${fixed(surprise)}, is your surprise. No belief takes F below it: for that you need another model, or another night.`,
    },
  ];
}
