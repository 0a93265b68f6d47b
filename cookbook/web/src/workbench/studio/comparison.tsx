/** The settings and results of one run, or of several side by side. */
import { useEffect, useState } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import type { FigureSpec } from "../../shared/drawing";
import { formatValue } from "../../shared/format";
import { Scroll } from "../controls";
import { askAbout, Kept, RUNS } from "../kept";
import { type Catalogue, linkTo, originalCode } from "../sources";
import type { Entry } from "../store";
import { Figure } from "./figure";

interface Compared {
  sections: { title: string; rows: { name: string; values: unknown[]; differs: boolean }[] }[];
  figures: FigureSpec[];
  recipes: ({ recipe: string; dials: object; seed: number } | null)[];
}

interface Shown extends Compared {
  names: string[];
  cards: ({ link: string; figures: FigureSpec[] } | undefined)[];
}

async function compared(catalogue: Catalogue, chosen: Entry[]): Promise<Shown> {
  const runs = await Promise.all(chosen.map(({ id }) => Kept.open(id)));
  const [keys, names] = [runs.map(({ key }) => key), runs.map(({ name }) => name)];
  const found = await askAbout<Compared>(runs, `${RUNS}:compare`, { keys, names });
  const cards = found.recipes.map(async (kept, i) => {
    if (!kept || !catalogue.recipes.some(({ name }) => name === kept.recipe)) return;
    const source = await originalCode(kept.recipe);
    const figures = (await runs[i]?.ask<FigureSpec[]>("recipe_figures", { source })) ?? [];
    return {
      link: linkTo(`cookbook/${kept.recipe}`, { ...kept.dials, seed: String(kept.seed) }),
      figures,
    };
  });
  return { ...found, names, cards: await Promise.all(cards) };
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
  const { names, sections, figures, cards } = shown;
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
                    "The recipe's own code gives other values, so its figures are not shown. "}
                  <a href={card.link}>Open its card</a>
                </p>
                {card.figures.map((spec, n) => (
                  <Figure key={n} spec={spec} />
                ))}
              </div>
            ),
        )}
      </div>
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
