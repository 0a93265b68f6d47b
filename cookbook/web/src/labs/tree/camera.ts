/** Where the reader is looking. The world's y points up, and the screen's down. */
import type { Point } from "./frames";

export const HOME = { x: 0, y: 0.29, zoom: 1 };
export const MIN_ZOOM = 0.3;
export const ROAM = 1.3;
const HOME_SIZE = { width: 1.15, height: 1.5 };
/** How far leaves reach beyond their twig. */
const LEAF = 0.04;

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

export class Camera {
  /** Pixels for each unit of the world. */
  readonly scale: number;

  constructor(
    readonly width: number,
    readonly height: number,
    readonly x = HOME.x,
    readonly y = HOME.y,
    readonly zoom = HOME.zoom,
  ) {
    this.scale = zoom * Math.min(width / HOME_SIZE.width, height / HOME_SIZE.height);
  }

  screenX(x: number): number {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  screenY(y: number): number {
    return this.height / 2 - (y - this.y) * this.scale;
  }

  world([left, top]: Point): Point {
    const { x, y, width, height, scale } = this;
    return [x + (left - width / 2) / scale, y - (top - height / 2) / scale];
  }

  /** Whether a point lies within `margin` pixels of the picture. */
  sees({ x, y }: { x: number; y: number }, margin: number): boolean {
    return (
      Math.abs(x - this.x) * this.scale < this.width / 2 + margin &&
      Math.abs(y - this.y) * this.scale < this.height / 2 + margin
    );
  }

  at(x: number, y: number, zoom: number): Camera {
    const [across, up] = [clamp(x, -ROAM, ROAM), clamp(y, -0.7, ROAM)];
    return new Camera(this.width, this.height, across, up, zoom);
  }

  panned(right: number, down: number): Camera {
    return this.at(this.x - right / this.scale, this.y + down / this.scale, this.zoom);
  }

  /** Change the zoom, and keep what is under `anchor` where it is. */
  zoomed(zoom: number, anchor: Point): Camera {
    const [x, y] = this.world(anchor);
    const ratio = this.zoom / zoom;
    return this.at(x + (this.x - x) * ratio, y + (this.y - y) * ratio, zoom);
  }

  /** The closest view that holds these points, as well as all that the home view holds. */
  holding(points: Iterable<{ x: number; y: number }>): Camera {
    const home = this.at(HOME.x, HOME.y, HOME.zoom);
    let [left, top] = home.world([0, 0]);
    let [right, bottom] = home.world([this.width, this.height]);
    for (const { x, y } of points) {
      [left, right] = [Math.min(left, x - LEAF), Math.max(right, x + LEAF)];
      [bottom, top] = [Math.min(bottom, y - LEAF), Math.max(top, y + LEAF)];
    }
    const scale = Math.min(this.width / (right - left), this.height / (top - bottom));
    return this.at((left + right) / 2, (bottom + top) / 2, clamp(scale / home.scale, MIN_ZOOM, 1));
  }

  /** For Python, in few digits, as links hold it. Until the reader zooms in, all counts as seen. */
  get view(): number[] {
    const { x, y, width, height, scale } = this;
    const zoom = +this.zoom.toPrecision(3);
    const halves = [width, height].map((pixels) => +(pixels / 2 / scale).toPrecision(2));
    return zoom > 1 ? [+x.toFixed(4), +y.toFixed(4), ...halves, zoom] : [];
  }
}
