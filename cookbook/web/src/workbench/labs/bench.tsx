/** The controls of a run, and its panels. */
import { useEffect, useRef } from "preact/hooks";
import { oneOf, whole } from "../../kit/fields";
import type { Queue } from "../../kit/queue";
import { useOnScreen } from "../../labs/kit/motion";
import { Transport, usePlayback } from "../../labs/kit/playback";
import type { Place, Portable } from "../address";
import { Chooser, Name, OpenIn, option, Settings } from "../controls";
import { Share } from "../frame";
import { LearnedArrays } from "../learned";
import type { Order } from "./episode";
import { Beliefs, Plans, World } from "./panels";
import type { Running } from "./running";
import { Takeover } from "./takeover";

const BEAT_MS = 600;
const DRAWERS = { settings: "Settings", world: "Play the world" };

export const PLACE = {
  /** -1 is the latest. */
  "at-step": whole(-1, -1, 1e9),
  "of-agent": whole(0, 0, 1e9),
  "in-drawer": oneOf<string>("", ["", ...Object.keys(DRAWERS)]),
};

interface Props {
  now: Running;
  python: Queue;
  place: Place<{ "at-step": number; "of-agent": number; "in-drawer": string }>;
}

export function Bench({ now, python, place }: Props) {
  const { run, setup, moment } = now;
  const { step, F, at, done } = moment;
  const drawer = place.settings["in-drawer"];
  const root = useRef<HTMLDivElement>(null);
  const jobs = useRef(0);
  const hurry = (hurrying: boolean) => {
    now.hurrying = hurrying;
    now.changed();
  };
  useEffect(() => () => hurry(false), []);
  const shownAt = at < F.length - 1 ? at : -1;
  useEffect(() => {
    const { "at-step": linked, "of-agent": agent } = place.settings;
    if (linked !== shownAt || agent !== now.agent)
      place.set({ "at-step": shownAt, "of-agent": now.agent });
  }, [shownAt, now.agent]);

  const queue = (job: () => Promise<unknown>) => python.run(`step ${jobs.current++}`, job);
  const take = (order: Order) => queue(() => now.take({ ...order, add_trial: now.moment.done }));
  const forward = async () => {
    let more = false;
    await queue(async () => {
      const { at, F, done } = now.moment;
      if (at < F.length - 1) await now.look(at + 1);
      else if (!done) await now.take({ steps: 1 });
      more = !now.moment.done || now.moment.at < now.moment.F.length - 1;
    });
    return more;
  };
  const playback = usePlayback(forward, BEAT_MS, useOnScreen(root));
  useEffect(() => () => playback.setPlaying(false), [run]);
  const toTheEnd = async () => {
    playback.setPlaying(false);
    if (now.hurrying) return hurry(false);
    hurry(true);
    await queue(async () => {
      while (now.hurrying && !now.moment.done && root.current) await now.take({ steps: null });
    });
    hurry(false);
  };
  const afresh = (job: () => Promise<unknown>) => {
    playback.setPlaying(false);
    now.hurrying = false;
    queue(job);
  };
  const setting = (name: string, value: string) => now.restart("with_setting", { name, value });
  const link = async () =>
    place.portable("labs", await now.run.ask<Portable>("link", { name: now.run.name }));
  const when = step ? `Trial ${step.trial + 1}, step ${step.time}` : "Not begun";
  const panels = { setup, moment };
  return (
    <div ref={root} class="wb-stack">
      <div class="wb-controls">
        <Transport playback={playback} onReset={() => afresh(() => now.restart("run_model"))}>
          <button type="button" onClick={done ? () => take({ steps: 1 }) : toTheEnd}>
            {done ? "Add a trial" : now.hurrying ? "Stop here" : "Run to the end"}
          </button>
        </Transport>
        <div class="wb-scrub">
          <input
            type="range"
            aria-label="Step shown"
            aria-valuetext={when}
            min="0"
            max={Math.max(0, F.length - 1)}
            value={at}
            disabled={F.length < 2}
            onInput={({ currentTarget: { valueAsNumber } }) => {
              now.moment = { ...now.moment, at: valueAsNumber };
              python.run("look", () => now.look(valueAsNumber));
            }}
          />
          <output aria-live={playback.playing ? "off" : "polite"}>
            {when}
            {done && at === F.length - 1 && ": finished"}
          </output>
        </div>
        <div class="chips">
          {Object.entries(DRAWERS).map(([name, title]) => (
            <button
              key={name}
              type="button"
              class="chip"
              aria-pressed={drawer === name}
              onClick={() => place.set({ "in-drawer": drawer === name ? "" : name })}
            >
              {title}
            </button>
          ))}
        </div>
      </div>
      {drawer === "settings" && (
        <div class="panel wb-stack" key={drawer}>
          <Settings
            settings={moment.settings}
            set={(name, value) =>
              new Promise((taken, refused) =>
                afresh(() => setting(name, value).then(taken, refused)),
              )
            }
            choose={(name, value) => afresh(() => setting(name, value))}
          />
          <small>A change begins a new run. One that has begun stays in Studio.</small>
        </div>
      )}
      {drawer === "world" && (
        <div class="panel" key={drawer}>
          <Takeover setup={setup} step={take} />
        </div>
      )}
      <div class="wb-panels">
        <World {...panels} />
        <Beliefs {...panels} />
        <Plans {...panels} />
      </div>
      {setup.learns && (
        <section class="panel wb-stack" aria-label="What it has learnt">
          <h2>What it has learnt{shownAt >= 0 && " by the latest step"}</h2>
          <LearnedArrays arrays={now.learned} run={run} agent={now.agent} python={python} />
        </section>
      )}
      <div class="wb-row wb-head">
        <Name kept={run} />
        {setup.agents > 1 && (
          <Chooser
            label="Agent shown"
            value={now.agent}
            choose={(value) => {
              now.agent = Number(value);
              python.run("agent", () => now.look(at < 0 ? null : at).then(() => now.relearn()));
            }}
          >
            {Array.from({ length: setup.agents }, (_, i) => option(i, i + 1))}
          </Chooser>
        )}
        <span class="wb-saved" />
        <Share python={python} href={link} />
        {run.listed && (
          <>
            <OpenIn view="glass" label="Open in Glass" id={run.id} />
            <OpenIn view="studio" label="Open in Studio" id={run.id} />
            <button type="button" onClick={() => python.run("export", () => now.run.export())}>
              Export run
            </button>
          </>
        )}
      </div>
    </div>
  );
}
