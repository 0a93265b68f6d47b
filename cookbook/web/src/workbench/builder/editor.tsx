/** A model's steps, in the order in which chapter 6 asks its questions. */
import { useEffect, useRef } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import { navigate } from "../../shared/address";
import { download } from "../../shared/dom";
import { Name, Settings, Tabs } from "../controls";
import { pending } from "../kept";
import { linkTo } from "../sources";
import type { Editing, Problem, Shown } from "./editing";
import { Graph } from "./graph";
import { ArrayEditor } from "./grid";
import { Names } from "./names";

const STEPS = [
  ["names", "Names", "", ""],
  [
    "settings",
    "Planning",
    "How far does it look ahead?",
    "A policy is a sequence of actions. The agent scores every one.",
  ],
  [
    "A",
    "A: senses",
    "What would it sense in each state?",
    "Each column is a state, and holds the chance of each outcome there.",
  ],
  [
    "B",
    "B: changes",
    "How do states change?",
    "Each column is a state now, and holds the chance of each state next.",
  ],
  [
    "C",
    "C: wants",
    "What does it prefer to sense?",
    "Higher is better, and only differences matter. Type -inf to forbid an outcome.",
  ],
  [
    "D",
    "D: start",
    "Where does it think it starts?",
    "Its belief about each factor before it has sensed anything.",
  ],
  [
    "E",
    "E: habits",
    "Has it any habits?",
    "A prior over policies. Without one, it starts with no favourite.",
  ],
  [
    "world",
    "World",
    "What is really out there?",
    "Give the world matrices of its own to see what a wrong model does.",
  ],
] as const;

const EXTRAS: Record<string, string> = {
  changes: "scheduled changes",
  stop: "states that end a trial",
  layout: "a map",
};

const tabOf = ({ side, letter }: Problem) =>
  side === "world" || !letter ? side.replace("model", "names") : letter.replace("S", "C");

interface Props {
  editing: Editing;
  shown: Shown;
  python: Queue;
}

function Actions({ editing, shown, python }: Props) {
  const { model } = editing;
  const saved = (kind: string, job: () => Promise<unknown>) => () =>
    python.run(kind, () => editing.save().then(job));
  const module = async () => {
    const slug = model.name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 60);
    const source = await model.ask<string>("module", { name: model.name });
    download(`${slug?.replace(/-$/, "") || "agent"}-model.py`, source, "text/x-python");
  };
  const run = async () => navigate(linkTo("labs", { model: model.id }));
  const invalid = !!shown.problem;
  return (
    <div class="wb-row wb-head">
      <Name kept={model} />
      <button type="button" disabled={!shown.undo} onClick={() => editing.edit("undo")}>
        Undo
      </button>
      <button type="button" disabled={!shown.redo} onClick={() => editing.edit("redo")}>
        Redo
      </button>
      <small class="wb-saved">
        {model.refused
          ? "Not saved"
          : pending.has(model)
            ? "Saving…"
            : model.listed && "Saved in this browser"}
      </small>
      <a class="button" href={linkTo("builder")}>
        New
      </a>
      <button type="button" disabled={invalid} onClick={saved("json", () => model.export())}>
        Export JSON
      </button>
      <button type="button" disabled={invalid} onClick={saved("module", module)}>
        Export recipe
      </button>
      <button
        type="button"
        class={invalid ? "" : "primary"}
        disabled={invalid}
        onClick={saved("run", run)}
      >
        Run in Labs
      </button>
    </div>
  );
}

function World({ editing, shown }: Omit<Props, "python">) {
  return (
    <>
      <div class="chips">
        {["The same as the model", "Its own matrices"].map((label, own) => (
          <button
            key={label}
            type="button"
            class="chip"
            aria-pressed={shown.ownWorld === !!own}
            onClick={() => shown.ownWorld !== !!own && editing.edit("world", { own: !!own })}
          >
            {label}
          </button>
        ))}
      </div>
      {shown.extras.length > 0 && (
        <p class="muted">It also has {shown.extras.map((name) => EXTRAS[name]).join(" and ")}.</p>
      )}
    </>
  );
}

export function Editor({ editing, shown, python }: Props) {
  const { tab, problem } = shown;
  const place = STEPS.findIndex(([key]) => key === tab);
  const [, title, question, about] = STEPS[place] ?? STEPS[0];
  const [next, faulty] = [STEPS[place + 1], problem && tabOf(problem)];
  const top = useRef<HTMLDivElement>(null);
  const turn = async (to: string) => {
    await editing.turnTo(to);
    top.current?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  };
  const reveal = async (found: Problem) => {
    editing.moveTo(`${found.side}-${found.letter}-${found.index}`, found.corner);
    await turn(tabOf(found));
    requestAnimationFrame(() =>
      top.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(),
    );
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).matches("textarea, input:not([data-at])");
      if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      (event.target as HTMLElement).dispatchEvent(new KeyboardEvent("keyup", { key: "Escape" }));
      editing.edit(event.shiftKey ? "redo" : "undo");
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [editing]);
  return (
    <>
      <Actions {...{ editing, shown, python }} />
      <div class="wb-split">
        <div class="panel" ref={top}>
          <Tabs
            label="Steps"
            tabs={STEPS.map(([key, name]) => [key, key === faulty ? `${name} ⚠` : name] as const)}
            chosen={tab}
            choose={(to) => editing.turnTo(to)}
          />
          <div role="tabpanel" aria-label={title} class="wb-stack">
            {question && (
              <div>
                <h2>{question}</h2>
                <p class="muted">
                  {about}{" "}
                  {shown.arrays.some(({ form }) => /^[A-E]$/.test(form)) &&
                    "Type in a cell and its column rebalances, or paste a block from a spreadsheet."}
                </p>
              </div>
            )}
            {faulty === tab && !problem?.letter && (
              <p class="notice error" role="alert">
                {problem?.message}
              </p>
            )}
            {tab === "names" && <Names shown={shown} editing={editing} />}
            {tab === "settings" && (
              <Settings
                settings={shown.settings}
                set={(name, text) => editing.edit("setting", { name, text })}
              />
            )}
            {tab === "world" && <World shown={shown} editing={editing} />}
            {shown.arrays.map((array) => (
              <ArrayEditor key={array.id} {...{ array, editing, problem }} />
            ))}
            {next && (
              <button type="button" class="wb-next" onClick={() => turn(next[0])}>
                Next: {next[1]} →
              </button>
            )}
          </div>
        </div>
        <aside class="panel wb-aside" aria-label="The model">
          <Graph factors={shown.factors} modalities={shown.modalities} />
          <p class="wb-verdict" role="status" data-valid={!problem}>
            {problem ? `✗ ${problem.message}` : "✓ The model is valid."}
          </p>
          {problem && (
            <button type="button" onClick={() => reveal(problem)}>
              Show me
            </button>
          )}
        </aside>
      </div>
    </>
  );
}
