/** What an address asks to open, and the reader's place in it. An address never carries code. */
import { useLayoutEffect, useState } from "preact/hooks";
import { anyText, type Fields, queryOf, readQuery } from "../kit/fields";
import { type LinkState, useLink } from "../kit/link";
import { replaceQuery, siteUrl } from "../shared/address";
import { Kept, useStore } from "./kept";

const NAMED = { recipe: anyText(), template: anyText(), model: anyText(), run: anyText() };

export interface Source extends Partial<Record<keyof typeof NAMED, string>> {
  /** A whole model or run, from the fragment of a copied link. */
  shared?: string;
  /** For a recipe: the rest of the query, from which Python picks the dials and the seed. */
  given?: Record<string, string>;
}

/** The source that a query names, if any. */
export function sourceOf(search: string, hash = ""): Source | undefined {
  const query = new URLSearchParams(search);
  const { recipe, template, model, run } = readQuery(NAMED, query).settings;
  if (recipe) return { recipe, given: Object.fromEntries(query) };
  if (query.has("shared")) return { shared: hash.slice(1) || "none" };
  return template ? { template } : model ? { model } : run ? { run } : undefined;
}

export const linkedSource = () => sourceOf(location.search, location.hash);

const CLAIM = { "kept-as": anyText() };
const claimedId = () => readQuery(CLAIM, new URLSearchParams(location.search)).settings["kept-as"];
const claimed = new WeakSet<Kept>();

/** Put in the address, at once, the id under which the first change is about to be stored. */
export function claim(kept: Kept): void {
  if (kept.listed || claimed.has(kept)) return;
  claimed.add(kept);
  const query = new URLSearchParams(location.search);
  query.set("kept-as", kept.id);
  replaceQuery(query);
}

/** What the address claimed, if that was stored. If not, the id that its fields were typed under. */
export async function reclaim(): Promise<{ stored?: Kept; id?: string }> {
  const id = claimedId();
  return id ? { id, stored: await Kept.open(id).catch(() => undefined) } : {};
}

export const linkTo = (view: string, query: Record<string, string> = {}): string =>
  siteUrl(`${view}/${Object.keys(query).length ? "?" : ""}${new URLSearchParams(query)}`);

/** What Python gives for a link that opens in any browser. */
export interface Portable {
  query: Record<string, string>;
  shared: string;
}

export interface Place<S> extends LinkState<S> {
  /** Make the address name this source, and no other. */
  moveTo(search: string | Record<string, string>): void;
  portable(view: string, link: Portable): string;
}

/**
 * The reader's place in a view. The address follows `kept`, once a reload could find that.
 *
 * A field's name has a hyphen, so that it cannot be mistaken for a recipe's dial.
 */
export function usePlace<S extends object>(fields: Fields<S>, kept?: Kept): Place<S> {
  const link = useLink(fields, { version: "" });
  const place = () => queryOf(fields, link.settings);
  const [path] = useState(location.pathname);
  const moveTo = (search: string | Record<string, string>) => {
    if (location.pathname !== path) return; // the reader has left, and the next page is on its way
    if (location.hash) history.replaceState(history.state, "", location.pathname);
    replaceQuery(new URLSearchParams([...new URLSearchParams(search), ...place()]));
  };
  useStore();
  const id = kept?.listed && kept.id;
  useLayoutEffect(() => {
    if (!id || (claimed.has(kept) && claimedId() !== id)) return;
    moveTo({ [kept.isModel ? "model" : "run"]: id });
  }, [id]);
  const portable = (view: string, { query, shared }: Portable) =>
    linkTo(view, { ...query, ...(shared && { shared: "1" }), ...Object.fromEntries(place()) }) +
    (shared && `#${shared}`);
  return { ...link, moveTo, portable };
}
