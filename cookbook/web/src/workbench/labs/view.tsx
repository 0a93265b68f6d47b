/** Labs: any model in any world that fits it. */
import { useEffect, useState } from "preact/hooks";
import { useQueue } from "../../kit/queue";
import { navigate, replaceQuery } from "../../shared/address";
import { Chooser, FileButton, option, Sources } from "../controls";
import { Frame, useAddress, useListing } from "../frame";
import { Kept } from "../kept";
import {
  type Catalogue,
  imported,
  linkTo,
  type ModelFile,
  modelFrom,
  modelOf,
  namesSomething,
  runFrom,
} from "../sources";
import { Bench, type Opened } from "./bench";
import { begun, type Moment, type Setup } from "./episode";

const FIRST = "template=t-maze";

export function Labs({ opening: catalogue }: { opening: Catalogue }) {
  const python = useQueue();
  const { entries } = useListing();
  const [address] = useState(() => new URLSearchParams(location.search));
  const [opened, setOpened] = useState<Opened>();
  const [model, setModel] = useState(namesSomething(address) ? "" : FIRST);
  const [world, setWorld] = useState("");
  const [notice, setNotice] = useState("");
  const run = opened?.run;
  useAddress(run);

  const show = async (next: Kept) => {
    const setup = await next.ask<Setup>("setup");
    setOpened({
      run: next,
      setup,
      moment: await next.ask<Moment>("moment", { at: null, agent: 0 }),
    });
  };
  const begin = async (file: ModelFile) => {
    await show(await begun(file));
    setNotice(file.notice ?? "");
    setWorld("");
  };
  /** An episode carries on from where it is. Anything else lends its model to a new one. */
  const take = async (kept: Kept) =>
    kept.summary.kind === "episode" ? show(kept) : begin(await modelOf(kept));
  const open = async (query: URLSearchParams) =>
    query.has("run") && !query.has("recipe")
      ? take(await runFrom(catalogue, query))
      : begin(await modelFrom(catalogue, query));
  const start = () =>
    python.run("open", () => open(namesSomething(address) ? address : new URLSearchParams(FIRST)));
  useEffect(() => {
    // Python is idle only for a reader who saves data, and who may just be passing through.
    if (namesSomething(address) || python.status.state !== "idle") start();
  }, []);

  const restart = async (maker: string, args?: object) => {
    if (run) await show(await begun({ name: run.name, text: await run.ask<string>(maker, args) }));
  };
  const chooseModel = (value: string) => {
    setModel(value);
    python.run("open", async () => {
      await open(new URLSearchParams(value));
      replaceQuery(new URLSearchParams(value));
    });
  };
  const chooseWorld = (value: string) => {
    setWorld(value);
    python.run("world", async () => {
      const other = value === "own" ? null : await modelFrom(catalogue, new URLSearchParams(value));
      await restart("with_world", { text: other?.text ?? null });
    });
  };
  const openFile = (file: File) =>
    python.run("open", async () => {
      await take(await imported(catalogue, file));
      setModel("");
    });
  const edit = () =>
    python.run("edit", async () => {
      if (!run) return;
      const text = await run.ask<string>("run_model");
      const copy = await Kept.made("from_import", { name: run.name, text });
      await copy.save();
      navigate(linkTo("builder", { model: copy.id }));
    });
  return (
    <Frame python={python} kept={run} notice={notice}>
      <div class="wb-row wb-choice" data-linked={namesSomething(address)}>
        <Chooser label="Model" value={model} choose={chooseModel}>
          {!model && option("", run?.name ?? "…")}
          <Sources catalogue={catalogue} entries={entries} />
        </Chooser>
        <Chooser label="World" value={world} choose={chooseWorld}>
          {!world && option("", "The one that it came with")}
          {opened && option("own", "The model's own matrices")}
          {opened && (
            <Sources catalogue={catalogue} entries={entries} fitting={opened.setup.interface} />
          )}
        </Chooser>
        <button type="button" disabled={!run} onClick={edit}>
          Edit in Builder
        </button>
        <FileButton label="Open a file" open={openFile} />
      </div>
      {opened ? (
        <Bench {...opened} python={python} restart={restart} />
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
