/** Answers from the saved site when the network does not. Only `<cb-offline>` registers it. */
import { type Listing, SavedSite, type SiteFile } from "./saved";

/** cookbook/site/assets/offline.py puts this at the top of the script. */
declare const LISTING: Listing;

// TypeScript cannot hold the types of a page and of a service worker in one project.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Response | Promise<Response>): void;
}
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const PATIENCE_MS = 3000;
const site = new SavedSite(self.registration.scope);
const files = new Map(Object.entries(LISTING));

// The old deployment goes on answering until every file of this one has been saved.
self.addEventListener("install", (event) => {
  event.waitUntil(site.save(LISTING).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  event.waitUntil(site.keepOnly(LISTING).then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(site.root)) return;
  const url = new URL(request.url);
  const address = `${url.origin}${url.pathname}`.slice(site.root.length);
  const path = decodeURIComponent(address).replace(/(^|\/)index\.html$/, "$1");
  const file = files.get(path);
  if (file) {
    event.respondWith(answer(request, path, file));
  } else if (files.has(`${path}/`)) {
    url.pathname += "/";
    event.respondWith(Response.redirect(url));
  }
});

/** The network comes first, so that a reader who is online never sees an old page. */
async function answer(request: Request, path: string, file: SiteFile): Promise<Response> {
  const saved = await site.read(path, file);
  if (!saved) return fetch(request);
  if (file.hashed || !navigator.onLine) return saved;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetch(request).catch(() => undefined), late]);
  // A refusal may come from a hotel's or a school's network, and says nothing about the page.
  return fresh?.ok || fresh?.type === "opaqueredirect" ? fresh : saved;
}
