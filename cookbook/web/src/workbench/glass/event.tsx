/** One event: its equation, with the event's own numbers under the terms. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { NumberTable } from "../../kit/numbers";
import { all } from "../../shared/dom";
import { formatValue } from "../../shared/format";
import { linkTo } from "../address";
import { fetched } from "../sources";
import { type Opened, when } from "./types";

const SLOT_LENGTH = 26;

/** Typeset when the site was built, so its HTML is the site's own. */
interface Equation {
  formula: string;
  symbols: Record<string, { symbol: string; meaning: string }>;
}

const equations = new Map<string, Equation>();

function useEquation(id: string, known: boolean): Equation | undefined {
  const [, redraw] = useState({});
  useEffect(() => {
    if (!known || equations.has(id)) return;
    fetched(`glass/equations/${id}.json`)
      .then(async (response) => equations.set(id, await response.json()))
      .then(redraw.bind(null, {}), () => {}); // the numbers are shown without it
  }, [id]);
  return equations.get(id);
}

/** Rounding leaves such things as 2e-16 where the answer is 0. The raw event has every digit. */
const shown = (value: unknown) =>
  formatValue(typeof value === "number" && Math.abs(value) < 1e-14 ? 0 : value);

function Formula({ html, values }: { html: string; values: Record<string, unknown> }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const slot of all(box.current as Element, "[class*='wb-slot-']")) {
      const key = slot.className.match(/wb-slot-(\w+)/)?.[1]?.replaceAll("_", " ") ?? "";
      const text = key in values ? shown(values[key]) : "";
      slot.textContent = text.length > SLOT_LENGTH ? `${text.slice(0, SLOT_LENGTH)}…` : text;
    }
  });
  return <div ref={box} class="wb-formula" dangerouslySetInnerHTML={{ __html: html }} />;
}

interface Props {
  opened: Opened;
  title?: string;
  /** The table, and its row, whose numbers go under the equation's terms. */
  picked: number[];
  pick(table: number, row: number): void;
}

export function EventPanel({ opened, title, picked, pick }: Props) {
  const { event, facts, tables } = opened;
  const equation = useEquation(event.equation_id, !!title);
  // In a table with no title, each column is one of the event's values.
  const [wanted = 0, row = 0] = picked;
  const [t, r] = tables[wanted]?.rows[row] && !tables[wanted].title ? [wanted, row] : [0, 0];
  const table = tables[t]?.title ? undefined : tables[t];
  const entries =
    table?.header.map((name, c) => [name, table.rows[r]?.[c]] as const).slice(1) ?? [];
  const symbolOf = (key: string) =>
    equation && Object.hasOwn(equation.symbols, key) ? equation.symbols[key] : undefined;
  const keys = Object.keys(event.values).filter(symbolOf);
  return (
    <section class="panel wb-stack wb-event" aria-label="Event">
      <div>
        <p class="eyebrow">
          Event {event.span_id} · {event.agent} · {when(event)}
        </p>
        <h2>
          {title ? (
            <a href={linkTo(`equations/${event.equation_id}`)}>{title}</a>
          ) : (
            event.equation_id
          )}
        </h2>
      </div>
      {equation && (
        <Formula html={equation.formula} values={Object.fromEntries([...facts, ...entries])} />
      )}
      {equation?.formula.includes("wb-slot-") && table && (
        <small>
          The numbers under the terms are for{" "}
          <b>
            {table.header[0]} {String(table.rows[r]?.[0])}
          </b>
          . Choose another row to see its numbers there.
        </small>
      )}
      {facts.length > 0 && (
        <dl class="wb-facts">
          {facts.map(([name, value]) => [
            <dt key={name}>{name}</dt>,
            <dd key={`${name} value`}>{shown(value)}</dd>,
          ])}
        </dl>
      )}
      {tables.map((each, n) => (
        <NumberTable
          key={n}
          table={each}
          picked={each === table ? r : undefined}
          pick={each.title ? undefined : (i) => pick(n, i)}
        />
      ))}
      <div>
        {keys.length > 0 && (
          <details>
            <summary>What the names mean</summary>
            <dl class="wb-facts">
              {keys.map((key) => [
                <dt key={key}>
                  {key.replaceAll("_", " ")}{" "}
                  <span dangerouslySetInnerHTML={{ __html: symbolOf(key)?.symbol ?? "" }} />
                </dt>,
                <dd
                  key={`${key} meaning`}
                  dangerouslySetInnerHTML={{ __html: symbolOf(key)?.meaning ?? "" }}
                />,
              ])}
            </dl>
          </details>
        )}
        <details>
          <summary>Raw event</summary>
          <code>{JSON.stringify(event)}</code>
        </details>
      </div>
    </section>
  );
}
