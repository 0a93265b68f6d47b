/**
 * What the reader has finished, and the path that they chose. Each lesson has a key of its own, so
 * no tab writes over what another has just saved. See docs/reference/course.md.
 */
import { recall, remember, remembered, watchMemory } from "../kit/storage/memory";

const FORMAT = "cookbook-progress";
const VERSION = 1;
const LESSON = `course:${VERSION}:lesson:`;
const PATH = `course:${VERSION}:path`;
/** The options pressed in each quiz, in order. They are work in hand, and are not exported. */
export const ANSWERS = `course:${VERSION}:answers:`;
const AUDIENCES = ["kid", "real_world", "equation", "derivation"];

export const NOT_SAVED = "This browser would not save your progress: its storage is off or full.";

export interface Score {
  score: number;
  total: number;
}

function isScore(value: unknown): value is Score {
  const { score, total } = Object(value);
  return [score, total].every(Number.isInteger) && total > 0 && score >= 0 && score <= total;
}

export const anyFinished = (): boolean => remembered(LESSON).length > 0;

export function scoreOf(lesson: string): Score | undefined {
  const kept = recall(LESSON + lesson);
  return isScore(kept) ? kept : undefined;
}

/** Keeps the better of this score and the last. Returns whether the browser allowed it. */
export function finish(lesson: string, { score, total }: Score): boolean {
  const best = scoreOf(lesson);
  if (best && best.score / best.total >= score / total) return true;
  return remember(LESSON + lesson, { score, total });
}

export const chosenPath = (): string | undefined => AUDIENCES.find((name) => name === recall(PATH));

/** A path also sets the tab at which every card's explanations open. */
export function choosePath(audience: string | undefined): boolean {
  if (audience) {
    document.documentElement.dataset.audience = audience;
    remember("audience", audience);
  }
  return remember(PATH, audience);
}

/** Call `show` now, and after each change in this tab or another, until `signal` aborts. */
export function watchProgress(signal: AbortSignal, show: () => void): void {
  watchMemory("course:", signal, show);
  show();
}

export function exported(): string {
  const lessons = Object.fromEntries(remembered(LESSON).map((name) => [name, scoreOf(name)]));
  const file = { format: FORMAT, version: VERSION, path: chosenPath() ?? null, lessons };
  return `${JSON.stringify(file, null, 2)}\n`;
}

function parse(text: string): { path: string | null; scores: [string, Score][] } {
  let file: Record<string, unknown> = {};
  try {
    file = Object(JSON.parse(text));
  } catch {
    // refused below, like any other file that is not ours
  }
  const { format, version, path = null, lessons } = file;
  if (format !== FORMAT) throw new Error("This is not a file of the course’s progress.");
  if (version !== VERSION)
    throw new Error(`This file has version ${version}, and this site reads version ${VERSION}.`);
  if (path !== null && !AUDIENCES.includes(path as string))
    throw new Error(`There is no path called “${path}”.`);
  if (lessons?.constructor !== Object) throw new Error("This file has no table of lessons.");
  const scores = Object.entries(lessons as object);
  const damaged = scores.find(([, score]) => !isScore(score));
  if (damaged) throw new Error(`The score for “${damaged[0]}” is damaged.`);
  return { path: path as string | null, scores };
}

/** Adds a file's lessons to those here, and says how many it held. A bad file changes nothing. */
export function merge(text: string): number {
  const { path, scores } = parse(text);
  if (!scores.every(([lesson, score]) => finish(lesson, score))) throw new Error(NOT_SAVED);
  if (path && !chosenPath()) choosePath(path);
  return scores.length;
}

export function forget(): void {
  for (const kind of [LESSON, ANSWERS])
    for (const name of remembered(kind)) remember(kind + name, undefined);
  choosePath(undefined);
}
