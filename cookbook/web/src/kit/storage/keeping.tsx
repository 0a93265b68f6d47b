/** A component's remembered values, and the truth about how long this browser will keep them. */
import { useEffect, useState } from "preact/hooks";
import { recall, remember, type Scope, watchMemory } from "./memory";

export interface Remembered<T> {
  value: T | undefined;
  /** A function is given the latest value, which another tab may have written. */
  set(next: T | undefined | ((latest: T | undefined) => T | undefined)): void;
  /** The browser would not store the value, so it lasts only as long as the page. */
  refused: boolean;
}

/** A small value that outlasts a reload, and follows what other tabs do to it. */
export function useRemembered<T>(key: string, scope: Scope = "browser"): Remembered<T> {
  const [, redraw] = useState({});
  const [unstored] = useState(() => new Map<string, T | undefined>());
  useEffect(() => {
    const ending = new AbortController();
    watchMemory(key, ending.signal, () => redraw({}));
    return () => ending.abort();
  }, [key]);
  const latest = () => (unstored.has(key) ? unstored.get(key) : recall<T>(key, scope));
  const set: Remembered<T>["set"] = (next) => {
    const value = next instanceof Function ? next(latest()) : next;
    if (remember(key, value, scope)) unstored.delete(key);
    else unstored.set(key, value);
    redraw({});
  };
  return { value: latest(), set, refused: unstored.get(key) !== undefined };
}

let persistent: Promise<boolean> | undefined;

/** Asked once a visit, and only when there is work to keep, since Firefox asks the reader. */
function persist(): Promise<boolean> {
  persistent ??= (navigator.storage?.persist?.() ?? Promise.resolve(false)).catch(() => false);
  return persistent;
}

interface KeepingProps {
  /** Such as "your edits". */
  what: string;
  /** The words on the button that saves a copy, and what it does. */
  label: string;
  onExport(): void;
  refused?: boolean;
}

/** Show this wherever the reader has stored work. It is empty if the browser promises to keep it. */
export function Keeping({ what, label, onExport, refused }: KeepingProps) {
  const [promised, setPromised] = useState(true);
  useEffect(() => {
    persist().then(setPromised);
  }, []);
  if (promised && !refused) return null;
  return (
    <p class="keeping" data-refused={!!refused}>
      {refused
        ? `This browser will not keep ${what}: its storage is off or full.`
        : `This browser may clear ${what} if space runs short, or after a week without a visit.`}{" "}
      <button type="button" class="link" onClick={onExport}>
        {label}
      </button>
    </p>
  );
}
