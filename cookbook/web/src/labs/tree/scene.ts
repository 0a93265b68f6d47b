/**
 * The picture, in four canvases: sky, ground, the settled tree, and what moves. Each is painted only
 * when it has changed, and while the camera moves the last two are slid, not repainted.
 */
import { reducedMotion } from "../kit/motion";
import { Camera, clamp } from "./camera";
import { Foliage } from "./foliage";
import type { Frame, Opening, Point } from "./frames";
import { MORNING, type Palette } from "./palette";
import { moistureImage, paintGround, paintSky, paintTurf, seesGround } from "./scenery";
import { type Segment, Segments } from "./segments";
import { Timber } from "./timber";

export const STEP_MS = 170;
const GLIDE_MS = 450;
const REPAINT_MS = 200;
const SPLASH_MS = 900;
/** With more tips than this, new growth appears at once: easing it out would cost frames. */
const MOST_EASED = 300;
const EVERYTHING = { sky: true, ground: true, tree: true, live: true };

type Pen = CanvasRenderingContext2D;

export class Scene {
  readonly tree: Segments;
  camera = new Camera(1, 1);
  /** Called whenever the camera has moved. */
  onMove = () => {};
  #pens: { sky: Pen; ground: Pen; tree: Pen; live: Pen };
  #stale = { ...EVERYTHING };
  #moisture?: OffscreenCanvas;
  #foliage = new Foliage(MORNING, 1);
  #frame: Frame;
  #sun: number;
  #selected?: number;
  #painted = { camera: this.camera, at: 0 };
  #live = { shoots: [] as Segment[], glowing: [] as Segment[] };
  #grewAt = -Infinity;
  #glide?: { from: Camera; to: Camera; at: number };
  #splash?: { place: Point; at: number };
  #request = 0;
  #observer = new ResizeObserver(() => this.#resize());

  constructor(
    readonly stage: HTMLElement,
    readonly opening: Opening,
  ) {
    const [sky, ground, tree, live] = [...stage.querySelectorAll("canvas")].map(
      (canvas) => canvas.getContext("2d") as Pen,
    ) as [Pen, Pen, Pen, Pen];
    this.#pens = { sky, ground, tree, live };
    this.tree = new Segments(opening);
    this.tree.apply(opening.frame);
    this.#frame = opening.frame;
    this.#sun = opening.frame.sun;
    this.#resize();
    this.#observer.observe(stage);
  }

  close(): void {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#request);
  }

  show(frame: Frame): void {
    const eased = !frame.fresh && this.#live.glowing.length < MOST_EASED && !reducedMotion();
    const grew = eased && frame.step > this.tree.step;
    if (frame.soil.moisture !== this.#frame.soil.moisture) {
      this.#moisture = undefined;
      this.#stale.ground = true;
    }
    this.#stale.live = true;
    this.#frame = frame;
    this.#selected = frame.tip?.row;
    if (this.tree.apply(frame)) {
      this.#stale.tree = true;
      this.#grewAt = grew ? performance.now() : -Infinity;
    }
    this.#wake();
  }

  get sun(): number {
    return this.#sun;
  }

  set sun(degrees: number) {
    this.#sun = degrees;
    this.#stale.sky = true;
    this.#wake();
  }

  set palette(palette: Palette) {
    this.#foliage = new Foliage(palette, this.#foliage.pixelRatio);
    this.#moisture = undefined;
    this.#stale = { ...EVERYTHING };
    this.#wake();
  }

  /** Where the camera is, or is on its way to. */
  get destination(): Camera {
    return this.#glide?.to ?? this.camera;
  }

  moveTo(camera: Camera, glide = false): void {
    this.#glide = undefined;
    if (glide && !reducedMotion()) {
      this.#glide = { from: this.camera, to: camera, at: performance.now() };
    } else this.#place(camera);
    this.#wake();
  }

  splash(place: Point): void {
    if (!reducedMotion()) this.#splash = { place, at: performance.now() };
    this.#stale.live = true;
    this.#wake();
  }

