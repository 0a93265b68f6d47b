/** The search dialog. It and its index load when a reader first asks for them. */
import MiniSearch, { type SearchResult } from "minisearch";
import { siteUrl } from "./address";
import { all, make } from "./dom";

const SHOWN = 12;
let loaded: MiniSearch | undefined;

async function index(): Promise<MiniSearch> {
  if (loaded) return loaded;
  const pages = await (await fetch(siteUrl("search.json"))).json();
  loaded = new MiniSearch({
    idField: "path",
    fields: ["title", "path", "about", "text"],
    storeFields: ["title", "kind", "about"],
    // An equation's number, such as 4.13 or B.6, is one word.
    tokenize: (text) => text.match(/\w\.\d+|[\p{L}\d]+/gu) ?? [],
    searchOptions: {
      boost: { title: 6, path: 3, about: 2 },
      combineWith: "AND",
      prefix: true,
      fuzzy: (term) => (/^\p{L}{5,}$/u.test(term) ? 0.2 : false),
    },
  });
  loaded.addAll(pages);
  return loaded;
}

function row({ id, title, kind, about }: SearchResult): HTMLElement {
  const parts = [make("b", {}, title), make("small", {}, kind), make("span", {}, about)];
  return make("li", {}, make("a", { href: siteUrl(id) }, ...parts));
}

export function openSearch(parent: HTMLElement): void {
  const placeholder = "A topic, or an equation's number";
  const input = make("input", { type: "search", placeholder, ariaLabel: "Search the site" });
  const [note, list] = [make("p", { role: "status" }), make("ul")];
  const close = make("button", {}, "Close");
  const dialog = make("dialog", { ariaLabel: "Search" }, make("div", {}, input, close), note, list);
  input.oninput = async () => {
    const found = await index().then(
      (pages) => pages.search(input.value),
      () => undefined,
    );
    list.replaceChildren(...(found ?? []).slice(0, SHOWN).map(row));
    const none = input.value.trim() && !found?.length ? "Nothing matches." : "";
    note.textContent = found ? none : "The search index did not load. Are you offline?";
  };
  dialog.onkeydown = (event) => {
    const stops = [input, ...all(list, "a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === input) stops[1]?.click();
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  };
  dialog.onclick = ({ target }) => {
    if (target === dialog || (target as Element).closest("a")) dialog.close();
  };
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  parent.append(dialog);
  dialog.showModal();
}
