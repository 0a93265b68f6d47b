/** The reader's files, how they are read and their reports, kept in this browser until forgotten. */
import type { DBSchema } from "idb";
import { useEffect, useRef, useState } from "preact/hooks";
import { Database } from "../kit/storage/database";
import { recall, remember } from "../kit/storage/memory";
import type { Table } from "./files";
import type { Options } from "./options";

export interface Study {
  id: string;
  changed: number;
  /** The key of its files. A change of files makes a new key, since a report may need the old. */
  source: string;
  names: string[];
  options: Options;
  simulated: boolean;
}

export interface Finished {
  html: string;
  files: string[];
  headline: string;
  /** The study as it was when it was fitted. */
  of: Study;
}

interface Stores extends DBSchema {
  studies: { key: string; value: Study };
  files: { key: string; value: Table[] };
  reports: { key: string; value: Finished };
}

const SHOWN = "fit:study";
const database = new Database<Stores>("cookbook-fit", (db) => {
  db.createObjectStore("studies", { keyPath: "id" });
  db.createObjectStore("files");
  db.createObjectStore("reports");
});

/** The files of this visit, which also serve where the browser refuses to store them. */
const held = new Map<string, Table[]>();
const newKey = () => crypto.getRandomValues(new BigUint64Array(1)).join();

export async function filesOf({ source }: Study): Promise<Table[]> {
  const files = held.get(source) ?? (await (await database.open()).get("files", source));
  if (!files) throw new Error("This browser no longer has the files. Choose them again.");
  return files;
}

/** Store a change to one study, and drop the files that neither it nor its report now needs. */
function store(study: Study, change: Partial<Study> | null, report?: Finished): Promise<void> {
  return database.change(async (transaction) => {
    const studies = transaction.objectStore("studies");
    const [files, reports] = [transaction.objectStore("files"), transaction.objectStore("reports")];
    const [old, oldReport] = await Promise.all([studies.get(study.id), reports.get(study.id)]);
    const needed = new Set<string | undefined>();
    if (change) {
      // Another tab may have set other options meanwhile.
      const options = { ...(old ?? study).options, ...change.options };
      const next = { ...(old ?? study), ...change, options, changed: Date.now() };
      await Promise.all([studies.put(next), report && reports.put(report, study.id)]);
      needed.add(next.source).add((report ?? oldReport)?.of.source);
    } else await Promise.all([studies.delete(study.id), reports.delete(study.id)]);
    for (const key of new Set([old?.source, oldReport?.of.source, ...needed])) {
      if (key && !needed.has(key)) await files.delete(key);
      else if (key && held.has(key) && !(await files.count(key)))
        await files.put(held.get(key) as Table[], key);
    }
  });
}

/** This tab's study and its report, and every other that the browser holds, newest first. */
export function useStudies() {
  const [shown, setShown] = useState<{ study?: Study; report?: Finished }>({});
  const [stored, setStored] = useState<Study[]>([]);
  const [refused, setRefused] = useState(false);
  const edits = useRef(0);

  async function load(): Promise<void> {
    const before = edits.current;
    const db = await database.open();
    const every = (await db.getAll("studies")).sort((a, b) => b.changed - a.changed);
    const id = recall<string>(SHOWN, "tab") ?? every[0]?.id;
    const study = every.find((each) => each.id === id);
    const report = study && (await db.get("reports", study.id));
    if (before !== edits.current) return; // the reader has moved on, and that write loads again
    if (study) remember(SHOWN, study.id, "tab");
    setStored(every);
    setShown({ study, report });
  }

  useEffect(() => {
    const reload = () => load().catch(() => setRefused(true));
    reload();
    return database.watch(reload);
  }, []);

  function write(study: Study, change: Partial<Study> | null, report?: Finished): void {
    edits.current++;
    store(study, change, report)
      .then(load)
      .then(
        () => setRefused(false),
        () => setRefused(true),
      );
  }

  function holding(files: Table[]): Pick<Study, "source" | "names"> {
    const source = newKey();
    held.set(source, files);
    return { source, names: files.map((file) => file.name) };
  }

  function change(part: Partial<Study>): void {
    const { study } = shown;
    if (!study) return;
    const next = { ...study, ...part, options: { ...study.options, ...part.options } };
    setShown((old) => ({ ...old, study: next }));
    write(next, part);
  }

  return {
    ...shown,
    others: stored.filter(({ id }) => id !== shown.study?.id),
    refused,
    setOptions: (options: Options) => change({ options }),
    setFiles: (files: Table[]) => change(holding(files)),
    begin(files: Table[], options: Options, simulated: boolean): void {
      const study = { id: newKey(), changed: Date.now(), ...holding(files), options, simulated };
      remember(SHOWN, study.id, "tab");
      setShown({ study });
      write(study, {});
    },
    finish(report: Finished): void {
      setShown((old) => (old.study?.id === report.of.id ? { ...old, report } : old));
      write(report.of, {}, report);
    },
    open({ id }: Study): void {
      remember(SHOWN, id, "tab");
      load().catch(() => setRefused(true));
    },
    forget(study: Study): void {
      held.delete(study.source);
      setShown((old) => (old.study?.id === study.id ? {} : old));
      write(study, null);
    },
  };
}
