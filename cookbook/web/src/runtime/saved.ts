/** The saved copy of the site, for the page and the service worker alike. */

export interface SiteFile {
  version: string;
  size: number;
  /** Its name changes with its content, so a saved copy is never out of date. */
  hashed: boolean;
}

/** Every file, by its address under the site's root. cookbook/site/assets/offline.py writes it. */
export type Listing = Record<string, SiteFile>;

const DOWNLOADS_AT_ONCE = 6;

/**
 * Each file is kept under its address and its version. So two deployments can be held at once,
 * an update downloads only what changed, and an interrupted save carries on where it stopped.
 */
export class SavedSite {
  readonly #name: string;

  constructor(readonly root: string) {
    this.#name = `cookbook-offline-1 ${root}`; // other sites may share this origin
  }

  async save(listing: Listing, onProgress = (_saved: number, _total: number) => {}) {
    const cache = await caches.open(this.#name);
    const held = new Set((await cache.keys()).map(({ url }) => url));
    const waiting = Object.entries(listing);
    const total = waiting.reduce((sum, [, { size }]) => sum + size, 0);
    let saved = 0;
    const drain = async () => {
      for (let next = waiting.pop(); next; next = waiting.pop()) {
        const [path, file] = next;
        const key = this.#key(path, file);
        if (!held.has(key)) await cache.put(key, await this.#download(path));
        saved += file.size;
        onProgress(saved, total);
      }
    };
    const lanes = Array.from({ length: DOWNLOADS_AT_ONCE }, drain);
    try {
      await Promise.all(lanes);
    } finally {
      waiting.length = 0;
      await Promise.allSettled(lanes);
    }
  }

  async keepOnly(listing: Listing): Promise<void> {
    const cache = await caches.open(this.#name);
    const wanted = new Set(Object.entries(listing).map(([path, file]) => this.#key(path, file)));
    const others = (await cache.keys()).filter(({ url }) => !wanted.has(url));
    await Promise.all(others.map((request) => cache.delete(request)));
  }

  read(path: string, file: SiteFile): Promise<Response | undefined> {
    return caches.match(this.#key(path, file), { cacheName: this.#name, ignoreVary: true });
  }

  remove(): Promise<boolean> {
    return caches.delete(this.#name);
  }

  #url(path: string): string {
    return this.root + path.split("/").map(encodeURIComponent).join("/");
  }

  #key(path: string, { version }: SiteFile): string {
    return `${this.#url(path)}?version=${version}`;
  }

  async #download(path: string): Promise<Response> {
    const response = await fetch(this.#url(path), { cache: "no-cache" });
    // Some hosts give their "not found" page with that status, even when asked for it by name.
    if (!response.ok && path !== "404.html") {
      throw new Error(`the server answered ${response.status} for ${path}`);
    }
    return new Response(response.body, response); // a redirected one cannot answer a navigation
  }
}
