/** Keeps the picture in step with the settings. */
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { defaults, queryOf } from "../../kit/fields";
import { useLink } from "../../kit/link";
import { useQueue } from "../../kit/queue";
import { PythonError, runtime } from "../../runtime/client";
import { useOnScreen } from "../kit/motion";
import { usePlayback } from "../kit/playback";
import { type Dials, type Frame, type Opening, PAGE } from "./answers";
import { dialsAt, fieldsOf, OWN, restarted, type Settings, settingOf, turned } from "./settings";

const STEP_MS = 340;

export function useRunning(opening: Opening, stage: RefObject<Element | null>) {
  const fields = useMemo(() => fieldsOf(opening), []);
  const link = useLink(fields, { marked: true });
  const python = useQueue();
  const { step, hot, cold } = opening.breakthrough;
  const usual = defaults(fields);
  const drifting = { ...usual, temperature: hot, step, stop: 0 };
  const [settings, setSettings] = useState(link.linked ? link.settings : drifting);
  const [frame, setFrame] = useState(opening.frame);
  const [problem, setProblem] = useState("");
  const request = (of: Settings) => ({
    setting: settingOf(of, opening),
    dials: dialsAt(of, Infinity),
    earlier: of.earlier,
    step: of.step,
  });
  const keyOf = (of: Settings) => JSON.stringify(request(of));
  const now = useRef({ settings, asked: keyOf(drifting), shown: keyOf(drifting), touched: false });
  const current = () => now.current.shown === keyOf(now.current.settings);
  const over = () => current() && (!frame.plan || !!problem);

  /** An address copied from a guide that has only played by itself should open at its start. */
  function set(changes: Partial<Settings>, byReader = true): void {
    const next = { ...now.current.settings, ...changes };
    now.current.settings = next;
    now.current.touched ||= byReader || link.linked;
    setSettings(next);
    if (now.current.touched) link.set(next, !byReader);
  }

  useLayoutEffect(() => {
    const key = keyOf(settings);
    if (key === now.current.asked) return;
    now.current.asked = key;
    python.run("walk", async () => {
      try {
        const answer = await runtime.call<Frame>(`${PAGE}:walk`, request(settings));
        setFrame(answer);
        setProblem("");
      } catch (error) {
        if (!(error instanceof PythonError && error.kind === "ValueError")) throw error;
        setProblem(error.message);
      }
      now.current.shown = key;
    });
  }, [settings]);

  const nextStep = () => Math.min(now.current.settings.step + 1, opening.limits.steps);
  function advance(): boolean {
    if (over()) return false;
    if (current()) set({ step: nextStep() }, false);
    return true;
  }
  const playback = usePlayback(advance, STEP_MS, useOnScreen(stage));

  function watch(changes: Partial<Settings>): void {
    set(changes);
    playback.autoplay();
  }
  const restart = (changes: Partial<Settings> = {}) =>
    set({ ...restarted(now.current.settings), ...changes });

  useEffect(() => {
    // With the opening picture on show, a reader who is saving data need not download Python yet.
    if (python.status.state !== "idle" && settings.step === (link.linked ? 0 : step)) {
      playback.autoplay();
    }
  }, []);

  return {
    settings,
    dials: dialsAt(settings),
    frame,
    problem,
    python,
    notice: link.notice,
    /** The picture is of other settings, because Python has not answered yet. */
    behind: !current(),
    href() {
      set({});
      return link.href();
    },
    linkTo(drawing: string[]) {
      const search = queryOf(fields, { ...usual, maze: OWN, drawing });
      return Object.assign(new URL(link.href()), { search }).href;
    },
    usual,
    set,
    watch,
    restart,
    /** Play after the end starts again. */
    playback: {
      ...playback,
      setPlaying(play: boolean) {
        if (play && over()) restart();
        else set({});
        playback.setPlaying(play);
      },
      step() {
        playback.setPlaying(false);
        if (!over()) set({ step: nextStep() });
      },
    },
    /** A run that is over has no step left to change, so it starts again. */
    turn(changes: Partial<Dials>) {
      if (!over()) return set(turned(now.current.settings, changes));
      watch({ ...restarted(now.current.settings), ...changes });
    },
    breakthrough() {
      const { drawing, stop } = now.current.settings;
      const earlier: Settings["earlier"] = [[step, usual.senses, usual.actions, hot]];
      watch({ ...usual, drawing, stop, earlier, temperature: cold });
    },
  };
}

export type Running = ReturnType<typeof useRunning>;
