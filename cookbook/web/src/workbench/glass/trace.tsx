/** One trace: filters, a scrubber, the list of events, and the one that is open. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import { download } from "../../shared/dom";
import { Chooser, OpenIn, option } from "../controls";
import type { Kept } from "../kept";
import { Slices, Timeline } from "./energy";
import { EventPanel } from "./event";
import { EventList, WINDOW } from "./list";
import type { Filter, Filters, Opened, Overview, Page } from "./types";

interface Props {
  run: Kept;
  overview: Overview;
  equations: Record<string, string>;
  python: Queue;
}

const counted = (count: number) => count.toLocaleString("en-GB");

export function Trace({ run, overview, equations, python }: Props) {
  const [filters, setFilters] = useState<Filters>({});
  const [at, setAt] = useState(0);
  const [page, setPage] = useState<Page>();
  const [opened, setOpened] = useState<Opened | null>(null);
  const latest = useRef(filters);
  const known = (id: string) => (Object.hasOwn(equations, id) ? equations[id] : undefined);
  const title = (id: string) => known(id) ?? id;

  const fetchFrom = (first: number) =>
    python.run("rows", async () =>
      setPage(await run.ask("events", { filters: latest.current, first, count: WINDOW })),
    );
  const fetchEvent = (place: number) =>
    python.run("event", async () =>
      setOpened(await run.ask("event", { filters: latest.current, place })),
    );
  const choose = (place: number) => {
    const within = Math.max(0, Math.min(place, (page?.count ?? 1) - 1));
    setAt(within);
    fetchEvent(within);
  };
  const filter = (next: Filters) => {
    latest.current = next;
    setFilters(next);
    fetchFrom(0);
    choose(0);
  };
  useEffect(() => void filter({}), []);

  const panel = useMemo(
    () => opened && <EventPanel opened={opened} title={known(opened.event.equation_id)} />,
    [opened],
  );
  const list = useMemo(
    () => page && <EventList {...{ page, at, title, choose }} scrolled={fetchFrom} />,
    [page, at],
  );
  const { options, total, dropped, uncounted } = overview;
  const chooser = (key: Filter, label: string, name: (value: string) => string = String) =>
    (options[key].length > 1 || key === "agent") && (
      <Chooser
        label={label}
        value={filters[key] ?? ""}
        choose={(value) => filter({ ...filters, [key]: value })}
      >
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
              onInput={(event) => filter({ ...filters, step: event.currentTarget.value })}
            />
          </label>
          <output class="wb-saved muted">
            {page && page.count < total && `${counted(page.count)} of `}
            {counted(total)} events
          </output>
          <button type="button" disabled={!page?.count} onClick={() => python.run("export", save)}>
            Export JSON Lines
          </button>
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
