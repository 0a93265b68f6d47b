/** Small things kept in this browser. Where storage is blocked or full, the page works without. */

/** Every tab sees what the browser keeps. What a tab keeps is its own, through reloads and Back. */
export type Scope = "browser" | "tab";

const PREFIX = "cookbook:";
const CHANGED = "cb-remembered";
const storage = (scope: Scope) => (scope === "tab" ? sessionStorage : localStorage);

export function recall<T>(key: string, scope: Scope = "browser"): T | undefined {
  try {
    return JSON.parse(storage(scope).getItem(PREFIX + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` forgets. Returns whether the browser allowed it. */
export function remember(key: string, value: unknown, scope: Scope = "browser"): boolean {
  try {
    if (value === undefined) storage(scope).removeItem(PREFIX + key);
    else storage(scope).setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    return false;
  }
  dispatchEvent(new CustomEvent(CHANGED, { detail: key }));
  return true;
}

/** What follows `prefix` in each key that begins with it. */
export function remembered(prefix: string): string[] {
  const start = PREFIX + prefix;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(start));
    return keys.map((key) => key.slice(start.length)).sort();
  } catch {
    return [];
  }
}

/** Call the listener when this tab or another may have changed a key that begins with `prefix`. */
export function watchMemory(prefix: string, signal: AbortSignal, listener: () => void): void {
  const here = (event: Event) => (event as CustomEvent).detail.startsWith(prefix) && listener();
  const elsewhere = ({ key }: StorageEvent) =>
    (key === null || key.startsWith(PREFIX + prefix)) && listener();
  addEventListener(CHANGED, here, { signal });
  addEventListener("storage", elsewhere, { signal });
  // A page that the browser put to sleep heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && listener(), { signal });
  document.addEventListener("resume", listener, { signal });
}

/**
 * Names this entry of the tab's history. What a tab keeps under it comes back after a reload or
 * Back, but not when a link to the same page is followed.
 */
export function visitKey(): string {
  const { navigation } = globalThis as { navigation?: { currentEntry?: { key: string } | null } };
  return navigation?.currentEntry?.key ?? location.pathname;
}
