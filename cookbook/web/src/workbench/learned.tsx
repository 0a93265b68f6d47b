/** What an agent has learnt, under its model's names. */
import { Numbers, NumberTable, type Table } from "../kit/numbers";

/** An array's chances come first. Its counts are in the same table, or else in a second. */
export interface Learned {
  title: string;
  tables: Table[];
}

export function LearnedArrays({ arrays }: { arrays: Learned[] }) {
  return (
    <div class="wb-learned">
      {arrays.map(({ title, tables: [chances, ...counts] }) => (
        <section key={title} aria-label={title}>
          <h3>{title}</h3>
          {chances && <NumberTable table={chances} />}
          {counts.length > 0 && <Numbers label="The counts behind them" tables={() => counts} />}
        </section>
      ))}
    </div>
  );
}
