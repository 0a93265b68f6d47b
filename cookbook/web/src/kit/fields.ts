/** The kinds of setting that a link can hold, and how each is read and written. */

const NUMERAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

export interface Field<T> {
  fallback: T;
  /** Undefined if the text is not a valid value. */
  parse(text: string): T | undefined;
  format(value: T): string;
  /** What a valid value is, in words that follow "must be". */
  allowed?: string;
  /** The name may come many times. `parse` and `format` then have one value to a line. */
  repeated?: boolean;
}

export type Fields<S> = { [Name in keyof S]: Field<S[Name]> };

export function decimal(fallback: number, min: number, max: number): Field<number> {
  const parse = (text: string) =>
    NUMERAL.test(text.trim()) && +text >= min && +text <= max ? +text : undefined;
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

export const anyText = (fallback = ""): Field<string> => ({
  fallback,
  parse: String,
  format: String,
});

/** Such as `?run=a&run=b`. */
export const repeated = (): Field<string[]> => ({
  ...listOf([], anyText(), () => true, "\n"),
  repeated: true,
});

const entries = <S>(fields: Fields<S>) => Object.entries(fields) as [string, Field<unknown>][];

export function defaults<S>(fields: Fields<S>): S {
  return Object.fromEntries(entries(fields).map(([name, field]) => [name, field.fallback])) as S;
}

export interface Reading<S> {
  settings: S;
  /** Whether the query had any of the settings. */
  linked: boolean;
  /** What to tell the reader about a damaged link; otherwise empty. */
  notice: string;
}

/** A name that is not a field, such as `utm_source`, is somebody else's, and is ignored. */
export function readQuery<S>(fields: Fields<S>, query: URLSearchParams): Reading<S> {
  const settings: Record<string, unknown> = {};
  const damaged: string[] = [];
  for (const [name, field] of entries(fields)) {
    const text = field.repeated ? query.getAll(name).join("\n") : (query.get(name) ?? "");
    const value = query.has(name) ? field.parse(text) : field.fallback;
    settings[name] = value ?? field.fallback;
    if (value !== undefined || !query.has(name)) continue;
    damaged.push(field.allowed ? `${name} (it must be ${field.allowed}, not “${text}”)` : name);
  }
  return {
    settings: settings as S,
    linked: entries(fields).some(([name]) => query.has(name)),
    notice: damaged.length
      ? `This link is damaged, so the default is used for: ${damaged.join(", ")}.`
      : "",
  };
}

/** The settings that are off their defaults. */
export function queryOf<S>(fields: Fields<S>, settings: S): URLSearchParams {
  const query = new URLSearchParams();
  for (const [name, field] of entries(fields)) {
    const text = field.format(settings[name as keyof S]);
    if (text === field.format(field.fallback)) continue;
    for (const value of field.repeated ? text.split("\n") : [text]) query.append(name, value);
  }
  return query;
}
