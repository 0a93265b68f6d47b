/** Free energy by hand. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { decimal, listOf, oneOf, whole } from "../../kit/fields";
import { useLink } from "../../kit/link";
import { useQueue } from "../../kit/queue";
import { Status } from "../../kit/status";
import { PythonError, runtime } from "../../runtime/client";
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
const IMPOSSIBLE = { evidence: 0, surprise: Infinity, found: false };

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
    bars: oneOf<keyof Settings>("q", ["q", "prior", "likelihood"]),
    held: whole(0, 0, CAUSES.length - 1),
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
          You are {numberOf(gap) < 0.01 ? "a whisker" : fixed(gap)} too high. Believe{" "}
          {hint.raise ? "more" : "less"} in ‘{bar}’.
        </details>
      )}
    </div>
  );
}

export function FreeEnergyLab({ opening }: { opening: Opening }) {
  const link = useLink(useMemo(() => fieldsOf(opening.settings), []));
  const python = useQueue();
  const root = useRef<HTMLDivElement>(null);
  const { step: at, bars: chosen, held, ...settings } = link.settings;
  const [working, setWorking] = useState(opening.working);
  const [best, setBest] = useState(Infinity);
  /** The bars that Python last answered for, and its reason if it could not score them. */
  const [answered, setAnswered] = useState({ bars: opening.settings, refusal: "" });
  const { refusal } = answered;
  const editing = at === FREE ? chosen : "q";

  async function ask(name: string, bars: Settings, held: number): Promise<Working | undefined> {
    let answer: Working;
    try {
      answer = await runtime.call(`cookbook.labs.free_energy:${name}`, { ...bars, held });
    } catch (error) {
      if (!(error instanceof PythonError && error.kind === "ValueError")) throw error;
      return void setAnswered({ bars, refusal: error.message });
    }
    setWorking(answer);
    setAnswered({ bars: name === "work" ? bars : { ...bars, q: answer.q }, refusal: "" });
    // A lowest score belongs to one model, and the surprise tells models apart.
    const sameModel = answer.surprise === model.current;
    model.current = answer.surprise;
    setBest((lowest) => Math.min(sameModel ? lowest : Infinity, numberOf(answer.F)));
    return answer;
  }
  const model = useRef(working.surprise);

  function change(changes: Partial<Settings>, holding = held): void {
    playback.setPlaying(false);
    link.set({ ...changes, held: holding });
    edits.current++;
    python.run("work", () => ask("work", { ...settings, ...changes }, holding));
  }
  const edits = useRef(0);

  async function slide(): Promise<boolean> {
    const before = edits.current;
    let more = false;
    await python.run("downhill", async () => {
      const answer = await ask("downhill", settings, held);
      if (answer && edits.current === before) link.set({ q: answer.q });
      more = answer?.settled === false;
    });
    return more;
  }
  const playback = usePlayback(slide, STEP_MS, useOnScreen(root));
  useEffect(() => {
    if (link.linked) python.run("work", () => ask("work", settings, held));
  }, []);

  function drag(cause: number, height: number): void {
    const bars = settings[editing];
    const next = editing === "likelihood" ? bars.with(cause, height) : dragged(bars, cause, height);
    change({ [editing]: next }, editing === "q" ? cause : held);
  }

  return (
    <div
      class="lab free-energy-lab"
      ref={root}
      data-run-state={python.state}
      data-behind={JSON.stringify(answered.bars) !== JSON.stringify(settings)}
    >
      <div class="lab-main">
        <Night
          settings={settings}
          editing={editing}
          onDrag={drag}
          posterior={at >= STOP.bayes && !refusal ? working.posterior : undefined}
        />
        {!refusal && <Score working={working} at={at} />}
        {!refusal && <Sheet settings={settings} working={working} at={at} />}
        <Status queue={python} notice={link.notice} error={refusal} />
      </div>
      <div class="lab-side">
        <Guide
          stops={stopsFor(refusal ? IMPOSSIBLE : working)}
          at={at}
          onMove={(step) => link.set({ step })}
          href={link.href}
        />
        {at === FREE && (
          <fieldset class="lab-card night-editing">
            <legend>The bars change your</legend>
            {(Object.keys(BARS) as (keyof Settings)[]).map((name) => (
              <label key={name} class={`q-${BARS[name].quantity}`}>
                <input
                  type="radio"
                  name="editing"
                  checked={editing === name}
                  onChange={() => link.set({ bars: name })}
                />
                {BARS[name].name}
              </label>
            ))}
          </fieldset>
        )}
        {at >= STOP.search && (
          <div class="lab-card">
            {!refusal && <Valley working={working} floor={at >= STOP.floor} />}
            {!refusal && <Progress working={working} best={Math.min(best, numberOf(working.F))} />}
            <Transport playback={playback} onReset={() => change(opening.settings)} />
            <small>Play lets the belief slide downhill by itself.</small>
          </div>
        )}
      </div>
    </div>
  );
}
