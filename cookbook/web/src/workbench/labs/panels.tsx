/** One step of an episode: the world, the agent's beliefs, its plans and its free energy. */
import { useState } from "preact/hooks";
import { Numbers, Scroll } from "../../kit/numbers";
import { fixed, formatNumber, numberOf, percent, type Stored } from "../../shared/format";
import type { Layout, Moment, Setup, Step, Term, Variable } from "./episode";

const SHOWN_STATES = 6;
const SHOWN_POLICIES = 6;

interface Props {
  setup: Setup;
  moment: Moment;
}

const described = (variables: Variable[], values: (number | null)[], soft: Step["soft"] = []) =>
  variables.map(({ name, labels }, i) => (
    <span key={name}>
      <small>{name}</small>{" "}
      {soft[i]
        ?.flatMap((weight, o) => (weight ? `${labels[o]} ${formatNumber(weight)}` : []))
        .join(" or ") ??
        labels[values[i] ?? -1] ??
        "not seen"}
    </span>
  ));

function WorldMap({ setup, moment: { step, beliefs }, layout }: Props & { layout: Layout }) {
  const { shape, cells, marks, factor } = layout;
  const belief = beliefs[setup.twins.indexOf(factor)];
  const trail = (step?.trail ?? []).map((state) => cells[state[factor] ?? 0] ?? [0, 0]);
  const [row = 0, column = 0] = trail.at(-1) ?? [];
  const size = Math.min(84, 300 / shape[1], 260 / shape[0]);
  const centre = (i = 0) => (i + 0.5) * size;
  const caption = (mark = "") => (mark.length * 6.2 < size ? mark : mark.slice(0, 1).toUpperCase());
  return (
    <>
      <svg
        class="wb-map"
        width={shape[1] * size}
        height={shape[0] * size}
        role="img"
        aria-label="A map of the world"
      >
        {cells.map(([r, c], state) => (
          <g key={state} transform={`translate(${c * size} ${r * size})`}>
            <rect
              x="1"
              y="1"
              width={size - 2}
              height={size - 2}
              rx={size / 10}
              style={{ "--shade": Math.sqrt(belief?.[state] ?? 0) }}
            />
            <text x={size / 2} y={size > 60 ? size - 8 : size / 2 + 4}>
              {caption(marks[state])}
            </text>
          </g>
        ))}
        <polyline points={trail.map(([r, c]) => `${centre(c)},${centre(r)}`).join(" ")} />
        {step && (
          <circle
            r={Math.min(11, size / 3.5)}
            style={{ translate: `${centre(column)}px ${centre(row)}px` }}
          />
        )}
      </svg>
      <small>The dot is where it is.{belief && " Shading is where it believes it is."}</small>
    </>
  );
}

export function World({ setup, moment }: Props) {
  const { step } = moment;
  const yours = (what: string) => step?.chosen.includes(what) && <small>(your choice)</small>;
  return (
    <section class="panel wb-world">
      <h2>The world</h2>
      {setup.layout && <WorldMap setup={setup} moment={moment} layout={setup.layout} />}
      {step ? (
        <dl class="wb-facts">
          <dt>Truth</dt>
          <dd>{described(setup.truths, step.state)}</dd>
          <dt class="quantity q-observation">Senses</dt>
          <dd>
            {described(setup.senses, step.observation, step.soft)} {yours("observation")}
          </dd>
          <dt class="quantity q-action">Does</dt>
          <dd>
            {step.move ?? "nothing: the trial is over"} {yours("action")}
          </dd>
        </dl>
      ) : (
        <p class="muted">Press Step to give the agent its first observation.</p>
      )}
    </section>
  );
}

export function Beliefs({ setup, moment }: Props) {
  const { beliefs, step } = moment;
  const factor = ({ name, labels }: Variable, f: number) => {
    const truth = step?.state[setup.twins[f] ?? -1];
    const all = labels.map((label, state) => ({ label, state, p: beliefs[f]?.[state] ?? 0 }));
    const first = (state: number) => Number(state === truth);
    const kept = all
      .toSorted((a, b) => first(b.state) - first(a.state) || b.p - a.p)
      .slice(0, SHOWN_STATES);
    return (
      <table key={name} class="wb-bars q-belief">
        <caption>
          {name}{" "}
          {all.length > kept.length && (
            <small>
              ({kept.length} of {all.length} states)
            </small>
          )}
        </caption>
        <tbody>
          {all
            .filter((row) => kept.includes(row))
            .map(({ label, state, p }) => (
              <tr key={state}>
                <th scope="row">
                  {label} {state === truth && <span class="badge">true</span>}
                </th>
                <td>
                  <i style={{ width: percent(p, 1) }} />
                </td>
                <td>{percent(p)}</td>
              </tr>
            ))}
        </tbody>
      </table>
    );
  };
  return (
    <section class="panel">
      <h2>What it believes</h2>
      {setup.factors.map(factor)}
      <FreeEnergy moment={moment} />
    </section>
  );
}

