/** Play the world: choose what the agent senses next, and if you like what it does. */
import { useState } from "preact/hooks";
import { Chooser, numbered, option } from "../controls";
import type { Order, Setup } from "./episode";

export function Takeover({ setup, step }: { setup: Setup; step(order: Order): void }) {
  const [seen, setSeen] = useState(setup.senses.map(() => "0"));
  const [done, setDone] = useState(setup.actions.map(() => ""));
  const [own, setOwn] = useState(true);
  const forced = done.some(Boolean);
  const order: Order = {
    steps: 1,
    observation: own ? seen.map((value) => (value ? Number(value) : null)) : undefined,
    action: forced ? done.map(Number) : undefined,
  };
  // An action is a choice for every factor, so choosing one starts the others at their first.
  const act = (f: number, value: string) =>
    setDone(done.map((old, g) => (!value ? "" : g === f ? value : old || "0")));
  return (
    <div class="wb-row">
      <Chooser
        label="Observations come from"
        value={Number(own)}
        choose={(value) => setOwn(value === "1")}
      >
        {numbered(["the world", "you"])}
      </Chooser>
      {own &&
        setup.senses.map(({ name, labels }, m) => (
          <Chooser
            key={name}
            label={name}
            value={seen[m] ?? ""}
            choose={(value) => setSeen(seen.with(m, value))}
          >
            {numbered(labels)}
            {option("", "(not seen)")}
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
      <button type="button" class="primary" onClick={() => step(order)}>
        Take this step
      </button>
    </div>
  );
}
