/** F as a length, and as a valley. Their scale depends on the model, never on the belief. */
import { fixed, numberOf, percent } from "../../shared/format";
import { STOP } from "./stops";
import { CAUSES, type Value, type Working } from "./working";

const topOf = ({ surprise }: Working) => 5 * Math.ceil((surprise + 1) / 5);

export function Score({ working, at }: { working: Working; at: number }) {
  const { complexity, accuracy, F, surprise } = working;
  const length = (nats: Value) =>
    `${100 * Math.min(Math.abs(numberOf(nats)) / topOf(working), 1)}%`;
  return (
    <div class="score" data-empty={at < STOP.complexity}>
      <p>
        {at >= STOP.search && (
          <>
            <span class="q-free_energy">
              Free energy <b>{fixed(F)}</b>
            </span>
            {" = "}
          </>
        )}
        {at >= STOP.complexity && (
          <span class="q-complexity">
            complexity <b>{fixed(complexity)}</b>
          </span>
        )}
        {at >= STOP.accuracy && (
          <>
            {at >= STOP.search ? " − " : " and "}
            <span class="q-accuracy">
              accuracy <b>({fixed(accuracy)})</b>
            </span>
          </>
        )}
        {at < STOP.complexity && "Your score will build up here."}
      </p>
      <div class="score-track" aria-hidden="true">
        {at >= STOP.complexity && (
          <span class="q-complexity" style={{ width: length(complexity) }} />
        )}
        {at >= STOP.accuracy && <span class="q-accuracy" style={{ width: length(accuracy) }} />}
        {at >= STOP.floor && <i class="q-surprise" style={{ left: length(surprise) }} />}
      </div>
    </div>
  );
}

const [LEFT, WIDE, BASE, TALL] = [22, 258, 130, 122];

export function Valley({ working, floor }: { working: Working; floor: boolean }) {
  const { valley, held, q, F, surprise } = working;
  const top = topOf(working);
  const y = (nats: Value) => BASE - TALL * Math.min(numberOf(nats) / top, 2);
  const curve = valley.map((nats, i) => `${LEFT + (WIDE * i) / (valley.length - 1)},${y(nats)}`);
  const name = CAUSES[held]?.name;
  const belief = q[held] as number;
  return (
    <svg
      class="valley"
      viewBox="0 0 286 150"
      role="img"
      aria-label={`With ${percent(belief)} belief in ${name}, free energy is ${fixed(F)}.`}
    >
      <g class="q-free_energy">
        <polygon points={`${LEFT},${BASE} ${curve.join(" ")} ${LEFT + WIDE},${BASE}`} />
        <polyline points={curve.join(" ")} />
        <circle cx={LEFT + WIDE * belief} cy={y(F)} r="6" />
      </g>
      {floor && (
        <g class="q-surprise">
          <path d={`M${LEFT} ${y(surprise)}h${WIDE}`} />
          <text x={LEFT + WIDE - 4} y={y(surprise) + 15} text-anchor="end">
            the floor: surprise, {fixed(surprise)}
          </text>
        </g>
      )}
      {[0, 1, 2, 3, 4, 5]
        .map((tick) => (tick * top) / 5)
        .map((nats) => (
          <text key={nats} x={LEFT - 8} y={y(nats) + 4} text-anchor="end">
            {nats}
          </text>
        ))}
      <text x={LEFT} y="146">
        0%
      </text>
      <text x={LEFT + WIDE / 2} y="146" text-anchor="middle">
        F by belief in ‘{name}’
      </text>
      <text x={LEFT + WIDE} y="146" text-anchor="end">
        100%
      </text>
    </svg>
  );
}
