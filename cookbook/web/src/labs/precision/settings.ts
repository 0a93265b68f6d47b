/** The lab's settings as its address holds them, and the record of when a dial was turned. */
import { decimal, type Field, type Fields, listOf, oneOf, whole } from "../../kit/fields";
import { DIALS, type Dials, type Opening, type Setting } from "./answers";

export const OWN = "your own";
export const FREE = 5;
export const MAX_SEED = 999_999;

/** Dials that were in force until a step. */
export type Turn = [until: number, senses: number, actions: number, temperature: number];

export interface Settings extends Dials {
  earlier: Turn[];
  step: number;
  maze: string;
  drawing: string[];
  depth: number;
  select: Setting["select"];
  prior: boolean;
  lost: boolean;
  seed: number;
  stop: number;
}

function drawingField([height, width]: number[]): Field<string[]> {
  const row = {
    parse: (text: string) =>
      /^[xoSG]+$/.test(text) ? text.replaceAll("x", "#").replaceAll("o", ".") : undefined,
    format: (tiles: string) => tiles.replaceAll("#", "x").replaceAll(".", "o"),
  };
  const fits = (rows: string[]) =>
    rows.length <= (height as number) &&
    rows.every(({ length }) => length === rows[0]?.length && length <= (width as number));
  return listOf([], row, fits, "-");
}

export function fieldsOf({ dials, setting, mazes, limits }: Opening): Fields<Settings> {
  const dial = (fallback: number) => decimal(fallback, ...limits.dial);
  const step = whole(0, 0, limits.steps);
  const isTurn = ([until, ...values]: number[]) =>
    !!step.parse(`${until}`) &&
    values.length === DIALS.length &&
    values.every((value) => dial(1).parse(`${value}`));
  const inOrder = (turns: number[][]) =>
    turns.every(([until = 0], i) => until > (turns[i - 1]?.[0] ?? 0));
  const turn = listOf([], decimal(0, 0, limits.steps), isTurn);
  const names = Object.keys(mazes);
  return {
    senses: dial(dials.senses),
    actions: dial(dials.actions),
    temperature: dial(dials.temperature),
    earlier: listOf([], turn, inOrder, "*") as Field<Turn[]>,
    step,
    maze: oneOf(names[0] as string, [...names, OWN]),
    drawing: drawingField(limits.shape),
    depth: whole(setting.depth, 1, limits.depth),
    select: oneOf(setting.select, ["sample", "greedy"]),
    prior: oneOf<boolean>(setting.goal_prior, [true, false]),
    lost: oneOf<boolean>(setting.lost, [true, false]),
    seed: whole(setting.seed, 0, MAX_SEED),
    stop: whole(FREE, 0, FREE),
  };
}

export function rowsOf({ maze, drawing }: Settings, { mazes, setting }: Opening): string[] {
  return maze === OWN && drawing.length ? drawing : (mazes[maze] ?? setting.drawing).split("\n");
}

export function settingOf(settings: Settings, opening: Opening): Setting {
  const { depth, select, prior, lost, seed } = settings;
  const drawing = rowsOf(settings, opening).join("\n");
  return { drawing, depth, select, goal_prior: prior, lost, seed };
}

/** The dials in force at a step. */
export function dialsAt(settings: Settings, step = settings.step): Dials {
  const turn = settings.earlier.find(([until]) => step < until);
  const [, senses, actions, temperature] = turn ?? [0, ...DIALS.map((name) => settings[name])];
  return { senses, actions, temperature } as Dials;
}

/** Turn dials from the present step on, leaving the steps before it as they were. */
export function turned(settings: Settings, changes: Partial<Dials>): Partial<Settings> {
  const { step } = settings;
  const earlier = settings.earlier.filter(([until]) => until < step);
  const { senses, actions, temperature } = dialsAt(settings, step - 1);
  if (step > 0) earlier.push([step, senses, actions, temperature]);
  return { ...dialsAt(settings), ...changes, earlier };
}

/** Back to the start, with the dials as they now stand. */
export function restarted(settings: Settings): Partial<Settings> {
  return { ...dialsAt(settings), earlier: [], step: 0 };
}
