/** One tip, opened up: its blanket, its belief, its F and its G. */
import { Numbers } from "../../kit/numbers";
import { fixed, percent } from "../../shared/format";
import type { Ellipse, Point, Tip } from "./frames";

const degrees = (radians: number) => (radians * 180) / Math.PI;

/** An angle as the sun's dial gives it: from straight up, or for roots from straight down. */
export function bearing(radians: number, root: boolean): string {
  const across = Math.cos(radians);
  const angle = degrees(Math.atan2(Math.abs(across), (root ? -1 : 1) * Math.sin(radians)));
  if (angle < 0.5) return root ? "straight down" : "straight up";
  return `${fixed(angle, 0)}° ${across < 0 ? "left" : "right"}`;
}

export const towards = ([x, y]: Point, root: boolean) => bearing(Math.atan2(y, x), root);

function Blanket({ tip }: { tip: Tip }) {
  const resource = tip.root ? "water" : "light";
  return (
    <div class="tree-blanket">
      <p>
        <b>Outside</b> more {resource} lies <span>{towards(tip.truth, tip.root)}</span>
      </p>
      <div>
        <b>Blanket</b>
        <p class="q-observation">reads {fixed(tip.reading)} →</p>
        <p class="q-action">← heads {bearing(tip.heading, tip.root)}</p>
      </div>
      <p>
        <b>Inside</b> believes it lies{" "}
        <span class="q-belief">{towards(tip.belief.mean, tip.root)}</span>
      </p>
    </div>
  );
}

function Region({ of, kind }: { of: Ellipse; kind: string }) {
  const transform = `translate(${of.mean}) rotate(${degrees(of.angle)})`;
  return <ellipse class={kind} rx={of.radii[0]} ry={of.radii[1]} transform={transform} />;
}

function BeliefPlot({ tip }: { tip: Tip }) {
  const { truth, prior, belief } = tip;
  const centre: Point = [0.6 * belief.mean[0], 0.6 * belief.mean[1]];
  const away = ([x, y]: Point) => Math.max(Math.abs(x - centre[0]), Math.abs(y - centre[1]));
  const reach = Math.max(away([0, 0]), away(truth), away(prior.mean) + prior.radii[1]);
  const arm = 0.06 * reach;
  return (
    <svg class="tree-belief" viewBox="-1.1 -1.1 2.2 2.2" role="img" aria-label="The tip's belief">
      <g transform={`scale(${1 / reach} ${-1 / reach}) translate(${-centre[0]} ${-centre[1]})`}>
        <path class="q-action" d="M0 0H9" transform={`rotate(${degrees(tip.heading)})`} />
        <circle class="q-action" r={arm} />
        <Region of={prior} kind="q-prior" />
        <Region of={belief} kind="q-belief" />
        <path class="q-belief" d={`M0 0L${belief.mean}`} />
        <path
          class="q-truth"
          d="M-1-1L1 1M1-1L-1 1"
          transform={`translate(${truth}) scale(${arm})`}
        />
      </g>
    </svg>
  );
}

function Choice({ tip: { plan, root } }: { tip: Tip }) {
  const order = [...plan.G.keys()];
  if (!root) order.reverse();
  const [low, high] = [Math.min(...plan.G), Math.max(...plan.G)];
  const value = (name: keyof typeof plan, i: number) => plan[name][i] as number;
  const height = (i: number) => 34 - (28 * (value("G", i) - low)) / (high - low || 1);
  const tallest = Math.max(...plan.probability);
  return (
    <>
      <svg
        class="tree-choice"
        viewBox="0 0 286 76"
        role="img"
        aria-label="G and the chance of each heading"
      >
        {order.map((i, place) => {
          const tall = 1 + (33 * value("probability", i)) / tallest;
          return (
            <g key={i} transform={`translate(${13 + 26 * place})`}>
              <rect class="q-policy" x="-9" y={76 - tall} width="18" height={tall} rx="2" />
              <circle
                class="q-expected_free_energy"
                cy={height(i)}
                r={value("G", i) === low ? 5 : 2.5}
              />
            </g>
          );
        })}
        <polyline
          class="q-expected_free_energy"
          points={order.map((i, place) => `${13 + 26 * place},${height(i)}`).join(" ")}
        />
      </svg>
      <p class="tree-ends">
        <span>{bearing(value("headings", order[0] as number), root)}</span>
        <span>{bearing(value("headings", order.at(-1) as number), root)}</span>
      </p>
      <p class="tree-note">
        The line is <span class="q-expected_free_energy">G</span>, lowest at {fixed(low)} for{" "}
        {bearing(value("headings", plan.G.indexOf(low)), root)}. The bars are the{" "}
        <span class="q-policy">chance of each heading</span>, once habit has had its say.
      </p>
      <Numbers
        label="The numbers"
        tables={() => [
          {
            title: "",
            header: ["Heading", "Info. gain", "Pragm. value", "G", "Chance"],
            rows: order.map((i) => [
              bearing(value("headings", i), root),
              fixed(value("information_gain", i)),
              fixed(value("pragmatic_value", i)),
              fixed(value("G", i)),
              percent(value("probability", i)),
            ]),
          },
        ]}
      />
    </>
  );
}

export function Inspector({ tip, onClose }: { tip: Tip; onClose(): void }) {
  const numbers = [
    ["prediction", "It predicted", tip.predicted],
    ["error", "Error ε", tip.error],
    ["complexity", "Complexity", tip.complexity],
    ["accuracy", "Accuracy", tip.accuracy],
    ["free_energy", "F before updating", tip.before],
    ["free_energy", "F after", tip.F],
  ] as const;
  return (
    <section class="tree-inspector lab-card" aria-label="The selected tip">
      <header>
        <h2>
          A {tip.root ? "root" : "branch"} tip{" "}
          <small>
            {tip.charge < 1 ? `${percent(tip.charge)} of the way to a fork` : "ready to fork"}
          </small>
        </h2>
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      </header>
      <Blanket tip={tip} />
      <h3>What it made of its last reading</h3>
      <div class="tree-perception">
        <BeliefPlot tip={tip} />
        <dl>
          {numbers.map(([quantity, name, value]) => (
            <div key={name}>
              <dt class={`q-${quantity}`}>{name}</dt>
              <dd>{fixed(value)}</dd>
            </div>
          ))}
        </dl>
      </div>
      <p class="tree-note">
        Dashed: its <span class="q-prior">prior</span>. Filled: its{" "}
        <span class="q-belief">belief</span>, squeezed along its{" "}
        <span class="q-action">heading</span>. ×: the truth.
      </p>
      <h3>Where it may head next</h3>
      <Choice tip={tip} />
    </section>
  );
}
