/** What an agent has learnt, under its model's names. */
import { useEffect, useState } from "preact/hooks";
import { Numbers, NumberTable, type Table } from "../kit/numbers";
import type { Queue } from "../kit/queue";
import type { Kept } from "./kept";

/** An array's chances come first. Its counts are in the same table, or else in a second. */
export interface Learned {
  title: string;
  size: number;
  /** Empty for a large array, until it is asked for. */
  tables: Table[];
}

interface Props {
  arrays: Learned[];
  run: Kept;
  agent?: number;
  python: Queue;
}

export function LearnedArrays({ arrays, run, agent = 0, python }: Props) {
  // Large arrays are shown as they were when asked for, and folded away at the next step.
  const [whole, setWhole] = useState<Learned[]>();
  useEffect(() => setWhole(undefined), [arrays]);
  const open = (title: string) =>
    python.run("learned", async () =>
      setWhole(await run.ask("learned", { agent, opened: [title] })),
    );
  return (
    <div class="wb-learned">
      {(whole ?? arrays).map(({ title, size, tables: [chances, ...counts] }) => (
        <section key={title} aria-label={title}>
          <h3>{title}</h3>
          {chances ? (
            <NumberTable table={chances} />
          ) : (
            <button type="button" onClick={() => open(title)}>
              Show its {size.toLocaleString("en-GB")} numbers
            </button>
          )}
          {counts.length > 0 && <Numbers label="The counts behind them" tables={() => counts} />}
        </section>
      ))}
    </div>
  );
}
