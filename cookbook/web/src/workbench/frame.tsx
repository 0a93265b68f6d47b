/** What surrounds each of the four views: the status line, and warnings about storage. */
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { CopyLink } from "../kit/copy";
import type { Queue } from "../kit/queue";
import { Status } from "../kit/status";
import { Keeping } from "../kit/storage/keeping";
import { claim } from "./address";
import { type Kept, listing, pending, unsaved, useStore } from "./kept";
import type { Entry } from "./store";
import { type Desk, DeskContext } from "./typing";

const FORKED = "Another tab changed this first, so this tab now works on a copy. Both are kept.";

export function useListing(): { entries?: Entry[]; refused?: string } {
  const [found, setFound] = useState({});
  useEffect(() => {
    listing().then(setFound);
  }, [useStore()]);
  return found;
}

/** Copy link, for a link that Python must first make. */
export function Share({ python, href }: { python: Queue; href(): Promise<string> }) {
  const made = () => new Promise<string>((give) => python.run("link", () => href().then(give)));
  return <CopyLink href={made} />;
}

function Unsaved({ python }: { python: Queue }) {
  return [...unsaved.values()].map((kept) => (
    <span class="wb-unsaved" key={kept.id}>
      {kept.refused} “{kept.name}” will be lost when this tab closes, unless you export it.{" "}
      <button type="button" onClick={() => python.run(`rescue ${kept.id}`, () => kept.export())}>
        Export it
      </button>{" "}
      <button type="button" onClick={() => kept.save()}>
        Try saving again
      </button>
    </span>
  ));
}

interface FrameProps {
  python: Queue;
  kept?: Kept;
  error?: ComponentChildren;
  notice?: string;
  /** Stores `kept` as it now stands. */
  save?(): Promise<unknown>;
  children: ComponentChildren;
}

export function Frame({ python, kept, error, notice, save, children }: FrameProps) {
  useStore();
  const [fields] = useState(() => new Map<string, string>());
  const [, redraw] = useState({});
  const desk = useMemo(
    (): Desk => ({
      scope: () => kept?.id ?? "",
      report(field, state) {
        if (fields.get(field) === state) return;
        if (state === undefined) fields.delete(field);
        else fields.set(field, state);
        // Typing can be put back after a reload only into something that the address names.
        if (state === "" && kept && !kept.listed) {
          claim(kept);
          (save?.() ?? kept.save()).catch(() => {});
        }
        redraw({});
      },
      stored: async () => kept?.stored(),
    }),
    [kept],
  );
  const refusal = [...fields.values()].findLast(Boolean);
  const resting = () => {
    if (fields.size) return "What you are typing is taken when you leave the field.";
    if (kept && pending.has(kept)) return "Saving…";
    if (kept?.listed) return kept.isModel ? "Saved in this browser" : "Saved in Studio";
    return kept && `It is saved from your first ${kept.isModel ? "change" : "step"} onwards.`;
  };
  return (
    <div class="wb" data-run-state={python.state}>
      <Status
        queue={python}
        error={refusal || (unsaved.size ? <Unsaved python={python} /> : error)}
        notice={notice || (kept?.forked && FORKED)}
        resting={resting()}
      />
      <DeskContext.Provider value={desk}>
        <Fragment key="view">{children}</Fragment>
      </DeskContext.Provider>
      {kept?.listed && (
        <Keeping
          what="your models and runs"
          label={`Export this ${kept.isModel ? "model" : "run"}`}
          onExport={() => python.run("export", () => kept.stored().then(() => kept.export()))}
        />
      )}
    </div>
  );
}
