/** The first step: what crosses the agent's boundary, and what it supposes lies beyond. */
import { useState } from "preact/hooks";
import { Field } from "../controls";
import type { Editing, Factor, Modality, Shown } from "./editing";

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
    about: "Each factor is in one of its states. Give a factor actions if the agent can steer it.",
    noun: "factor",
  },
};

function Group({ shown, editing, kind }: Props & { kind: keyof typeof GROUPS }) {
  const { title, about, noun } = GROUPS[kind];
  const items: (Factor | Modality)[] = kind === "outcomes" ? shown.modalities : shown.factors;
  const [refusal, setRefusal] = useState("");
  const attempt = (op: string, given: object) =>
    editing.edit(op, { kind, ...given }).then(
      () => setRefusal(""),
      (error: Error) => setRefusal(error.message),
    );
  const list = (i: number, axis: string, label: string, names: string[], placeholder?: string) => (
    <Field
      {...{ label: `${label}, one a line`, placeholder, rows: 4, value: names.join("\n") }}
      commit={(text) => editing.edit("relabel", { kind: axis, i, text })}
    />
  );
  return (
    <section>
      <h2>{title}</h2>
      <p class="muted">{about}</p>
      {refusal && (
        <p class="notice error" role="alert">
          {refusal}
        </p>
      )}
      <div class="wb-variables" data-kind={kind}>
        {items.map((item, i) => (
          <fieldset key={i} class="wb-variable" aria-label={`${noun} ${i + 1}`}>
            <div class="wb-row">
              <Field
                label={`Name of the ${noun}`}
                value={item.name}
                commit={(name) => editing.edit("rename", { kind, i, name })}
              />
              {items.length > 1 && (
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
              {"outcomes" in item ? (
                list(i, "outcomes", "Outcomes", item.outcomes)
              ) : (
                <>
                  {list(i, "states", "States", item.states)}
                  {list(
                    i,
                    "actions",
                    "Actions",
                    String(item.actions) === "0" ? [] : item.actions,
                    "none",
                  )}
                </>
              )}
            </div>
            {shown.factors.length > 1 && (
              <div class="chips">
                {kind === "outcomes" ? "Depends on" : "Also moved by"}
                {shown.factors.map(({ name }, factor) => {
                  const on = item.depends_on.includes(factor);
                  return (
                    (kind === "outcomes" || factor !== i) && (
                      <button
                        key={name}
                        type="button"
                        class="chip"
                        aria-pressed={on}
                        onClick={() => attempt("depend", { i, factor, on: !on })}
                      >
                        {name}
                      </button>
                    )
                  );
                })}
              </div>
            )}
          </fieldset>
        ))}
      </div>
      <button type="button" onClick={() => attempt("add", {})}>
        Add a {noun}
      </button>
    </section>
  );
}

export const Names = (props: Props) => (
  <>
    <Group {...props} kind="outcomes" />
    <Group {...props} kind="states" />
  </>
);
