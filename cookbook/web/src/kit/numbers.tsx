/** Numbers under their names. Python supplies the names, as `cookbook.engine.showing.Table`. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatValue } from "../shared/format";

const SHOWN_ROWS = 500;

/** The first cell of each row names the row. */
export interface Table {
  title: string;
  header: string[];
  rows: unknown[][];
}

/** Rounding leaves such things as 2e-16 beside a 1, where the answer is 0. */
function withoutDust(rows: unknown[][]): unknown[][] {
  const size = (cell: unknown) => (typeof cell === "number" ? Math.abs(cell) : 0);
  const largest = rows.flat().reduce<number>((most, cell) => Math.max(most, size(cell)), 0);
  const dust = (cell: unknown) => size(cell) > 0 && size(cell) < 1e-14 * Math.min(1, largest);
  return rows.map((row) => row.map((cell) => (dust(cell) ? 0 : cell)));
}

/** A box that scrolls, which the keyboard must therefore be able to reach. */
export const Scroll = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
  <div class="scroll" role="group" tabIndex={0} aria-label={label}>
    {children}
  </div>
);

interface NumberTableProps {
  table: Table;
  /** With `pick`, each row's name is a button. */
  picked?: number;
  pick?(row: number): void;
}

export function NumberTable({ table: { title, header, rows }, picked, pick }: NumberTableProps) {
  const name = (text: string, r: number) =>
    pick ? (
      <button type="button" class="link" aria-pressed={r === picked} onClick={() => pick(r)}>
        {text}
      </button>
    ) : (
      text
    );
  return (
    <Scroll label={title || header.join(", ")}>
      <table class="named-numbers">
        {title && <caption>{title}</caption>}
        <thead>
          <tr>{header.map((text, c) => (text ? <th key={c}>{text}</th> : <td key={c} />))}</tr>
        </thead>
        <tbody>
          {withoutDust(rows.slice(0, SHOWN_ROWS)).map(([first, ...cells], r) => (
            <tr key={r} data-picked={r === picked}>
              <th scope="row">{name(formatValue(first), r)}</th>
              {cells.map((cell, c) => (
                <td key={c}>{formatValue(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > SHOWN_ROWS && (
        <small>
          The first {SHOWN_ROWS} of {rows.length} rows.
        </small>
      )}
    </Scroll>
  );
}

/** Tables that are worked out and drawn only once the reader opens them. */
export function Numbers({ label = "Numbers", tables }: { label?: string; tables(): Table[] }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="numbers" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {open && tables().map((table, n) => <NumberTable key={n} table={table} />)}
    </details>
  );
}