function FreeEnergy({ moment: { F, at, step } }: { moment: Moment }) {
  if (!step) return null;
  const first = Math.max(0, Math.min(at - 40, F.length - 80));
  const recent = F.slice(first, first + 80).map(numberOf);
  const [most, width] = [Math.max(1, ...recent), 300 / Math.max(20, recent.length)];
  return (
    <div class="wb-energy q-free_energy">
      <p>
        <b class="quantity">Free energy {fixed(step.F)}</b> = complexity {fixed(step.complexity)} −
        accuracy ({fixed(step.accuracy)})
      </p>
      <svg
        viewBox="0 0 300 40"
        preserveAspectRatio="none"
        role="img"
        aria-label="Free energy at each step"
      >
        {recent.map((value, i) => {
          const height = 1 + (39 * Math.max(0, value)) / most;
          return (
            <rect
              key={i}
              x={i * width}
              y={40 - height}
              width={0.8 * width}
              height={height}
              opacity={first + i === at ? 1 : 0.4}
            />
          );
        })}
      </svg>
      <Numbers
        tables={() => [
          {
            title: "",
            header: ["observation", "free energy"],
            rows: recent.map((value, i) => [first + i, value]),
          },
        ]}
      />
    </div>
  );
}

const SPLITS: [string, Term[]][] = [
  ["− information gain − pragmatic value", ["information_gain", "pragmatic_value"]],
  ["risk + ambiguity", ["risk", "ambiguity"]],
];

export function Plans({ setup, moment: { step, settings } }: Props) {
  const [split, setSplit] = useState(0);
  const [all, setAll] = useState(false);
  const policies = step?.policies ?? [];
  const extra = (["novelty", "state_value"] as const).filter((term) =>
    policies.some((p) => p[term] !== 0),
  );
  const terms = [...(SPLITS[split]?.[1] ?? []), ...extra];
  const sizeOf = (term: Term | "probability") =>
    Math.max(1e-9, ...policies.map((p) => Math.abs(numberOf(p[term]))).filter(Number.isFinite));
  const cell = (term: string, value: Stored, text: string, most: number) => (
    <td key={term} class={`q-${term}`}>
      {text}
      <i style={{ width: percent(Math.min(1, Math.abs(numberOf(value)) / most)) }} />
    </td>
  );
  const chosen = (name: string) => settings.find((setting) => setting.name === name)?.value ?? "";
  const plainSum =
    chosen("terms") === "information and preferences" &&
    !chosen("planner").includes("sophisticated");
  return (
    <section class="panel wb-plans">
      <h2>What it plans</h2>
      {policies.length ? (
        <>
          <div class="chips">
            {plainSum ? "G =" : "Show"}
            {SPLITS.map(([sum, parts], i) => (
              <button
                key={sum}
                type="button"
                class="chip"
                aria-pressed={split === i}
                onClick={() => setSplit(i)}
              >
                {plainSum ? sum : parts.join(" and ").replaceAll("_", " ")}
              </button>
            ))}
            {plainSum && extra.map((term) => `− ${term.replace("_", " ")}`).join(" ")}
          </div>
          <Scroll label="Policies">
            <table>
              <thead>
                <tr>
                  <th>policy</th>
                  <th class="quantity q-policy">chance</th>
                  <th class="quantity q-expected_free_energy">G</th>
                  {terms.map((term) => (
                    <th
                      key={term}
                      class={`quantity q-${term.replace("state_value", "preference")}`}
                    >
                      {term.replace("_", " ")}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {policies.slice(0, all ? undefined : SHOWN_POLICIES).map((policy, i) => (
                  <tr key={i}>
                    <th scope="row">{policy.name}</th>
                    {cell("policy", policy.probability, percent(numberOf(policy.probability)), 1)}
                    <td>{fixed(policy.G)}</td>
                    {terms.map((term) =>
                      cell(
                        term.replace("state_value", "preference"),
                        policy[term],
                        fixed(policy[term]),
                        sizeOf(term),
                      ),
                    )}
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroll>
          <small>
            The likeliest of {setup.policies.toLocaleString("en-GB")} policies. Lower G is better.{" "}
          </small>
          {policies.length > SHOWN_POLICIES && (
            <button type="button" class="link" onClick={() => setAll(!all)}>
              Show {all ? "fewer" : "more"}
            </button>
          )}
        </>
      ) : (
        <p class="muted">
          {step
            ? "The trial is over, so there is nothing to plan."
            : `At each step it will score ${setup.policies.toLocaleString("en-GB")} policies.`}
        </p>
      )}
    </section>
  );
}
