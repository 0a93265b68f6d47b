/** Builder: choose where to start, then edit. */
import { useEffect, useState } from "preact/hooks";
import { useQueue } from "../../kit/queue";
import { navigate } from "../../shared/address";
import { Chooser, FileButton, option, Sources } from "../controls";
import { Frame, useAddress, useListing } from "../frame";
import { Kept } from "../kept";
import {
  type Catalogue,
  draftOf,
  imported,
  linkTo,
  modelFrom,
  modelOf,
  namesSomething,
} from "../sources";
import { Editing, type Shown } from "./editing";
import { Editor } from "./editor";

function Start({ catalogue, open }: { catalogue: Catalogue; open(file: File): void }) {
  const { entries = [] } = useListing();
  const [recipe, setRecipe] = useState("");
  const mine = entries.filter(
    ({ summary, shelf }) => summary.kind === "model" && shelf === "active",
  );
  const tile = (query: Record<string, string>, title: string, about = "") => (
    <li key={Object.values(query)[0]}>
      <a href={linkTo("builder", query)}>
        <b>{title}</b>
        <span>{about}</span>
      </a>
    </li>
  );
  return (
    <>
      <h2>Start a model</h2>
      <ul class="tiles wb-tiles">
        {catalogue.templates.map(({ name, title, about }) =>
          tile({ template: name }, title, about),
        )}
      </ul>
      <div class="wb-row">
        <Chooser label="Or start from a recipe" value={recipe} choose={setRecipe}>
          {option("", "Choose a recipe")}
          <Sources catalogue={{ ...catalogue, templates: [] }} />
        </Chooser>
        <button
          type="button"
          disabled={!recipe}
          onClick={() => navigate(`${linkTo("builder")}?${recipe}`)}
        >
          Open
        </button>
        <FileButton label="Open a file" open={open} />
      </div>
      {mine.length > 0 && (
        <>
          <h2>Your models</h2>
          <ul class="tiles wb-tiles">
            {mine.map(({ id, name, summary }) => tile({ model: id }, name, summary.about))}
          </ul>
        </>
      )}
    </>
  );
}

export function Builder({ opening: catalogue }: { opening: Catalogue }) {
  const python = useQueue();
  const [query] = useState(() => new URLSearchParams(location.search));
  const [editing, setEditing] = useState<Editing>();
  const [shown, setShown] = useState<Shown>();
  const [notice, setNotice] = useState("");
  useAddress(editing?.model);
  const begin = async (model: Kept) => {
    const opened = new Editing(model, setShown);
    await opened.refresh();
    setEditing(opened);
    return opened;
  };
  useEffect(() => {
    if (!namesSomething(query)) return;
    python.run("open", async () => {
      const own =
        query.has("model") && !query.has("recipe")
          ? await Kept.open(query.get("model") ?? "")
          : undefined;
      // Builder keeps one agent's arrays of a batch, so it must not write over such a model.
      if (own?.isModel && !own.parts[0]?.includes('{"per_agent":')) return begin(own);
      const file = await modelFrom(catalogue, query);
      setNotice(file.notice ?? "");
      return begin(draftOf(file));
    });
  }, []);
  const open = (file: File) =>
    python.run("open", async () =>
      (await begin(draftOf(await modelOf(await imported(catalogue, file))))).save(),
    );
  const waiting = namesSomething(query) && !python.error && python.state !== "done";
  return (
    <Frame python={python} kept={editing?.model} notice={shown?.notice || notice}>
      {editing && shown ? (
        <Editor {...{ editing, shown, python }} />
      ) : waiting ? (
        <p class="wb-waiting">Opening the model…</p>
      ) : (
        <Start catalogue={catalogue} open={open} />
      )}
    </Frame>
  );
}
