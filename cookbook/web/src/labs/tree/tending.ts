/** The reader's tree: its settings, its calls to Python, and the frame that they last gave. */
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { decimal, defaults, listOf, whole } from "../../kit/fields";
import { useLink } from "../../kit/link";
import { useQueue } from "../../kit/queue";
import { runtime } from "../../runtime/client";
import { useOnScreen } from "../kit/motion";
import { usePlayback } from "../kit/playback";
import { useDark } from "../kit/theme";
import { clamp, HOME, MIN_ZOOM, ROAM } from "./camera";
import type { DialName, Frame, Opening, Point } from "./frames";
import { listen } from "./gestures";
import { DUSK, MORNING } from "./palette";
import { Scene, STEP_MS } from "./scene";

/** A drag of the sun or the view reaches Python once it has rested this long. */
const REST_MS = 200;
const LAST_STEP = 1e9;

const within = (value: number | undefined, [low, high]: Point) =>
  value !== undefined && value >= low && value <= high;

function fieldsOf({ settings, limits, maxCare, maxZoom }: Opening) {
  const dial = (name: DialName | "sun") => decimal(settings[name], ...limits[name]);
  const number = decimal(0, -LAST_STEP, LAST_STEP);
  const isChange = ([step, a, b, ...more]: number[]) =>
    within(step, [0, LAST_STEP]) &&
    !more.length &&
    (b === undefined
      ? within(a, limits.sun)
      : within(a, limits.soil[0]) && within(b, limits.soil[1]));
  const isView = ([x, y, zoom]: number[]) =>
    within(x, [-ROAM, ROAM]) && within(y, [-ROAM, ROAM]) && within(zoom, [MIN_ZOOM, maxZoom]);
  return {
    precision: dial("precision"),
    preference: dial("preference"),
    curiosity: dial("curiosity"),
    sun: dial("sun"),
    seed: whole(settings.seed, 0, 999_999),
    step: whole(settings.step, 0, LAST_STEP),
    care: listOf([], listOf([], number, isChange), (all) => all.length <= maxCare, "*"),
    view: listOf([HOME.x, HOME.y, HOME.zoom], number, isView),
  };
}

