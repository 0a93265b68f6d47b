/** A model or a run that this tab has open: Python holds it, and the store keeps it. */

import { useEffect, useState } from "preact/hooks";
import { refusal } from "../kit/storage/database";
import { PythonError, runtime } from "../runtime/client";
import { download } from "../shared/dom";
import * as store from "./store";

export const RUNS = "cookbook.workbench.page";
const MODELS = "cookbook.workbench.builder.page";

const freshId = () =>
  [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");

/** What the browser would not store. It lasts as long as this tab does. */
export const unsaved = new Map<string, Kept>();
/** What has changed, and is about to be stored. */
export const pending = new Set<Kept>();
/** The models that this tab last stored. Python still has their history, for Undo. */
const recent = new Map<string, Kept>();
const MOST_RECENT = 6;

/** Redraws the component whenever the store changes. */
export function useStore(): object {
  const [version, redraw] = useState({});
  useEffect(() => store.watch(() => redraw({})), []);
  return version;
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size || pending.size) event.preventDefault();
});

export class Kept implements store.Contents {
  id = freshId();
  /** Python's name for these contents. */
  key = freshId();
  checkpoint = "null";
  revision = 0;
  home?: store.Home;
  /** Why it could not be stored. */
  refused = "";
  /** Another tab changed it first, so this tab now works on a copy. */
  forked = false;
  #storedParts = 0;
  #saving = Promise.resolve();

  constructor(
    public name: string,
    public parts: string[],
    public summary: store.Summary,
  ) {}

  /** A run that one of Python's `from_` functions makes. It is not stored until `save`. */
  static async made(maker: string, args: object): Promise<Kept> {
    const key = freshId();
    type Made = { name: string; text: string; summary: store.Summary; checkpoint?: string };
    const made = await runtime.call<Made>(`${RUNS}:${maker}`, { key, ...args });
    const { name, text, summary, checkpoint = "null" } = made;
    return Object.assign(new Kept(name, [text], summary), { key, checkpoint });
  }

  static async open(id: string): Promise<Kept> {
    await [...pending].find((kept) => kept.id === id)?.stored();
    const held = unsaved.get(id);
    if (held) return held;
    const found = await store.read(id).catch((error) => Promise.reject(new Error(refusal(error))));
    if (!found) {
      throw new Error(
        "That is not kept in this browser. Where it is kept, press Copy link, or export it as a file.",
      );
    }
    const [{ name, summary, revision, home }, { parts, checkpoint }] = found;
    const known = recent.get(id);
    if (known?.revision === revision) return Object.assign(known, { name, forked: false });
    const kept = Object.assign(new Kept(name, parts, summary), { id, revision, checkpoint, home });
    kept.#storedParts = parts.length;
    return kept;
  }

  /** Resolves once no change is waiting to be stored. */
  stored(): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (pending.has(this)) return;
        stop();
        resolve();
      };
      const stop = store.watch(check);
      check();
    });
  }

  /** Be stored in the place of a run that has no steps. */
  async replace(old: Kept): Promise<void> {
    await old.#saving;
    if (old.parts.length === 1) [this.id, this.revision] = [old.id, old.revision];
  }

  get isModel(): boolean {
    return this.summary.kind === "model";
  }

  /** Whether its id means anything to another page. */
  get listed(): boolean {
    return this.revision > 0 || unsaved.has(this.id);
  }

  get #module(): string {
    return this.isModel ? MODELS : RUNS;
  }

  /** Hand the contents to Python, which forgets them when it restarts or runs short of room. */
  hold(): Promise<void> {
    const { key, parts, checkpoint } = this;
    return runtime.call(`${this.#module}:hold`, { key, parts, checkpoint });
  }

  ask<T>(name: string, args: object = {}): Promise<T> {
    return askAbout([this], `${this.#module}:${name}`, { key: this.key, ...args });
  }

  /** Never rejects: if the browser refuses, `refused` says why and `unsaved` keeps it. */
  save(): Promise<void> {
    this.#saving = this.#saving.then(async () => {
      unsaved.delete(this.id);
      try {
        await this.#write();
        this.refused = "";
      } catch (error) {
        this.refused = refusal(error);
        unsaved.set(this.id, this);
      }
      store.announce();
    });
    return this.#saving;
  }

  async #write(): Promise<void> {
    const contents = { parts: [...this.parts], checkpoint: this.checkpoint };
    const entry = await store.write(this, contents, this.isModel ? 0 : this.#storedParts);
    if (entry) {
      [this.revision, this.name] = [entry.revision, entry.name];
      this.#storedParts = contents.parts.length;
      if (this.isModel) {
        recent.delete(this.id);
        recent.set(this.id, this);
        for (const id of [...recent.keys()].slice(0, -MOST_RECENT)) recent.delete(id);
      }
      return;
    }
    Object.assign(this, { id: freshId(), name: `${this.name} (copy)`, revision: 0, forked: true });
    await this.#write();
  }

  async rename(name: string): Promise<void> {
    if (!name.trim()) throw new Error("A name cannot be empty.");
    // In turn with the writes, since one that is under way would bring the old name back.
    let stored = false;
    this.#saving = this.#saving.then(async () => {
      this.name = name.trim();
      if (!this.revision) return;
      stored = await store.update(this.id, { name: this.name }).then(
        () => true,
        () => false,
      );
    });
    await this.#saving;
    if (!stored) await this.save();
  }

  copy(): Kept {
    const { name, parts, summary, checkpoint, home } = this;
    return Object.assign(new Kept(`${name} (copy)`, [...parts], summary), { checkpoint, home });
  }

  async export(): Promise<void> {
    const { name, parts, isModel } = this;
    download(
      `${name}.json`,
      isModel ? `${parts[0]}\n` : await this.ask<string>("export", { name }),
    );
  }
}

export async function askAbout<T>(about: Kept[], target: string, args: object): Promise<T> {
  try {
    return await runtime.call<T>(target, args);
  } catch (error) {
    if (!(error instanceof PythonError && error.kind === "NotHeld")) throw error;
    const holding = about.map((kept) => kept.hold());
    const [answer] = await Promise.all([runtime.call<T>(target, args), ...holding]);
    return answer;
  }
}

/** Everything that is kept, latest first, with what only this tab holds. */
export async function listing(): Promise<{ entries: store.Entry[]; refused: string }> {
  let refused = "";
  const stored = await store.entries().catch((error) => {
    refused = refusal(error);
    return [];
  });
  const held = [...unsaved.values()].map(({ id, name, summary, revision }): store.Entry => {
    return { id, name, summary, revision, shelf: "active", changed: Date.now() };
  });
  const all = [...held, ...stored.filter(({ id }) => !unsaved.has(id))];
  return { entries: all.sort((a, b) => b.changed - a.changed), refused };
}
