/** "Save for offline": downloads the whole site, then registers the worker that serves it. */
import { render } from "preact";
import { SavedSite } from "../runtime/saved";
import { siteUrl } from "../shared/address";
import { all } from "../shared/dom";

const ROOT = siteUrl("");
const site = new SavedSite(ROOT);

/** Tells the site's other tabs that the copy was saved or removed. */
const tabs = new BroadcastChannel(`cookbook-offline ${ROOT}`);
tabs.onmessage = () => showing?.[0] === "saving" || showWhatIsSaved();

const megabytes = (bytes: number) => Math.ceil(bytes / 1e6);

async function registration(): Promise<ServiceWorkerRegistration | undefined> {
  const nearest = await navigator.serviceWorker.getRegistration(ROOT);
  return nearest?.scope === ROOT ? nearest : undefined;
}

async function register(): Promise<void> {
  const { installing, waiting } = await navigator.serviceWorker.register(
    `${ROOT}service-worker.js`,
  );
  const worker = installing ?? waiting;
  if (!worker) return;
  await new Promise<void>((resolve, reject) => {
    worker.onstatechange = () => {
      if (worker.state === "activated") resolve();
      if (worker.state === "redundant") reject(new Error("the browser did not keep it"));
    };
  });
}

async function save(): Promise<void> {
  show("saving", "Saving…");
  try {
    const listing = await fetch(`${ROOT}offline.json`, { cache: "no-cache" });
    if (!listing.ok) throw new Error(`the server answered ${listing.status}`);
    await site.save(await listing.json(), (saved, total) =>
      show("saving", `Saving ${megabytes(total)} MB…`, saved / total),
    );
    await register();
    show("saved");
    tabs.postMessage("saved");
  } catch (error) {
    show("unsaved", `The site was not saved: ${(error as Error).message}. Try again.`);
  }
}

async function remove(): Promise<void> {
  await (await registration())?.unregister();
  await site.remove();
  show("unsaved", "The saved copy is gone.");
  tabs.postMessage("removed");
}

async function showWhatIsSaved(): Promise<void> {
  show((await registration())?.active ? "saved" : "unsaved");
}

/** Kept outside the element, which navigation replaces while a save goes on. */
let showing: Parameters<typeof show> | undefined;

function show(state: "unsaved" | "saving" | "saved", note = "", progress = 0): void {
  showing = [state, note, progress];
  const saved = state === "saved";
  const act = { unsaved: save, saving: undefined, saved: remove };
  for (const element of all(document.body, "cb-offline")) {
    element.dataset.state = state;
    render(
      <>
        <button type="button" aria-disabled={state === "saving"} onClick={act[state]}>
          {saved ? "Remove offline copy" : "Save for offline"}
        </button>
        <span role="status">{saved ? "Saved: every page works offline." : note}</span>
        {state === "saving" && <progress value={progress} aria-label="Saving for offline" />}
      </>,
      element,
    );
  }
}

export default class Offline extends HTMLElement {
  async connectedCallback() {
    // Browsers offer service workers only over HTTPS and on this computer.
    if (!("serviceWorker" in navigator)) return;
    if (showing) show(...showing);
    else await showWhatIsSaved();
  }
}
