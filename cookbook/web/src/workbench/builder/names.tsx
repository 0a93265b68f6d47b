/** The first step: what crosses the agent's boundary, and what it supposes lies beyond. */
import { Field } from "../controls";
import type { Control, Editing, Factor, Modality, Shown } from "./editing";

interface Props {
  shown: Shown;
  editing: Editing;
}

const GROUPS = {
  outcomes: {
    title: "What can it sense?",
    about: "Each sense reports one of its outcomes at every step.",
    noun: "sense",
  },
  states: {
    title: "What is hidden, and what can it do?",
    about: "Each factor is in one of its states. Actions let the agent steer it.",
    noun: "factor",
  },
  actions: {
    title: "What can it control?",
    about: "At every step it takes one action on each control. A control may move several factors.",
    noun: "control",
  },
};

function Group({ shown, editing, kind }: Props & { kind: keyof typeof GROUPS }) {
  const { title, about, noun } = GROUPS[kind];
  const { modalities: outcomes, factors: states, controls: actions } = shown;
  const items: (Factor | Modality | Control)[] = { outcomes, states, actions }[kind];
  const attempt = (op: "add" | "remove" | "depend", given: object) =>
    kind === "actions"
      ? editing.attempt(`${op}_control`, given)
      : editing.attempt(op, { kind, ...given });
  const chip = (name: string, on: boolean, set: (on: boolean) => void) => (
    <button key={name} type="button" class="chip" aria-pressed={on} onClick={() => set(!on)}>
      {name}
    </button>
  );
  const list = (i: number, axis: string, label: string, names: string[], placeholder?: string) => (
    <Field
      name={`${axis} ${i}`}
      {...{ label: `${label}, one a line`, placeholder, rows: 4, value: names.join("\n") }}
      commit={(text) => editing.edit("relabel", { kind: axis, i, text })}
    />
  );
  return (
    <section>
      <h2>{title}</h2>
      <p class="muted">{about}</p>
      <div class="wb-variables" data-kind={kind}>
        {items.map((item, i) => (
          <fieldset key={i} class="wb-variable" aria-label={`${noun} ${i + 1}`}>
            <div class="wb-row">
              <Field
                name={`${noun} ${i}`}
                label={`Name of the ${noun}`}
                value={item.name}
                commit={(name) => editing.edit("rename", { kind, i, name })}
              />
              {(items.length > 1 || kind === "actions") && (
                <button
                  type="button"
                  class="quiet"
                  aria-label={`Remove ${item.name}`}
                  onClick={() => attempt("remove", { i })}
                >
                  Remove
                </button>
              )}
            </div>
            <div class="wb-row">
              {"outcomes" in item && list(i, "outcomes", "Outcomes", item.outcomes)}
              {"states" in item && list(i, "states", "States", item.states)}
              {"actions" in item &&
                item.actions &&
                list(
                  i,
                  "actions",
                  "Actions",
                  `${item.actions}` === "0" ? [] : item.actions,
                  "none",
                )}
            </div>
            {"depends_on" in item ? (
              states.length > 1 && (
                <div class="chips">
                  {kind === "outcomes" ? "Depends on" : "Also moved by"}
                  {states.map(
                    ({ name }, factor) =>
                      (kind === "outcomes" || factor !== i) &&
                      chip(name, item.depends_on.includes(factor), (on) =>
                        attempt("depend", { i, factor, on }),
                      ),
                  )}
                </div>
              )
            ) : (
              <div class="chips">
                Moves
                {states.map(({ name, moved_by = [] }, f) =>
                  chip(name, moved_by.includes(i), (on) =>
                    editing.attempt("move", { i: f, control: i, on }),
                  ),
                )}
              </div>
            )}
          </fieldset>
        ))}
      </div>
      <div class="wb-row">
        <button type="button" onClick={() => attempt("add", {})}>
          Add a {noun}
        </button>
        {kind === "states" && states.length > 1 && !actions.length && (
          <button type="button" onClick={() => editing.attempt("share")}>
            Let one action move several factors
          </button>
        )}
      </div>
    </section>
  );
}

export const Names = (props: Props) => (
  <>
    <Group {...props} kind="outcomes" />
    <Group {...props} kind="states" />
    {props.shown.controls.length > 0 && <Group {...props} kind="actions" />}
  </>
);
