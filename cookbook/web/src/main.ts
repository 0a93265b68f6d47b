/** On every page: instant navigation, the theme switch, and custom elements on first sight. */
import Swup from "swup";
import { remember } from "./kit/storage/memory";

async function defineElements(): Promise<void> {
  const tags = [...document.querySelectorAll(":not(:defined)")].map((found) => found.localName);
  const own = [...new Set(tags)].filter((tag) => tag.startsWith("cb-"));
  await Promise.all(
    own.map(async (tag) => {
      const name = tag.slice("cb-".length);
      const load = () => import(`./elements/${name}.ts`);
      const module = await Promise.resolve()
        .then(load)
        .catch(() => import(`./elements/${name}.tsx`));
      if (!customElements.get(tag)) customElements.define(tag, module.default);
    }),
  );
}

// Swapping pages in place keeps the worker alive, so Python starts once a visit.
const swup = new Swup({
  containers: ["#page"],
  animationSelector: false,
  linkSelector: "a[href]",
  ignoreVisit: (url, { el } = {}) =>
    !!el?.closest("[data-no-swup]") || !new URL(url, location.href).pathname.endsWith("/"),
});

swup.hooks.before("content:replace", (visit) => {
  // After a new deployment, the scripts in memory no longer fit the pages.
  const build = (page?: Document) => page?.getElementById("page")?.dataset.build;
  if (build(visit.to.document) !== build(document)) location.reload();
});

swup.hooks.on("content:replace", () => {
  defineElements();
  document.getElementById("content")?.focus({ preventScroll: true });
});

document.addEventListener("cb-navigate", (event) => {
  swup.navigate((event as CustomEvent<string>).detail);
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest("[data-theme-switch]"))) return;
  const page = document.documentElement.dataset;
  page.theme = page.theme === "dark" ? "light" : "dark";
  remember("theme", page.theme);
  document.dispatchEvent(new Event("cb-theme"));
});

defineElements();
