/** Step 3: the same report that `cookbook fit --out` writes, and its files. */
import { useEffect, useRef, useState } from "preact/hooks";
import { runtime } from "../runtime/client";
import { download, make } from "../shared/dom";
import { Drawing, type FigureSpec } from "../shared/drawing";

export interface Finished {
  html: string;
  files: string[];
  headline: string;
}

export interface Progress {
  message: string;
  done?: number;
}

export async function fitted(
  study: object,
  onProgress: (now: Progress) => void,
): Promise<Finished> {
  const { specs, ...rest } = await runtime.call<Omit<Finished, "html"> & { specs: FigureSpec[] }>(
    "cookbook.fitting.page:run",
    study,
    { onProgress },
  );
  const drawings: string[] = [];
  for (const spec of specs) {
    const drawing = new Drawing(make("div"));
    await drawing.show(spec);
    drawings.push(drawing.container.innerHTML);
    drawing.dispose();
  }
  return { ...rest, html: await runtime.call("cookbook.fitting.page:finish", { drawings }) };
}

export function Report(props: { result: Finished; onError(error: Error): void }) {
  const { html, files } = props.result;
  const frame = useRef<HTMLIFrameElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const [height, setHeight] = useState(900);
  useEffect(() => {
    const resize = ({ source, data }: MessageEvent) => {
      if (source === frame.current?.contentWindow) setHeight(Number(data.reportHeight) + 2);
    };
    addEventListener("message", resize);
    heading.current?.focus({ preventScroll: true });
    heading.current?.scrollIntoView();
    return () => removeEventListener("message", resize);
  }, []);
  const save = (name: string) =>
    runtime
      .call<Uint8Array<ArrayBuffer>>("cookbook.fitting.page:download", { name })
      .then((data) => download(name, data, "application/octet-stream"), props.onError);
  const inspect = () =>
    import("../workbench/handover")
      .then(({ openInGlass }) => openInGlass("Fit", "cookbook.fitting.page:trace"))
      .catch(props.onError);
  return (
    <section class="panel report">
      <h2 ref={heading} tabIndex={-1}>
        3. Read the report
      </h2>
      <div class="chips">
        <button
          type="button"
          class="primary"
          onClick={() => download("report.html", html, "text/html")}
        >
          Download report
        </button>
        {files.map((name) => (
          <button key={name} type="button" class="chip" onClick={() => save(name)}>
            {name}
          </button>
        ))}
        <button type="button" onClick={inspect}>
          Open in Glass
        </button>
      </div>
      <iframe ref={frame} title="Report" sandbox="allow-scripts" srcdoc={html} height={height} />
    </section>
  );
}
