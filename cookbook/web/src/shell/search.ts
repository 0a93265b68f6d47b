/**
 * Inlined just before Material's script, which at once fetches its search index and starts a worker
 * to read it. It has no setting for that, so while it starts it is handed stand-ins, and they wait
 * until the reader opens search. The sitemap it never gets: navigation.ts follows the links.
 */
import { one } from "../shared/dom";

/** Material's messages to and from its search worker. */
const [QUERY, RESULT] = [2, 3];

const real = { Worker, XMLHttpRequest };
const input = one<HTMLInputElement>(document.body, ".md-search__input");
const note = one(document.body, ".md-search-result__meta");
let index: { request: XMLHttpRequest; url: string } | undefined;
let answered: string | undefined;
let enterWaits = false;

class HeldRequest extends XMLHttpRequest {
  override open(_: string, url: string): void {
    if (url.endsWith("search_index.json")) index = { request: this, url };
  }

  override send(): void {}
}

class LateWorker extends EventTarget {
  #worker?: Worker;
  readonly #asked: string[] = [];
  readonly #url: URL;

  constructor(url: string) {
    super();
    this.#url = new URL(url, location.href);
  }

  postMessage(message: { type: number; data: string }): void {
    if (message.type === QUERY) this.#asked.push(message.data);
    this.#worker ??= new real.Worker(this.#url);
    this.#worker.onmessage = ({ data }) => {
      this.dispatchEvent(new MessageEvent("message", { data }));
      if (data.type === RESULT) answered = this.#asked.shift();
      followEnter();
    };
    this.#worker.postMessage(message);
  }
}

/** A download that fails is tried again at the next key. */
async function loadIndex(): Promise<void> {
  const held = index;
  if (!held) return;
  index = undefined;
  note.textContent = "Loading the index…";
  try {
    const response = await fetch(held.url);
    if (!response.ok) throw new Error(response.statusText);
    const { open, send } = real.XMLHttpRequest.prototype;
    open.call(held.request, "GET", URL.createObjectURL(await response.blob()), true);
    send.call(held.request);
  } catch {
    [index, enterWaits] = [held, false];
    note.textContent = "The search index did not load. Are you offline?";
  }
}

/** Enter opens the best match for what is typed, as soon as that is known. */
function followEnter(): void {
  if (!enterWaits || answered !== input.value) return;
  enterWaits = false;
  dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" })); // where Material listens
}

input.addEventListener("focus", loadIndex);
input.addEventListener("blur", () => (enterWaits = false));
input.addEventListener("input", () => {
  enterWaits = false;
  loadIndex();
  input.dispatchEvent(new Event("keyup")); // all that Material hears, and pasting sends none
});
input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  enterWaits = true;
  loadIndex();
  followEnter();
});

// Material's one-letter shortcuts would leave a lab at a stray key, and lose what was drawn there.
document.addEventListener("keydown", (event) => {
  if (/^[fsnp,.]$/.test(event.key) && !one<HTMLInputElement>(document.body, "#__search").checked) {
    event.stopPropagation();
  }
});

// Material would take `?q=` for a search, and here it may be a dial.
const address = location.href;
if (new URLSearchParams(location.search).has("q")) history.replaceState(history.state, "", "?");

Object.assign(globalThis, {
  Worker: LateWorker,
  XMLHttpRequest: HeldRequest,
  materialStarted() {
    Object.assign(globalThis, real);
    if (location.href !== address) history.replaceState(history.state, "", address);
  },
});
