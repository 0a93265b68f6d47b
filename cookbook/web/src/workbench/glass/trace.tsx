/** One trace: filters, a scrubber, the list of events, and the one that is open. */
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { anyText, listOf, whole } from "../../kit/fields";
import type { Queue } from "../../kit/queue";
import { download } from "../../shared/dom";
import type { Place, Portable } from "../address";
import { Chooser, OpenIn, option } from "../controls";
import { Share } from "../frame";
import type { Kept } from "../kept";
import { Slices, Timeline } from "./energy";
import { EventPanel } from "./event";
import { EventList, WINDOW } from "./list";
import type { Filter, Filters, Opened, Overview, Page } from "./types";

const FILTERS = {
  equation_id: "only-equation",
  agent: "only-agent",
  world_run_id: "only-episode",
  trial: "only-trial",
  step: "only-step",
} as const;

export const PLACE = {
  "only-equation": anyText(),
  "only-agent": anyText(),
  "only-episode": anyText(),
  "only-trial": anyText(),
  "only-step": anyText(),
  "at-event": whole(0, 0, 1e9),
  "at-row": listOf([0, 0], whole(0, 0, 1e9), (places) => places.length === 2),
};
type Spot = { [Name in keyof typeof PLACE]: (typeof PLACE)[Name]["fallback"] };

interface Props {
  run: Kept;
  overview: Overview;
  equations: Record<string, string>;
  python: Queue;
  place: Place<Spot>;
}

const counted = (count: number) => count.toLocaleString("en-GB");

export function Trace({ run, overview, equations, python, place }: Props) {
  const { "at-event": at, "at-row": picked } = place.settings;
  const named = Object.entries(FILTERS).map(([key, name]) => [key, place.settings[name]]);
  const filters: Filters = Object.fromEntries(named);
  const [page, setPage] = useState<Page>();
  const [opened, setOpened] = useState<Opened | null>(null);
  const known = (id: string) => (Object.hasOwn(equations, id) ? equations[id] : undefined);
  const title = (id: string) => known(id) ?? id;

  const fetchFrom = (first: number) =>
    python.run("rows", async () =>
      setPage(await run.ask("events", { filters, first, count: WINDOW })),
    );
  const choose = (to: number) =>
    place.set({ "at-event": Math.max(0, Math.min(to, (page?.count ?? 1) - 1)) });
  const filter = (key: Filter, value: string) =>
    place.set({ [FILTERS[key]]: value, "at-event": 0 });
  const filtered = JSON.stringify(filters);
  useLayoutEffect(() => void fetchFrom(Math.max(0, at - WINDOW / 2)), [filtered]);
  useLayoutEffect(() => {
    python.run("event", async () => setOpened(await run.ask("event", { filters, place: at })));
  }, [filtered, at]);

  const pick = (table: number, row: number) => place.set({ "at-row": [table, row] });
  const panel = useMemo(
    () =>
      opened && (
        <EventPanel {...{ opened, picked, pick }} title={known(opened.event.equation_id)} />
      ),
    [opened, picked],
  );
  const list = useMemo(
    () => page && <EventList {...{ page, at, title, choose }} scrolled={fetchFrom} />,
    [page, at, filtered],
  );
  const link = async () => {
    const portable = await run.ask<Portable | null>("link", { name: run.name });
    if (portable) return place.portable("glass", portable);
    throw new Error(
      "A link cannot carry edited code or a fit's data. Export the run from Studio, and send the file.",
    );
  };
  const { options, total, dropped, uncounted } = overview;
  const chooser = (key: Filter, label: string, name: (value: string) => string = String) =>
    (options[key].length > 1 || key === "agent" || filters[key]) && (
      <Chooser label={label} value={filters[key] ?? ""} choose={(value) => filter(key, value)}>
        {option("", "All")}
        {options[key].map((value) => option(value, name(String(value))))}
      </Chooser>
    );
  const save = async () =>
    download(`${run.name}.jsonl`, await run.ask<string>("lines", { filters }), "application/jsonl");
  return (
    <>
      <div class="panel wb-stack">
        <div class="wb-row wb-filters">
          {chooser("equation_id", "Equation", title)}
          {chooser("agent", "Agent")}
          {chooser("world_run_id", "Episode")}
          {chooser("trial", "Trial", (trial) => String(Number(trial) + 1))}
          <label class="wb-field">
            <span>Step</span>
            <input
              type="number"
              placeholder="All"
              min={options.step[0]}
              max={options.step[1]}
              value={filters.step ?? ""}
              onInput={(event) => filter("step", event.currentTarget.value)}
            />
          </label>
          <output class="wb-saved muted">
            {page && page.count < total && `${counted(page.count)} of `}
            {counted(total)} events
          </output>
          <button type="button" disabled={!page?.count} onClick={() => python.run("export", save)}>
            Export JSON Lines
          </button>
          <Share python={python} href={link} />
          <OpenIn view="studio" label="Open in Studio" id={run.id} />
        </div>
        {dropped > 0 && (
          <p class="notice">
            The trace was full, so {counted(dropped)} later events were not kept. F is summed
            without them.
          </p>
        )}
        {uncounted > 0 && (
          <p class="notice">
            {counted(uncounted)} events had an F too large to keep, which the sums leave out.
          </p>
        )}
        {page && page.count > 0 && (
          <div class="wb-time">
            <small>
              {page.slices.length ? "Free energy along the trace. " : ""}Drag to scrub through time.
            </small>
            <Timeline page={page} at={at} />
            <input
              type="range"
              aria-label="Scrub through the events"
              min="0"
              max={page.count - 1}
              value={at}
              onInput={(event) => choose(event.currentTarget.valueAsNumber)}
            />
          </div>
        )}
      </div>
      {page && (
        <div class="wb-glass">
          <div class="panel wb-list">
            {page.count ? list : <p class="muted">No event passes these filters.</p>}
          </div>
          {panel}
          <div class="panel">
            <Slices page={page} title={title} />
          </div>
        </div>
      )}
    </>
  );
}
