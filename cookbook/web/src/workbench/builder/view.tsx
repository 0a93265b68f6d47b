/** Builder: choose where to start, then edit. */
import { useEffect, useState } from "preact/hooks";
import { useQueue } from "../../kit/queue";
import { navigate } from "../../shared/address";
import { linkedSource, linkTo, reclaim, type Source, usePlace } from "../address";
import { Chooser, FileButton, option, Sources } from "../controls";
import { Frame, useListing } from "../frame";
import { Kept } from "../kept";
import { type Catalogue, draftOf, imported, keptFrom, modelFrom, modelOf } from "../sources";
import { Editing } from "./editing";
import { Editor, PLACE, reveal } from "./editor";

/** Builder keeps one agent's arrays of a batch, so it must not write over such a model. */
const isEditable = (kept: Kept) => kept.isModel && !kept.parts[0]?.includes('{"per_agent":');

/** The model itself, or the one that a run was made from. Failing that, a copy to work on. */
async function toEdit(kept: Kept): Promise<[Kept, string?]> {
  if (isEditable(kept)) return [kept];
  const home = kept.home && (await Kept.open(kept.home.id).catch(() => undefined));
  const file = await modelOf(kept);
  if (!home || !isEditable(home)) return [draftOf(file)];
  const { text, origin } = file;
  const apply = home.revision === file.home?.revision;
  if (await home.ask<boolean>("adopt", { text, origin, apply })) return [home];
  return [draftOf(file), `“${home.name}” has changed since that run. This is a copy, as it ran.`];
}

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
  const [linked] = useState(linkedSource);
  const [editing, setEditing] = useState<Editing>();
  const [, redraw] = useState({});
  const [notice, setNotice] = useState("");
  const place = usePlace(PLACE, editing?.model);
  const begin = async (model: Kept, about = "", store = false) => {
    const opened = new Editing(model, place.settings["in-tab"], () => redraw({}));
    await opened.refresh();
    if (store) await opened.save();
    setNotice(about);
    setEditing(opened);
  };
  const open = async (source: Source) => {
    const { stored, id } = await reclaim();
    if (stored?.isModel) return begin(stored);
    if (source.recipe || source.template) {
      const file = await modelFrom(catalogue, source);
      return begin(Object.assign(draftOf(file), id && { id }), file.notice);
    }
    const kept = await keptFrom(catalogue, source);
    const [model, about] = await toEdit(kept);
    if (!model.listed) {
      place.moveTo({ [kept.isModel ? "model" : "run"]: kept.id });
      model.id = id ?? model.id;
    }
    return begin(model, about, model.listed && model !== kept);
  };
  useEffect(() => {
    if (linked) python.run("open", () => open(linked));
  }, []);
  const openFile = (file: File) =>
    python.run("open", async () => {
      const kept = await imported(catalogue, file);
      await open({ [kept.isModel ? "model" : "run"]: kept.id });
    });
  const shown = editing?.shown;
  const problem = editing && shown?.problem && (
    <>
      {shown.problem.message}{" "}
      <button type="button" class="link" onClick={() => reveal(editing, place)}>
        Show me
      </button>
    </>
  );
  const waiting = linked && !python.error && python.state !== "done";
  return (
    <Frame
      python={python}
      kept={editing?.model}
      error={editing?.refusal || problem}
      notice={shown?.notice || (shown?.undo ? "" : notice) || place.notice}
      save={() => editing?.save() ?? Promise.resolve()}
    >
      {editing && shown ? (
        <Editor {...{ editing, shown, python, place }} />
      ) : waiting ? (
        <p class="wb-waiting">Opening the model…</p>
      ) : (
        <Start catalogue={catalogue} open={openFile} />
      )}
    </Frame>
  );
}
