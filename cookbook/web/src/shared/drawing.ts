/** Draws what `cookbook.figures.vega.vega_lite` specifies, and compiles only when it must. */
import type { View } from "vega";
import type { TopLevelSpec } from "vega-lite";
import { make } from "./dom";

export interface FigureSpec {
  params: { name: string; value: unknown }[];
  datasets: Record<string, Record<string, unknown>[]>;
  usermeta: {
    title: string;
    summary: string;
    frames: string[];
    tables: { data: string; label: string; headings: Record<string, string> }[];
  };
}

/** Some columns of a dataset as rows, in one frame. Without a frame, the last. */
export function rowsOf(spec: FigureSpec, data: string, keys: string[], frame = -1): unknown[][] {
  const dataset = spec.datasets[data] ?? [];
  const row = dataset.at(frame) ?? dataset[0] ?? {};
  const columns = keys.map((key) => row[key] as unknown[]);
  return (columns[0] ?? []).map((_, i) => columns.map((column) => column[i]));
}

export class Drawing {
  #view?: View;
  #structure = "";
  /** The JSON of each signal and dataset that the view has. Vega redraws all that it is given. */
  #given = new Map<string, string>();
  #queue = Promise.resolve();

  constructor(readonly container: HTMLElement) {}

  /** With `holdAxes`, the limits stay as they are, so that only the data seem to move. */
  show(spec: FigureSpec, frame?: number, holdAxes = false): Promise<void> {
    return this.#inTurn(async () => {
      const { params, datasets, usermeta: _, ...rest } = spec;
      const structure = JSON.stringify(rest);
      const held = holdAxes ? this.#view : undefined;
      const fresh = structure !== this.#structure;
      const view = fresh || !this.#view ? await compiled({ ...rest, params }) : this.#view;
      if (fresh) [this.#given, this.#structure] = [new Map(), ""];
      const isNew = (name: string, value: unknown) => {
        const [before, json] = [this.#given.get(name), JSON.stringify(value)];
        this.#given.set(name, json);
        return json !== before;
      };
      for (const { name, value } of params) {
        if (name === "frame") view.signal(name, frame ?? value);
        else {
          const wanted = held?.signal(name) ?? value;
          if (isNew(name, wanted)) view.signal(name, wanted);
        }
      }
      for (const [name, rows] of Object.entries(datasets)) {
        const copies = rows.map((row) => ({ ...row }));
        if (isNew(name, rows)) view.data(name, copies);
      }
      await view.runAsync();
      if (!fresh) return;
      this.#view?.finalize();
      this.container.replaceChildren(...(view.container()?.querySelectorAll("svg") ?? []));
      [this.#view, this.#structure] = [view, structure];
    });
  }

  setFrame(frame: number): Promise<void> {
    return this.#inTurn(async () => void (await this.#view?.signal("frame", frame).runAsync()));
  }

  dispose(): void {
    this.#view?.finalize();
  }

  /** A view must finish one change before it takes the next. */
  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(change);
    this.#queue = done.catch(() => {});
    return done;
  }
}

/** A view that is drawn off the page, so the old picture stays until the new one is whole. */
async function compiled(spec: object): Promise<View> {
  const { compile, parse, View } = await import("./vega");
  const dataflow = parse(compile(spec as TopLevelSpec).spec);
  return new View(dataflow, { renderer: "svg", container: make("div"), hover: false });
}
