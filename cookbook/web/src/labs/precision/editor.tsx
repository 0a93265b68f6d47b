/** Drawing a maze: a button lies over each tile. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cell, Move } from "./answers";
import { Board } from "./board";
import { HEADINGS } from "./shapes";

export const TOOLS = { "#": "Wall or floor", S: "Start (S)", G: "Goal (G)" };
export type Tool = keyof typeof TOOLS;
const NAMES: Record<string, string> = { "#": "wall", ".": "floor", S: "start", G: "goal" };

/** A start or a goal moves to where it is painted. */
function painted(rows: string[], [r, c]: Cell, paint: string): string[] {
  const cleared = "SG".includes(paint) ? rows.map((row) => row.replaceAll(paint, ".")) : rows;
  return cleared.map((row, i) => (i === r ? row.slice(0, c) + paint + row.slice(c + 1) : row));
}

function resized(rows: string[], [height, width]: Cell): string[] {
  return Array.from({ length: height }, (_, r) =>
    (rows[r] ?? "").slice(0, width).padEnd(width, "."),
  );
}

interface CanvasProps {
  rows: string[];
  tool: Tool;
  onDraw(rows: string[]): void;
  onLeave(): void;
}

export function Canvas({ rows, tool, onDraw, onLeave }: CanvasProps) {
  const [height, width] = [rows.length, rows[0]?.length ?? 0];
  const grid = useRef<HTMLFieldSetElement>(null);
  const [cursor, setCursor] = useState(0);
  // What a held mouse button paints. A finger taps, so that it can still scroll.
  const stroke = useRef("");
  const focus = (index: number) => grid.current?.querySelectorAll("button")[index]?.focus();
  useLayoutEffect(() => focus(0), []);

  const tileAt = ([r, c]: Cell) => rows[r]?.[c] as string;
  const paintFor = (cell: Cell) => (tool === "#" && tileAt(cell) === "#" ? "." : tool);
  const paint = (cell: Cell, tile: string) =>
    tileAt(cell) !== tile && onDraw(painted(rows, cell, tile));

  function onKey(event: KeyboardEvent, [r, c]: Cell): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const heading = HEADINGS[event.key.replace("Arrow", "").toLowerCase() as Move];
    const letter = event.key.toUpperCase();
    if (heading) {
      const [row, column] = [r + heading[1], c + heading[0]];
      if (rows[row]?.[column]) focus(row * width + column);
    } else if (letter === "S" || letter === "G") paint([r, c], letter);
    else if (event.key === "Escape") onLeave();
    else return;
    event.preventDefault();
  }

  const button = (index: number) => {
    const cell: Cell = [Math.floor(index / width), index % width];
    return (
      <button
        type="button"
        key={index}
        aria-label={`Row ${cell[0] + 1}, column ${cell[1] + 1}: ${NAMES[tileAt(cell)]}`}
        tabIndex={index === Math.min(cursor, height * width - 1) ? 0 : -1}
        onFocus={() => setCursor(index)}
        onKeyDown={(event) => onKey(event, cell)}
        onPointerDown={({ pointerType, button }) => {
          stroke.current = pointerType === "mouse" && button === 0 ? paintFor(cell) : "";
          if (stroke.current) paint(cell, stroke.current);
        }}
        onPointerEnter={({ buttons }) => {
          if (buttons !== 1) stroke.current = "";
          if (stroke.current) paint(cell, stroke.current);
        }}
        onClick={({ detail }) => (detail === 0 || !stroke.current) && paint(cell, paintFor(cell))}
      />
    );
  };
  return (
    <div class="maze-canvas">
      <Board rows={rows} label="Your maze" />
      <fieldset ref={grid} aria-label="Tiles. Arrow keys move, Enter paints, Escape finishes.">
        {Array.from({ length: height * width }, (_, index) => button(index))}
      </fieldset>
    </div>
  );
}

interface ToolsProps extends CanvasProps {
  largest: Cell;
  onTool(tool: Tool): void;
  onUndo?(): void;
  onDelete?(): void;
}

export function Tools(props: ToolsProps) {
  const { rows, tool, largest, onTool, onDraw, onUndo, onDelete, onLeave } = props;
  const shape: Cell = [rows.length, rows[0]?.length ?? 0];
  const size = (axis: 0 | 1, name: string) => (
    <label>
      {name}
      <select
        value={shape[axis]}
        onChange={({ currentTarget }) =>
          onDraw(resized(rows, shape.with(axis, +currentTarget.value) as Cell))
        }
      >
        {Array.from({ length: largest[axis] }, (_, i) => (
          <option key={i}>{i + 1}</option>
        ))}
      </select>
    </label>
  );
  return (
    <section class="lab-card maze-tools" aria-label="Maze editor">
      <h2>Draw a maze</h2>
      <div class="chips">
        {Object.entries(TOOLS).map(([key, name]) => (
          <button
            type="button"
            class="chip"
            key={key}
            aria-pressed={tool === key}
            onClick={() => onTool(key as Tool)}
          >
            {name}
          </button>
        ))}
      </div>
      <small>
        Tap a tile, or drag with a mouse. A wide maze scrolls sideways. By keyboard, the arrows
        move, Enter paints, S and G place the start and the goal, and Escape finishes.
      </small>
      <div class="filters">
        {size(0, "Rows")}
        {size(1, "Columns")}
      </div>
      <div class="lab-buttons">
        <button type="button" class="primary" onClick={onLeave}>
          Done
        </button>
        <button type="button" aria-disabled={!onUndo} onClick={onUndo}>
          Undo
        </button>
        <button type="button" onClick={() => onDraw(rows.map((row) => row.replaceAll("#", ".")))}>
          Clear walls
        </button>
        <button type="button" aria-disabled={!onDelete} onClick={onDelete}>
          Delete this maze
        </button>
      </div>
    </section>
  );
}
