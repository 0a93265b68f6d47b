/** Step 2: what the columns and values mean. Each field is an option of `cookbook fit`. */
import type { ComponentChildren } from "preact";

export type Options = Record<string, string | boolean>;

/** What `cookbook.fitting.page.inspect` returns. */
export interface Inspection {
  command: string;
  columns: string[];
  preview: string[][];
  problem?: string;
  /** Where the problem is a question: each case, and the options that say so. */
  answers?: { case: string; typed: string; options: Options }[];
  counts?: Record<string, number>;
  reading?: Record<string, string>;
  notes?: string[];
}

const COLUMNS = { subject: "Subject", choice: "Choice", outcome: "Outcome", group: "Group" };
const RARER_COLUMNS = { block: "Block", trial: "Trial number" };
/** What a menu offers besides Automatic and, for a column's menu, the columns. */
const WORDS: Record<string, Record<string, string>> = {
  subject: { file: "Each file is a subject", folder: "Each folder is a subject" },
  group: { none: "No groups" },
  block: { none: "Learning runs on throughout", file: "Each file starts afresh" },
  trial: { none: "The rows are in order" },
  gaps: { missed: "Missed trials", ignored: "Ignored" },
  blank_outcome: { loss: "A loss", win: "A win", unseen: "Not shown" },
};
const MEANINGS = { gaps: "Numbers with no row are", blank_outcome: "A blank outcome is" };
const VALUES = {
  rows: ["Rows that are trials", "such as screen=pick; day=1"],
  missed: ["Choices that mean a miss", "such as -1"],
  missed_if: ["Missed where this is blank", "such as rt, or slow=1"],
  hint: ["The choice that asks for a hint", "such as 2"],
  hint_outcomes: ["Hints for the two options", "such as 2,3"],
  choices: ["Every option, in order", "such as left,right"],
  outcomes: ["The loss, then the win", "such as 0,1"],
  reliability: ["How often the better wins", "0.8"],
  groups: ["Every group", "such as 1,2,3,4,5,6"],
  sheet: ["The workbook's sheet", "its name, or all"],
  bids_task: ["The BIDS label to fit", "such as reversal"],
};

const FOLDED = Object.keys({ ...VALUES, ...RARER_COLUMNS, ...MEANINGS, wide: "" });

const flag = (name: string) => `--${name.replace("_", "-")}`;

function Field(props: { name: string; label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label for={`fit-${props.name}`}>{props.label}</label>
      {props.children}
      <code>{flag(props.name)}</code>
    </div>
  );
}

export function Tick(props: { label: string; on: boolean; set(on: boolean): void }) {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={props.on}
        onChange={(e) => props.set(e.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function Preview({ rows: [header, ...rows] }: { rows: string[][] }) {
  if (!header) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="scroll preview" tabIndex={0} aria-label="The first rows">
      <table>
        <thead>
          <tr>
            {header.map((title, i) => (
              <th key={i}>{title || "(no name)"}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, r) => (
            <tr key={r}>
              {row.map((cell, i) => (
                <td key={i}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function Form(props: { options: Options; seen: Inspection; set(change: Options): void }) {
  const { options, seen, set } = props;
  const bound = (name: string) => ({
    id: `fit-${name}`,
    value: String(options[name] ?? ""),
    onInput: (event: Event) => set({ [name]: (event.currentTarget as HTMLInputElement).value }),
  });
  const menus = (labels: object, columns = seen.columns) =>
    Object.entries(labels).map(([name, label]) => (
      <Field key={name} name={name} label={label}>
        <select {...bound(name)}>
          <option value="">Automatic</option>
          {Object.entries(WORDS[name] ?? {}).map(([word, meaning]) => (
            <option key={word} value={word}>
              {meaning}
            </option>
          ))}
          {columns.map((column) => (
            <option key={column} value={column}>
              {column}
            </option>
          ))}
        </select>
      </Field>
    ));
  // The fields unfold when a message points to one of them, and stay so.
  const unfold = (details: HTMLDetailsElement | null) => {
    const said = [seen.problem, ...(seen.notes ?? [])].join();
    if (details && FOLDED.some((name) => said.includes(flag(name)))) details.open = true;
  };
  const filled = FOLDED.filter((name) => options[name]).map(flag);
  return (
    <>
      <div class="fields">
        <Field name="task" label="Task">
          <select {...bound("task")}>
            <option value="reversal">Reversal learning</option>
            <option value="bandit">Bandit</option>
          </select>
        </Field>
        {menus(COLUMNS)}
      </div>
      <details ref={unfold}>
        <summary>
          Missed trials, hints, blocks, other rows and wide tables
          {filled.length > 0 && ` (set: ${filled.join(", ")})`}
        </summary>
        <div class="fields">
          {Object.entries(VALUES).map(([name, [label, placeholder]]) => (
            <Field key={name} name={name} label={label as string}>
              <input type="text" spellcheck={false} placeholder={placeholder} {...bound(name)} />
            </Field>
          ))}
          {menus(RARER_COLUMNS)}
          {menus(MEANINGS, [])}
        </div>
        <Tick
          label="A row is a subject, and a column is a trial (--wide)"
          on={!!options.wide}
          set={(wide) => set({ wide })}
        />
      </details>
    </>
  );
}

export function Reading({ seen, set }: { seen: Inspection; set(change: Options): void }) {
  if (seen.answers) {
    return (
      <div class="notice doubt question">
        <p>{seen.problem}</p>
        {seen.answers.map((answer) => (
          <button key={answer.typed} type="button" onClick={() => set(answer.options)}>
            <span>{answer.case}</span> <code>{answer.typed}</code>
          </button>
        ))}
      </div>
    );
  }
  if (seen.problem) return <p class="notice error">{seen.problem}</p>;
  const counts = Object.entries(seen.counts ?? {}).map(
    ([name, n]) => `${n.toLocaleString("en-GB")} ${n === 1 ? name.replace(/s\b/, "") : name}`,
  );
  return (
    <>
      <div class="notice read">
        <b>{counts.join(" · ")}</b>
        <dl>
          {Object.entries(seen.reading ?? {}).map(([name, meaning]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </div>
      {seen.notes?.map((note) => (
        <p key={note} class="notice doubt">
          {note}
        </p>
      ))}
    </>
  );
}
