/** A view's settings, kept in the page's address, so that a reload, Back and a link all find them. */
import { useEffect, useState } from "preact/hooks";
import { replaceQuery } from "../shared/address";
import { type Fields, queryOf, type Reading, readQuery } from "./fields";

/** Browsers ration `replaceState`, so a drag is written only this often. */
const PACE_MS = 320;
/** The reader may be about to leave, and Back must find the latest settings. */
const LEAVING = ["click", "keydown", "cb-navigate", "beforeunload"];

export interface LinkOptions {
  /** Written as `v=`, so that a later release can tell which form a link has. Empty for none. */
  version?: string;
  /** For a view that opens differently with no link: the defaults are a link too, `?v=1`. */
  marked?: boolean;
}

export class Link<S> implements Reading<S> {
  settings: S;
  notice: string;
  readonly linked: boolean;
  readonly #path = location.pathname;
  readonly #life = new AbortController();
  #unwritten = false;
  #resting?: number;

  constructor(
    public fields: Fields<S>,
    readonly options: LinkOptions = {},
  ) {
    const query = new URLSearchParams(location.search);
    const read = readQuery(fields, query);
    [this.settings, this.notice] = [read.settings, read.notice];
    this.linked = read.linked || (!!options.marked && query.has("v"));
    const listening = { capture: true, signal: this.#life.signal };
    for (const event of LEAVING) addEventListener(event, () => this.#write(), listening);
  }

  /** The address of these settings, with nothing that others have added to it. */
  get href(): string {
    return Object.assign(new URL(this.#path, location.href), { search: this.#query() }).href;
  }

  /** The notice of a damaged link goes, unless the change is the view's own, `unasked`. */
  set(changes: Partial<S>, unasked = false): void {
    this.settings = { ...this.settings, ...changes };
    [this.notice, this.#unwritten] = [unasked ? this.notice : "", true];
    if (this.#resting === undefined) this.#write();
  }

  close(): void {
    this.#life.abort();
  }

  #query(): URLSearchParams {
    const { version = "1", marked } = this.options;
    const query = queryOf(this.fields, this.settings);
    return (query.size || marked) && version
      ? new URLSearchParams([["v", version], ...query])
      : query;
  }

  #write(): void {
    if (!this.#unwritten || this.#life.signal.aborted || location.pathname !== this.#path) return;
    const ours = (name: string) => name === "v" || Object.hasOwn(this.fields, name);
    const others = [...new URLSearchParams(location.search)].filter(([name]) => !ours(name));
    replaceQuery(new URLSearchParams([...this.#query(), ...others]));
    this.#unwritten = false;
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      this.#write();
    }, PACE_MS);
  }
}

export interface LinkState<S> extends Reading<S> {
  set(changes: Partial<S>, unasked?: boolean): void;
  /** For `CopyLink`. */
  href(): string;
}

export function useLink<S extends object>(fields: Fields<S>, options?: LinkOptions): LinkState<S> {
  const [link] = useState(() => new Link(fields, options));
  const [, redraw] = useState({});
  useEffect(() => () => link.close(), []);
  const set = (changes: Partial<S>, unasked?: boolean) => {
    link.set(changes, unasked);
    redraw({});
  };
  const { settings, linked, notice } = link;
  return { settings, linked, notice, set, href: () => link.href };
}
