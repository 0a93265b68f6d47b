/** What the lab says about the run and about the dials. */

import { percent } from "../../shared/format";
import type { Stop } from "../kit/guide";
import { type Dials, type Frame, latest } from "./answers";

export const STOP = { drift: 0, resolve: 1, senses: 2, actions: 3, test: 4 };

export const STOPS: Stop[] = [
  {
    title: "Nothing is wrong with it",
    body: "This agent knows where it is, and which way the star lies: the numbers are its best plan. Yet it drifts, because it favours that plan hardly more than any other. Next turns one dial.",
  },
  {
    title: "One dial, and it commits",
    body: "It is the same run, with the same map and the same beliefs. Only the temperature has fallen, so a small lead for one plan now settles the matter. Turn it up again, and the resolve goes.",
  },
  {
    title: "Let it doubt its senses",
    body: "It wakes not knowing where it is, and feels for walls. Its whiskers are as good as ever, but now it barely heeds them, so the blue fog is slow to lift. Raise the dial to clear it.",
  },
  {
    title: "Let it doubt its actions",
    body: "Its legs work, but it expects any move to take it almost anywhere. Then one plan is about as good as the next, and even a low temperature finds little to commit to.",
  },
  {
    title: "One run proves nothing",
    body: "You may have watched a lucky agent, or an unlucky one. Below are five predictions about these dials, and four ways for the story to be wrong. Put them to the test.",
  },
];

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function narration(frame: Frame): string {
  const { plan, step, log, shortest, belief, guess } = frame;
  const { tile, distance, hit, slipped, move, planned, chance } = latest(frame);
  const hits = plural(log.filter((entry) => entry.hit).length, "wall hit");
  if (frame.arrived) {
    return `It arrived in ${plural(step, "step")}, with ${hits}. The shortest way takes ${shortest}.`;
  }
  if (!plan)
    return `The run ends after ${step} steps, ${plural(distance, "move")} short of the goal.`;
  const moved = move === "stay" ? "It stayed put." : `It went ${move}.`;
  const mishap = slipped ? "It slipped." : hit ? "It hit a wall." : "";
  const odds = typeof chance === "number" && (chance < 0.005 ? "under 1%" : percent(chance));
  const drew = `Its plan was ${planned}, but by chance (${odds}) it drew ${move}.`;
  const did = !move
    ? "It wakes."
    : odds && move !== planned
      ? `${drew} ${mishap}`
      : mishap || moved;
  const sure = belief[guess] as number;
  const thinks =
    sure < 0.6
      ? `It is unsure where it is: the likeliest tile gets ${percent(sure)}.`
      : `It is ${percent(sure)} sure where it is, and ${guess === tile ? "right" : "wrong"}.`;
  return `${did.trim()} ${thinks} Its best plan ${move ? "now " : ""}is ${plan.best.join(", ")}.`;
}

/** The first that fits is shown. */
const REGIMES: [fits: (dials: Dials) => boolean, name: string, account: string][] = [
  [
    ({ senses, temperature }) => senses < 0.4 && temperature > 3,
    "Uninformed wandering",
    "It learns little from what it feels, and acts on little of that.",
  ],
  [
    ({ actions }) => actions < 0.3,
    "Nothing I do matters",
    "It expects much the same from every move, so no plan stands out.",
  ],
  [
    ({ temperature }) => temperature > 3,
    "Knowing, but drifting",
    "It can tell good plans from bad ones, and picks among them almost at random.",
  ],
  [
    ({ senses, temperature }) => senses < 0.4 && temperature < 1,
    "Rigid despite noise",
    "It commits to plans that rest on a hazy idea of where it is.",
  ],
  [({ senses }) => senses < 0.4, "In a fog", "It needs many steps to work out where it is."],
  [
    ({ senses, actions }) => Math.max(senses, actions) > 3,
    "Overconfident",
    "It hardly allows for a misreading or a slip, so either can throw it.",
  ],
  [
    ({ temperature }) => temperature < 1,
    "Clear and decisive",
    "It soon finds its place, and keeps to its best plan.",
  ],
  [
    () => true,
    "Balanced",
    "It heeds both what it feels and what it expects, and leans to its better plans.",
  ],
];

export function regime(dials: Dials) {
  const [, name, account] = REGIMES.find(([fits]) => fits(dials)) ?? [];
  return { name, account };
}
