/** Step 2: what the columns and values mean. Each field is an option of `cookbook fit`. */
import type { ComponentChildren } from "preact";
import {
  COLUMNS,
  described,
  flag,
  InFormWords,
  LABELS,
  MEANINGS,
  type Options,
  RARER_COLUMNS,
  VALUES,
  WORDS,
} from "./options";
import type { Study } from "./studies";

/** What `cookbook.fitting.page.inspect` returns. */
export interface Inspection {
  command: string;
  columns: string[];
  /** The files that could be the table of participants. */
  tables: string[];
  preview: string[][];
  problem?: string;
  /** Where the problem is a question: each case, and the options that say so. */
  answers?: { case: string; options: Options }[];
  counts?: Record<string, number>;
  reading?: Record<string, string>;
  notes?: string[];
}

const FOLDED = Object.keys({ ...VALUES, ...RARER_COLUMNS, ...MEANINGS, wide: "" });

function Field(props: { name: string; label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label for={`fit-${props.name}`}>{props.label}</label>
      {props.children}
      <code>{flag(props.name)}</code>
    </div>
  );
}

export function Tick(props: { id?: string; label: string; on: boolean; set(on: boolean): void }) {
  return (
    <label class="tick">
      <input
        id={props.id}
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

export function Form(props: { study: Study; seen: Inspection; set(change: Options): void }) {
  const {
    study: { options },
    seen,
    set,
  } = props;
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
  const filled = FOLDED.filter((name) => options[name]).map((name) => LABELS[name]);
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
        {seen.tables.length > 1 && menus({ participants: LABELS.participants }, seen.tables)}
      </div>
      <details ref={unfold}>
        <summary>
          Missed trials, hints, blocks, other rows and wide tables
          {filled.length > 0 && ` (set: ${filled.join("; ")})`}
        </summary>
        <div class="fields">
          {Object.entries(VALUES).map(([name, [label, placeholder]]) => (
            <Field key={name} name={name} label={label}>
              <input type="text" spellcheck={false} placeholder={placeholder} {...bound(name)} />
            </Field>
          ))}
          {menus(RARER_COLUMNS)}
          {menus(MEANINGS, [])}
        </div>
        <Tick
          id="fit-wide"
          label={`${LABELS.wide}`}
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
        <p>
          <InFormWords text={seen.problem ?? ""} />
        </p>
        {seen.answers.map((answer) => (
          <button key={answer.case} type="button" onClick={() => set(answer.options)}>
            <span>{answer.case}</span>{" "}
            <small>
              {Object.entries(answer.options)
                .map((setting) => described(...setting))
                .join("; ")}
            </small>
          </button>
        ))}
      </div>
    );
  }
  if (seen.problem) return null; // the status line has it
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
              <dd>
                <InFormWords text={meaning} />
              </dd>
            </div>
          ))}
        </dl>
      </div>
      {seen.notes?.map((note) => (
        <p key={note} class="notice doubt">
          <InFormWords text={note} />
        </p>
      ))}
    </>
  );
}
