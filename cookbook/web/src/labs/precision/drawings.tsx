/** The reader's own mazes. This browser keeps each of them, so that a new one replaces none. */
import { Keeping, useRemembered } from "../../kit/storage/keeping";
import { download } from "../../shared/dom";

/** The rows of each maze, by its number. This is a stored format. */
type Drawings = Record<string, string[]>;

const numberIn = (drawings: Drawings, rows?: string[]) =>
  Object.keys(drawings).find((number) => `${drawings[number]}` === `${rows}`);

/** A maze is known by its tiles, so a tab never writes over one that another tab has changed. */
export function useDrawings() {
  const { value: all = {}, set, refused } = useRemembered<Drawings>("mazes");

  /** With no `from`, this adds a maze, and with no `to` it deletes one. */
  function replace(from?: string[], to?: string[]): void {
    set((latest = {}) => {
      const number = numberIn(latest, from) ?? Math.max(0, ...Object.keys(latest).map(Number)) + 1;
      const { [number]: _, ...others } = latest;
      return to ? { ...others, [number]: to } : others;
    });
  }
  const numberOf = (rows: string[]) => numberIn(all, rows);
  /** A maze that came in a link is stored before another takes its place there. */
  const keep = (rows: string[]) => rows.length && !numberOf(rows) && replace(undefined, rows);
  return { all, refused, replace, numberOf, keep };
}

export type OwnMazes = ReturnType<typeof useDrawings>;

export function Kept({ mazes, linkTo }: { mazes: OwnMazes; linkTo(rows: string[]): string }) {
  const texts = Object.entries(mazes.all).map(([number, rows]) =>
    [`Your maze ${number}`, ...rows, linkTo(rows), ""].join("\n"),
  );
  if (!texts.length) return null;
  return (
    <Keeping
      what="your mazes"
      label="Download a link to each"
      refused={mazes.refused}
      onExport={() => download("mazes.txt", texts.join("\n"), "text/plain")}
    />
  );
}
