/** One array as grids of cells, which take typing, arrow keys and a paste from a spreadsheet. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { numberOf, type Stored } from "../../shared/format";
import { Chooser, numbered, option, useTyping } from "../controls";
import type { Editing, Problem, Sheet, ShownArray } from "./editing";

const FORMS: Record<string, string> = {
  ...Object.fromEntries([..."ABCDE"].map((form) => [form, "probabilities"])),
  ...Object.fromEntries([..."abde"].map((form) => [form, "counts, to be learned"])),
  log_C: "log-preferences",
  state_log_C: "log-preferences",
};
const OPTIONAL: Record<string, string> = { E: "habits", S: "preferences over" };
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  Enter: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const short = (value: Stored) =>
  typeof value === "number" ? String(+value.toPrecision(4)) : value;

interface CellProps {
  label: string;
  at: string;
  value: Stored;
  shade: number;
  faulty: boolean;
  write(text: string): Promise<void>;
  move(down: number, right: number): void;
}

function Cell({ label, at, value, shade, faulty, write, move }: CellProps) {
  const { props, refusal, discard } = useTyping(short(value), write);
  const onKeyDown = (event: KeyboardEvent) => {
    const [down, right] = MOVES[event.key] ?? [0, 0];
    const { selectionStart, selectionEnd, value: text } = event.currentTarget as HTMLInputElement;
    const inside = right < 0 ? selectionStart !== 0 : right > 0 && selectionEnd !== text.length;
    if (!(down || right) || inside || event.shiftKey) return;
    if (event.key !== "Enter") event.preventDefault();
    move(down, right);
  };
  const onPaste = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trimEnd())) return;
    event.preventDefault();
    discard();
    write(text).catch(() => {});
  };
  return (
    <td style={{ "--shade": shade }}>
      <input
        {...{ ...props, onKeyDown, onPaste }}
        type="text"
        aria-label={label}
        aria-invalid={faulty || !!refusal}
        data-at={at}
        data-zero={value === 0}
        title={String(value)}
        onFocus={(event) => event.currentTarget.select()}
      />
    </td>
  );
}

interface GridProps {
  array: ShownArray;
  editing: Editing;
  problem: Problem | null;
}

function Grid({ array, sheet, editing, problem }: GridProps & { sheet: Sheet }) {
  const { side, letter, index, axes, corner, form } = array;
  const [down, across, ...others] = axes;
  const [top = 0, left = 0] = corner;
  const [refusal, setRefusal] = useState("");
  const table = useRef<HTMLTableElement>(null);
  const wanted = useRef("");
  const where = others.flatMap(({ title, labels }, n) =>
    labels.length > 1 ? [`${title}: ${labels[sheet.rest[n] ?? 0]}`] : [],
  );
  const edit = (op: string, given: object) =>
    editing.edit(op, { side, letter, index, rest: sheet.rest, ...given }).then(
      () => setRefusal(""),
      (error: Error) => {
        setRefusal(error.message);
        throw error;
      },
    );
  const focus = () => {
    const input = table.current?.querySelector<HTMLElement>(`[data-at="${wanted.current}"]`);
    if (input) wanted.current = "";
    input?.focus();
    return input;
  };
  useLayoutEffect(() => void focus());
  const move = (row: number, column: number) => {
    if (!down?.labels[row] || column < 0 || column >= (across?.labels.length ?? 1)) return;
    wanted.current = `${row} ${column}`;
    if (focus()) return;
    const [rows, columns] = array.window;
    (document.activeElement as HTMLElement).blur(); // so that what was typed is taken first
    editing.moveTo(array.id, [row - (row % rows), column - (column % columns), ...corner.slice(2)]);
  };
  const faulty = (place: number[]) =>
    !!problem?.place.length && problem.place.every((i, n) => i === null || i === place[n]);
  const columns = across?.labels.slice(left, left + sheet.sums.length) ?? [FORMS[form] ?? ""];
  const square = across && down?.labels.length === across.labels.length && "AB".includes(letter);
  const isProbability = /^[A-E]$/.test(form);
  return (
    <div class="wb-sheet">
      <div class="wb-sheet-head">
        <b>{where.join(", ")}</b>
        {["flat", ...(square ? ["identity"] : [])].map((pattern) => (
          <button
            key={pattern}
            type="button"
            class="quiet"
            onClick={() => edit("fill", { pattern })}
          >
            Make {pattern}
          </button>
        ))}
      </div>
      <div class="wb-scroll">
        <table ref={table} aria-label={[`${letter} for ${array.name}`, ...where].join(", ")}>
          <thead>
            {across && (
              <tr>
                <td />
                <th class="wb-axis" colSpan={columns.length}>
                  {across.title}
                </th>
              </tr>
            )}
            <tr>
              <th class="wb-axis">{down?.title}</th>
              {columns.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sheet.cells.map((cells, r) => {
              const [row, name] = [top + r, down?.labels[top + r] ?? ""];
              return (
                <tr key={row}>
                  <th scope="row">{name}</th>
                  {cells.map((value, c) => (
                    <Cell
                      key={left + c}
                      label={across ? `${name}, given ${columns[c]}` : name}
                      at={`${row} ${left + c}`}
                      value={value}
                      shade={isProbability ? Math.min(1, Math.max(0, numberOf(value))) : 0}
                      faulty={faulty([row, left + c, ...sheet.rest])}
                      write={(text) => edit("write", { row, column: left + c, text })}
                      move={(rows, steps) => move(row + rows, left + c + steps)}
                    />
                  ))}
                </tr>
              );
            })}
          </tbody>
          {!form.includes("log") && (
            <tfoot>
              <tr>
                <th scope="row">sum</th>
                {sheet.sums.map((sum, c) => (
                  <td key={c}>{short(sum)}</td>
                ))}
              </tr>
            </tfoot>
          )}
        </table>
      </div>
      {refusal && (
        <p class="notice error" role="alert">
          {refusal}
        </p>
      )}
    </div>
  );
}

/** For an array that is too large to show at once: which part is in sight. */
function Pagers({ array, editing }: Omit<GridProps, "problem">) {
  const pagers = array.axes.map(({ title, labels }, n) => {
    const size = array.window[n] ?? (array.whole ? labels.length : 1);
    const starts = labels.map((_, i) => i).filter((i) => i % size === 0);
    const span = (i: number) => `${labels[i]} to ${labels[i + size - 1] ?? labels.at(-1)}`;
    return (
      starts.length > 1 && (
        <Chooser
          key={title}
          label={title}
          value={array.corner[n] ?? 0}
          choose={(i) => editing.moveTo(array.id, array.corner.with(n, Number(i)))}
        >
          {n > 1 ? numbered(labels) : starts.map((i) => option(i, span(i)))}
        </Chooser>
      )
    );
  });
  return pagers.some(Boolean) && <div class="wb-row">{pagers}</div>;
}

