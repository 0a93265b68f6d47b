/** The sky, the sun and the soil. */
import { type Camera, clamp } from "./camera";
import { bytes, type Frame, type Point } from "./frames";
import type { Palette } from "./palette";

type Pen = CanvasRenderingContext2D;

/** A fixed scatter from 0 to 1, so that stars and stones stay put. */
const scatter = (i: number) => Math.abs(Math.sin(i * 127.1) * 43758.5453) % 1;

/** The sun is far off, so it keeps to its arc on the screen wherever the camera goes. */
const arc = ({ width, height }: Camera) => ({
  x: width / 2,
  y: 0.66 * height,
  across: 0.44 * width,
  up: 0.59 * height,
});

export function sunPosition(camera: Camera, degrees: number): Point {
  const [{ x, y, across, up }, angle] = [arc(camera), (degrees * Math.PI) / 180];
  return [x + across * Math.sin(angle), y - up * Math.cos(angle)];
}

export function sunAngle(camera: Camera, [left, top]: Point): number {
  const { x, y, across, up } = arc(camera);
  return (Math.atan2((left - x) / across, (y - top) / up) * 180) / Math.PI;
}

function gradient(pen: Pen, top: number, bottom: number, colours: string[]): CanvasGradient {
  const fill = pen.createLinearGradient(0, top, 0, bottom);
  for (const [i, colour] of colours.entries()) fill.addColorStop(i / (colours.length - 1), colour);
  return fill;
}

function disc(pen: Pen, x: number, y: number, radius: number, squash = 1): void {
  pen.beginPath();
  pen.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
  pen.fill();
}

export function paintSky(pen: Pen, camera: Camera, palette: Palette, sun: number): void {
  const { width, height } = camera;
  pen.fillStyle = gradient(pen, 0, 0.68 * height, palette.sky);
  pen.fillRect(0, 0, width, height);
  for (let i = 0; palette.stars && i < 90; i++) {
    const low = scatter(i + 0.3);
    pen.fillStyle = `rgb(255 255 255 / ${0.8 * (1 - low)})`;
    disc(pen, scatter(i) * width, 0.55 * low * height, 0.4 + 0.7 * scatter(i + 0.7) ** 3);
  }
  const [x, y] = sunPosition(camera, sun);
  const halo = pen.createRadialGradient(x, y, 0, x, y, 0.55 * height);
  for (let i = 0; i <= 10; i++) {
    halo.addColorStop(i / 10, `rgb(${palette.halo} / ${(1 - i / 10) ** 3.5})`);
  }
  pen.fillStyle = halo;
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = palette.sun;
  disc(pen, x, y, clamp(height / 28, 13, 22));
}

/** One pixel for each square of soil, bluer where it is wetter. */
export function moistureImage({ columns, moisture }: Frame["soil"], palette: Palette) {
  const levels = bytes(moisture);
  const image = new ImageData(columns, levels.length / columns);
  for (const [i, level] of levels.entries()) {
    image.data.set([...palette.water, 215 * (level / 255) ** 1.5], 4 * i);
  }
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function paintHills(pen: Pen, camera: Camera, palette: Palette, horizon: number): void {
  const { width, scale, zoom } = camera;
  for (const [range, colour] of palette.hills.entries()) {
    const size = (scale / zoom) * zoom ** 0.2;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(0, horizon + 1);
    for (let left = 0; left < width + 8; left += 8) {
      const x = (left - width / 2) / size + 0.3 * (range + 1) * camera.x + 4.4 * range;
      const swell = 1 + 0.45 * Math.sin(2.9 * x + 4) + 0.2 * Math.sin(6.7 * x + 1);
      pen.lineTo(left, horizon - size * swell * (0.085 - 0.045 * range));
    }
    pen.lineTo(width + 8, horizon + 1);
    pen.fill();
  }
}

/** The hills rise a little way above the horizon. */
export const seesGround = (camera: Camera) => camera.screenY(0) < 1.3 * camera.height;

export function paintGround(
  pen: Pen,
  camera: Camera,
  palette: Palette,
  moisture: OffscreenCanvas,
  cell: number,
): void {
  const { width, height, scale } = camera;
  const horizon = camera.screenY(0);
  if (!seesGround(camera)) return;
  if (horizon > 0) paintHills(pen, camera, palette, horizon);
  const top = clamp(horizon, 0, height);
  pen.fillStyle = gradient(pen, horizon, camera.screenY(-0.6), palette.soil);
  pen.fillRect(0, top, width, height - top);
  const [across, down] = [moisture.width * cell * scale, moisture.height * cell * scale];
  pen.drawImage(moisture, camera.screenX(0) - across / 2, horizon, across, down);
  pen.fillStyle = palette.stones;
  for (let i = 0; i < 260; i++) {
    const stone = { x: 4 * scatter(i) - 2, y: -0.03 - 0.8 * scatter(i + 0.5) };
    const radius = scale * (0.003 + 0.011 * scatter(i + 0.2) ** 4);
    if (camera.sees(stone, radius)) {
      disc(pen, camera.screenX(stone.x), camera.screenY(stone.y), radius, 0.65);
    }
  }
}

/** Drawn over the foot of the trunk. */
export function paintTurf(pen: Pen, camera: Camera, palette: Palette): void {
  const { width, height, scale } = camera;
  const [horizon, blade] = [camera.screenY(0), 0.009];
  if (horizon < -0.01 * scale || horizon > height + 0.03 * scale) return;
  pen.fillStyle = palette.turf;
  pen.beginPath();
  pen.moveTo(0, horizon + 0.007 * scale);
  const first = Math.floor(camera.world([0, 0])[0] / blade) - 1;
  for (let i = first; camera.screenX((i - 1) * blade) < width; i++) {
    const tall = 0.006 + 0.016 * scatter(i) ** 3;
    pen.lineTo(camera.screenX(i * blade), horizon - 0.002 * scale);
    pen.lineTo(camera.screenX((i + 1.4 * scatter(i + 0.5) - 0.2) * blade), horizon - tall * scale);
  }
  pen.lineTo(width, horizon + 0.007 * scale);
  pen.fill();
}
