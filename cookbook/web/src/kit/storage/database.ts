/** Large things kept in this browser, in IndexedDB. Every tab hears of every change. */
import {
  type DBSchema,
  type IDBPDatabase,
  type IDBPTransaction,
  openDB,
  type StoreNames,
} from "idb";

type Writing<Stores> = IDBPTransaction<Stores, StoreNames<Stores>[], "readwrite">;

/** Why the browser would not store something, as a sentence. */
export function refusal(error: unknown): string {
  const full = (error as Error | null)?.name === "QuotaExceededError";
  return full ? "This browser's storage is full." : "This browser is blocking storage.";
}

export class Database<Stores extends DBSchema> {
  #opened?: Promise<IDBPDatabase<Stores>>;
  readonly #listeners = new Set<() => void>();
  readonly #tabs: BroadcastChannel;

  /** `create` makes the stores, the first time that this browser opens the database. */
  constructor(
    readonly name: string,
    readonly create: (db: IDBPDatabase<Stores>) => void,
  ) {
    this.#tabs = new BroadcastChannel(name);
    this.#tabs.onmessage = this.announce;
  }

  async open(): Promise<IDBPDatabase<Stores>> {
    const forget = () => {
      this.#opened = undefined;
    };
    try {
      this.#opened ??= openDB<Stores>(this.name, 1, {
        upgrade: this.create,
        blocking: () => {
          this.#opened?.then((db) => db.close());
          forget();
        },
        terminated: forget,
      });
      return await this.#opened;
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** All of the change is made, or none of it, and no other tab writes meanwhile. */
  async change<T>(work: (transaction: Writing<Stores>) => Promise<T>): Promise<T> {
    const db = await this.open();
    const transaction = db.transaction([...db.objectStoreNames], "readwrite");
    const working = work(transaction).catch((error) => {
      if (!transaction.error) transaction.abort();
      throw error;
    });
    const [result] = await Promise.all([working, transaction.done]);
    this.#tabs.postMessage("changed");
    return result;
  }

  /** Tell this tab's watchers, once what it holds in memory agrees with a change. */
  readonly announce = (): void => {
    for (const listener of [...this.#listeners]) listener();
  };

  /** Calls the listener whenever this tab announces a change, or another makes one. */
  readonly watch = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
}