export function ArrayEditor({ array, editing, problem }: GridProps) {
  const { side, letter, index, name, form, forms } = array;
  const [refusal, setRefusal] = useState("");
  const own = problem?.side === side && problem.letter === letter && problem.index === index;
  const reform = (next = "") =>
    editing.edit("form", { side, letter, index, form: next }).then(
      () => setRefusal(""),
      (error: Error) => setRefusal(error.message),
    );
  const optional = OPTIONAL[letter] && `${OPTIONAL[letter]}${letter === "S" ? ` ${name}` : ""}`;
  const message = refusal || (own && problem.message);
  return (
    <section class="wb-array" data-letter={letter} data-absent={!form}>
      <div class="wb-row">
        {form && <h3>{letter === "S" ? `C for the state ${name}` : `${letter} for ${name}`}</h3>}
        {form && forms.length > 1 && (
          <Chooser label="Given as" value={form} choose={reform}>
            {forms.map((each) => option(each, FORMS[each]))}
          </Chooser>
        )}
        {optional && (
          <button type="button" onClick={() => reform(form ? "" : forms[0])}>
            {form ? "Remove" : "Add"} {optional}
          </button>
        )}
      </div>
      {message && (
        <p class="notice error" role="alert">
          {message}
        </p>
      )}
      <Pagers array={array} editing={editing} />
      <div class="wb-sheets">
        {array.sheets.map((sheet) => (
          <Grid
            key={String(sheet.rest)}
            {...{ array, sheet, editing }}
            problem={own ? problem : null}
          />
        ))}
      </div>
    </section>
  );
}
