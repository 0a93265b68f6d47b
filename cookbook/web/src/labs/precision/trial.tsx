/** The test of the predictions: a chart for each dial, and a verdict on each claim. */
import { useState } from "preact/hooks";
import {
  type Claim,
  type Design,
  DIALS,
  type DialName,
  type Dials,
  type Interval,
  type Level,
  type Measure,
} from "./answers";
import { LABELS, Letter, QUANTITY } from "./controls";
import { MEASURES, withRange, written } from "./measures";
import type { Sweeping } from "./sweeping";
import { Folded } from "./tables";

const count = (value: number) => value.toLocaleString("en-GB");

function Values({ dials, names }: { dials: Dials; names: DialName[] }) {
  return (
    <>
      {names.map((dial, i) => (
        <span key={dial}>
          {i > 0 && ", "}
          <Letter dial={dial} /> = {dials[dial]}
        </span>
      ))}
    </>
  );
}

function Chart({
  dial,
  measure,
  cells,
  design,
}: {
  dial: DialName;
  measure: Measure;
  cells: Level[];
  design: Design;
}) {
  const { name, scale, top: least } = MEASURES[measure];
  const highest = Math.max(0, ...cells.map((cell) => cell.measures[measure][0] * scale));
  const top = Math.max(least, 4 * Math.ceil(highest / 4));
  const levels = design.levels[dial];
  const x = (level: number) => (100 * (levels.indexOf(level) + 0.5)) / levels.length;
  const y = (value: number) => 100 * (1 - Math.min(Math.max((value * scale) / top, 0), 1));
  const points = cells
    .filter((cell) => cell.dial === dial)
    .map(({ level, measures }) => ({ level, at: measures[measure] }));
  const edge = (part: 0 | 1 | 2) => points.map(({ level, at }) => `${x(level)},${y(at[part])}`);
  const summary = points.map(({ level, at }) => `${withRange(measure, at)} at ${level}`).join("; ");
  return (
    <figure class={`lab-card precision-chart q-${QUANTITY[dial]}`}>
      <figcaption>
        {LABELS[dial]} <Letter dial={dial} />
        <small>
          <Values dials={design.held[dial]} names={DIALS.filter((other) => other !== dial)} />
        </small>
      </figcaption>
      <svg role="img" aria-label={`${name}: ${summary || "not yet measured"}`}>
        {[0, 1, 2, 3, 4].map((i) => (
          <g key={i} class="precision-rule">
            <line x2="100%" y1={`${25 * i}%`} y2={`${25 * i}%`} />
            <text x={-6} y={`${25 * i}%`} dy={4}>
              {(top * (4 - i)) / 4}
            </text>
          </g>
        ))}
        {levels.map((level) => (
          <text key={level} class="precision-tick" x={`${x(level)}%`} y="100%" dy={18}>
            {level}
          </text>
        ))}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={[...edge(1), ...edge(2).reverse()].join(" ")} />
          <polyline points={edge(0).join(" ")} />
          {points.map(({ level, at }) => (
            <path key={level} d={`M${x(level)} ${y(at[1])}V${y(at[2])}`} />
          ))}
        </svg>
        {points.map(({ level, at }) => (
          <g key={level}>
            <circle cx={`${x(level)}%`} cy={`${y(at[0])}%`} r={3} />
            <text x={`${x(level)}%`} y={`${y(at[2])}%`} dy={-8}>
              {written(measure, at)[0]}
            </text>
          </g>
        ))}
      </svg>
    </figure>
  );
}

/** An interval, beside the line of no difference. */
function Whisker({ gap }: { gap: Interval }) {
  const reach = Math.max(...gap.map(Math.abs)) || 1;
  const [estimate, low, high] = gap.map((value) => 40 + (35 * value) / reach);
  return (
    <svg viewBox="0 0 80 20" aria-hidden="true">
      <path class="precision-zero" d="M0 10H80M40 1V19" />
      <path d={`M${low} 10H${high}M${low} 6v8M${high} 6v8`} />
      <circle cx={estimate} cy={10} r={2.5} />
    </svg>
  );
}

const VERDICTS = {
  prediction: { holds: "✓ Holds", fails: "✗ Does not hold", unclear: "? Cannot tell" },
  disconfirmation: { holds: "! Met", fails: "✓ Not met", unclear: "? Cannot tell" },
};

