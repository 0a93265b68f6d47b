/** A labelled native slider, with its number beside it. */
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

const LOG_STEPS = 40;

export interface DialProps {
  label: ComponentChildren;
  value: number;
  min: number;
  max: number;
  onInput(value: number): void;
  step?: number;
  /** Equal ratios take equal travel. `step` is then not used. */
  log?: boolean;
  /** A key of `QUANTITIES`, which gives the colour. */
  quantity?: string;
  /** Words for the two ends. */
  ends?: [string, string];
  format?(value: number): string;
}

export function Dial(props: DialProps) {
  const { label, value, min, max, log, step = 0.01, quantity, ends, format = String } = props;
  const id = useId();
  const range = log
    ? { min: 0, max: LOG_STEPS, value: (LOG_STEPS * Math.log(value / min)) / Math.log(max / min) }
    : { min, max, step, value };
  const read = (place: number) =>
    log ? +(min * (max / min) ** (place / LOG_STEPS)).toPrecision(3) : place;
  return (
    <div class={quantity ? `dial q-${quantity}` : "dial"}>
      <label for={id}>{label}</label>
      <output for={id} aria-live="off">
        {format(value)}
      </output>
      <input
        id={id}
        type="range"
        {...range}
        aria-valuetext={format(value)}
        onInput={(event) => props.onInput(read(event.currentTarget.valueAsNumber))}
      />
      {ends && (
        <small>
          <span>{ends[0]}</span> <span>{ends[1]}</span>
        </small>
      )}
    </div>
  );
}
