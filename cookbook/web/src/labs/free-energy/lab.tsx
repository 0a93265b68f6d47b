/** Free energy by hand. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { decimal, listOf, whole } from "../../kit/fields";
import { useLink } from "../../kit/link";
import { useQueue } from "../../kit/queue";
import { Status } from "../../kit/status";
import { runtime } from "../../runtime/client";
import { fixed, numberOf } from "../../shared/format";
import { Guide } from "../kit/guide";
import { useOnScreen } from "../kit/motion";
import { Transport, usePlayback } from "../kit/playback";
import { BARS, Night } from "./night";
import { Score, Valley } from "./score";
import { Sheet } from "./sheet";
import { STOP, stopsFor } from "./stops";
import { CAUSES, type Opening, type Settings, type Working } from "./working";

const FREE = STOP.floor + 1;
const STEP_MS = 110;

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

function fieldsOf({ q, prior, likelihood }: Settings) {
  const bar = { ...decimal(0, 0, 1), format: (value: number) => `${+value.toPrecision(5)}` };
  const oneEach = (bars: number[]) => bars.length === CAUSES.length;
  const addsUp = (bars: number[]) => oneEach(bars) && Math.abs(sum(bars) - 1) < 1e-3;
  return {
    q: listOf(q, bar, addsUp),
    prior: listOf(prior, bar, addsUp),
    likelihood: listOf(likelihood, bar, oneEach),
    step: whole(0, 0, FREE),
  };
}

/** Set one bar, and let the others share what is left as they did before. */
function dragged(bars: number[], held: number, height: number): number[] {
  const others = sum(bars.filter((_, i) => i !== held));
  const share = (bar: number) => (others ? bar / others : 1 / (bars.length - 1));
  return bars.map((bar, i) => (i === held ? height : (1 - height) * share(bar)));
}

function Progress({ working, best }: { working: Working; best: number }) {
  const { found, hint, gap } = working;
  const bar = CAUSES[hint.cause]?.name;
  return (
    <div class="search" data-found={found}>
      <p role="status">{found ? "That is the bottom. Well found!" : "It goes lower than this."}</p>
      <p>
        Your lowest so far: <b class="q-free_energy">{fixed(best)}</b>
      </p>
      {!found && (
        <details>
          <summary>A hint</summary>
          You are {fixed(gap)} too high. Believe {hint.raise ? "more" : "less"} in ‘{bar}’.
        </details>
      )}
    </div>
  );
}

export function FreeEnergyLab({ opening }: { opening: Opening }) {
  const link = useLink(useMemo(() => fieldsOf(opening.settings), []));
  const python = useQueue();
  const root = useRef<HTMLDivElement>(null);
  const held = useRef(0);
  const { step: at, ...settings } = link.settings;
  const [working, setWorking] = useState(opening.working);
  const [best, setBest] = useState(Infinity);
  const [chosen, setChosen] = useState<keyof Settings>("q");
  const editing = at === FREE ? chosen : "q";

  async function ask(name: string, bars: Settings): Promise<Working> {
    const args = { ...bars, held: held.current };
    const answer = await runtime.call<Working>(`cookbook.labs.free_energy:${name}`, args);
    setWorking(answer);
    // A lowest score belongs to one model, and the surprise tells models apart.
    const sameModel = answer.surprise === model.current;
    model.current = answer.surprise;
    setBest((lowest) => Math.min(sameModel ? lowest : Infinity, numberOf(answer.F)));
    return answer;
  }
  const model = useRef(working.surprise);

  function change(changes: Partial<Settings>): void {
    playback.setPlaying(false);
    link.set(changes);
    edits.current++;
    python.run("work", () => ask("work", { ...settings, ...changes }));
  }
  const edits = useRef(0);

  async function slide(): Promise<boolean> {
    const before = edits.current;
    let more = false;
    await python.run("downhill", async () => {
      const { q, settled } = await ask("downhill", settings);
      if (edits.current === before) link.set({ q });
      more = !settled;
    });
    return more;
  }
  const playback = usePlayback(slide, STEP_MS, useOnScreen(root));
  useEffect(() => {
    if (link.linked) python.run("work", () => ask("work", settings));
  }, []);

  function drag(cause: number, height: number): void {
    if (editing === "q") held.current = cause;
    const bars = settings[editing];
    change({
      [editing]: editing === "likelihood" ? bars.with(cause, height) : dragged(bars, cause, height),
    });
  }

  return (
    <div class="lab free-energy-lab" ref={root} data-run-state={python.state}>
      <div class="lab-main">
        <Night
          settings={settings}
          editing={editing}
          onDrag={drag}
          posterior={at >= STOP.bayes ? working.posterior : undefined}
        />
        <Score working={working} at={at} />
        <Sheet settings={settings} working={working} at={at} />
        <Status queue={python} notice={link.notice} />
      </div>
      <div class="lab-side">
        <Guide stops={stopsFor(working)} at={at} onMove={(step) => link.set({ step })} />
        {at === FREE && (
          <fieldset class="lab-card night-editing">
            <legend>The bars change your</legend>
            {(Object.keys(BARS) as (keyof Settings)[]).map((name) => (
              <label key={name} class={`q-${BARS[name].quantity}`}>
                <input
                  type="radio"
                  name="editing"
                  checked={editing === name}
                  onChange={() => setChosen(name)}
                />
                {BARS[name].name}
              </label>
            ))}
          </fieldset>
        )}
        {at >= STOP.search && (
          <div class="lab-card">
            <Valley working={working} floor={at >= STOP.floor} />
            <Progress working={working} best={Math.min(best, numberOf(working.F))} />
            <Transport playback={playback} onReset={() => change(opening.settings)} />
            <small>Play lets the belief slide downhill by itself.</small>
          </div>
        )}
      </div>
    </div>
  );
}
