/** A run's figure, with its numbers and its downloads. */
import { useEffect, useRef, useState } from "preact/hooks";
import { Numbers } from "../../kit/numbers";
import { runtime } from "../../runtime/client";
import { Drawing, type FigureSpec, rowsOf } from "../../shared/drawing";
import { saveFigure } from "../../shared/saving";

export function Figure({ spec }: { spec: FigureSpec }) {
  const box = useRef<HTMLDivElement>(null);
  const { title, summary, tables } = spec.usermeta;
  useEffect(() => {
    const drawing = new Drawing(box.current as HTMLElement);
    drawing.show(spec);
    return () => drawing.dispose();
  }, [spec]);
  const [problem, setProblem] = useState("");
  const csv = () => runtime.call<string>("cookbook.figures.spreadsheet:figure_csv", { spec });
  const save = ({ currentTarget }: Event) =>
    saveFigure(currentTarget as HTMLElement, csv).then(
      () => setProblem(""),
      (error: Error) => setProblem(error.message),
    );
  const table = ({ data, headings }: (typeof tables)[number]) => ({
    title: "",
    header: Object.values(headings),
    rows: rowsOf(spec, data, Object.keys(headings)),
  });
  return (
    <figure class="figure">
      <figcaption>{title}</figcaption>
      <div ref={box} class="drawing" role="img" aria-label={summary} />
      <p class="summary">{summary}</p>
      <div class="figure-foot">
        <Numbers tables={() => tables.map(table)} />
        <div class="downloads">
          Download&nbsp;
          {["svg", "png", "csv"].map((kind) => (
            <button key={kind} type="button" class="quiet" data-save={kind} onClick={save}>
              {kind.toUpperCase()}
            </button>
          ))}
        </div>
      </div>
      {problem && (
        <p class="notice error" role="alert">
          The figure was not saved. {problem}
        </p>
      )}
    </figure>
  );
}
