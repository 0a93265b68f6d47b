/** Labs: any model in any world that fits it. */
import { useEffect, useState } from "preact/hooks";
import { useQueue } from "../../kit/queue";
import { navigate } from "../../shared/address";
import { linkedSource, linkTo, reclaim, type Source, sourceOf, usePlace } from "../address";
import { Chooser, FileButton, option, Sources } from "../controls";
import { Frame, useListing } from "../frame";
import type { Kept } from "../kept";
import { type Catalogue, imported, keptFrom, type ModelFile, modelFrom, modelOf } from "../sources";
import { Bench, PLACE } from "./bench";
import { begun } from "./episode";
import { Running } from "./running";

const FIRST = "template=t-maze";

export function Labs({ opening: catalogue }: { opening: Catalogue }) {
  const python = useQueue();
  const { entries } = useListing();
  const [linked] = useState(linkedSource);
  const [, redraw] = useState({});
  const [now] = useState(() => new Running(() => redraw({})));
  const [model, setModel] = useState(linked ? "" : FIRST);
  const [world, setWorld] = useState("");
  const run = now.run as Kept | undefined;
  const place = usePlace(PLACE, run);

  const begin = async (file: ModelFile) => now.show(await begun(file), null, 0, file.notice);
  /** An episode carries on from where it is. Anything else lends its model to a new one. */
  const take = async (kept: Kept, at = -1, agent = 0) => {
    if (kept.summary.kind === "episode") return now.show(kept, at < 0 ? null : at, agent);
    place.moveTo({ [kept.isModel ? "model" : "run"]: kept.id });
    await begin(await modelOf(kept));
  };
  const open = async (source: Source, at?: number, agent?: number) =>
    source.run || source.shared
      ? take(await keptFrom(catalogue, source), at, agent)
      : begin(await modelFrom(catalogue, source));
  const start = () => {
    const { "at-step": at, "of-agent": agent } = place.settings;
    python.run("open", async () => {
      const { stored, id } = await reclaim();
      if (stored) return take(stored, at, agent);
      if (!id) return open(linked ?? { template: "t-maze" }, at, agent);
      const file = await modelFrom(catalogue, linked ?? { template: "t-maze" });
      await now.show(Object.assign(await begun(file), { id }), null, 0, file.notice);
    });
  };
  useEffect(() => {
    // Python is idle only for a reader who saves data, and who may just be passing through.
    if (linked || python.status.state !== "idle") start();
  }, []);

  const change = (kind: string, job: () => Promise<unknown>) => {
    now.hurrying = false;
    place.set({ "at-step": -1, "of-agent": 0 });
    python.run(kind, job);
  };
  const chooseModel = (value: string) =>
    change("open", async () => {
      await open(sourceOf(value) ?? {});
      place.moveTo(value);
      setModel(value);
      setWorld("");
    });
  const chooseWorld = (value: string) =>
    change("world", async () => {
      const source = sourceOf(value);
      const other = source && (await modelFrom(catalogue, source));
      await now.restart("with_world", { text: other?.text ?? null, name: other?.name ?? "" });
      setWorld(value);
    });
  const openFile = (file: File) =>
    change("open", async () => {
      await take(await imported(catalogue, file));
      setModel("");
      setWorld("");
    });
  const edit = () =>
    python.run("edit", async () => {
      // Until a run is stored, the address still names what it was made from.
      const { given, ...named } = linkedSource() ?? { template: "t-maze" };
      navigate(linkTo("builder", now.run.listed ? { run: now.run.id } : (given ?? named)));
    });
  return (
    <Frame python={python} kept={run} notice={now.notice || place.notice}>
      <div class="wb-row wb-choice" data-linked={!!linked}>
        <Chooser label="Model" value={model} choose={chooseModel}>
          {!model && option("", run?.name ?? "…")}
          <Sources catalogue={catalogue} entries={entries} />
        </Chooser>
        <Chooser label="World" value={world} choose={chooseWorld}>
          {!world && option("", run ? now.setup.world.replace(/^./, (x) => x.toUpperCase()) : "…")}
          {run && option("own", "The model's own matrices")}
          {run && <Sources catalogue={catalogue} entries={entries} fitting={now.setup.interface} />}
        </Chooser>
        <button type="button" disabled={!run} onClick={edit}>
          Edit in Builder
        </button>
        <FileButton label="Open a file" open={openFile} />
      </div>
      {run ? (
        <Bench {...{ now, python, place }} />
      ) : (
        <p class="wb-waiting">
          {python.state === "built" ? (
            <button type="button" onClick={start}>
              Load Python and begin
            </button>
          ) : python.error || python.state === "done" ? (
            "Choose a model."
          ) : (
            "Setting up the world…"
          )}
        </p>
      )}
    </Frame>
  );
}
