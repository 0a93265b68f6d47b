/** Controls that more than one view uses. */
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { formatValue } from "../shared/format";
import type { Kept } from "./kept";
import { type Catalogue, linkTo } from "./sources";
import type { Entry } from "./store";

/** What is typed stays until `commit` accepts it, so an answer from Python never overwrites it. */
export function useTyping(value: string, commit: (text: string) => Promise<unknown>) {
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState("");
  type Typed = { currentTarget: HTMLInputElement | HTMLTextAreaElement };
  const discard = () => {
    setTyped(undefined);
    setRefusal("");
  };
  const props = {
    value: typed ?? value,
    autocomplete: "off",
    spellcheck: false,
    onInput: (event: Typed) => setTyped(event.currentTarget.value),
    onChange: ({ currentTarget: { value: text } }: Typed) =>
      commit(text).then(
        () => {
          setTyped((now) => (now === text ? undefined : now));
          setRefusal("");
        },
        (error: Error) => setRefusal(error.message),
      ),
    onKeyUp: (event: KeyboardEvent) => event.key === "Escape" && discard(),
  };
  return { props, refusal, discard };
}

interface FieldProps {
  label: string;
  value: string;
  commit(text: string): Promise<unknown>;
  /** Makes it a list, one item a line. */
  rows?: number;
  placeholder?: string;
}

export function Field({ label, value, commit, rows, placeholder }: FieldProps) {
  const { props, refusal } = useTyping(value, commit);
  const id = useId();
  const own = { ...props, id, placeholder, "aria-invalid": !!refusal };
  return (
    <div class="wb-field">
      <label for={id}>{label}</label>
      {rows ? (
        <textarea {...own} rows={Math.max(rows, Math.min(8, props.value.split("\n").length))} />
      ) : (
        <input {...own} type="text" />
      )}
      {refusal && <small role="alert">{refusal}</small>}
    </div>
  );
}

export const Name = ({ kept }: { kept: Kept }) => (
  <Field key={kept.key} label="Name" value={kept.name} commit={(name) => kept.rename(name)} />
);

interface ChooserProps {
  label: string;
  value: string | number;
  choose(value: string): void;
  children: ComponentChildren;
}

export function Chooser({ label, value, choose, children }: ChooserProps) {
  const id = useId();
  return (
    <div class="wb-field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => choose(event.currentTarget.value)}>
        {children}
      </select>
    </div>
  );
}

export const option = (value: string | number, label: string | number = value) => (
  <option key={value} value={value}>
    {label}
  </option>
);

/** Options whose values are the labels' places. */
export const numbered = (labels: string[]) => labels.map((label, i) => option(i, label));

interface SourcesProps {
  catalogue: Catalogue;
  entries?: Entry[];
  /** Only those with this interface. */
  fitting?: string;
}

/** Options for everything that has a model. Each value is a query string. */
export function Sources({ catalogue, entries = [], fitting }: SourcesProps) {
  const mine = entries
    .filter(({ summary, shelf }) => summary.kind === "model" && shelf === "active")
    .map(({ id, name, summary }) => ({ name: id, title: name, interface: summary.interface }));
  const groups = [
    ["Your models", "model", mine],
    ["Templates", "template", catalogue.templates.filter(({ name }) => name !== "blank")],
    ["Recipes", "recipe", catalogue.recipes],
  ] as const;
  return groups.map(([label, key, list]) => {
    const fit = list.filter(
      (item) => item.interface && item.interface === (fitting ?? item.interface),
    );
    return (
      fit.length > 0 && (
        <optgroup key={key} label={label}>
          {fit.map(({ name, title }) => option(`${key}=${name}`, title))}
        </optgroup>
      )
    );
  });
}

export function FileButton({ label, open }: { label: string; open(file: File): void }) {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const [file] = currentTarget.files ?? [];
    if (file) open(file);
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      <input ref={input} type="file" accept=".json,application/json" hidden onChange={chosen} />
    </>
  );
}

export const OpenIn = ({ view, label, id }: { view: string; label: string; id: string }) => (
  <a class="button" href={linkTo(view, { run: id })}>
    {label}
  </a>
);

export interface Setting {
  name: string;
  label: string;
  value: string;
  options?: string[];
  extra?: boolean;
}

interface SettingsProps {
  settings: Setting[];
  set(name: string, value: string): Promise<unknown>;
}

export function Settings({ settings, set }: SettingsProps) {
  const [refusal, setRefusal] = useState("");
  const choose = (name: string, value: string) =>
    set(name, value).then(
      () => setRefusal(""),
      (error: Error) => setRefusal(error.message),
    );
  const control = ({ name, label, value, options, extra }: Setting) =>
    extra ? (
      <button key={name} type="button" onClick={() => choose(name, "")}>
        Remove {label}: {value.length > 24 ? `${value.slice(0, 24)}…` : value}
      </button>
    ) : options ? (
      <Chooser key={name} label={label} value={value} choose={(text) => choose(name, text)}>
        {options.map((text) => option(text))}
      </Chooser>
    ) : (
      <Field key={name} label={label} value={value} commit={(text) => set(name, text)} />
    );
  return (
    <>
      <div class="wb-settings">{settings.map(control)}</div>
      {refusal && (
        <p class="notice error" role="alert">
          {refusal}
        </p>
      )}
    </>
  );
}

interface TabsProps<Key> {
  label: string;
  tabs: readonly (readonly [Key, ComponentChildren])[];
  chosen: Key;
  choose(key: Key): void;
}

export function Tabs<Key extends string>({ label, tabs, chosen, choose }: TabsProps<Key>) {
  const move = (event: KeyboardEvent, place: number) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const siblings = (event.currentTarget as Element).parentElement?.children ?? [];
    const next = [...siblings].at((place + by) % tabs.length) as HTMLElement;
    next.focus();
    next.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {tabs.map(([key, title], place) => (
        <button
          key={key}
          type="button"
          role="tab"
          aria-selected={key === chosen}
          tabIndex={key === chosen ? 0 : -1}
          onClick={() => choose(key)}
          onKeyDown={(event) => move(event, place)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}

/** A box that scrolls, which the keyboard must therefore be able to reach. */
export const Scroll = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  <section class="wb-scroll" tabIndex={0} aria-label={label}>
    {children}
  </section>
);

export function Table({ headings, rows }: { headings: string[]; rows: unknown[][] }) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, r) => (
          <tr key={r}>
            {row.map((cell, c) => (
              <td key={c}>{formatValue(cell)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A table that is drawn only once it is asked for. */
export function Numbers({ children }: { children: () => ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="wb-numbers" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Numbers</summary>
      {open && <Scroll label="Numbers">{children()}</Scroll>}
    </details>
  );
}
