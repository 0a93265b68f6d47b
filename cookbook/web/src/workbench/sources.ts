/** What an address or a file asks to open. An address names things, and never carries code. */

import { recall } from "../kit/storage/memory";
import { runtime } from "../runtime/client";
import { siteUrl } from "../shared/address";
import { Kept, RUNS } from "./kept";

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
  notice?: string;
}

export const EDITED = "This uses the recipe's code as you edited it on its card.";

export const linkTo = (view: string, query: Record<string, string> = {}): string =>
  siteUrl(`${view}/${Object.keys(query).length ? "?" : ""}${new URLSearchParams(query)}`);

export async function fetched(path: string): Promise<Response> {
  const response = await fetch(siteUrl(path)).catch(() => undefined);
  if (!response?.ok) throw new Error(`Could not download ${path}: check your connection.`);
  return response;
}

function find(list: Listed[], name: string | null, noun: string): Listed {
  const found = list.find((item) => item.name === name);
  if (!found) throw new Error(`There is no ${noun} called “${name}”.`);
  return found;
}

export const originalCode = async (slug: string): Promise<string> =>
  (await fetched(`cookbook/${slug}/${slug}.py`)).text();

/** The code that the recipe's card runs in this browser, with the address's dials and seed. */
async function order(catalogue: Catalogue, query: URLSearchParams) {
  const { recipe = "", seed = "0", ...dials } = Object.fromEntries(query);
  const { name: slug, title } = find(catalogue.recipes, recipe, "recipe");
  const original = await originalCode(slug);
  const source = recall<{ source?: string }>(`code:${slug}`)?.source ?? original;
  return { title, edited: source !== original, args: { slug, source, dials, seed } };
}

/** The run that an address names. A recipe's is computed and kept. */
export async function runFrom(catalogue: Catalogue, query: URLSearchParams): Promise<Kept> {
  if (!query.has("recipe")) {
    const run = await Kept.open(query.get("run") ?? "");
    if (run.isModel) throw new Error("That is a model, not a run. Open it in Builder or Labs.");
    return run;
  }
  const { args, edited } = await order(catalogue, query);
  const run = await Kept.made("from_recipe", { ...args, edited });
  await run.save();
  return run;
}

export async function modelFrom(catalogue: Catalogue, query: URLSearchParams): Promise<ModelFile> {
  if (query.has("recipe")) {
    const { title, args, edited } = await order(catalogue, query);
    const text = await runtime.call<string>(`${RUNS}:recipe_model`, args);
    return { name: title, text, notice: edited ? EDITED : "" };
  }
  if (query.has("template")) {
    const { name, title } = find(catalogue.templates, query.get("template"), "template");
    const text = await runtime.call<string>(`${RUNS}:template`, { name });
    return { name: name === "blank" ? "My agent" : title, text };
  }
  return modelOf(await Kept.open(query.get("model") ?? query.get("run") ?? ""));
}

export const namesSomething = (query: URLSearchParams): boolean =>
  ["recipe", "template", "model", "run"].some((key) => query.has(key));

/** The model or the run in a file, not yet stored. Any refusal names the file. */
export async function imported({ maxBytes }: Catalogue, file: File): Promise<Kept> {
  try {
    if (file.size > maxBytes) {
      throw new Error(
        `it has ${(file.size / 1e6).toFixed(1)} MB, and the limit is ${maxBytes / 1e6}`,
      );
    }
    const name = file.name.replace(/(.)\.json$/i, "$1");
    return await Kept.made("from_import", { name, text: await file.arrayBuffer() });
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, "");
    throw new Error(`${file.name} was not opened: ${cause}. Nothing has changed.`);
  }
}

export async function modelOf(kept: Kept): Promise<ModelFile> {
  const text = kept.isModel ? (kept.parts[0] ?? "") : await kept.ask<string>("run_model");
  return { name: kept.name, text };
}

export const draftOf = ({ name, text }: ModelFile): Kept =>
  new Kept(name, [text], { kind: "model", about: "" });
