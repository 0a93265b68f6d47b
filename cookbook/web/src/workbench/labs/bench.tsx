/** The controls of a run, and its panels. */
import { useEffect, useRef, useState } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import { useOnScreen } from "../../labs/kit/motion";
import { Transport, usePlayback } from "../../labs/kit/playback";
import { Chooser, Name, OpenIn, option, Settings } from "../controls";
import type { Kept } from "../kept";
import { advance, type Moment, type Order, type Setup } from "./episode";
import { Beliefs, Plans, World } from "./panels";
import { Takeover } from "./takeover";

const BEAT_MS = 600;

export interface Opened {
  run: Kept;
  setup: Setup;
  moment: Moment;
}

interface Props extends Opened {
  python: Queue;
  /** Begin another run, from the model file that a Python function makes of this one. */
  restart(maker: string, args?: object): Promise<void>;
}

export function Bench({ run, setup, moment: opening, python, restart }: Props) {
  const [, redraw] = useState({});
  const [drawer, setDrawer] = useState("");
  const root = useRef<HTMLDivElement>(null);
  // Queued jobs outlive the render that made them, so they read the present from here.
  const now = useRef({ run, moment: opening, agent: 0, hurrying: false, jobs: 0 }).current;
  if (now.run !== run) Object.assign(now, { run, moment: opening, agent: 0, hurrying: false });
  const update = (changes: Partial<typeof now>) => redraw({ ...Object.assign(now, changes) });
  useEffect(() => () => update({ hurrying: false }), []);

  const look = async (at: number | null) => {
    const seen = await run.ask<Moment>("moment", { at, agent: now.agent });
    if (now.run === run) update({ moment: seen });
  };
  const take = async (order: Order) => {
    const problem = await advance(run, order);
    await look(null);
    if (!problem) return;
    const stuck = problem.includes("impossible") && !order.observation;
    const advice =
      " The model gives it no chance at all. Soften that zero in Builder, or play the world and choose another.";
    throw new Error(`The agent cannot go on: ${problem}.${stuck ? advice : ""}`);
  };
  const queue = (job: () => Promise<unknown>) => python.run(`step ${now.jobs++}`, job);
  const forward = async () => {
    let more = false;
    await queue(async () => {
      const { at, F, done } = now.moment;
      if (now.run !== run) return;
      if (at < F.length - 1) await look(at + 1);
      else if (!done) await take({ steps: 1 });
      more = !now.moment.done || now.moment.at < now.moment.F.length - 1;
    });
    return more;
  };
  const playback = usePlayback(forward, BEAT_MS, useOnScreen(root));
  const hurry = async () => {
    playback.setPlaying(false);
    update({ hurrying: !now.hurrying });
    if (!now.hurrying) return;
    await queue(async () => {
      while (now.hurrying && !now.moment.done) await take({ steps: null });
    });
    update({ hurrying: false });
  };
  const afresh = (maker: string, args?: object) => {
    playback.setPlaying(false);
    now.hurrying = false;
    return restart(maker, args);
  };
  const { step, F, at, done } = now.moment;
  const place = step ? `Trial ${step.trial + 1}, step ${step.time}` : "Not begun";
  const toggle = (name: string) => (
    <button
      type="button"
      class="chip"
      aria-pressed={drawer === name}
      onClick={() => setDrawer(drawer === name ? "" : name)}
    >
      {name}
    </button>
  );
  const panels = { setup, moment: now.moment };
  return (
    <div ref={root} class="wb-stack">
      <div class="wb-controls">
        <Transport
          playback={playback}
          onReset={() => python.run("open", () => afresh("run_model"))}
        >
          <button
            type="button"
            onClick={done ? () => queue(() => take({ steps: 1, add_trial: true })) : hurry}
          >
            {done ? "Add a trial" : now.hurrying ? "Stop here" : "Run to the end"}
          </button>
        </Transport>
        <div class="wb-scrub">
          <input
            type="range"
            aria-label="Step shown"
            aria-valuetext={place}
            min="0"
            max={Math.max(0, F.length - 1)}
            value={at}
            disabled={F.length < 2}
            onInput={({ currentTarget: { valueAsNumber } }) => {
              now.moment = { ...now.moment, at: valueAsNumber };
              python.run("look", () => look(valueAsNumber));
            }}
          />
          <output aria-live={playback.playing ? "off" : "polite"}>
            {place}
            {done && at === F.length - 1 && ": finished"}
          </output>
        </div>
        <div class="chips">
          {toggle("Settings")}
          {toggle("Play the world")}
        </div>
      </div>
      {drawer === "Settings" && (
        <div class="panel" key={drawer}>
          <Settings
            settings={now.moment.settings}
            set={(name, value) => afresh("with_setting", { name, value })}
          />
          <small>A change begins a new run. This one stays in Studio.</small>
        </div>
      )}
      {drawer === "Play the world" && (
        <div class="panel" key={drawer}>
          <Takeover
            key={setup.interface + setup.actions.length}
            setup={setup}
            step={(order) => queue(() => take({ ...order, add_trial: now.moment.done }))}
          />
        </div>
      )}
      <div class="wb-panels">
        <World {...panels} />
        <Beliefs {...panels} />
        <Plans {...panels} />
      </div>
      <div class="wb-row wb-head">
        <Name kept={run} />
        {setup.agents > 1 && (
          <Chooser
            label="Agent shown"
            value={now.agent}
            choose={(value) => {
              now.agent = Number(value);
              python.run("look", () => look(at));
            }}
          >
            {Array.from({ length: setup.agents }, (_, i) => option(i, i + 1))}
          </Chooser>
        )}
        <small class="wb-saved">
          {run.refused
            ? "Not saved"
            : run.listed
              ? "Saved in Studio"
              : "Each step is saved as it is taken"}
        </small>
        {run.listed && (
          <>
            <OpenIn view="glass" label="Open in Glass" id={run.id} />
            <OpenIn view="studio" label="Open in Studio" id={run.id} />
            <button type="button" onClick={() => python.run("export", () => run.export())}>
              Export run
            </button>
          </>
        )}
      </div>
    </div>
  );
}
