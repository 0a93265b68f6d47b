/** A card's dials, seed and presets. They take over the same elements from the build. */
import { useState } from "preact/hooks";
import { Dial } from "../kit/dial";
import { useUniqueId } from "../kit/id";
import { all } from "../shared/dom";
import { formatNumber } from "../shared/format";
import type { Card } from "./card";
import { fieldOf } from "./settings";
import type { Control, Value } from "./types";

function Knob({ card, control }: { card: Card; control: Control }) {
  const { name, label, quantity, kind } = control;
  const id = useUniqueId();
  const value = card.settings.value(control);
  const set = (to: Value) =>
    card.set({ ...card.settings.moved, [name]: to }, undefined, kind === "dial");
  if (kind === "dial") {
    return (
      <Dial
        {...{ name, label, quantity, step: control.step, log: control.log, whole: control.whole }}
        min={control.low}
        max={control.high}
        usual={control.default}
        positions={card.config.logPositions}
        value={Number(value)}
        format={(number) => formatNumber(number, 6)}
        onInput={set}
        onRelease={() => card.release()}
      />
    );
  }
  return (
    <div class={`dial dial-${kind} ${quantity && `q-${quantity}`}`}>
      <label for={id}>{label}</label>
      {kind === "choice" ? (
        <select
          id={id}
          name={name}
          value={String(value)}
          onInput={(event) => set(event.currentTarget.value)}
        >
          {control.options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      ) : (
        <input
          id={id}
          name={name}
          type="checkbox"
          checked={!!value}
          onInput={(event) => set(event.currentTarget.checked)}
        />
      )}
    </div>
  );
}

function Seed({ card }: { card: Card }) {
  const { settings, config } = card;
  const id = useUniqueId();
  // What is typed stays until it is accepted, or until something else sets the seed.
  const [draft, setDraft] = useState<{ text: string; over: number; refused?: boolean }>();
  const typed = draft?.over === settings.seed ? draft : undefined;
  const commit = (text: string) => {
    const seed = fieldOf(config.seed).parse(text);
    setDraft(seed === undefined ? { text, over: settings.seed, refused: true } : undefined);
    if (seed !== undefined) card.set(settings.moved, Number(seed));
  };
  return (
    <div class="dial dial-seed">
      <label for={id}>Seed</label>
      <input
        id={id}
        name="seed"
        type="number"
        min={0}
        max={config.seed.high}
        step={1}
        value={typed?.text ?? settings.seed}
        aria-invalid={!!typed?.refused}
        onInput={(event) => setDraft({ text: event.currentTarget.value, over: settings.seed })}
        onChange={(event) => commit(event.currentTarget.value)}
      />
      <button
        type="button"
        onClick={() => commit(String((settings.seed + 1) % (config.seed.high + 1)))}
      >
        Next seed
      </button>
      {typed?.refused && <small role="alert">The seed must be {config.seed.allowed}.</small>}
    </div>
  );
}

export function Dials({ card }: { card: Card }) {
  const { controls, presets, seeded } = card.settings.panel;
  return (
    <>
      {controls.map((control) => (
        <Knob key={control.name} card={card} control={control} />
      ))}
      {seeded && <Seed card={card} />}
      {/* biome-ignore lint/a11y/useSemanticElements: these are buttons, and no form's fields */}
      <div class="presets" role="group" aria-label="Presets">
        {[{ name: "", label: "Defaults" }, ...presets].map(({ name, label }) => (
          <button
            key={name}
            type="button"
            class="chip"
            data-preset={name}
            aria-pressed={card.settings.isAt(name)}
            onClick={() => card.preset(name)}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}

/** Notes what the reader did to the dials before this script arrived, and gives a way to redo it. */
export function earlyMoves(form: HTMLFormElement): () => void {
  const read = (input: HTMLInputElement) =>
    input.type === "checkbox" ? { checked: input.checked } : { value: input.value };
  const found = all<HTMLInputElement>(form, "[name]").map((input) => ({ input, now: read(input) }));
  form.reset();
  const moves = found
    .filter(({ input, now }) => JSON.stringify(now) !== JSON.stringify(read(input)))
    .map(({ input, now }) => ({ name: input.name, now }));
  return () => {
    for (const { name, now } of moves) {
      const input = all<HTMLInputElement>(form, "[name]").find((one) => one.name === name);
      for (const event of ["input", "change"]) {
        Object.assign(input ?? {}, now);
        input?.dispatchEvent(new Event(event, { bubbles: true }));
      }
    }
  };
}