function Verdict({ claim, final }: { claim: Claim; final: boolean }) {
  const { kind, text, verdict, evidence } = claim;
  const good = (verdict === "holds") === (kind === "prediction");
  const tone = !verdict || verdict === "unclear" ? "open" : good ? "good" : "bad";
  return (
    <li data-tone={tone} data-final={final}>
      <p>{text}</p>
      <strong>
        {verdict ? VERDICTS[kind][verdict] : "Untested"}
        {verdict && !final && " so far"}
      </strong>
      {evidence.map(({ measure, cell, against, gap }, i) => {
        const names = DIALS.filter((dial) => cell[dial] !== against[dial]);
        const [estimate, low, high] = gap ? written(measure, gap, true) : [];
        return (
          <div key={i} class="precision-evidence">
            <span>
              {MEASURES[measure].name} at <Values dials={cell} names={names} />, against{" "}
              {names.map((dial) => against[dial]).join(" and ")}
            </span>
            {gap && (
              <>
                <span>
                  <b>{estimate}</b> ({low} to {high})
                </span>
                <Whisker gap={gap} />
              </>
            )}
          </div>
        );
      })}
    </li>
  );
}

function outcome(claims: Claim[]): string {
  const tally = (kind: Claim["kind"]) => {
    const ofKind = claims.filter((claim) => claim.kind === kind);
    return `${ofKind.filter((claim) => claim.verdict === "holds").length} of ${ofKind.length}`;
  };
  return `Predictions that hold: ${tally("prediction")}. Conditions against the story that are met: ${tally("disconfirmation")}.`;
}

export function Trial({
  sweep,
  design,
  steps,
  blocked,
}: {
  sweep: Sweeping;
  design: Design;
  steps: number;
  blocked: boolean;
}) {
  const [measure, setMeasure] = useState<Measure>("steps");
  const { findings, running, finished } = sweep;
  const { episodes, total, cells, claims } = findings;
  const measures = Object.keys(MEASURES) as Measure[];
  const idle = finished ? "Finished" : episodes ? "Carry on" : `Run ${count(total)} episodes`;
  const state = blocked
    ? "Mend the maze first."
    : finished
      ? outcome(claims)
      : running
        ? "Running."
        : episodes
          ? "Stopped early."
          : "";
  const list = (kind: Claim["kind"], title: string) => (
    <section>
      <h3>{title}</h3>
      <ul>
        {claims.map(
          (claim) =>
            claim.kind === kind && <Verdict key={claim.text} claim={claim} final={finished} />,
        )}
      </ul>
    </section>
  );
  return (
    <section class="precision-trial" aria-labelledby="precision-trial" data-episodes={episodes}>
      <header>
        <div>
          <h2 id="precision-trial">Put the predictions to the test</h2>
          <p>
            {design.episodes} episodes of up to {steps} steps, at six levels of each dial. The test
            turns the dials itself, and takes the maze and all other settings from above. Ranges are
            99% intervals.
          </p>
        </div>
        <div class="precision-launch">
          <button
            type="button"
            class={running || finished ? "" : "primary"}
            aria-disabled={finished || blocked}
            onClick={() => (running ? sweep.cancel() : finished || blocked || sweep.start())}
          >
            {running ? "Cancel" : idle}
          </button>
          <progress value={episodes} max={total} aria-label="Episodes run" />
          <small>
            {count(episodes)} of {count(total)}
          </small>
        </div>
      </header>
      <div class="chips">
        {measures.map((name) => (
          <button
            type="button"
            class="chip"
            key={name}
            aria-pressed={name === measure}
            onClick={() => setMeasure(name)}
          >
            {MEASURES[name].name}
          </button>
        ))}
        <span>{MEASURES[measure].about}</span>
      </div>
      <div class="precision-charts">
        {DIALS.map((dial) => (
          <Chart key={dial} {...{ dial, measure, cells, design }} />
        ))}
      </div>
      <p role="status">{state}</p>
      <div class="precision-claims">
        {list("prediction", "What is predicted")}
        {list("disconfirmation", "What would count against the story")}
      </div>
      <Folded
        title="Every estimate"
        headings={["Dial", "Level", "Episodes", ...measures.map((name) => MEASURES[name].name)]}
        rows={() =>
          cells.map((cell) => [
            LABELS[cell.dial],
            cell.level,
            cell.episodes,
            ...measures.map((name) => withRange(name, cell.measures[name])),
          ])
        }
      />
    </section>
  );
}
