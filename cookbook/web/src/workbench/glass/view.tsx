/** Glass: choose a run, and look through its trace. */
import { useEffect, useState } from "preact/hooks";
import { defaults } from "../../kit/fields";
import { useQueue } from "../../kit/queue";
import { linkedSource, linkTo, usePlace } from "../address";
import { Chooser, FileButton, option } from "../controls";
import { Frame, useListing } from "../frame";
import { Kept } from "../kept";
import { advance, begun } from "../labs/episode";
import { type Catalogue, codeOf, imported, modelFrom, runFrom } from "../sources";
import { PLACE, Trace } from "./trace";
import type { Overview } from "./types";

export function Glass({ opening: catalogue }: { opening: Catalogue }) {
  const python = useQueue();
  const { entries = [] } = useListing();
  const [linked] = useState(linkedSource);
  const [opened, setOpened] = useState<{ run: Kept; overview: Overview }>();
  const place = usePlace(PLACE, opened?.run);
  const open = (get: () => Promise<Kept>, fresh = true) =>
    python.run("open", async () => {
      const run = await get();
      const recipe = await run.ask<{ recipe: string; edited: boolean } | null>("nameless");
      const source = recipe && (await codeOf(catalogue, recipe));
      const overview = await run.ask<Overview>("overview", { source });
      if (fresh) place.set(defaults(PLACE));
      setOpened({ run, overview });
    });
  useEffect(() => {
    if (linked) open(() => runFrom(catalogue, linked), false);
  }, []);
  const example = async () => {
    const run = await begun(await modelFrom(catalogue, { template: "t-maze" }));
    await advance(run, { steps: 9 });
    return run;
  };
  const fromFile = async (file: File) => {
    const run = await imported(catalogue, file);
    if (run.isModel)
      throw new Error(
        `${file.name} is a model, which has no trace. It is now in Studio, and Labs can run it.`,
      );
    return run;
  };
  const id = opened?.run.id ?? "";
  const runs = entries.filter(
    (entry) => entry.id === id || (entry.summary.kind !== "model" && entry.shelf !== "trash"),
  );
  return (
    <Frame python={python} kept={opened?.run} notice={place.notice}>
      <div class="wb-row wb-choice">
        {runs.length > 0 && (
          <Chooser label="Run" value={id} choose={(next) => open(() => Kept.open(next))}>
            {!id && option("", "Choose a run")}
            {runs.map((entry) => option(entry.id, `${entry.name}: ${entry.summary.about}`))}
          </Chooser>
        )}
        <FileButton label="Open a file" open={(file) => open(() => fromFile(file))} />
      </div>
      {opened ? (
        <Trace
          key={opened.run.key}
          {...opened}
          equations={catalogue.equations}
          python={python}
          place={place}
        />
      ) : linked && !python.error && python.state !== "done" ? (
        <p class="wb-waiting">Opening the trace…</p>
      ) : (
        <div class="wb-waiting">
          <p>
            Send a run here from <a href={linkTo("labs")}>Labs</a> or from any{" "}
            <a href={linkTo("cookbook")}>recipe's card</a>, or start with a rat in a maze.
          </p>
          <button type="button" class="primary" onClick={() => open(example)}>
            Trace the T-maze
          </button>
        </div>
      )}
    </Frame>
  );
}
