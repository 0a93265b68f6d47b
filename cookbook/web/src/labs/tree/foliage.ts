/** Leaves, blossom and the glow of a growing tip, stamped from small pictures. */
import { type Camera, clamp } from "./camera";
import type { Palette } from "./palette";
import type { Segment } from "./segments";

type Pen = CanvasRenderingContext2D;
type Brush = OffscreenCanvasRenderingContext2D;

const TURNS = 12;

/** A picture of the square from -1 to 1. */
function stamp(pixels: number, draw: (brush: Brush) => void): ImageBitmap {
  const canvas = new OffscreenCanvas(pixels, pixels);
  const brush = canvas.getContext("2d") as Brush;
  brush.setTransform(pixels / 2, 0, 0, pixels / 2, pixels / 2, pixels / 2);
  draw(brush);
  return canvas.transferToImageBitmap();
}

function sprig(brush: Brush, heading: number, colours: string[]): void {
  for (const [i, turn] of [-0.95, 1.45, 0.15].entries()) {
    brush.save();
    brush.rotate(turn - heading);
    brush.scale(i === 2 ? 1 : 0.85, i === 2 ? 1 : 0.85);
    brush.fillStyle = colours[i % 2] as string;
    brush.fill(new Path2D("M.12 0C.25-.36 .72-.3 1 0C.72 .3 .25 .36 .12 0"));
    brush.fillStyle = "rgb(0 30 20 / 0.14)";
    brush.fill(new Path2D("M.12 0H1C.72 .3 .25 .36 .12 0"));
    brush.restore();
  }
}

function flower(brush: Brush, heading: number, [petal, heart]: string[]): void {
  brush.rotate(heading);
  for (let i = 0; i <= 5; i++) {
    brush.rotate((2 * Math.PI) / 5);
    brush.fillStyle = (i < 5 ? petal : heart) as string;
    brush.beginPath();
    brush.arc(i < 5 ? 0.27 : 0, 0, i < 5 ? 0.21 : 0.11, 0, 2 * Math.PI);
    brush.fill();
  }
}

export class Foliage {
  #stamps = new Map<number, ImageBitmap>();
  #glow: ImageBitmap;

  constructor(
    readonly palette: Palette,
    readonly pixelRatio: number,
  ) {
    this.#glow = stamp(48, (brush) => {
      const light = brush.createRadialGradient(0, 0, 0, 0, 0, 1);
      light.addColorStop(0.08, "#fff8dc");
      light.addColorStop(0.22, `rgb(${palette.glow} / 0.95)`);
      light.addColorStop(0.45, `rgb(${palette.glow} / 0.3)`);
      light.addColorStop(1, `rgb(${palette.glow} / 0)`);
      brush.fillStyle = light;
      brush.fillRect(-1, -1, 2, 2);
    });
  }

  /** From 0, in deep shade, to the brightest leaf. One past that is blossom. */
  shade({ supply, whim }: Segment): number {
    const top = this.palette.leaves.length - 1;
    return clamp(Math.round(top * (2 * supply - 1.35 + 0.6 * whim)), 0, top);
  }

  get blossom(): number {
    return this.palette.leaves.length;
  }

  /** A sprig where the segment has grown to. Stamps fall on whole pixels, which is a plain copy. */
  leaf(pen: Pen, camera: Camera, segment: Segment, shade: number, grown = 1): void {
    const { x, y, dx, dy, length, whim } = segment;
    const reach = clamp(2.3 * length * camera.scale, 5, 26) * (0.85 + 0.3 * whim);
    const pixels = 4 * Math.round((reach * this.pixelRatio) / 2);
    const turn = (Math.round((TURNS * Math.atan2(dy, dx)) / (2 * Math.PI)) + TURNS) % TURNS;
    const short = length * (1 - grown);
    const place = (at: number) => Math.round(at * this.pixelRatio - pixels / 2) / this.pixelRatio;
    const size = pixels / this.pixelRatio;
    const [left, top] = [camera.screenX(x - dx * short), camera.screenY(y - dy * short)];
    pen.drawImage(this.#stamp(pixels, shade, turn), place(left), place(top), size, size);
  }

  glow(pen: Pen, camera: Camera, { x, y, dx, dy, length, charge }: Segment, grown: number): void {
    const short = length * (1 - grown);
    const radius = clamp(1.4 * length * camera.scale, 4, 18) * (0.35 + 0.65 * charge ** 2);
    const [left, top] = [camera.screenX(x - dx * short), camera.screenY(y - dy * short)];
    pen.globalAlpha = 0.3 + 0.7 * charge ** 2;
    pen.drawImage(this.#glow, left - radius, top - radius, 2 * radius, 2 * radius);
    pen.globalAlpha = 1;
  }

  #stamp(pixels: number, shade: number, turn: number): ImageBitmap {
    const key = (pixels * 8 + shade) * TURNS + turn;
    let picture = this.#stamps.get(key);
    if (!picture) {
      const { leaves, blossom } = this.palette;
      const heading = (2 * Math.PI * turn) / TURNS;
      const greens = [leaves[shade], leaves[Math.max(shade - 1, 0)]] as string[];
      picture = stamp(pixels, (brush) =>
        shade === this.blossom ? flower(brush, heading, blossom) : sprig(brush, heading, greens),
      );
      this.#stamps.set(key, picture);
    }
    return picture;
  }
}