export function useTending(opening: Opening, stage: RefObject<HTMLElement | null>) {
  const fields = useMemo(() => fieldsOf(opening), []);
  const link = useLink(fields);
  const python = useQueue();
  const dark = useDark();
  const [frame, setFrame] = useState(opening.frame);
  const [sun, setSun] = useState(opening.frame.sun);
  const [zoom, setZoom] = useState(1);
  // Jobs run later than the events that queue them, so they read what is current from here.
  const now = useRef({
    scene: undefined as unknown as Scene,
    settings: link.settings,
    frame,
    selected: null as number | null,
    timers: { sun: 0, view: 0 },
    pours: 0,
    touched: link.linked,
    planted: false,
  }).current;

  function set(changes: Partial<typeof link.settings>): void {
    now.settings = { ...now.settings, ...changes };
    now.touched = true;
    link.set(changes);
  }

  async function call(name: string, args: object): Promise<void> {
    if (name !== "plant" && !now.planted) await plant(now.settings.step);
    const asked = now.selected;
    const next = await runtime.call<Frame>(`cookbook.labs.tree.page:${name}`, args);
    if (asked === now.selected) now.selected = next.tip?.row ?? null;
    now.frame = next;
    now.planted = true;
    now.scene.show(next);
    setFrame(next);
    if (next.fresh && !now.timers.sun) showSun(next.sun);
    now.settings = { ...now.settings, step: next.step };
  }

  function plant(step: number | null): Promise<void> {
    const { view, ...settings } = now.settings;
    return call("plant", { ...settings, step });
  }

  const sight = () => ({ view: now.scene.destination.view, selected: now.selected });
  const look = () => python.run("look", () => call("look", sight()));

  /** Grow the tree again with these settings: as far as it had got, unless they name a step. */
  function replant(changes: Partial<typeof link.settings>): void {
    const resting = changes.step === undefined && !now.frame.growing;
    set(changes);
    const step = resting ? null : now.settings.step;
    python.run("plant", async () => {
      await plant(step);
      if (now.scene.destination.zoom > 1) look();
    });
  }

  function tend(kind: string, change: number[]): void {
    python.run(kind, async () => {
      const care = [...now.settings.care, [now.frame.step, ...change]];
      // Only so many changes are replayed. A forgotten sun becomes the one that the seed saw.
      const forgotten = care.length > opening.maxCare ? care.shift() : undefined;
      await call("tend", { change });
      set({ care, ...(forgotten?.length === 2 && { sun: forgotten[1] }) });
    });
    playback.autoplay();
  }

  function showSun(degrees: number): void {
    now.scene.sun = degrees;
    setSun(degrees);
  }

  function later(timer: "sun" | "view", act: () => void): void {
    clearTimeout(now.timers[timer]);
    now.timers[timer] = setTimeout(() => {
      now.timers[timer] = 0;
      act();
    }, REST_MS);
  }

  const actions = {
    select(row: number | null) {
      now.selected = row;
      look();
    },
    moveSun(degrees: number) {
      const angle = Math.round(clamp(degrees, ...opening.limits.sun));
      showSun(angle);
      later("sun", () => tend("sun", [angle]));
    },
    water(place: Point) {
      const spot = opening.limits.soil.map(
        (range, i) => +clamp(place[i] ?? 0, ...range).toFixed(2),
      );
      now.scene.splash(spot as Point);
      tend(`water ${now.pours++}`, spot);
    },
    sow(seed: number) {
      replant({ seed, step: 0, care: [], sun: now.scene.sun });
      playback.autoplay();
    },
  };

  const advance = () => {
    const worthAsking = now.frame.growing || now.timers.view;
    return worthAsking && !python.error && python.run("advance", () => call("advance", sight()));
  };
  const playback = usePlayback(advance, STEP_MS, useOnScreen(stage));

  useLayoutEffect(() => {
    const scene = new Scene(stage.current as HTMLElement, opening);
    now.scene = scene;
    scene.moveTo(scene.camera.at(...(link.settings.view as [number, number, number])));
    setZoom(scene.camera.zoom);
    scene.onMove = () =>
      later("view", () => {
        const { x, y, zoom } = scene.destination;
        set({ view: [x, y, zoom].map((value) => +value.toFixed(4)) });
        setZoom(zoom);
        look();
        playback.autoplay();
      });
    listen(scene, actions);
    return () => {
      scene.close();
      Object.values(now.timers).forEach(clearTimeout);
    };
  }, []);
  useLayoutEffect(() => {
    now.scene.palette = dark ? DUSK : MORNING;
  }, [dark]);
  useEffect(() => {
    // With the opening picture on show, a reader who is saving data need not download Python yet.
    const loading = python.status.state !== "idle";
    if (link.linked || loading) python.run("plant", () => plant(link.settings.step));
    if (link.linked ? link.settings.view[2] !== HOME.zoom : loading) playback.autoplay();
  }, []);

  // An address copied from a tree that has only grown by itself should open at the start.
  useEffect(() => {
    if (now.planted && (now.touched || !playback.playing)) link.set({ step: frame.step });
  }, [frame.step, playback.playing, now.touched]);

  /** Whether the link set anything but the step, which moves by itself. */
  const [arranged] = useState(
    () =>
      JSON.stringify({ ...link.settings, step: 0 }) !==
      JSON.stringify({ ...defaults(fields), step: 0 }),
  );
  return {
    ...actions,
    link,
    python,
    playback,
    frame,
    sun,
    zoom,
    arranged,
    replant,
    scene: () => now.scene,
  };
}

export type Tending = ReturnType<typeof useTending>;
