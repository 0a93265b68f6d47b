/** Controls that more than one view uses. */
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { linkTo } from "./address";
import type { Kept } from "./kept";
import type { Catalogue } from "./sources";
import type { Entry } from "./store";
import { useTyping } from "./typing";

interface FieldProps {
  /** Unique in the view. */
  name: string;
  label: string;
  value: string;
  commit(text: string): Promise<unknown>;
  /** Makes it a list, one item a line. */
  rows?: number;
  placeholder?: string;
  hint?: string;
}

export function Field({ name, label, value, commit, rows, placeholder, hint }: FieldProps) {
  const { props, refusal } = useTyping(name, label, value, commit);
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
      {(refusal || hint) && <small data-wrong={!!refusal}>{refusal || hint}</small>}
    </div>
  );
}

export const Name = ({ kept }: { kept: Kept }) => (
  <Field
    key={kept.key}
    name="name"
    label="Name"
    value={kept.name}
    commit={(name) => kept.rename(name)}
  />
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

interface FileProps {
  label: string;
  multiple?: boolean;
  open(file: File): void;
}

export function FileButton({ label, multiple, open }: FileProps) {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    for (const file of currentTarget.files ?? []) open(file);
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      <input
        ref={input}
        type="file"
        accept=".json,application/json"
        hidden
        multiple={multiple}
        onChange={chosen}
      />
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
  hint?: string;
  /** Fields that share a group are folded away under it. */
  group?: string;
}

interface SettingsProps {
  settings: Setting[];
  /** For typed text, whose field shows a refusal. */
  set(name: string, value: string): Promise<unknown>;
  /** For a choice, whose refusal goes to the status line. */
  choose(name: string, value: string): void;
}

export function Settings({ settings, set, choose }: SettingsProps) {
  const control = ({ name, label, value, options, extra, hint }: Setting) =>
    extra ? (
      <button key={name} type="button" onClick={() => choose(name, "")}>
        Remove {label}: {value.length > 24 ? `${value.slice(0, 24)}…` : value}
      </button>
    ) : options ? (
      <Chooser key={name} label={label} value={value} choose={(text) => choose(name, text)}>
        {options.map((text) => option(text))}
      </Chooser>
    ) : (
      <Field key={name} {...{ name, label, value, hint }} commit={(text) => set(name, text)} />
    );
  const within = (title?: string) => (
    <div class="wb-settings">{settings.filter(({ group }) => group === title).map(control)}</div>
  );
  const groups = new Set(settings.flatMap(({ group }) => group ?? []));
  return (
    <>
      {within()}
      {[...groups].map((title) => (
        <details key={title} class="wb-group">
          <summary>{title}</summary>
          {within(title)}
        </details>
      ))}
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
