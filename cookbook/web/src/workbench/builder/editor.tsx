/** A model's steps, in the order in which chapter 6 asks its questions. */
import { useEffect, useRef } from "preact/hooks";
import { oneOf } from "../../kit/fields";
import type { Queue } from "../../kit/queue";
import { navigate } from "../../shared/address";
import { download } from "../../shared/dom";
import { linkTo, type Place } from "../address";
import { Name, Settings, Tabs } from "../controls";
import { Share } from "../frame";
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
    "The world follows the model until you type in one of its arrays. Do that to see what a wrong model does.",
  ],
] as const;

export const PLACE = {
  "in-tab": oneOf<string>(
    "names",
    STEPS.map(([key]) => key),
  ),
};
type BuilderPlace = Place<{ "in-tab": string }>;

const EXTRAS: Record<string, string> = {
  changes: "scheduled changes",
  stop: "states that end a trial",
  layout: "a map",
};

const tabOf = ({ side, letter }: Problem) =>
  side === "world" || !letter ? side.replace("model", "names") : letter.replace("S", "C");

/** Turn to the model's problem, and put the cursor in its cell. */
export async function reveal(editing: Editing, place: BuilderPlace): Promise<void> {
  const found = editing.shown?.problem;
  if (!found) return;
  editing.moveTo(`${found.side}-${found.letter}-${found.index}`, found.corner);
  place.set({ "in-tab": tabOf(found) });
  await editing.turnTo(tabOf(found));
  requestAnimationFrame(() => {
    const marked = document.querySelector<HTMLElement>(".wb [aria-invalid=true]");
    (marked ?? document.querySelector<HTMLElement>(".wb [aria-selected=true]"))?.focus();
  });
}

interface Props {
  editing: Editing;
  shown: Shown;
  python: Queue;
  place: BuilderPlace;
}

function Actions({ editing, shown, python, place }: Props) {
  const { model } = editing;
  // These stay enabled, since the click itself may take a last cell that makes the model valid.
  const whenValid = (kind: string, job: () => Promise<unknown>) => () =>
    python.run(kind, async () => {
      await editing.save();
      const refused = document.querySelector<HTMLElement>(".wb input[data-refused=true]");
      if (refused) refused.focus();
      else await (editing.shown?.problem ? reveal(editing, place) : job());
    });
  const link = async () => {
    const shared = await model.ask<string>("link", { name: model.name });
    return place.portable("builder", { query: {}, shared });
  };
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
  return (
    <div class="wb-row wb-head">
      <Name kept={model} />
      <button type="button" disabled={!shown.undo} onClick={() => editing.attempt("undo")}>
        Undo
      </button>
      <button type="button" disabled={!shown.redo} onClick={() => editing.attempt("redo")}>
        Redo
      </button>
      <span class="wb-saved" />
      <a class="button" href={linkTo("builder")}>
        New
      </a>
      <Share python={python} href={link} />
      <button
        type="button"
        onClick={() => python.run("json", () => editing.save().then(() => model.export()))}
      >
        Export JSON
      </button>
      <button type="button" onClick={whenValid("module", module)}>
        Export recipe
      </button>
      <button type="button" class={shown.problem ? "" : "primary"} onClick={whenValid("run", run)}>
        Run in Labs
      </button>
    </div>
  );
}

function World({ editing, shown }: Pick<Props, "editing" | "shown">) {
  const [owned, all] = shown.ownArrays ?? [];
  return (
    <>
      <div class="chips">
        {["The same as the model", "Its own matrices"].map((label, own) => (
          <button
            key={label}
            type="button"
            class="chip"
            aria-pressed={owned === (own && all)}
            onClick={() => owned !== (own && all) && editing.attempt("world", { own: !!own })}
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

export function Editor({ editing, shown, python, place }: Props) {
  const { tab, problem } = shown;
  const step = STEPS.findIndex(([key]) => key === tab);
  const [, title, question, about] = STEPS[step] ?? STEPS[0];
  const [next, faulty] = [STEPS[step + 1], problem && tabOf(problem)];
  const top = useRef<HTMLDivElement>(null);
  const choose = (to: string) => {
    place.set({ "in-tab": to });
    return editing.turnTo(to);
  };
  const turn = async (to: string) => {
    await choose(to);
    top.current?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).matches("textarea, input:not([data-at])");
      if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      (event.target as HTMLElement).dispatchEvent(new KeyboardEvent("keyup", { key: "Escape" }));
      editing.attempt(event.shiftKey ? "redo" : "undo");
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [editing]);
  return (
    <>
      <Actions {...{ editing, shown, python, place }} />
      <div class="wb-split">
        <div class="panel" ref={top}>
          <Tabs
            label="Steps"
            tabs={STEPS.map(([key, name]) => [key, key === faulty ? `${name} ⚠` : name] as const)}
            chosen={tab}
            choose={choose}
          />
          <div role="tabpanel" aria-label={title} class="wb-stack">
            {question && (
              <div>
                <h2>{question}</h2>
                <p class="muted">
                  {about}{" "}
                  {shown.arrays.some(({ form }) => /^[A-E]$/.test(form)) &&
                    "What you type or paste is shown in bold, and stays as it is. The other cells of its column share what is left of 1."}
                </p>
              </div>
            )}
            {tab === "names" && <Names shown={shown} editing={editing} />}
            {tab === "settings" && (
              <Settings
                settings={shown.settings}
                set={(name, text) => editing.edit("setting", { name, text })}
                choose={(name, text) => editing.attempt("setting", { name, text })}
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
          <Graph shown={shown} />
          <p class="wb-verdict" data-valid={!problem}>
            {problem ? "✗ The model cannot run yet." : "✓ The model is valid."}
          </p>
        </aside>
      </div>
    </>
  );
}
