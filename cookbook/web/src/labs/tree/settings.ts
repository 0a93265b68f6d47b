/** The tree's settings as its address holds them. cookbook/labs/tree/care.py describes `care`. */
import { decimal, type Field, type Fields, listOf, queryOf, whole } from "../../kit/fields";
import { HOME, MIN_ZOOM, ROAM } from "./camera";
import type { Change, DialName, Opening, Point } from "./frames";

const LAST_STEP = 1e9;
/** For `tip` and `stop`. */
export const NONE = -1;

export interface Settings extends Record<DialName | "sun" | "seed" | "step", number> {
  care: Change[];
  view: number[];
  tip: number;
  stop: number;
}

const within = (value: unknown, [low, high]: Point) =>
  typeof value === "number" && value >= low && value <= high;

/** Whether an entry of `care` says where the reader was looking while the tree grew. */
export const isSight = (change: Change) => change.length === 6;

/** A link that names no stop of the guide skips it, unless it sets nothing but the step. */
export function firstStop(settings: Settings, fields: Fields<Settings>, stops: number): number {
  if (settings.stop !== NONE) return settings.stop;
  return [...queryOf(fields, settings).keys()].some((name) => name !== "step") ? stops : 0;
}

export function fieldsOf(opening: Opening, stops: number): Fields<Settings> {
  const { settings, limits, maxCare, maxZoom, budget } = opening;
  const dial = (name: DialName | "sun") => decimal(settings[name], ...limits[name]);
  const number = decimal(0, -LAST_STEP, LAST_STEP);
  const word: Omit<Field<number | "cut">, "fallback"> = {
    parse: (text) => (text === "cut" ? text : number.parse(text)),
    format: String,
  };
  const anywhere: Point = [-LAST_STEP, LAST_STEP];
  const sight: Point[] = [anywhere, anywhere, anywhere, anywhere, [1, maxZoom]];
  const fit = (values: Change, ranges: Point[]) =>
    values.length === ranges.length && ranges.every((range, i) => within(values[i], range));
  const isChange = ([step, ...what]: Change) =>
    within(step, [0, LAST_STEP]) &&
    (what[0] === "cut"
      ? fit(what.slice(1), [anywhere, anywhere])
      : [[limits.sun], limits.soil, sight].some((ranges) => fit(what, ranges)));
  const roaming: Point = [-ROAM, ROAM];
  return {
    precision: dial("precision"),
    preference: dial("preference"),
    curiosity: dial("curiosity"),
    sun: dial("sun"),
    seed: whole(settings.seed, 0, 999_999),
    step: whole(settings.step, 0, LAST_STEP),
    care: listOf([], listOf([], word, isChange), (all) => all.length <= maxCare, "*"),
    view: listOf([HOME.x, HOME.y, HOME.zoom], number, (view) =>
      fit(view, [roaming, roaming, [MIN_ZOOM, maxZoom]]),
    ),
    tip: whole(NONE, NONE, budget - 1),
    stop: whole(NONE, NONE, stops),
  };
}
