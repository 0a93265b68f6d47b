/** Leaves, blossom and the glow of a growing tip, stamped from small pictures. */
import { type Camera, clamp } from "./camera";
import type { Palette } from "./palette";
import type { Segment } from "./segments";

type Pen = CanvasRenderingContext2D;
type Brush = OffscreenCanvasRenderingContext2D;

const TURNS = 12;
const GLOWS = 6;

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

function ember(brush: Brush, colour: string, strength: number): void {
  const light = brush.createRadialGradient(0, 0, 0, 0, 0, 1);
  light.addColorStop(0.08, "#fff8dc");
  light.addColorStop(0.22, `rgb(${colour} / 0.95)`);
  light.addColorStop(0.45, `rgb(${colour} / 0.3)`);
  light.addColorStop(1, `rgb(${colour} / 0)`);
  brush.globalAlpha = strength;
  brush.fillStyle = light;
  brush.fillRect(-1, -1, 2, 2);
}

export class Foliage {
  #stamps = new Map<number, ImageBitmap>();

  constructor(
    readonly palette: Palette,
    readonly pixelRatio: number,
  ) {}

  /** From 0, in deep shade, to the brightest leaf. One past that is blossom. */
  shade({ supply, whim }: Segment, lift = 0): number {
    const top = this.palette.leaves.length - 1;
    return clamp(Math.round(top * (2 * supply - 1.35 + 0.6 * whim)) + lift, lift, top);
  }

  get blossom(): number {
    return this.palette.leaves.length;
  }

  leaf(pen: Pen, camera: Camera, segment: Segment, shade: number, grown = 1): void {
    const { dx, dy, length, whim } = segment;
    const reach = clamp(2.3 * length * camera.scale, 5, 26) * (0.85 + 0.3 * whim);
    const turn = (Math.round((TURNS * Math.atan2(dy, dx)) / (2 * Math.PI)) + TURNS) % TURNS;
    const picture = this.#stamp(reach, shade * TURNS + turn, (brush) => {
      const { leaves, blossom } = this.palette;
      const heading = (2 * Math.PI * turn) / TURNS;
      if (shade === this.blossom) flower(brush, heading, blossom);
      else sprig(brush, heading, [leaves[shade], leaves[Math.max(shade - 1, 0)]] as string[]);
    });
    this.#press(pen, camera, picture, segment, grown);
  }

  glow(pen: Pen, camera: Camera, segment: Segment, grown: number): void {
    const level = Math.round(GLOWS * segment.charge ** 2);
    const reach = clamp(1.4 * segment.length * camera.scale, 5, 18) * (0.4 + (0.6 * level) / GLOWS);
    const picture = this.#stamp(reach, -1 - level, (brush) =>
      ember(brush, this.palette.glow, 0.3 + (0.7 * level) / GLOWS),
    );
    this.#press(pen, camera, picture, segment, grown);
  }

  /** Where the segment has grown to. A stamp that falls on whole pixels is a plain, quick copy. */
  #press(pen: Pen, camera: Camera, picture: ImageBitmap, segment: Segment, grown: number): void {
    const { x, y, dx, dy, length } = segment;
    const [short, ratio] = [length * (1 - grown), this.pixelRatio];
    const place = (at: number) => Math.round(at * ratio - picture.width / 2) / ratio;
    const [left, top] = [camera.screenX(x - dx * short), camera.screenY(y - dy * short)];
    pen.drawImage(picture, place(left), place(top), picture.width / ratio, picture.width / ratio);
  }

  /** Each `kind` of picture, from -100 to 100, is drawn once at each of a few sizes. */
  #stamp(reach: number, kind: number, draw: (brush: Brush) => void): ImageBitmap {
    const pixels = 4 * Math.round((reach * this.pixelRatio) / 2);
    const key = 256 * pixels + kind;
    const picture = this.#stamps.get(key) ?? stamp(pixels, draw);
    this.#stamps.set(key, picture);
    return picture;
  }
}
