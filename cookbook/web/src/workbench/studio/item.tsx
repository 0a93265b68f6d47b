/** One run or model in the list, and what can be done with it. */
import { useState } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import { refusal } from "../../kit/storage/database";
import { recall } from "../../kit/storage/memory";
import { linkTo } from "../address";
import { Field, OpenIn } from "../controls";
import { Kept, unsaved } from "../kept";
import { destroy, type Entry, type Shelf, update } from "../store";

const KINDS = { model: "Model", episode: "Run", recipe: "Recipe", trace: "Trace" };
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

interface Props {
  entry: Entry;
  python: Queue;
  ticked: boolean;
  tick(on: boolean): void;
  moved(shelf: Shelf): void;
}

export function Item({ entry, python, ticked, tick, moved }: Props) {
  const { id, name, shelf, summary, changed } = entry;
  const [more, setMore] = useState(() => recall(`typing::${id}`, "tab") !== undefined);
  const isModel = summary.kind === "model";
  const stored = (change: Promise<void>) =>
    change.catch((error) => Promise.reject(new Error(refusal(error))));
  const action = (label: string, job: () => Promise<unknown>) => (
    <button type="button" onClick={() => python.run(`${label} ${id}`, job)}>
      {label}
    </button>
  );
  const move = (label: string, to: Shelf) =>
    !unsaved.has(id) &&
    action(label, () => stored(update(id, { shelf: to })).then(() => moved(to)));
  const erase = async () => confirm(`Delete “${name}” for good?`) && stored(destroy(id));
  return (
    <li class="wb-item" aria-label={name} data-ticked={ticked}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: a run's holds its checkbox */}
      <label class="wb-item-name">
        {!isModel && (
          <input
            type="checkbox"
            checked={ticked}
            onChange={(event) => tick(event.currentTarget.checked)}
          />
        )}
        <span>
          <b>{name}</b>
          <small>
            {KINDS[summary.kind]} · {summary.about} ·{" "}
            {unsaved.has(id) ? "not saved" : WHEN.format(changed)}
          </small>
        </span>
      </label>
      <div class="toolbar">
        {shelf !== "active" && move("Restore", "active")}
        {shelf === "trash" ? (
          action("Delete for good", erase)
        ) : isModel ? (
          <>
            <a class="button" href={linkTo("builder", { model: id })}>
              Edit
            </a>
            <a class="button" href={linkTo("labs", { model: id })}>
              Run
            </a>
          </>
        ) : (
          <>
            {summary.resumable && <OpenIn view="labs" label="Resume" id={id} />}
            <OpenIn view="glass" label="Glass" id={id} />
          </>
        )}
        <button type="button" aria-expanded={more} onClick={() => setMore(!more)}>
          More
        </button>
      </div>
      {more && (
        <div class="wb-row wb-whole">
          <Field
            name={id}
            label="Name"
            value={name}
            commit={async (text) => (await Kept.open(id)).rename(text)}
          />
          {action("Duplicate", async () => (await Kept.open(id)).copy().save())}
          {action("Export", async () => (await Kept.open(id)).export())}
          {shelf === "active" && move("Archive", "archive")}
          {shelf !== "trash" && move("Move to trash", "trash")}
        </div>
      )}
    </li>
  );
}
