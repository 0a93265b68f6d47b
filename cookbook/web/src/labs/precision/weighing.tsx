/** What the agent is weighing at this step, and how its run has gone. */
import { fixed, percent } from "../../shared/format";
import { type Frame, latest, type Move, type Plan } from "./answers";
import { ARROWS, HEADINGS } from "./shapes";
import { plural } from "./words";

/** The widest gap in G that the strip of plans shows, in nats. */
const WIDEST = 20;

function Moves({ plan }: { plan: Plan | null }) {
  return (
    <section class="lab-card">
      <h2>How it favours each move</h2>
      <ul class="precision-moves q-action">
        {(Object.keys(HEADINGS) as Move[]).map((move) => (
          <li
            key={move}
            data-best={plan?.best[0] === move}
            style={{ "--share": plan?.chances[move] ?? 0 }}
          >
            <span>{move}</span>
            <b>{plan ? percent(plan.chances[move]) : "–"}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Parts({ plan }: { plan: Plan | null }) {
  const parts = [
    ["Risk", "risk", plan?.risk],
    ["Ambiguity", "ambiguity", plan?.ambiguity],
    ["Goal prior", "preference", plan?.goalPrior],
  ] as const;
  return (
    <section class="lab-card precision-parts">
      <h2>
        Best plan’s <var class="q-expected_free_energy">G</var>
        <span aria-hidden="true">{plan?.best.map((move) => ARROWS[move]).join(" ")}</span>
      </h2>
      <div class="precision-stack" aria-hidden="true">
        {parts.map(([name, quantity, value]) => (
          <i key={name} class={`q-${quantity}`} style={{ flexGrow: value ?? 0 }} />
        ))}
      </div>
      <dl>
        {parts.map(([name, quantity, value]) => (
          <div key={name} class={`q-${quantity}`}>
            <dt>{name}</dt>
            <dd>{fixed(value ?? NaN)}</dd>
          </div>
        ))}
      </dl>
      <div class="precision-gaps q-expected_free_energy" aria-hidden="true">
        {plan?.gaps.map((gap) => (
          <i key={gap} style={{ left: `${100 * Math.min(gap / WIDEST, 1)}%` }} />
        ))}
      </div>
      <small>
        {plan
          ? `All ${plan.count} plans: a spread of ${fixed(plan.spread)} nats`
          : "The run is over"}
      </small>
    </section>
  );
}

function Journey({ frame }: { frame: Frame }) {
  const { log, shortest } = frame;
  const last = Math.max(40, 20 * Math.ceil(frame.step / 20));
  const top = Math.max(shortest + 2, ...log.map((entry) => entry.distance));
  const x = (step: number) => (100 * step) / last;
  const y = (distance: number) => 100 * (1 - distance / top);
  const line = log.map(({ distance }, step) => `${x(step)},${y(distance)}`).join(" ");
  const { distance } = latest(frame);
  return (
    <section class="lab-card precision-journey">
      <h2>
        Moves from the goal <span>{distance}</span>
      </h2>
      <svg
        role="img"
        aria-label={`From ${shortest} to ${distance} in ${plural(frame.step, "step")}`}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 ${line} ${x(frame.step)},100`} />
          <path
            class="precision-ideal"
            d={`M0 ${y(shortest)}L${x(Math.min(shortest, last))} ${y(Math.max(shortest - last, 0))}`}
          />
          {log.map(
            ({ turned }, step) =>
              turned && <path key={step} class="precision-turn" d={`M${x(step)} 0V100`} />,
          )}
          <polyline points={line} />
        </svg>
        <circle cx={`${x(frame.step)}%`} cy={`${y(distance)}%`} r={4} />
      </svg>
      <small>
        <span>step 0</span>
        <span class="q-precision">{log.some((entry) => entry.turned) && "│ a dial turned"}</span>
        <span>{last}</span>
      </small>
    </section>
  );
}

export function Weighing({ frame }: { frame: Frame }) {
  return (
    <div class="precision-weighing">
      <Moves plan={frame.plan} />
      <Parts plan={frame.plan} />
      <Journey frame={frame} />
    </div>
  );
}

export function Readout({ frame }: { frame: Frame }) {
  const { entropy, G } = latest(frame);
  const items = [
    ["Steps", "truth", frame.step],
    ["Belief entropy", "entropy", fixed(entropy)],
    ["Best G", "expected_free_energy", fixed(G ?? NaN)],
  ];
  return (
    <dl class="precision-readout">
      {items.map(([name, quantity, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd class={`q-${quantity}`}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