  #place(camera: Camera): void {
    this.#stale.ground ||= seesGround(this.camera) || seesGround(camera);
    this.camera = camera;
    this.onMove();
  }

  #resize(): void {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const { x, y, zoom } = this.destination;
    if (!(width && height) || (width === this.camera.width && height === this.camera.height))
      return;
    const ratio = clamp(devicePixelRatio, 1, 2);
    for (const pen of Object.values(this.#pens)) {
      pen.canvas.width = Math.round(width * ratio);
      pen.canvas.height = Math.round(height * ratio);
      pen.scale(ratio, ratio);
    }
    this.#foliage = new Foliage(this.#foliage.palette, ratio);
    this.#stale = { ...EVERYTHING };
    this.moveTo(new Camera(width, height, x, y, zoom));
  }

  #wake(): void {
    this.#request ||= requestAnimationFrame(() => this.#draw(performance.now()));
  }

  #draw(now: number): void {
    this.#request = 0;
    this.#fly(now);
    const { camera } = this;
    const { palette } = this.#foliage;
    if (this.#stale.sky) paintSky(this.#pens.sky, camera, palette, this.#sun);
    if (this.#stale.ground) {
      const { soil } = this.#frame;
      this.#moisture ??= moistureImage(soil, palette);
      paintGround(this.#clear("ground"), camera, palette, this.#moisture, soil.cell);
    }
    const overdue = camera !== this.#painted.camera && now - this.#painted.at > REPAINT_MS;
    const grown = clamp((now - this.#grewAt) / STEP_MS, 0, 1);
    if (this.#stale.tree || overdue) this.#paintTree(now);
    if (this.#stale.tree || overdue || this.#stale.live) this.#paintLive(now, grown);
    this.#stale = { sky: false, ground: false, tree: false, live: grown < 1 || !!this.#splash };
    this.#slideTree();
    if (this.#stale.live || this.#glide || camera !== this.#painted.camera) this.#wake();
  }

  #fly(now: number): void {
    if (!this.#glide) return;
    const { from, to, at } = this.#glide;
    const time = Math.min((now - at) / GLIDE_MS, 1);
    const eased = time * time * (3 - 2 * time);
    // Blending the width of the view along with its centre keeps one point still.
    const mix = (start: number, end: number) => start + (end - start) * eased;
    const between = to.at(
      mix(from.x, to.x),
      mix(from.y, to.y),
      1 / mix(1 / from.zoom, 1 / to.zoom),
    );
    if (time === 1) this.#glide = undefined;
    this.#place(time === 1 ? to : between);
  }

  #clear(layer: "ground" | "tree" | "live"): Pen {
    this.#pens[layer].clearRect(0, 0, this.camera.width + 1, this.camera.height + 1);
    return this.#pens[layer];
  }

  /** Leaves hang where growth stops at this zoom; blossom marks detail that the reader grew. */
  #shade(segment: Segment, finest: number): number | undefined {
    const { parent, children, vigour, whim, y } = segment;
    if (y < 0 || (parent && parent.vigour < finest) || (children && vigour >= finest)) return;
    const detail = parent && parent.vigour < this.opening.finest;
    const inFlower = (children && whim < 0.45) || (detail && whim < 0.09);
    return inFlower ? this.#foliage.blossom : this.#foliage.shade(segment, detail ? 1 : 0);
  }

  #paintTree(now: number): void {
    const { camera, tree } = this;
    const [pen, finest] = [this.#clear("tree"), tree.finest(camera.zoom)];
    const settled: Segment[] = [];
    const leaves = Array.from({ length: this.#foliage.blossom + 1 }, (): Segment[] => []);
    this.#live = { shoots: [], glowing: [] };
    for (const segment of tree.rows.values()) {
      if (!camera.sees(segment, 24 + 2 * segment.length * camera.scale)) continue;
      if (!segment.children && segment.vigour >= finest) this.#live.glowing.push(segment);
      if (segment.born === tree.step && this.#grewAt > 0) this.#live.shoots.push(segment);
      else {
        settled.push(segment);
        leaves[this.#shade(segment, finest) ?? -1]?.push(segment);
      }
    }
    for (const [shade, alike] of leaves.entries()) {
      if (shade === 3) new Timber(pen, camera, tree, this.#foliage.palette).paint(settled);
      for (const segment of alike) this.#foliage.leaf(pen, camera, segment, shade);
    }
    paintTurf(pen, camera, this.#foliage.palette);
    this.#painted = { camera, at: now };
  }

  #slideTree(): void {
    const [then, now] = [this.#painted.camera, this.camera];
    const [x, y] = then.world([0, 0]);
    const moved = `translate(${now.screenX(x)}px, ${now.screenY(y)}px) scale(${now.scale / then.scale})`;
    for (const { canvas } of [this.#pens.tree, this.#pens.live]) {
      canvas.style.transform = then === now ? "" : moved;
    }
  }

  #paintLive(now: number, grown: number): void {
    const [{ camera }, { tree }] = [this.#painted, this];
    const [pen, foliage, { shoots, glowing }] = [this.#clear("live"), this.#foliage, this.#live];
    new Timber(pen, camera, tree, foliage.palette).paint(shoots, grown);
    for (const shoot of shoots) {
      const shade = this.#shade(shoot, tree.finest(camera.zoom));
      if (shade !== undefined) foliage.leaf(pen, camera, shoot, shade, grown);
    }
    for (const tip of this.#frame.stalled ? [] : glowing)
      foliage.glow(pen, camera, tip, tip.born === tree.step ? grown : 1);
    const selected = tree.rows.get(this.#selected ?? -1);
    if (selected) {
      this.#ring([selected.x, selected.y], 12, "#ffffff", 5);
      this.#ring([selected.x, selected.y], 12, "#1d62c9", 2.5);
    }
    if (this.#splash) {
      const spread = (now - this.#splash.at) / SPLASH_MS;
      const colour = `rgb(170 220 255 / ${1 - spread})`;
      for (const size of [40, 80]) this.#ring(this.#splash.place, size * spread, colour, 2);
      if (spread >= 1) this.#splash = undefined;
    }
  }

  #ring([x, y]: Point, radius: number, colour: string, weight: number): void {
    const [pen, { camera }] = [this.#pens.live, this.#painted];
    pen.strokeStyle = colour;
    pen.lineWidth = weight;
    pen.beginPath();
    pen.arc(camera.screenX(x), camera.screenY(y), radius, 0, 2 * Math.PI);
    pen.stroke();
  }
}
