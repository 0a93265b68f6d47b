/** The sums, a line at a time, under the bars that they are about. */
import { fixed, percent } from "../../shared/format";
import { STOP } from "./stops";
import { CAUSES, type Settings, type Value, type Working } from "./working";

interface Line {
  /** The stop that brings it in. */
  from: number;
  name: string;
  formula: string;
  quantity: string;
  values: Value[];
  format?(value: Value): string;
  total?: Value;
}

function linesOf({ prior, likelihood }: Settings, working: Working): Line[] {
  const chance = (value: Value) => percent(value);
  const line = (
    from: number,
    name: string,
    formula: string,
    quantity: string,
    values: Value[],
  ) => ({
    from,
    name,
    formula,
    quantity,
    values,
  });
  return [
    { ...line(STOP.bang, "Prior", "p", "prior", prior), format: chance },
    line(STOP.ratio, "Ratio", "q ÷ p", "truth", working.ratio),
    line(STOP.log, "Its log", "ln(q ÷ p)", "truth", working.log_ratio),
    {
      ...line(STOP.complexity, "Complexity", "q × that", "complexity", working.complexity_shares),
      total: working.complexity,
    },
    { ...line(STOP.chance, "Chance of a bang", "L", "likelihood", likelihood), format: chance },
    line(STOP.chance, "Its log", "ln L", "truth", working.log_likelihood),
    {
      ...line(STOP.accuracy, "Accuracy", "q × that", "accuracy", working.accuracy_shares),
      total: working.accuracy,
    },
    {
      ...line(STOP.bayes, "Evidence", "p × L", "evidence", working.joint),
      format: (value) => fixed(value, 3),
      total: working.evidence,
    },
    {
      ...line(STOP.bayes, "Bayes’ answer", "its share", "posterior", working.posterior),
      format: chance,
    },
  ];
}

interface SheetProps {
  settings: Settings;
  working: Working;
  at: number;
}

/** During the guide, only the part of the sum that is being taught. */
function inView(line: Line, at: number): boolean {
  if (at > STOP.floor) return true;
  if (at >= STOP.bayes) return [STOP.bang, STOP.bayes].includes(line.from) || line.formula === "L";
  if (at === STOP.search) return line.from < at && line.total !== undefined;
  return line.from <= at && (at < STOP.chance || line.from >= STOP.chance);
}

export function Sheet({ settings, working, at }: SheetProps) {
  return (
    <table class="sheet" aria-label="The working, cause by cause">
      <thead>
        <tr>
          {["Step", ...CAUSES.map((cause) => cause.name), "Total"].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {linesOf(settings, working)
          .filter((line) => inView(line, at))
          .map(
            ({
              from,
              name,
              formula,
              quantity,
              values,
              total,
              format = (value: Value) => fixed(value),
            }) => (
              <tr
                key={name + formula}
                class={`q-${quantity}`}
                data-new={from === at}
                data-summed={total !== undefined}
              >
                <th scope="row">
                  {name} <small>{formula}</small>
                </th>
                {values.map((value, i) => (
                  <td key={CAUSES[i]?.name}>{format(value)}</td>
                ))}
                <td>{total !== undefined && `= ${format(total)}`}</td>
              </tr>
            ),
          )}
      </tbody>
    </table>
  );
}
