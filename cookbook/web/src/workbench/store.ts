/** Models and runs in IndexedDB. An entry describes one; its parts are JSON text for Python. */
import type { DBSchema } from "idb";
import { Database } from "../kit/storage/database";

export type Shelf = "active" | "archive" | "trash";

export interface Summary {
  kind: "model" | "episode" | "recipe" | "trace";
  about: string;
  resumable?: boolean;
  interface?: string;
}

/** A stored model, as it stood at one time. */
export interface Home {
  id: string;
  revision: number;
}

export interface Entry {
  id: string;
  name: string;
  shelf: Shelf;
  changed: number;
  /** Goes up with each write of the parts, so that a tab can tell when another has written. */
  revision: number;
  summary: Summary;
  /** The model that a run was made from. */
  home?: Home;
}

export interface Contents {
  parts: string[];
  /** For a run, where it has got to. For a model, Builder's notes on it. */
  checkpoint: string;
}

interface Stores extends DBSchema {
  entries: { key: string; value: Entry };
  parts: { key: [string, number]; value: string };
}

const CHECKPOINT = -1;
const partsOf = (id: string) => IDBKeyRange.bound([id, CHECKPOINT], [id, Infinity]);

const database = new Database<Stores>("cookbook-workbench", (db) => {
  db.createObjectStore("entries", { keyPath: "id" });
  db.createObjectStore("parts");
});
export const { announce, watch } = database;

export const entries = async (): Promise<Entry[]> => (await database.open()).getAll("entries");

export async function read(id: string): Promise<[Entry, Contents] | undefined> {
  const transaction = (await database.open()).transaction(["entries", "parts"]);
  const [entry, [checkpoint = "null", ...parts]] = await Promise.all([
    transaction.objectStore("entries").get(id),
    transaction.objectStore("parts").getAll(partsOf(id)),
  ]);
  return entry && [entry, { parts, checkpoint }];
}

/** The name, with a number after it if another model has it. */
function distinct(name: string, all: Entry[]): string {
  const models = all.filter(({ summary, shelf }) => summary.kind === "model" && shelf !== "trash");
  const names = new Set(models.map((model) => model.name));
  let free = name;
  for (let n = 2; names.has(free); n++) free = `${name} ${n}`;
  return free;
}

/** Store the parts from `first` on. Gives nothing if another tab has written since `revision`. */
export function write(
  { id, name, revision, summary, home }: Omit<Entry, "shelf" | "changed">,
  { parts, checkpoint }: Contents,
  first: number,
): Promise<Entry | undefined> {
  return database.change(async (transaction) => {
    const [list, texts] = [transaction.objectStore("entries"), transaction.objectStore("parts")];
    const old = await list.get(id);
    if (old && old.revision !== revision) return;
    const isNewModel = !old && summary.kind === "model";
    const entry: Entry = {
      ...{ id, summary, home },
      name: isNewModel ? distinct(name, await list.getAll()) : (old?.name ?? name),
      ...{ shelf: "active", changed: Date.now(), revision: revision + 1 },
    };
    await list.put(entry);
    await texts.put(checkpoint, [id, CHECKPOINT]);
    for (let n = old ? first : 0; n < parts.length; n++) await texts.put(parts[n] ?? "", [id, n]);
    return entry;
  });
}

export async function update(id: string, changes: { name?: string; shelf?: Shelf }): Promise<void> {
  await database.change(async (transaction) => {
    const list = transaction.objectStore("entries");
    const old = await list.get(id);
    if (old) await list.put({ ...old, ...changes });
  });
  announce();
}

/** Delete for good, unless another tab has taken it out of the trash. */
export async function destroy(id: string): Promise<void> {
  await database.change(async (transaction) => {
    if ((await transaction.objectStore("entries").get(id))?.shelf !== "trash") return;
    await transaction.objectStore("entries").delete(id);
    await transaction.objectStore("parts").delete(partsOf(id));
  });
  announce();
}
