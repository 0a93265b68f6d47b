/** Studio: what this browser keeps. */
import { useEffect, useRef, useState } from "preact/hooks";
import { useQueue } from "../../kit/queue";
import { replaceQuery } from "../../shared/address";
import { FileButton, Tabs } from "../controls";
import { Frame, useListing } from "../frame";
import { Kept } from "../kept";
import { type Catalogue, imported, linkTo, runFrom } from "../sources";
import type { Entry, Shelf } from "../store";
import { Comparison } from "./comparison";
import { Item } from "./item";

const MOST_COMPARED = 4;
const TABS = { runs: "Runs", models: "Models", archive: "Archive", trash: "Trash" };
type Tab = keyof typeof TABS;

const tabOf = ({ shelf, summary }: Entry): Tab =>
  shelf === "active" ? (summary.kind === "model" ? "models" : "runs") : shelf;

const EMPTY = {
  runs: (
    <>
      No runs yet. Each one that you start in <a href={linkTo("labs")}>Labs</a> is kept here, and so
      is any that you send from a <a href={linkTo("cookbook")}>recipe's card</a>.
    </>
  ),
  models: (
    <>
      No models yet. Make one in <a href={linkTo("builder")}>Builder</a>.
    </>
  ),
  archive: "Archive what you want to keep but not to see in the list.",
  trash: "The trash is empty. What you put here stays until you delete it for good.",
};

export function Studio({ opening: catalogue }: { opening: Catalogue }) {
  const python = useQueue();
  const { entries, refused } = useListing();
  const [query] = useState(() => new URLSearchParams(location.search));
  const [ticked, setTicked] = useState(query.has("recipe") ? [] : query.getAll("run"));
  const [tab, setTab] = useState<Tab>("runs");
  const [search, setSearch] = useState("");
  const [notice, setNotice] = useState("");
  const list = useRef<HTMLDivElement>(null);
  const choose = (ids: string[]) => {
    setTicked(ids.slice(-MOST_COMPARED));
    if (list.current?.isConnected)
      replaceQuery(new URLSearchParams(ids.slice(-MOST_COMPARED).map((id) => ["run", id])));
  };
  useEffect(() => {
    if (query.has("recipe"))
      python.run("open", async () => choose([(await runFrom(catalogue, query)).id]));
    else for (const id of ticked) python.run(`find ${id}`, () => Kept.open(id));
  }, []);
  const open = (file: File) =>
    python.run(`import ${file.name}`, async () => {
      const kept = await imported(catalogue, file);
      await kept.save();
      setNotice(`“${kept.name}” is imported.`);
      setTab(kept.isModel ? "models" : "runs");
      if (!kept.isModel) choose([kept.id]);
    });
  const moved = ({ id, name }: Entry, shelf: Shelf) => {
    setNotice(`“${name}” is ${shelf === "active" ? "restored" : `now in the ${shelf}`}.`);
    choose(ticked.filter((other) => other !== id));
    list.current?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  };
  const all = entries ?? [];
  const under = (key: string) => all.filter((entry) => tabOf(entry) === key);
  const listed = under(tab).filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const chosen = ticked.flatMap((id) =>
    all.filter((entry) => entry.id === id && entry.summary.kind !== "model"),
  );
  return (
    <Frame
      python={python}
      notice={
        refused
          ? `${refused} Runs last only until this tab closes, so export any that you want.`
          : notice
      }
    >
      <div class="wb-studio">
        <div class="panel" ref={list}>
          <Tabs<Tab>
            label="Shelves"
            tabs={Object.entries(TABS).map(
              ([key, title]) => [key as Tab, `${title} ${under(key).length || ""}`] as const,
            )}
            chosen={tab}
            choose={setTab}
          />
          <div class="wb-row">
            <input
              type="search"
              aria-label="Find by name"
              placeholder="Find by name"
              value={search}
              onInput={(event) => setSearch(event.currentTarget.value)}
            />
            <FileButton label="Import" open={open} />
          </div>
          <div role="tabpanel" aria-label={TABS[tab]}>
            <ul class="wb-items">
              {listed.map((entry) => (
                <Item
                  key={entry.id}
                  {...{ entry, python }}
                  ticked={ticked.includes(entry.id)}
                  tick={(on) =>
                    choose(on ? [...ticked, entry.id] : ticked.filter((id) => id !== entry.id))
                  }
                  moved={(shelf) => moved(entry, shelf)}
                />
              ))}
            </ul>
            {entries && !listed.length && (
              <p class="muted">{under(tab).length ? "Nothing has that name." : EMPTY[tab]}</p>
            )}
          </div>
        </div>
        {chosen.length ? (
          <Comparison {...{ catalogue, chosen, python }} />
        ) : (
          <p class="wb-waiting">
            Tick a run to see its results, or up to {MOST_COMPARED} to compare them.
          </p>
        )}
      </div>
    </Frame>
  );
}
