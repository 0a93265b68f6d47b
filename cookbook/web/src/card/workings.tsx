/** A run's values and its trace, under the model's own names. */
import { useState } from "preact/hooks";
import { NumberTable } from "../kit/numbers";
import { siteUrl } from "../shared/address";
import { formatValue } from "../shared/format";
import type { Card } from "./card";
import type { Named, TraceEvent } from "./types";

/** The first few steps show their tables at once. A long trace would be slow with them all. */
const OPEN_STEPS = 4;

export function Values({ values: { facts, tables } }: { values: Named }) {
  const single = facts.length ? [{ title: "", header: ["name", "value"], rows: facts }] : [];
  return [...single, ...tables].map((table, n) => <NumberTable key={n} table={table} />);
}

function Step({ event, title, first }: { event: TraceEvent; title?: string; first: boolean }) {
  const { equation, episode, step, facts, tables } = event;
  const [open, setOpen] = useState(first);
  const names = tables.flatMap(({ title, header }) => title || header.slice(1));
  return (
    <li>
      <a href={siteUrl(`equations/${encodeURIComponent(equation)}/`)}>{title ?? equation}</a>
      <small>
        {episode > 1 && `episode ${episode}, `}step {step}
      </small>
      <p>
        {facts.map(([name, value]) => (
          <span key={name}>
            <i>{name}</i> {formatValue(value)}
          </span>
        ))}
      </p>
      {tables.length > 0 && (
        <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>{open ? "Tables" : [...new Set(names)].join("; ")}</summary>
          {open && tables.map((table, n) => <NumberTable key={n} table={table} />)}
        </details>
      )}
    </li>
  );
}

export function Trace({ card }: { card: Card }) {
  const { trace } = card.results;
  if (!trace) return <p>The trace follows once the run has settled.</p>;
  const rest = trace.total - trace.events.length;
  return (
    <>
      <ol>
        {trace.events.map((event, n) => (
          <Step
            key={n}
            event={event}
            title={card.config.equations[event.equation]}
            first={n < OPEN_STEPS}
          />
        ))}
      </ol>
      {!trace.total && <p>This run uses no equation that leaves a trace.</p>}
      {rest > 0 && <p>And {rest} more.</p>}
    </>
  );
}
