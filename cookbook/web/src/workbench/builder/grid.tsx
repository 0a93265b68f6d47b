/** One array as grids of cells, which take typing, arrow keys and a paste from a spreadsheet. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { numberOf, type Stored } from "../../shared/format";
import { Chooser, numbered, option } from "../controls";
import { useTyping } from "../typing";
import type { Editing, Problem, Sheet, ShownArray } from "./editing";

const FORMS: Record<string, string> = {
  ...Object.fromEntries([..."ABCDE"].map((form) => [form, "probabilities"])),
  ...Object.fromEntries([..."abcde"].map((form) => [form, "counts, to be learned"])),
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

const TYPED_LENGTH = 9;

const short = (value: Stored, digits = 4) =>
  typeof value === "number" ? String(+value.toPrecision(digits)) : value;

/** A typed number keeps its digits, unless it was a fraction that never ends. */
const written = (value: Stored) =>
  short(value, 12).length <= TYPED_LENGTH ? short(value, 12) : short(value);

interface CellProps {
  name: string;
  label: string;
  at: string;
  value: Stored;
  typed: boolean;
  shade: number;
  faulty: boolean;
  write(text: string): Promise<void>;
  paste(text: string): void;
  move(down: number, right: number): void;
}

function Cell({ name, label, at, value, typed, shade, faulty, write, paste, move }: CellProps) {
  const shown = typed ? written(value) : short(value);
  const { props, refusal, discard, untouched } = useTyping(name, label, shown, write);
  const input = useRef<HTMLInputElement>(null);
  // A new value takes the selection away, and the next key would then be added to that value.
  useLayoutEffect(() => {
    if (untouched && input.current === document.activeElement) input.current?.select();
  }, [props.value, untouched]);
  const onKeyDown = (event: KeyboardEvent) => {
    const [down, right] = MOVES[event.key] ?? [0, 0];
    const { selectionStart, selectionEnd, value: text } = event.currentTarget as HTMLInputElement;
    const inside = right < 0 ? selectionStart !== 0 : right > 0 && selectionEnd !== text.length;
    if (!(down || right) || inside || event.shiftKey) return;
    event.preventDefault();
    input.current?.blur(); // which takes what was typed
    input.current?.focus();
    move(down, right);
  };
  const onPaste = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trimEnd())) return;
    event.preventDefault();
    discard();
    paste(text);
  };
  return (
    <td style={{ "--shade": shade }}>
      <input
        {...{ ...props, onKeyDown, onPaste }}
        ref={input}
        type="text"
        aria-label={label}
        aria-invalid={faulty || !!refusal}
        data-at={at}
        data-typed={typed}
        data-zero={value === 0 && !typed}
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
  const table = useRef<HTMLTableElement>(null);
  const wanted = useRef("");
  const where = others.flatMap(({ title, labels }, n) =>
    labels.length > 1 ? [`${title}: ${labels[sheet.rest[n] ?? 0]}`] : [],
  );
  const about = { side, letter, index, rest: sheet.rest };
  const fill = (pattern: string) => editing.attempt("fill", { ...about, pattern });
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
          <button key={pattern} type="button" class="quiet" onClick={() => fill(pattern)}>
            Make {pattern}
          </button>
        ))}
      </div>
      <div class="scroll">
        <table ref={table} aria-label={[array.title, ...where].join(", ")}>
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
                      name={`${array.id} ${sheet.rest} ${row} ${left + c}`}
                      label={across ? `${name}, given ${columns[c]}` : name}
                      at={`${row} ${left + c}`}
                      value={value}
                      typed={!!sheet.typed[r]?.[c]}
                      shade={isProbability ? Math.min(1, Math.max(0, numberOf(value))) : 0}
                      faulty={faulty([row, left + c, ...sheet.rest])}
                      write={(text) =>
                        editing.edit("write", { ...about, row, column: left + c, text })
                      }
                      paste={(text) =>
                        editing.attempt("write", { ...about, row, column: left + c, text })
                      }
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
                  <td key={c} data-wrong={sheet.off[c]}>
                    {short(sum, sheet.off[c] ? 7 : 4)}
                  </td>
                ))}
              </tr>
            </tfoot>
          )}
        </table>
      </div>
      {sheet.off.includes(true) && (
        <button type="button" onClick={() => fill("scaled")}>
          Scale each column to sum to 1
        </button>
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
  const { side, letter, index, name, title, form, forms, follows, axes } = array;
  const own = problem?.side === side && problem.letter === letter && problem.index === index;
  const reform = (next = "") => editing.attempt("form", { side, letter, index, form: next });
  const optional = OPTIONAL[letter] && `${OPTIONAL[letter]}${letter === "S" ? ` ${name}` : ""}`;
  return (
    <section class="wb-array" data-letter={letter} data-absent={!form}>
      <div class="wb-row">
        {form && <h3>{title}</h3>}
        {side === "world" && follows !== undefined && (
          <Chooser
            label="Its numbers are"
            value={Number(!follows)}
            choose={(on) => editing.attempt("own", { side, letter, index, on: on === "1" })}
          >
            {numbered(["the model's", "the world's own"])}
          </Chooser>
        )}
        {form && forms.length > 1 && (
          <Chooser label="Given as" value={form} choose={reform}>
            {forms.map((each) => option(each, FORMS[each]))}
          </Chooser>
        )}
        {side === "model" &&
          form === "A" &&
          !axes.some((axis) => axis.title === `precision of ${name}`) && (
            <button type="button" onClick={() => editing.attempt("precision", { i: index })}>
              Infer its precision
            </button>
          )}
        {optional && (
          <button type="button" onClick={() => reform(form ? "" : forms[0])}>
            {form ? "Remove" : "Add"} {optional}
          </button>
        )}
      </div>
      {follows && /^[abd]$/.test(form) && (
        <p class="muted">
          The world follows these counts, so the agent is right from the start. To give it something
          to learn, type the truth under World.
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
