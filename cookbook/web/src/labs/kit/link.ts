/** A lab's settings, kept in the query string. */
import { useEffect, useState } from "preact/hooks";
import { replaceQuery } from "../../shared/address";

const VERSION = "1";
/** Browsers ration `replaceState`, so a drag is written when it rests. */
const REST_MS = 150;

export interface Field<T> {
  fallback: T;
  /** Undefined if the text is not a valid value. */
  parse(text: string): T | undefined;
  format(value: T): string;
}

export type Fields<S> = { [Name in keyof S]: Field<S[Name]> };

export function decimal(fallback: number, min: number, max: number): Field<number> {
  const parse = (text: string) => (text.trim() && +text >= min && +text <= max ? +text : undefined);
  return { fallback, parse, format: String };
}

export function whole(fallback: number, min: number, max: number): Field<number> {
  const field = decimal(fallback, min, max);
  return { ...field, parse: (text) => (Number.isInteger(+text) ? field.parse(text) : undefined) };
}

export function oneOf<T extends string | boolean>(fallback: T, options: readonly T[]): Field<T> {
  return { fallback, parse: (text) => options.find((one) => `${one}` === text), format: String };
}

export function listOf<T>(
  fallback: T[],
  item: Omit<Field<T>, "fallback">,
  valid: (items: T[]) => boolean,
  separator = "_",
): Field<T[]> {
  return {
    fallback,
    parse(text) {
      const items = text ? text.split(separator).map(item.parse) : [];
      return items.every((one) => one !== undefined) && valid(items) ? items : undefined;
    },
    format: (items) => items.map(item.format).join(separator),
  };
}

const entries = <S>(fields: Fields<S>) => Object.entries(fields) as [string, Field<unknown>][];

export function defaults<S>(fields: Fields<S>): S {
  return Object.fromEntries(entries(fields).map(([name, field]) => [name, field.fallback])) as S;
}

function read<S>(fields: Fields<S>) {
  const query = new URLSearchParams(location.search);
  const settings: Record<string, unknown> = {};
  const damaged: string[] = [];
  for (const [name, field] of entries(fields)) {
    const text = query.get(name);
    const value = text === null ? field.fallback : field.parse(text);
    if (value === undefined) damaged.push(name);
    settings[name] = value ?? field.fallback;
  }
  return {
    settings: settings as S,
    linked: entries(fields).some(([name]) => query.has(name)),
    notice: damaged.length
      ? `This link is damaged, so the default is used for: ${damaged.join(", ")}.`
      : "",
  };
}

function write<S>(fields: Fields<S>, settings: S): void {
  const query = new URLSearchParams(location.search);
  query.delete("v");
  for (const [name, field] of entries(fields)) {
    const text = field.format(settings[name as keyof S]);
    query.delete(name);
    if (text === field.format(field.fallback)) continue;
    query.set("v", VERSION);
    query.set(name, text);
  }
  replaceQuery(query);
}

export interface Link<S> {
  settings: S;
  set(changes: Partial<S>): void;
  /** Whether the page was opened with any setting in its address. */
  linked: boolean;
  /** What to tell the reader about a damaged link; otherwise empty. */
  notice: string;
}

export function useLink<S extends object>(fields: Fields<S>): Link<S> {
  const [first] = useState(() => ({ ...read(fields), path: location.pathname }));
  const [settings, setSettings] = useState(first.settings);
  useEffect(() => {
    if (settings === first.settings) return;
    const save = () => location.pathname === first.path && write(fields, settings);
    const timer = setTimeout(save, REST_MS);
    return () => clearTimeout(timer);
  }, [settings]);
  const set = (changes: Partial<S>) => setSettings((old) => ({ ...old, ...changes }));
  return { settings, set, linked: first.linked, notice: first.notice };
}
