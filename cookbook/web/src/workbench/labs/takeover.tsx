/** Play the world: choose what the agent senses next, and if you like what it does. */
import { useRemembered } from "../../kit/storage/keeping";
import { Chooser, numbered, option } from "../controls";
import type { Order, Setup } from "./episode";

const UNCERTAIN = "uncertain";

export function Takeover({ setup, step }: { setup: Setup; step(order: Order): void }) {
  const first = {
    seen: setup.senses.map(() => "0"),
    done: setup.actions.map(() => ""),
    own: true,
    weights: setup.senses.map(({ labels }) => labels.map(() => "1")),
  };
  const key = `takeover:${setup.interface}:${setup.actions.map(({ labels }) => labels.length)}`;
  const { value: chosen = first, set } = useRemembered<typeof first>(key, "tab");
  const { seen, done, own, weights } = chosen;
  const change = (changes: Partial<typeof first>) => set({ ...chosen, ...changes });
  const forced = done.some(Boolean);
  const order: Order = {
    steps: 1,
    observation: own
      ? seen.map((value, m) =>
          value === UNCERTAIN ? (weights[m] ?? []) : value ? Number(value) : null,
        )
      : undefined,
    action: forced ? done.map(Number) : undefined,
  };
  // An action is a choice for every factor, so choosing one starts the others at their first.
  const act = (f: number, value: string) =>
    change({ done: done.map((old, g) => (!value ? "" : g === f ? value : old || "0")) });
  return (
    <div class="wb-row">
      <Chooser
        label="Observations come from"
        value={Number(own)}
        choose={(value) => change({ own: value === "1" })}
      >
        {numbered(["the world", "you"])}
      </Chooser>
      {own &&
        setup.senses.map(({ name, labels }, m) => (
          <Chooser
            key={name}
            label={name}
            value={seen[m] ?? ""}
            choose={(value) => change({ seen: seen.with(m, value) })}
          >
            {numbered(labels)}
            {option("", "(not seen)")}
            {option(UNCERTAIN, "(uncertain)")}
          </Chooser>
        ))}
      {setup.actions.map(
        ({ name, labels }, f) =>
          labels.length > 1 && (
            <Chooser
              key={name}
              label={`Action on ${name}`}
              value={done[f] ?? ""}
              choose={(value) => act(f, value)}
            >
              {option("", "(the agent's choice)")}
              {numbered(labels)}
            </Chooser>
          ),
      )}
      {setup.senses.map(
        ({ name, labels }, m) =>
          own &&
          seen[m] === UNCERTAIN && (
            <fieldset key={name} class="wb-row wb-weights">
              <legend>How well would each outcome of {name} explain what was sensed?</legend>
              {labels.map((label, o) => (
                <label key={label} class="wb-field">
                  <span>{label}</span>
                  <input
                    type="text"
                    value={weights[m]?.[o]}
                    onInput={({ currentTarget: { value } }) =>
                      change({ weights: weights.with(m, weights[m]?.with(o, value) ?? []) })
                    }
                  />
                </label>
              ))}
            </fieldset>
          ),
      )}
      <button type="button" class="primary" onClick={() => step(order)}>
        Take this step
      </button>
    </div>
  );
}
