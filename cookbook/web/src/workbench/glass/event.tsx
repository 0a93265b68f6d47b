/** One event: its equation, with the event's own numbers under the terms. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { all } from "../../shared/dom";
import { formatValue } from "../../shared/format";
import { Scroll } from "../controls";
import { fetched, linkTo } from "../sources";
import { type Opened, when } from "./types";

const SHOWN_ROWS = 200;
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
      const key = slot.className.match(/wb-slot-(\w+)/)?.[1] ?? "";
      const text = key in values ? shown(values[key]) : "";
      slot.textContent = text.length > SLOT_LENGTH ? `${text.slice(0, SLOT_LENGTH)}…` : text;
    }
  });
  return <div ref={box} class="wb-formula" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function EventPanel({ opened, title }: { opened: Opened; title?: string }) {
  const { event, rest, tables } = opened;
  const equation = useEquation(event.equation_id, !!title);
  const [picked, pick] = useState<[number, number]>([0, 0]);
  const [t, r] = tables[picked[0]]?.rows[picked[1]] === undefined ? [0, 0] : picked;
  const entries = Object.entries(tables[t]?.columns ?? {}).map(([key, column]) => [key, column[r]]);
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
        <Formula html={equation.formula} values={{ ...rest, ...Object.fromEntries(entries) }} />
      )}
      {equation?.formula.includes("wb-slot-") && tables[t] && (
        <small>
          The numbers under the terms are for{" "}
          <b>
            {tables[t].title} {tables[t].rows[r]}
          </b>
          . Choose another row to see its numbers there.
        </small>
      )}
      {Object.keys(rest).length > 0 && (
        <dl class="wb-facts">
          {Object.entries(rest).map(([key, value]) => [
            <dt key={key}>{key.replaceAll("_", " ")}</dt>,
            <dd key={`${key} value`}>{shown(value)}</dd>,
          ])}
        </dl>
      )}
      {tables.map(({ title: heading, rows, columns }, n) => (
        <Scroll key={n} label={heading}>
          <table>
            <thead>
              <tr>
                {[heading, ...Object.keys(columns).map((key) => key.replaceAll("_", " "))].map(
                  (text, c) => (
                    <th key={c}>{text}</th>
                  ),
                )}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, SHOWN_ROWS).map((name, i) => (
                <tr key={i} data-picked={n === t && i === r}>
                  <th scope="row">
                    <button
                      type="button"
                      class="link"
                      aria-pressed={n === t && i === r}
                      onClick={() => pick([n, i])}
                    >
                      {name}
                    </button>
                  </th>
                  {Object.entries(columns).map(([key, column]) => (
                    <td key={key}>{shown(column[i])}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length > SHOWN_ROWS && <small>The raw event has all {rows.length} rows.</small>}
        </Scroll>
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
