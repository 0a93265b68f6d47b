/** Branches and roots: limbs as tapering curves, twigs as one stroke for each thickness. */
import type { Camera } from "./camera";
import type { Palette } from "./palette";
import type { Segment, Segments } from "./segments";

type Pen = CanvasRenderingContext2D;

/** In pixels. Anything thinner than a limb is a twig. */
const LIMB = 2.2;

/** A place on a limb: screen position, unit direction on the screen, and half the width. */
interface Section {
  x: number;
  y: number;
  dx: number;
  dy: number;
  half: number;
}

export class Timber {
  constructor(
    readonly pen: Pen,
    readonly camera: Camera,
    readonly tree: Segments,
    readonly palette: Palette,
  ) {}

  /** Draw these segments, each grown to a fraction of its length. */
  paint(segments: Segment[], grown = 1): void {
    for (const root of [true, false]) {
      const [shadow, light] = (root ? this.palette.root : this.palette.bark) as [string, string];
      const limbs: Segment[] = [];
      const twigs = new Map<number, Segment[]>();
      for (const segment of segments) {
        if (segment.y < 0 !== root) continue;
        const width = this.tree.width(segment) * this.camera.scale;
        // Up to 1 pixel a stroke is a hairline, which is many times quicker to draw.
        const weight = width > 1.25 ? 1.7 : Math.max(Math.min(Math.round(4 * width), 4) / 4, 0.35);
        if (width >= LIMB && grown === 1) limbs.push(segment);
        else if (!twigs.get(weight)?.push(segment)) twigs.set(weight, [segment]);
      }
      this.pen.strokeStyle = this.pen.fillStyle = shadow;
      for (const [weight, alike] of twigs) this.#twigs(alike, weight, grown);
      for (const limb of limbs) this.#limb(limb, 1, 0);
      this.pen.fillStyle = light;
      for (const limb of limbs) this.#limb(limb, 0.36, 0.42);
    }
  }

  #twigs(twigs: Segment[], weight: number, grown: number): void {
    const { pen, camera } = this;
    pen.lineWidth = weight;
    pen.beginPath();
    for (const { x, y, dx, dy, length } of twigs) {
      const short = length * (1 - grown);
      pen.moveTo(camera.screenX(x - dx * length), camera.screenY(y - dy * length));
      pen.lineTo(camera.screenX(x - dx * short), camera.screenY(y - dy * short));
    }
    pen.stroke();
  }

  #section(segment: Segment, along: number, swell = 1): Section {
    const { camera } = this;
    const back = segment.length * (1 - along);
    return {
      x: camera.screenX(segment.x - segment.dx * back),
      y: camera.screenY(segment.y - segment.dy * back),
      dx: segment.dx,
      dy: -segment.dy,
      half: (swell * this.tree.width(segment) * camera.scale) / 2,
    };
  }

  /** From the middle of its parent to its own, as a band `share` as wide and `shift` off centre. */
  #limb(limb: Segment, share: number, shift: number): void {
    const { parent } = limb;
    const middle = this.#section(limb, 0.5, parent ? 1 : 1.12);
    const start = parent
      ? this.#section(parent, 0.5, parent.parent ? 1 : 1.12)
      : this.#section(limb, -0.1, limb.y < 0 ? 1.3 : 1.75);
    const joint = this.#section(limb, parent ? 0 : 0.1);
    const bend = { ...joint, dx: (start.dx + middle.dx) / 2, dy: (start.dy + middle.dy) / 2 };
    if (parent) bend.half = (start.half + middle.half) / 2;
    else bend.half = 1.05 * middle.half;
    this.#band(start, bend, middle, shift - share, shift + share);
    if (limb.children && limb.born < this.tree.step - 1 && middle.half > LIMB) return;
    const tip = this.#section(limb, 1, 0.5);
    this.#band(middle, this.#section(limb, 0.75, 0.8), tip, shift - share, shift + share);
  }

  #band(start: Section, bend: Section, end: Section, near: number, far: number): void {
    const { pen } = this;
    // Bands overlap by half a pixel, or the seams between them would show.
    const edge = ({ x, y, dx, dy, half }: Section, side: number, past = 0): [number, number] => [
      x - dy * half * side + dx * past,
      y + dx * half * side + dy * past,
    ];
    pen.beginPath();
    pen.moveTo(...edge(start, near, -0.5));
    pen.quadraticCurveTo(...edge(bend, near), ...edge(end, near, 0.5));
    pen.lineTo(...edge(end, far, 0.5));
    pen.quadraticCurveTo(...edge(bend, far), ...edge(start, far, -0.5));
    pen.fill();
  }
}
