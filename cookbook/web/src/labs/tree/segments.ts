/** The page's copy of the tree, kept up to date from frames. */
import { bytes, type Frame, type Opening } from "./frames";

const PRUNED = -2;

export interface Segment {
  row: number;
  parent?: Segment;
  children: number;
  x: number;
  y: number;
  /** The unit vector from its start to its end. */
  dx: number;
  dy: number;
  length: number;
  /** How thick it will be once it has matured. */
  girth: number;
  born: number;
  vigour: number;
  charge: number;
  supply: number;
  /** A fixed number from 0 to 1, for variety. */
  whim: number;
}

export class Segments {
  readonly rows = new Map<number, Segment>();
  step = 0;

  constructor(readonly opening: Opening) {}

  /** Returns whether anything changed. */
  apply({ fresh, step, changes }: Frame): boolean {
    const rows = new Uint16Array(bytes(changes.row).buffer);
    const parents = new Int16Array(bytes(changes.parent).buffer);
    const born = new Uint32Array(bytes(changes.born).buffer);
    const ends = new Float32Array(bytes(changes.end).buffer);
    const vigour = new Float32Array(bytes(changes.vigour).buffer);
    const [charge, supply] = [bytes(changes.charge), bytes(changes.supply)];
    const at = (column: ArrayLike<number>, i: number) => column[i] as number;

    if (fresh) this.rows.clear();
    this.step = step;
    for (const i of [...rows.keys()].sort((a, b) => at(born, a) - at(born, b))) {
      const row = at(rows, i);
      const old = this.rows.get(row);
      if (old && at(parents, i) !== PRUNED && old.born === at(born, i)) {
        old.vigour = at(vigour, i);
        continue;
      }
      if (old?.parent) old.parent.children--;
      this.rows.delete(row);
      if (at(parents, i) === PRUNED) continue;
      const parent = this.rows.get(at(parents, i));
      const [x, y] = [at(ends, 2 * i), at(ends, 2 * i + 1)];
      const [across, up] = [x - (parent?.x ?? 0), y - (parent?.y ?? 0)];
      const length = Math.hypot(across, up);
      const stoutness = ((y < 0 ? 1.15 : 1) * length) / this.opening.trunk;
      if (parent) parent.children++;
      this.rows.set(row, {
        row,
        parent,
        children: 0,
        x,
        y,
        dx: across / length,
        dy: up / length,
        length,
        girth: Math.min(length * (0.085 + 1.1 * stoutness ** 2.2), parent?.girth ?? Infinity),
        born: at(born, i),
        vigour: at(vigour, i),
        charge: at(charge, i) / 255,
        supply: at(supply, i) / 255,
        whim: Math.abs(x * 7919e2 + y * 1047e2) % 1,
      });
    }
    return rows.length > 0;
  }

  /** Its thickness now: the stouter a limb, the longer it takes to fill out. */
  width(segment: Segment): number {
    const maturity = (this.step - segment.born + 1) / ((28 * segment.length) / this.opening.trunk);
    const young = Math.min(segment.girth, 0.11 * segment.length);
    return young + (segment.girth - young) * Math.min(maturity, 1);
  }

  /** The least vigour that grows at this magnification. */
  finest(zoom: number): number {
    return this.opening.finest / Math.max(zoom, 1) ** this.opening.sharpening;
  }

  tips(): Segment[] {
    return [...this.rows.values()].filter((segment) => !segment.children);
  }
}
