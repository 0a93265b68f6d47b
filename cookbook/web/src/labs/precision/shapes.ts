/** The maze's geometry, in units of which a tile has 100. */
import type { Cell, Move } from "./answers";

export type Point = [x: number, y: number];

export const TILE = 100;
export const MARGIN = 30;
const ROUNDING = 24;

export const HEADINGS: Record<Move, Point> = {
  up: [0, -1],
  down: [0, 1],
  left: [-1, 0],
  right: [1, 0],
  stay: [0, 0],
};
export const SIDES: Move[] = ["up", "down", "left", "right"];
export const ARROWS = { up: "↑", down: "↓", left: "←", right: "→", stay: "·" };

export const sidesIn = (bits: number) => SIDES.filter((_, i) => (bits >> i) & 1);
export const centre = ([row, column]: Cell): Point => [(column + 0.5) * TILE, (row + 0.5) * TILE];
export const shift = ([x, y]: Point, [dx, dy]: Point, by = 1): Point => [x + by * dx, y + by * dy];
export const placed = (point: Point) => `translate(${point})`;

export function tilesOf(rows: string[]): { cell: Cell; tile: string }[] {
  return rows.flatMap((row, r) => [...row].map((tile, c) => ({ cell: [r, c] as Cell, tile })));
}

/** The outline of the open tiles, with every corner rounded. */
export function floorPath(rows: string[]): string {
  const open = ([x, y]: Point) => (rows[y]?.[x] ?? "#") !== "#";
  const right = ([dx, dy]: Point): Point => [0 - dy, dx];
  const left = ([dx, dy]: Point): Point => [dy, 0 - dx];
  const walked = new Set<string>();
  let path = "";
  // Keep a hand on the wall to the left, from each tile that has a wall above it.
  for (const { cell } of tilesOf(rows)) {
    let [tile, heading]: [Point, Point] = [[cell[1], cell[0]], HEADINGS.right];
    if (!open(tile) || open(shift(tile, left(heading)))) continue;
    const corners: string[] = [];
    while (!walked.has(`${tile},${heading}`)) {
      walked.add(`${tile},${heading}`);
      const middle = centre([tile[1], tile[0]]);
      const corner = shift(shift(middle, heading, TILE / 2), left(heading), TILE / 2);
      const [ahead, before] = [shift(tile, heading), heading];
      const round = shift(ahead, left(heading));
      if (!open(ahead)) heading = right(heading);
      else if (open(round)) [tile, heading] = [round, left(heading)];
      else tile = ahead;
      if (heading === before) continue;
      corners.push(
        `${shift(corner, before, -ROUNDING)}Q${corner} ${shift(corner, heading, ROUNDING)}`,
      );
    }
    if (corners.length) path += `M${corners.join("L")}Z`;
  }
  return path;
}

/** A small offset for each step, so that a path which doubles back does not hide itself. */
export const wobble = (step: number): Point => [Math.cos(2.4 * step), Math.sin(2.4 * step)];

/** A smooth line that starts and ends on the first and last points. */
export function curve(points: Point[]): string {
  const bends = points.slice(1, -1).map((point, i) => {
    const [x, y] = points[i + 2] as Point;
    return `Q${point} ${(point[0] + x) / 2},${(point[1] + y) / 2}`;
  });
  return `M${points[0]}${bends.join("")}L${points.at(-1)}`;
}
