/** The street at night, with a bar to drag for each cause. */
import { percent } from "../../shared/format";
import { CAUSES, type Settings } from "./working";

const ROOFS =
  "M0 70V42l26-18l26 18v8h14V30h8V20h7v10h31v40M120 70V46l30-22l30 22v24M196 70V56c-14-4-12-30 4-32c16 2 18 28 4 32v14M226 70V36l12-14h46l12 14v34M300 70V44l24-20l10 8V22h7v16l7 6v26M366 70V58c-12-3-11-22 3-25c14 3 15 22 3 25v12M0 70v-6h400v6z";

function Backdrop() {
  return (
    <svg class="night-backdrop" aria-hidden="true">
      <pattern id="night-roofs" width="400" height="70" patternUnits="userSpaceOnUse">
        <path d={ROOFS} />
        <path class="night-window" d="M146 42h8v9h-8zM270 42h7v9h-7z" />
      </pattern>
      {Array.from({ length: 46 }, (_, i) => (
        <circle
          key={i}
          cx={`${(i * i * 37.7 + i * 13) % 100}%`}
          cy={`${(i * 23.3) % 52}%`}
          r={i % 5 ? 0.7 : 1.3}
        />
      ))}
      <svg y="100%" overflow="visible" aria-hidden="true">
        <rect width="100%" height="70" fill="url(#night-roofs)" transform="translate(0 -146)" />
      </svg>
    </svg>
  );
}

export const BARS = {
  q: { name: "Belief", quantity: "belief" },
  prior: { name: "Prior", quantity: "prior" },
  likelihood: { name: "Chance of a bang", quantity: "likelihood" },
};

interface NightProps {
  settings: Settings;
  /** Which of the settings the bars stand for. */
  editing: keyof Settings;
  posterior?: number[];
  onDrag(cause: number, height: number): void;
}

export function Night({ settings, editing, posterior, onDrag }: NightProps) {
  const { name, quantity } = BARS[editing];
  const believing = editing === "q";
  return (
    <div class="night">
      <Backdrop />
      <div class="night-key">
        <strong>Bang!</strong>
        <span class={`night-key-bar q-${quantity}`}>
          {believing ? "your belief, q" : name.toLowerCase()}
        </span>
        {believing && <span class="night-key-prior">your prior, p</span>}
        {believing && posterior && <span class="night-key-best">Bayes’ answer</span>}
      </div>
      {CAUSES.map((cause, i) => {
        const height = settings[editing][i] as number;
        return (
          <label
            key={cause.name}
            class={`night-cause q-${quantity}`}
            style={{ "--height": height }}
          >
            <span class="night-track">
              <span class="night-bar">
                <b>{percent(height)}</b>
              </span>
              {believing && <span class="night-prior" style={{ "--height": settings.prior[i] }} />}
              {believing && posterior && (
                <span class="night-best" style={{ "--height": posterior[i] }} />
              )}
              <input
                type="range"
                min={0}
                max={100}
                value={Math.round(100 * height)}
                aria-label={`${name}: ${cause.name}`}
                aria-valuetext={percent(height)}
                onInput={(event) => onDrag(i, event.currentTarget.valueAsNumber / 100)}
              />
            </span>
            <svg viewBox="0 0 48 44" aria-hidden="true">
              <path d={cause.drawing} />
            </svg>
            <span>{cause.name}</span>
          </label>
        );
      })}
    </div>
  );
}
