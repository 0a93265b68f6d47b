/** The reader's tree: its settings, its calls to Python, and the frame that they last gave. */
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLink } from "../../kit/link";
import { useQueue } from "../../kit/queue";
import { runtime } from "../../runtime/client";
import { useOnScreen } from "../kit/motion";
import { usePlayback } from "../kit/playback";
import { useDark } from "../kit/theme";
import { clamp, HOME } from "./camera";
import type { Change, Frame, Opening, Point } from "./frames";
import { listen } from "./gestures";
import { DUSK, MORNING } from "./palette";
import { Scene, STEP_MS } from "./scene";
import type { Segment } from "./segments";
import { fieldsOf, firstStop, isSight, NONE, type Settings } from "./settings";

/** A drag of the sun or the view reaches Python once it has rested this long. */
const REST_MS = 200;

export function useTending(opening: Opening, stage: RefObject<HTMLElement | null>, stops: number) {
  const fields = useMemo(() => fieldsOf(opening, stops), []);
  const link = useLink(fields, { marked: true });
  const python = useQueue();
  const dark = useDark();
  const [frame, setFrame] = useState(opening.frame);
  const [sun, setSun] = useState(opening.frame.sun);
  const [zoom, setZoom] = useState(1);
  const [shearing, setShearing] = useState(false);
  // Jobs run later than the events that queue them, so they read what is current from here.
  const now = useRef({
    scene: undefined as unknown as Scene,
    settings: { ...link.settings, stop: firstStop(link.settings, fields, stops) },
    frame,
    /** What the reader has set, and the tree has not yet been grown with. */
    due: undefined as Partial<Settings> | undefined,
    shearing,
    timers: { sun: 0, view: 0 },
    changes: 0,
    touched: link.linked,
    planted: false,
  }).current;
  now.shearing = shearing;

  /** An address copied from a tree that has only grown by itself should open at the start. */
  function set(changes: Partial<Settings>, unasked = false): void {
    now.settings = { ...now.settings, ...changes };
    now.touched ||= !unasked;
    if (now.touched) link.set(now.settings, unasked);
  }

  const selected = () => (now.settings.tip === NONE ? null : now.settings.tip);

  async function call(name: string, args: object = {}): Promise<void> {
    const planting = name === "plant";
    // Stop ends the worker, and the tree that it kept.
    now.planted &&= runtime.ready;
    if (!planting && !now.planted) await plant();
    const asked = selected();
    const sight = planting ? {} : { view: now.scene.destination.view, selected: asked };
    const next = await runtime.call<Frame>(`cookbook.labs.tree.page:${name}`, {
      ...args,
      ...sight,
    });
    now.frame = next;
    now.planted = true;
    now.scene.show(next);
    setFrame(next);
    if (next.fresh && !now.timers.sun) showSun(next.sun);
    const tip = planting || asked !== selected() ? now.settings.tip : (next.tip?.row ?? NONE);
    set({ step: next.step, care: next.care, tip, ...now.due }, true);
  }

  /** Twigs that were grown by zooming belong to the old settings, and do not outlast them. */
  function plant(): Promise<void> {
    const { view, tip, stop, care, ...settings } = now.settings;
    const { due } = now;
    const resting = due && due.step === undefined && !now.frame.growing;
    now.due = undefined;
    return call("plant", {
      ...settings,
      care: due ? care.filter((change) => !isSight(change)) : care,
      step: resting ? null : settings.step,
    });
  }

  const look = () => python.run("look", () => call("look"));

  function replant(): void {
    python.run("plant", async () => {
      await plant();
      if (now.scene.destination.zoom > 1 || selected() !== null) look();
    });
  }

  /** Grow the tree again with these settings: as far as it had got, unless they name a step. */
  function turn(changes: Partial<Settings>): void {
    now.due = { ...now.due, ...changes };
    set({ ...changes, tip: NONE });
    replant();
  }

  function tend(kind: string, change: Change): void {
    set({});
    python.run(kind, async () => {
      if (now.settings.care.length < opening.maxCare) await call("tend", { change });
      else showSun(now.frame.sun);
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
      set({ tip: row ?? NONE });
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
      tend(`water ${now.changes++}`, spot);
    },
    cut({ x, y }: Segment) {
      setShearing(false);
      tend(`cut ${now.changes++}`, ["cut", +x.toFixed(5), +y.toFixed(5)]);
    },
    shearing: () => now.shearing,
    sow(seed: number) {
      turn({ seed, step: 0, care: [], sun: now.scene.sun });
      playback.autoplay();
    },
  };

  async function advance(): Promise<boolean> {
    await python.run("advance", () => call("advance"));
    return now.frame.growing > 0 && !python.problem && !python.stopped;
  }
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
    const { view, care } = link.settings;
    // A link that has a close view, but nothing grown in one, grows its detail on arrival.
    const bare = (view[2] as number) > HOME.zoom && !care.some(isSight);
    if (link.linked || loading) replant();
    if (link.linked ? bare : loading) playback.autoplay();
  }, []);

  return {
    ...actions,
    link,
    python,
    playback: {
      ...playback,
      setPlaying(play: boolean) {
        set({});
        playback.setPlaying(play);
      },
      step() {
        set({});
        playback.step();
      },
    },
    /** The picture is still the one that the page came with, and not the link's or the dials'. */
    behind: (link.linked || !!now.due || python.doing === "plant") && frame === opening.frame,
    shearing,
    setShearing,
    set,
    href() {
      set({});
      return link.href();
    },
    frame,
    sun,
    zoom,
    stop: now.settings.stop,
    turn,
    scene: () => now.scene,
  };
}

export type Tending = ReturnType<typeof useTending>;
