/** A labelled native slider, with its number beside it. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useUniqueId } from "./id";

const LOG_STEPS = 40;

export interface DialProps {
  label: ComponentChildren;
  value: number;
  min: number;
  max: number;
  onInput(value: number): void;
  /** The drag, or the press of a key, is over. */
  onRelease?(): void;
  name?: string;
  step?: number;
  /** Equal ratios take equal travel. `step` is then not used. */
  log?: boolean;
  /** For a log slider: how many places it has, a value that it must offer, and whole numbers only. */
  positions?: number;
  usual?: number;
  whole?: boolean;
  /** A key of `QUANTITIES`, which gives the colour. */
  quantity?: string;
  /** Words for the two ends. */
  ends?: [string, string];
  format?(value: number): string;
}

export function Dial(props: DialProps) {
  const { label, value, min, max, log, step = 0.01, quantity, ends, format = String } = props;
  const { usual, whole, positions = LOG_STEPS, onRelease } = props;
  const id = useUniqueId();
  const placeOf = (of: number) =>
    log ? Math.round((positions * Math.log(of / min)) / Math.log(max / min)) : of;
  const at = (place: number) => {
    if (!log) return place;
    if (usual !== undefined && place === placeOf(usual)) return usual;
    const exact = min * (max / min) ** (place / positions);
    return Math.min(max, Math.max(min, whole ? Math.round(exact) : +exact.toPrecision(3)));
  };
  // Neighbouring places may round to one value, and the handle must be able to pass over them.
  const [held, hold] = useState<number>();
  const place = held !== undefined && at(held) === value ? held : placeOf(value);
  const range = log ? { min: 0, max: positions, step: 1 } : { min, max, step };
  return (
    <div class={quantity ? `dial q-${quantity}` : "dial"}>
      <label for={id}>{label}</label>
      <output for={id} aria-live="off">
        {format(value)}
      </output>
      <input
        id={id}
        type="range"
        name={props.name}
        {...range}
        value={place}
        aria-valuetext={format(value)}
        onInput={({ currentTarget: { valueAsNumber } }) => {
          hold(valueAsNumber);
          props.onInput(at(valueAsNumber));
        }}
        onChange={onRelease}
        // A slider that is let go where it began fires no change.
        onPointerUp={onRelease}
        onPointerCancel={onRelease}
      />
      {ends && (
        <small>
          <span>{ends[0]}</span> <span>{ends[1]}</span>
        </small>
      )}
    </div>
  );
}
