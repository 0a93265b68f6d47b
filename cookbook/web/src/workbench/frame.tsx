/** What surrounds each of the four views: Python's state, errors, and warnings about storage. */
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Queue } from "../kit/queue";
import { Status } from "../kit/status";
import { replaceQuery } from "../shared/address";
import { type Kept, listing, unsaved } from "./kept";
import { type Entry, watch } from "./store";

/** Redraws the component whenever the store changes. */
function useStore(): object {
  const [version, redraw] = useState({});
  useEffect(() => watch(() => redraw({})), []);
  return version;
}

export function useListing(): { entries?: Entry[]; refused?: string } {
  const [found, setFound] = useState({});
  useEffect(() => {
    listing().then(setFound);
  }, [useStore()]);
  return found;
}

/** Keep the address on what is open, once that is somewhere a reload can find it. */
export function useAddress(kept?: Kept): void {
  useStore();
  const id = kept?.listed && kept.id;
  useEffect(() => {
    if (id) replaceQuery(new URLSearchParams({ [kept.isModel ? "model" : "run"]: id }));
  }, [id]);
}

function Unsaved({ python }: { python: Queue }) {
  useStore();
  return [...unsaved.values()].map((kept) => (
    <div class="notice error toolbar" role="alert" key={kept.id}>
      <span>
        {kept.refused} “{kept.name}” will be lost when this tab closes, unless you export it.
      </span>
      <button type="button" onClick={() => python.run(`rescue ${kept.id}`, () => kept.export())}>
        Export it
      </button>
      <button type="button" onClick={() => kept.save()}>
        Try saving again
      </button>
    </div>
  ));
}

interface FrameProps {
  python: Queue;
  kept?: Kept;
  notice?: string;

  children: ComponentChildren;
}

export function Frame({ python, kept, notice, children }: FrameProps) {
  const { state, error, status } = python;
  const starting = state === "loading" || status.state === "failed";
  return (
    <div class="wb" data-run-state={state}>
      <Unsaved python={python} />
      {error && !starting && (
        <p class="notice error" role="alert">
          {error}
        </p>
      )}
      {(notice || kept?.forked) && (
        <p class="notice" role="status">
          {notice ||
            "Another tab changed this first, so this tab now works on a copy. Both are kept."}
        </p>
      )}
      <Fragment key="view">{children}</Fragment>
      {(starting || state === "running") && (
        <div class="wb-status" data-late={!starting}>
          <Status queue={python} stays />
        </div>
      )}
    </div>
  );
}
