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
    const read = readQuery(fields, new URLSearchParams(location.search));
    [this.settings, this.linked, this.notice] = [read.settings, read.linked, read.notice];
    const listening = { capture: true, signal: this.#life.signal };
    for (const event of LEAVING) addEventListener(event, () => this.#write(), listening);
  }

  /** The address of these settings, with nothing that others have added to it. */
  get href(): string {
    return Object.assign(new URL(this.#path, location.href), { search: this.#query() }).href;
  }

  /** The address is whole from now on, so the notice of a damaged link goes. */
  set(changes: Partial<S>): void {
    this.settings = { ...this.settings, ...changes };
    [this.notice, this.#unwritten] = ["", true];
    if (this.#resting === undefined) this.#write();
  }

  close(): void {
    this.#life.abort();
  }

  #query(): URLSearchParams {
    const { version = "1" } = this.options;
    const query = queryOf(this.fields, this.settings);
    return query.size && version ? new URLSearchParams([["v", version], ...query]) : query;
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
  set(changes: Partial<S>): void;
  /** For `CopyLink`. */
  href(): string;
}

export function useLink<S extends object>(fields: Fields<S>, options?: LinkOptions): LinkState<S> {
  const [link] = useState(() => new Link(fields, options));
  const [, redraw] = useState({});
  useEffect(() => () => link.close(), []);
  const set = (changes: Partial<S>) => {
    link.set(changes);
    redraw({});
  };
  const { settings, linked, notice } = link;
  return { settings, linked, notice, set, href: () => link.href };
}
