/** "Save for offline": downloads the whole site, then registers the worker that serves it. */
import { render } from "preact";
import { SavedSite } from "../runtime/saved";

const ROOT = new URL("../", import.meta.url).href;
const site = new SavedSite(ROOT);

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

export default class Offline extends HTMLElement {
  async connectedCallback() {
    // Browsers offer service workers only over HTTPS and on this computer.
    if (!("serviceWorker" in navigator) || this.dataset.state) return;
    this.#show((await registration())?.active ? "saved" : "unsaved");
  }

  async #save() {
    this.#show("saving", "Saving…");
    try {
      const listing = await fetch(`${ROOT}offline.json`, { cache: "no-cache" });
      if (!listing.ok) throw new Error(`the server answered ${listing.status}`);
      await site.save(await listing.json(), (saved, total) =>
        this.#show("saving", `Saving ${megabytes(total)} MB…`, saved / total),
      );
      await register();
      this.#show("saved");
    } catch (error) {
      this.#show("unsaved", `The site was not saved: ${(error as Error).message}. Try again.`);
    }
  }

  async #remove() {
    await (await registration())?.unregister();
    await site.remove();
    this.#show("unsaved", "The saved copy is gone.");
  }

  #show(state: "unsaved" | "saving" | "saved", note = "", progress = 0) {
    this.dataset.state = state;
    const saved = state === "saved";
    const act = { unsaved: () => this.#save(), saving: undefined, saved: () => this.#remove() };
    render(
      <>
        <button type="button" aria-disabled={state === "saving"} onClick={act[state]}>
          {saved ? "Remove offline copy" : "Save for offline"}
        </button>
        <span role="status">{saved ? "Saved: every page works offline." : note}</span>
        {state === "saving" && <progress value={progress} aria-label="Saving for offline" />}
      </>,
      this,
    );
  }
}
