/**
 * Inlined in the head, since the page would flash if these were known only after the first paint:
 * the theme, the audience, and whether a card stands alone.
 *
 * Material reads and writes its palette through two functions. These keep it in our one stored
 * item, and only once the reader has chosen, so that until then the page follows the system.
 */
import { recall, remember } from "../kit/storage/memory";

const page = document.documentElement.dataset;
const SCHEMES = ["default", "slate"]; // the palettes of mkdocs.yml, in order
let chosen = recall<string>("theme");

function palette() {
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme:dark)").matches;
  return { index: Number(dark), color: { scheme: SCHEMES[Number(dark)] } };
}

function show({ index }: { index: number }): void {
  page.theme = index ? "dark" : "light";
  document.dispatchEvent(new Event("cb-theme"));
}

Object.assign(globalThis, {
  __md_get: (key: string) => (key === "__palette" ? palette() : null),
  __md_set: (key: string, value: { index: number }) => key === "__palette" && show(value),
});

document.addEventListener("change", ({ target }) => {
  if ((target as HTMLInputElement).name !== "__palette") return;
  chosen = page.theme;
  remember("theme", chosen);
});

show(palette());
page.audience = recall<string>("audience") ?? "real_world";
const framed = new URLSearchParams(location.search).get("embed") === "1";
if (framed && document.currentScript?.hasAttribute("data-card")) page.embed = "";
