/** Mouse, touch and keyboard on the picture. */
import { clamp, MIN_ZOOM } from "./camera";
import type { Point } from "./frames";
import type { Scene } from "./scene";
import { sunAngle, sunPosition } from "./scenery";
import type { Segment } from "./segments";

export interface Actions {
  select(row: number | null): void;
  moveSun(degrees: number): void;
  water(place: Point): void;
  cut(limb: Segment): void;
  /** Whether the next tap cuts. */
  shearing(): boolean;
}

const SLOP = 6;
const FINGER = 12;
const PAN = 60;
const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function nearest(scene: Scene, among: Segment[], place: Point, within = Infinity) {
  const { camera } = scene;
  let found: Segment | undefined;
  for (const segment of among) {
    const away = distance(place, [camera.screenX(segment.x), camera.screenY(segment.y)]);
    if (away < within) [found, within] = [segment, away];
  }
  return found;
}

const nearestTip = (scene: Scene, place: Point, within?: number) =>
  nearest(scene, scene.tree.tips(), place, within);

/** A finger covers many twigs, and is taken to mean the stoutest limb under it. */
function cutAt(scene: Scene, actions: Actions, place: Point, within?: number): void {
  const { camera, tree } = scene;
  const limbs = [...tree.rows.values()].filter(({ children }) => children);
  const under = limbs.filter(
    ({ x, y }) => distance(place, [camera.screenX(x), camera.screenY(y)]) < FINGER,
  );
  const limb = under.sort((a, b) => b.girth - a.girth)[0] ?? nearest(scene, limbs, place, within);
  if (limb) actions.cut(limb);
}

const centre = ({ camera }: Scene): Point => [camera.width / 2, camera.height / 2];

export function zoomBy(scene: Scene, factor: number, anchor = centre(scene), glide = true): void {
  const camera = glide ? scene.destination : scene.camera;
  const zoom = clamp(camera.zoom * factor, MIN_ZOOM, scene.opening.maxZoom);
  scene.moveTo(camera.zoomed(zoom, anchor), glide);
}

/** Close in on the twig nearest the middle, so that zooming never ends in empty sky. */
export function zoomIn(scene: Scene, factor: number): void {
  const { zoom } = scene.destination;
  const [left, top] = centre(scene);
  const tip = nearestTip(scene, [left, zoom <= 1 ? 0.2 * top : top]);
  const closer = Math.min(zoom * factor, scene.opening.maxZoom);
  if (tip) scene.moveTo(scene.camera.at(tip.x, tip.y, closer), true);
}

export function goHome(scene: Scene): void {
  scene.moveTo(scene.camera.holding(scene.tree.rows.values()), true);
}

function listenToKeys(scene: Scene, actions: Actions): void {
  // From where the camera is heading, so that a quick arrow does not cut a zoom short.
  const pan = (right: number, down: number) => () =>
    scene.moveTo(scene.destination.panned(right, down));
  const keys: Record<string, () => void> = {
    ArrowLeft: pan(PAN, 0),
    ArrowRight: pan(-PAN, 0),
    ArrowUp: pan(0, PAN),
    ArrowDown: pan(0, -PAN),
    "+": () => zoomIn(scene, 2),
    "=": () => zoomIn(scene, 2),
    "-": () => zoomBy(scene, 0.5),
    "0": () => goHome(scene),
    Enter: () => actions.select(nearestTip(scene, centre(scene))?.row ?? null),
    Escape: () => actions.select(null),
    w: () => actions.water(scene.camera.world(centre(scene))),
    x: () => cutAt(scene, actions, centre(scene)),
  };
  scene.stage.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]?.();
  };
}

export function listen(scene: Scene, actions: Actions): void {
  const { stage } = scene;
  const pointers = new Map<number, Point>();
  let press = { place: [0, 0] as Point, onSun: false, moved: false };
  const placeOf = (event: MouseEvent): Point => {
    const { left, top } = stage.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const onSun = (place: Point) =>
    distance(place, sunPosition(scene.camera, scene.sun)) < 30 && scene.camera.world(place)[1] > 0;

  stage.onpointerdown = (event) => {
    if (event.button) return;
    const place = placeOf(event);
    pointers.set(event.pointerId, place);
    press = { place, onSun: pointers.size === 1 && onSun(place), moved: pointers.size > 1 };
    stage.setPointerCapture(event.pointerId);
  };
  stage.onpointermove = (event) => {
    const [place, last] = [placeOf(event), pointers.get(event.pointerId)];
    if (!last) return void stage.toggleAttribute("data-on-sun", onSun(place));
    press.moved ||= distance(place, press.place) > SLOP;
    if (!press.moved) return;
    pointers.set(event.pointerId, place);
    if (press.onSun) return actions.moveSun(sunAngle(scene.camera, place));
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
    const share = 1 / pointers.size;
    scene.moveTo(scene.camera.panned(share * (place[0] - last[0]), share * (place[1] - last[1])));
    if (!other) return;
    const between: Point = [(place[0] + other[0]) / 2, (place[1] + other[1]) / 2];
    zoomBy(scene, distance(place, other) / Math.max(distance(last, other), 1), between, false);
  };
  stage.onpointercancel = (event) => pointers.delete(event.pointerId);
  stage.onpointerup = (event) => {
    if (!pointers.delete(event.pointerId) || press.moved || press.onSun) return;
    if (actions.shearing()) return cutAt(scene, actions, press.place, 40);
    const place = scene.camera.world(press.place);
    const tip = nearestTip(scene, press.place, place[1] < 0 ? 10 : 30);
    if (!tip && place[1] < 0) actions.water(place);
    else actions.select(tip?.row ?? null);
  };
  // The wheel scrolls the page until the reader has chosen the picture. A trackpad's pinch is Ctrl.
  stage.onwheel = (event) => {
    if (!event.ctrlKey && document.activeElement !== stage) return;
    event.preventDefault();
    const turned = clamp(event.deltaY * (event.ctrlKey ? 3 : 1), -120, 120);
    zoomBy(scene, Math.exp(-turned / 400), placeOf(event), false);
  };
  listenToKeys(scene, actions);
}
