/** Small things kept in this browser. Where storage is blocked or full, the page works without. */

export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(`cookbook:${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` forgets. Returns whether the browser allowed it. */
export function remember(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(`cookbook:${key}`);
    else localStorage.setItem(`cookbook:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** What follows `prefix` in each key that begins with it. */
export function remembered(prefix: string): string[] {
  const start = `cookbook:${prefix}`;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(start));
    return keys.map((key) => key.slice(start.length)).sort();
  } catch {
    return [];
  }
}
