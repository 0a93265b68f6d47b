/** The Precision Lab. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Status } from "../../kit/status";
import { Guide } from "../kit/guide";
import { reducedMotion } from "../kit/motion";
import { Transport } from "../kit/playback";
import { DIALS, type DialName, type Opening } from "./answers";
import { Board, Legend } from "./board";
import { DialCard, Experiments, SettingCard } from "./controls";
import { type OwnMazes, useDrawings } from "./drawings";
import { Canvas, type Tool, Tools } from "./editor";
import { type Running, useRunning } from "./running";
import { FREE, OWN, rowsOf, type Settings, settingOf, turned } from "./settings";
import { useSweeping } from "./sweeping";
import { Records } from "./tables";
import { Trial } from "./trial";
import { Readout, Weighing } from "./weighing";
import { narration, plural, STOP, STOPS } from "./words";

const DIAL_AT: Record<number, DialName[]> = {
  [STOP.drift]: ["temperature"],
  [STOP.resolve]: ["temperature"],
  [STOP.senses]: ["senses"],
  [STOP.actions]: ["actions"],
};

/** The settings that a stop of the guide talks about. */
function sceneAt(stop: number, run: Running, opening: Opening): Partial<Settings> {
  const { step, hot, cold } = opening.breakthrough;
  const { settings, usual, frame } = run;
  const fresh = { ...usual, drawing: settings.drawing };
  const drifting = { ...fresh, temperature: hot, step };
  const [least] = opening.limits.dial;
  const so = settings.stop === STOP.drift && frame.plan ? settings : drifting;
  const scenes = {
    [STOP.drift]: drifting,
    [STOP.resolve]: { ...so, ...turned(so, { temperature: cold }) },
    [STOP.senses]: { ...fresh, senses: least, temperature: 0.5 },
    [STOP.actions]: { ...fresh, actions: least, temperature: 0.5 },
    [STOP.test]: fresh,
  };
  return { ...(scenes[stop] ?? (settings.stop === STOP.test ? {} : fresh)), stop };
}

type Drawn = Pick<Settings, "maze" | "drawing">;

/** Drawing on a built-in maze starts a new one of the reader's own. */
function useEditor(run: Running, rows: string[], mazes: OwnMazes) {
  const [editing, setEditing] = useState(false);
  const [tool, onTool] = useState<Tool>("#");
  const [past, setPast] = useState<Drawn[]>([]);
  const { maze, drawing } = run.settings;
  const own = (of: Drawn) => (of.maze === OWN && of.drawing.length ? of.drawing : undefined);
  function change(to: Drawn, undoable: Drawn[] = [...past, { maze, drawing }]): void {
    if (maze !== OWN) mazes.keep(drawing);
    mazes.replace(own(run.settings), own(to));
    setPast(undoable);
    run.restart(to);
  }
  const last = past.at(-1);
  return {
    editing,
    used: useRef(false),
    rows,
    tool,
    onTool,
    onUndo: last && (() => change(last, past.slice(0, -1))),
    onDelete: own(run.settings) && (() => change({ maze: run.usual.maze, drawing: [] })),
    onEdit() {
      run.playback.setPlaying(false);
      setPast([]);
      setEditing(true);
    },
    onLeave: () => setEditing(false),
    onDraw: (next: string[]) => change({ maze: OWN, drawing: next }),
  };
}

export function PrecisionLab({ opening }: { opening: Opening }) {
  const root = useRef<HTMLDivElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const run = useRunning(opening, stage);
  const { settings, frame, python, problem } = run;
  const rows = rowsOf(settings, opening);
  const mazes = useDrawings();
  const editor = useEditor(run, rows, mazes);
  const sweep = useSweeping(settingOf(settings, opening), opening.findings, python);
  const free = settings.stop === FREE;
  const drawn = !problem && frame.rows.join() === rows.join();
  const route = `The shortest way to the goal takes ${plural(frame.shortest, "move")}.`;
  const words = !drawn ? "" : editor.editing ? route : narration(frame);
  const find = (selector: string) => root.current?.querySelector<HTMLElement>(selector);

  useLayoutEffect(() => {
    if (editor.used.current && !editor.editing) find(".precision-edit")?.focus();
    editor.used.current = true;
  }, [editor.editing]);

  function test(): void {
    if (!sweep.finished) sweep.start();
    find(".precision-launch button")?.focus({ preventScroll: true });
    find(".precision-trial")?.scrollIntoView({ behavior: reducedMotion() ? "auto" : "smooth" });
  }
  // Python's status redraws the lab several times a step, and these parts need not follow it.
  const board = useMemo(
    () => <Board rows={rows} frame={drawn ? frame : undefined} label={`The maze. ${words}`} />,
    [frame, words, rows.join()],
  );
  const weighing = useMemo(() => <Weighing frame={frame} />, [frame]);
  const legend = useMemo(() => <Legend pull={settings.prior} />, [settings.prior]);
  const trial = useMemo(
    () => (
      <Trial sweep={sweep} design={opening.design} steps={frame.sweepSteps} blocked={!!problem} />
    ),
    [
      sweep.findings,
      sweep.running,
      frame.sweepSteps,
      problem,
      JSON.stringify(settingOf(settings, opening)),
    ],
  );

  return (
    <div
      class="lab precision-lab"
      ref={root}
      data-run-state={python.state}
      data-step={frame.step}
      data-behind={run.behind && drawn}
    >
      <div
        class="precision-bench"
        data-editing={editor.editing}
        data-stale={!drawn}
        data-guided={!free}
      >
        <div class="lab-main">
          <div
            class="precision-stage"
            ref={stage}
            style={{ "--rows": rows.length, "--columns": rows[0]?.length }}
          >
            {editor.editing ? <Canvas {...editor} /> : board}
          </div>
          <div class="precision-caption">
            {problem ? (
              <p class="notice error" role="alert">
                The agent cannot set out, as {problem}. Your drawing is kept.
              </p>
            ) : (
              <p aria-live={run.playback.playing ? "off" : "polite"}>{words}</p>
            )}
          </div>
          {!editor.editing && (
            <>
              <Transport playback={run.playback} onReset={() => run.restart()}>
                <Status queue={python} notice={run.notice} />
                <Readout frame={frame} />
              </Transport>
              {weighing}
              {legend}
              {free && <Records frame={frame} />}
            </>
          )}
        </div>
        <div class="lab-side">
          {editor.editing ? (
            <>
              <Tools {...editor} largest={opening.limits.shape} />
              <Status queue={python} />
            </>
          ) : (
            <>
              <Guide
                stops={STOPS}
                at={settings.stop}
                onMove={(to) => run.watch(sceneAt(to, run, opening))}
                href={run.href}
              />
              {settings.stop === STOP.test && (
                <button type="button" class="precision-go" onClick={test}>
                  Test the predictions ↓
                </button>
              )}
              <DialCard run={run} opening={opening} shown={DIAL_AT[settings.stop] ?? DIALS} />
              {free && <Experiments run={run} opening={opening} />}
              {free && (
                <SettingCard run={run} opening={opening} mazes={mazes} onEdit={editor.onEdit} />
              )}
            </>
          )}
        </div>
      </div>
      {trial}
    </div>
  );
}
