/** The settings and results of one run, or of several side by side. */
import { useEffect, useState } from "preact/hooks";
import { Numbers, Scroll, type Table } from "../../kit/numbers";
import type { Queue } from "../../kit/queue";
import type { FigureSpec } from "../../shared/drawing";
import { formatValue } from "../../shared/format";
import { linkTo } from "../address";
import { askAbout, Kept, RUNS } from "../kept";
import { type Learned, LearnedArrays } from "../learned";
import { type Catalogue, codeOf } from "../sources";
import type { Entry } from "../store";
import { Figure } from "./figure";

interface Compared {
  sections: { title: string; rows: { name: string; values: unknown[]; differs: boolean }[] }[];
  figures: FigureSpec[];
  learned: Learned[][];
  recipes: ({ recipe: string; edited: boolean; dials: object; seed: number } | null)[];
}

interface Results {
  figures: FigureSpec[];
  tables: Table[];
}

interface Shown extends Compared {
  runs: Kept[];
  names: string[];
  cards: ((Results & { link?: string }) | undefined)[];
}

async function compared(catalogue: Catalogue, chosen: Entry[]): Promise<Shown> {
  const runs = await Promise.all(chosen.map(({ id }) => Kept.open(id)));
  const [keys, names] = [runs.map(({ key }) => key), runs.map(({ name }) => name)];
  const found = await askAbout<Compared>(runs, `${RUNS}:compare`, { keys, names });
  const cards = found.recipes.map(async (kept, i) => {
    if (!kept) return;
    const source = await codeOf(catalogue, kept);
    const results = await (runs[i] as Kept).ask<Results>("recipe_results", { source });
    const link = linkTo(`cookbook/${kept.recipe}`, { ...kept.dials, seed: String(kept.seed) });
    return { ...results, link: source ? link : undefined };
  });
  return { ...found, runs, names, cards: await Promise.all(cards) };
}

interface Props {
  catalogue: Catalogue;
  chosen: Entry[];
  python: Queue;
}

export function Comparison({ catalogue, chosen, python }: Props) {
  const [shown, setShown] = useState<Shown>();
  useEffect(() => {
    python.run("compare", async () => setShown(await compared(catalogue, chosen)));
  }, [JSON.stringify(chosen.map(({ id, name, revision }) => [id, name, revision]))]);
  if (!shown) return <p class="wb-waiting">Reading the results…</p>;
  const { runs, names, sections, figures, cards, learned } = shown;
  const several = names.length > 1;
  const heading = (i: number) => (several ? `${i + 1}. ${names[i]}` : "Value");
  return (
    <section class="panel wb-stack wb-comparison" aria-label="Results">
      <h2>{several ? "Side by side" : names[0]}</h2>
      <div class="wb-figures">
        {figures.map((spec, i) => (
          <Figure key={i} spec={spec} />
        ))}
        {cards.map(
          (card, i) =>
            card && (
              <div key={i} class={several ? "wb-stack" : "wb-figures wb-whole"}>
                <p class="wb-whole">
                  {several && <b>{heading(i)} </b>}
                  {!card.figures.length &&
                    "The code that gave these values is not here, so its figures are not shown. "}
                  {card.link && <a href={card.link}>Open its card</a>}
                </p>
                {card.figures.map((spec, n) => (
                  <Figure key={n} spec={spec} />
                ))}
                {card.tables.length > 0 && (
                  <div class="wb-whole">
                    <Numbers label="Results that are arrays" tables={() => card.tables} />
                  </div>
                )}
              </div>
            ),
        )}
      </div>
      {learned.map(
        (arrays, i) =>
          arrays.length > 0 && (
            <div key={i} class="wb-stack">
              <h2>What it has learnt{several && `: ${heading(i)}`}</h2>
              <LearnedArrays arrays={arrays} run={runs[i] as Kept} python={python} />
            </div>
          ),
      )}
      <Scroll label="Settings and results">
        <table>
          {sections.map(({ title, rows }) => (
            <tbody key={title}>
              <tr class="wb-section">
                <th>{title}</th>
                {names.map((_, i) => (
                  <th key={i}>{heading(i)}</th>
                ))}
              </tr>
              {rows.map(({ name, values, differs }) => (
                <tr key={name} data-differs={differs}>
                  <th scope="row">
                    {name} {differs && <span class="badge">differs</span>}
                  </th>
                  {values.map((value, i) => (
                    <td key={i}>{formatValue(value)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </Scroll>
    </section>
  );
}
