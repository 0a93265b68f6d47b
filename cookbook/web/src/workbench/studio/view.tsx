/** Studio: what this browser keeps. */
import { useEffect, useRef, useState } from "preact/hooks";
import { anyText, oneOf, repeated } from "../../kit/fields";
import { useQueue } from "../../kit/queue";
import { Keeping } from "../../kit/storage/keeping";
import { linkedSource, linkTo, usePlace } from "../address";
import { FileButton, Tabs } from "../controls";
import { Frame, useListing } from "../frame";
import { Kept } from "../kept";
import { type Catalogue, imported, runFrom } from "../sources";
import type { Entry, Shelf } from "../store";
import { Comparison } from "./comparison";
import { Item } from "./item";

const MOST_COMPARED = 4;
/** Chromium drops downloads that come more than ten to a second. */
const DOWNLOAD_GAP_MS = 150;
const TABS = { runs: "Runs", models: "Models", archive: "Archive", trash: "Trash" };
type Tab = keyof typeof TABS;

const PLACE = {
  run: repeated(),
  "in-tab": oneOf<Tab>("runs", Object.keys(TABS) as Tab[]),
  "named-like": anyText(),
};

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
  const [recipe] = useState(() => [linkedSource()].find((source) => source?.recipe));
  const place = usePlace(PLACE);
  const { run: ticked, "in-tab": tab, "named-like": search } = place.settings;
  const [news, setNews] = useState<{ id: string; shelf: Shelf; words: string }>();
  const list = useRef<HTMLDivElement>(null);
  const turn = (changes: Partial<typeof place.settings>) => {
    setNews(undefined);
    if (!python.busy) python.forgive();
    place.set(changes);
  };
  const choose = (ids: string[]) => turn({ run: ids.slice(-MOST_COMPARED) });
  useEffect(() => {
    if (recipe) {
      python.run("open", async () => {
        const { id } = await runFrom(catalogue, recipe);
        if (!list.current?.isConnected) return;
        place.moveTo({ run: id });
        choose([id]);
      });
    } else for (const id of ticked) python.run(`find ${id}`, () => Kept.open(id));
  }, []);
  const open = (file: File) =>
    python.run(`import ${file.name}`, async () => {
      setNews(undefined);
      const { id, isModel } = await imported(catalogue, file);
      turn({
        "in-tab": isModel ? "models" : "runs",
        "named-like": "",
        ...(!isModel && { run: [id] }),
      });
      setNews({ id, shelf: "active", words: "is imported" });
    });
  const moved = ({ id }: Entry, shelf: Shelf) => {
    choose(ticked.filter((other) => other !== id));
    setNews({ id, shelf, words: shelf === "active" ? "is restored" : `is now in the ${shelf}` });
    list.current?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  };
  const all = entries ?? [];
  const under = (key: string) => all.filter((entry) => tabOf(entry) === key);
  const listed = under(tab).filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const chosen = ticked.flatMap((id) =>
    all.filter((entry) => entry.id === id && entry.summary.kind !== "model"),
  );
  const subject = all.find(({ id, shelf }) => id === news?.id && shelf === news.shelf);
  const notice = subject && !python.error ? `“${subject.name}” ${news?.words}.` : place.notice;
  const wanted = all.filter(({ shelf }) => shelf !== "trash");
  const exportAll = async () => {
    for (const { id } of wanted) {
      await (await Kept.open(id)).export();
      await new Promise((resume) => setTimeout(resume, DOWNLOAD_GAP_MS));
    }
  };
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
            choose={(to) => turn({ "in-tab": to })}
          />
          <div class="wb-row">
            <input
              type="search"
              aria-label="Find by name"
              placeholder="Find by name"
              value={search}
              onInput={(event) => turn({ "named-like": event.currentTarget.value })}
            />
            <FileButton label="Import" multiple open={open} />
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
      {wanted.length > 0 && (
        <Keeping
          what="your models and runs"
          label="Export them all"
          onExport={() => python.run("export", exportAll)}
        />
      )}
    </Frame>
  );
}
