/** Opening a model or a run: from a template, a recipe, the store, a link or a file. */

import { recall } from "../kit/storage/memory";
import { runtime } from "../runtime/client";
import { siteUrl } from "../shared/address";
import type { Source } from "./address";
import { Kept, RUNS } from "./kept";
import type { Home } from "./store";

export interface Listed {
  name: string;
  title: string;
  about?: string;
  /** Present if it has a scenario. A model fits a world that has the same. */
  interface?: string;
}

/** What the build leaves in each view's element. */
export interface Catalogue {
  templates: Listed[];
  recipes: Listed[];
  equations: Record<string, string>;
  maxBytes: number;
}

export interface ModelFile {
  name: string;
  text: string;
  /** Where its seed and its world came from. Only Python reads this. */
  origin?: object;
  /** The stored model that it is, or was made from. */
  home?: Home;
  /** It is a template's or a recipe's, so none of its numbers is the reader's own. */
  untyped?: boolean;
  notice?: string;
}

const EDITED = "This uses the recipe's code as you edited it on its card.";

export async function fetched(path: string): Promise<Response> {
  const response = await fetch(siteUrl(path)).catch(() => undefined);
  if (!response?.ok) throw new Error(`Could not download ${path}: check your connection.`);
  return response;
}

function find(list: Listed[], name: string, noun: string): Listed {
  const found = list.find((item) => item.name === name);
  if (!found) throw new Error(`There is no ${noun} called “${name}”.`);
  return found;
}

const originalCode = async (slug: string): Promise<string> =>
  (await fetched(`cookbook/${slug}/${slug}.py`)).text();

const editedCode = (slug: string) => recall<{ source?: string }>(`code:${slug}`)?.source;

/** The code that most likely made a kept run of a recipe, if this site has that recipe. */
export async function codeOf(
  { recipes }: Catalogue,
  { recipe, edited }: { recipe: string; edited: boolean },
): Promise<string | null> {
  if (!recipes.some(({ name }) => name === recipe)) return null;
  return (edited && editedCode(recipe)) || originalCode(recipe).catch(() => null);
}

/** The code that the recipe's card runs in this browser, with the address's dials and seed. */
async function order(catalogue: Catalogue, { recipe = "", given: dials = {} }: Source) {
  const { name: slug, title } = find(catalogue.recipes, recipe, "recipe");
  const original = await originalCode(slug);
  const source = (dials.original !== "1" && editedCode(slug)) || original;
  const args = { slug, source, dials, seed: dials.seed ?? "0" };
  return { title, edited: source !== original, args };
}

/** What is stored, or what a recipe or a link gives, which is stored from now on. */
export async function keptFrom(catalogue: Catalogue, source: Source): Promise<Kept> {
  if (!source.recipe && !source.shared) return Kept.open(source.run ?? source.model ?? "");
  const recipe = source.recipe && (await order(catalogue, source));
  const kept = recipe
    ? await Kept.made("from_recipe", { ...recipe.args, edited: recipe.edited })
    : await Kept.made("from_link", { text: source.shared });
  await kept.save();
  return kept;
}

export async function runFrom(catalogue: Catalogue, source: Source): Promise<Kept> {
  const run = await keptFrom(catalogue, source);
  if (run.isModel) throw new Error("That is a model, not a run. Open it in Builder or Labs.");
  return run;
}

export async function modelFrom(catalogue: Catalogue, source: Source): Promise<ModelFile> {
  if (source.recipe) {
    const { title, args, edited } = await order(catalogue, source);
    const file = await runtime.call<ModelFile>(`${RUNS}:recipe_model`, args);
    return { ...file, name: title, untyped: !edited, notice: edited ? EDITED : "" };
  }
  if (source.template) {
    const { name, title } = find(catalogue.templates, source.template, "template");
    const text = await runtime.call<string>(`${RUNS}:template`, { name });
    return { name: name === "blank" ? "My agent" : title, text, untyped: true };
  }
  return modelOf(await keptFrom(catalogue, source));
}

/** The model or the run in a file, stored from now on. Any refusal names the file. */
export async function imported({ maxBytes }: Catalogue, file: File): Promise<Kept> {
  try {
    if (file.size > maxBytes) {
      throw new Error(
        `it has ${(file.size / 1e6).toFixed(1)} MB, and the limit is ${maxBytes / 1e6}`,
      );
    }
    const name = file.name.replace(/(.)\.json$/i, "$1");
    const kept = await Kept.made("from_import", { name, text: await file.arrayBuffer() });
    await kept.save();
    return kept;
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, "");
    throw new Error(`${file.name} was not opened: ${cause}. Nothing has changed.`);
  }
}

export async function modelOf(kept: Kept): Promise<ModelFile> {
  const { id, name, revision, parts, checkpoint, home } = kept;
  if (!kept.isModel) return { ...(await kept.ask<ModelFile>("run_model")), name, home };
  const origin = JSON.parse(checkpoint)?.origin;
  return { name, text: parts[0] ?? "", origin, home: { id, revision } };
}

export function draftOf({ name, text, origin, untyped }: ModelFile): Kept {
  const notes = { origin, ...(untyped && { typed: {}, "typed in the world": {} }) };
  const draft = new Kept(name, [text], { kind: "model", about: "" });
  return Object.assign(draft, { checkpoint: JSON.stringify(notes) });
}
