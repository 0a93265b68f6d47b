/** The dials, and the rest of what the reader can set. */

import { Dial } from "../../kit/dial";
import { fixed, percent } from "../../shared/format";
import type { DialName, Dials, Opening } from "./answers";
import { Kept, type OwnMazes } from "./drawings";
import type { Running } from "./running";
import { MAX_SEED, OWN, restarted, type Settings } from "./settings";
import { plural, regime } from "./words";

export const LABELS = {
  senses: "Trust in the senses",
  actions: "Trust in actions",
  temperature: "Temperature",
};
export const QUANTITY = { senses: "likelihood", actions: "prediction", temperature: "policy" };

export function Letter({ dial }: { dial: DialName }) {
  if (dial === "temperature") return <var>T</var>;
  return (
    <var>
      γ<sub>{dial === "senses" ? "A" : "B"}</sub>
    </var>
  );
}

const chance = (p: number) => (p > 0.999 ? "over 99.9%" : percent(p, p > 0.99 ? 1 : 0));

function meaning(dial: DialName, run: Running, { truth }: Opening): string {
  const value = run.frame.meaning[dial];
  if (dial !== "temperature") {
    const what = dial === "senses" ? "a whisker is right" : "a move works";
    return `Thinks ${what} ${chance(value)} of the time (really ${chance(truth[dial])})`;
  }
  if (run.settings.select === "greedy") return "Moves the bars only: it always takes its best plan";
  const odds = value.toLocaleString("en-GB", { maximumSignificantDigits: 2 });
  return `A plan that is better by 1 nat is ${odds} times as likely`;
}

interface Props {
  run: Running;
  opening: Opening;
}

export function DialCard({ run, opening, shown }: Props & { shown: readonly DialName[] }) {
  const [min, max] = opening.limits.dial;
  const { name, account } = regime(run.dials);
  return (
    <section class="lab-card precision-dials" aria-label="Dials">
      {shown.map((dial) => (
        <div key={dial}>
          <Dial
            label={
              <>
                {LABELS[dial]} <Letter dial={dial} />
              </>
            }
            quantity={QUANTITY[dial]}
            value={run.dials[dial]}
            {...{ min, max }}
            log
            usual={opening.dials[dial]}
            format={fixed}
            onInput={(value) => run.turn({ [dial]: value })}
          />
          <small>{meaning(dial, run, opening)}</small>
        </div>
      ))}
      <div class="precision-regime">
        <h2>{name}</h2>
        <span class="badge">hypothesis</span>
        <p>{account}</p>
        <small>A pattern, not a diagnosis. This is no clinical tool.</small>
      </div>
    </section>
  );
}

const EXPERIMENTS: Record<string, Dials> = {
  "Decisive, in a fog": { senses: 0.2, actions: 1, temperature: 0.5 },
  "Decisive, clear-eyed": { senses: 2, actions: 1, temperature: 0.5 },
  "No faith in its legs": { senses: 1, actions: 0.1, temperature: 0.5 },
  "Random walk": { senses: 0.1, actions: 1, temperature: 10 },
};

export function Experiments({ run, opening }: Props) {
  return (
    <section class="chips" aria-label="Experiments">
      <button type="button" class="chip precision-replay" onClick={run.breakthrough}>
        Watch the breakthrough
      </button>
      {Object.entries({ Defaults: opening.dials, ...EXPERIMENTS }).map(([name, dials]) => (
        <button
          type="button"
          class="chip"
          key={name}
          onClick={() => run.watch({ ...restarted(run.settings), ...dials })}
        >
          {name}
        </button>
      ))}
    </section>
  );
}

const LINKED = "link";

/** A built-in maze goes by its name, and one of the reader's own by its number. */
function MazeChoice({ run, opening, mazes }: Props & { mazes: OwnMazes }) {
  const { maze, drawing } = run.settings;
  const own = mazes.numberOf(drawing) ?? LINKED;
  const options = [
    ...Object.keys(opening.mazes).map((name) => [name, name[0]?.toUpperCase() + name.slice(1)]),
    ...Object.keys(mazes.all).map((number) => [number, `Your maze ${number}`]),
    ...(own === LINKED && (drawing.length || maze === OWN) ? [[LINKED, "From the link"]] : []),
  ];
  function choose(value: string): void {
    const stored = mazes.all[value];
    if (stored) mazes.keep(drawing);
    run.restart({ maze: value in opening.mazes ? value : OWN, drawing: stored ?? drawing });
  }
  return (
    <label>
      Maze
      <select
        value={maze === OWN ? own : maze}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function SettingCard(props: Props & { mazes: OwnMazes; onEdit(): void }) {
  const { run, opening, mazes, onEdit } = props;
  const { settings, restart } = run;
  const choice = (label: string, name: keyof Settings, options: [string | number, string][]) => (
    <label>
      {label}
      <select
        value={`${settings[name]}`}
        onChange={({ currentTarget }) =>
          restart({ [name]: options[currentTarget.selectedIndex]?.[0] })
        }
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
  const toggle = (name: "prior" | "lost", label: string, note: string) => (
    <label class="precision-switch">
      <input
        type="checkbox"
        checked={settings[name]}
        onChange={() => restart({ [name]: !settings[name] })}
      />
      <span>
        {label} <small>{note}</small>
      </span>
    </label>
  );
  const depths = Array.from({ length: opening.limits.depth }, (_, i) => i + 1);
  return (
    <section class="lab-card precision-setting" aria-label="Maze and episode">
      <div class="filters">
        <MazeChoice {...props} />
        <button type="button" class="precision-edit" onClick={onEdit}>
          Edit this maze
        </button>
        {choice(
          "Planning depth",
          "depth",
          depths.map((depth) => [depth, plural(depth, "move")]),
        )}
        {choice("Moves are", "select", [
          ["sample", "Sampled"],
          ["greedy", "Greedy"],
        ])}
      </div>
      {toggle("prior", "Goal prior", "An extension: it hands the agent the route.")}
      {toggle("lost", "Wakes up lost", "Otherwise it is told where it starts.")}
      <button type="button" onClick={() => restart({ seed: (settings.seed + 1) % (MAX_SEED + 1) })}>
        New luck (now seed {settings.seed})
      </button>
      <Kept mazes={mazes} linkTo={run.linkTo} />
    </section>
  );
}
