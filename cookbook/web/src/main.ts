/** On every page that holds something of ours: custom elements on first sight, and navigation. */
import { completeDownloads } from "./shell/downloads";
import { followLinks, type Subject } from "./shell/navigation";

/** What Material's script offers. Under another theme there is neither. */
const { document$, location$ } = globalThis as {
  document$?: Subject<Document>;
  location$?: Subject<URL>;
};

async function defineElements(): Promise<void> {
  const found = [...document.querySelectorAll(".cookbook :not(:defined)")];
  const own = [...new Set(found.map(({ localName }) => localName))];
  await Promise.all(
    own
      .filter((tag) => tag.startsWith("cb-"))
      .map(async (tag) => {
        const name = tag.slice("cb-".length);
        const load = () => import(`./elements/${name}.ts`);
        const module = await Promise.resolve()
          .then(load)
          .catch(() => import(`./elements/${name}.tsx`));
        if (!customElements.get(tag)) customElements.define(tag, module.default);
      }),
  );
}

const ours = () => document.querySelector<HTMLElement>(".cookbook[data-build]");
let last = ours();

document$?.subscribe(() => {
  const now = ours();
  if (now === last) return;
  last = now;
  // After a new deployment, the scripts in memory no longer fit the pages.
  if (now && !import.meta.url.endsWith(`/${now.dataset.build}`)) return location.reload();
  defineElements();
  if (location.hash) return;
  now?.querySelector<HTMLElement>("#content")?.focus({ preventScroll: true });
});

const settings = JSON.parse(document.getElementById("__config")?.textContent ?? "{}");
const instant = settings.features?.includes("navigation.instant");
if (instant && location$ && document$) followLinks(location$, document$);

completeDownloads();
defineElements();
