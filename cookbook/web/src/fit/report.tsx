/** Step 3: the same report that `cookbook fit --out` writes, and its files. */
import { useEffect, useRef, useState } from "preact/hooks";
import type { Queue } from "../kit/queue";
import { recall, remember } from "../kit/storage/memory";
import { runtime } from "../runtime/client";
import { download, make } from "../shared/dom";
import { Drawing, type FigureSpec } from "../shared/drawing";
import { type Finished, filesOf, type Study } from "./studies";

export interface Progress {
  message: string;
  done?: number;
}

/** What the report's audit shows: places in its lists, counted from 0. */
interface Audited {
  subject: number;
  model: number;
  trial: number;
}

const PAGE = "cookbook.fitting.page";

/** Equal for two studies whose files are read alike. Testing recovery changes no estimate. */
export function readingOf({ source, options }: Study): string {
  const given = Object.entries(options).filter(([name, value]) => value && name !== "recover");
  return JSON.stringify([source, given.sort()]);
}

export const keyOf = (study: Study) => `${readingOf(study)}${!!study.options.recover}`;

export async function fitted(of: Study, onProgress: (now: Progress) => void): Promise<Finished> {
  type Fitted = Pick<Finished, "files" | "headline"> & { specs: FigureSpec[] };
  const { options, simulated } = of;
  const given = { key: keyOf(of), files: await filesOf(of), options, simulated };
  const { specs, ...rest } = await runtime.call<Fitted>(`${PAGE}:run`, given, { onProgress });
  const drawings: string[] = [];
  for (const spec of specs) {
    const drawing = new Drawing(make("div"));
    await drawing.show(spec);
    drawings.push(drawing.container.innerHTML);
    drawing.dispose();
  }
  return { ...rest, of, html: await runtime.call(`${PAGE}:finish`, { drawings }) };
}

export function Report(props: {
  result: Finished;
  /** The files or the settings have changed since. */
  stale: boolean;
  focus: boolean;
  queue: Queue;
  refit(): Promise<void>;
}) {
  const { html, files, of } = props.result;
  const frame = useRef<HTMLIFrameElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const [height, setHeight] = useState(recall<number>("fit:height", "tab") ?? 900);
  const place = `fit:audit:${readingOf(of)}`;
  const audited = useRef(recall<Audited>(place, "tab") ?? { subject: 0, model: 0, trial: 0 });

  /** Python forgets a fit at a reload. The same files and settings give the same fit again. */
  const withFit = (job: () => Promise<unknown>) =>
    props.queue.run("export", async () => {
      if (!(await runtime.call(`${PAGE}:holds`, { key: keyOf(of) }))) await props.refit();
      await job();
    });
  const save = (name: string) =>
    withFit(async () => {
      const data = await runtime.call<Uint8Array<ArrayBuffer>>(`${PAGE}:download`, { name });
      download(name, data, "application/octet-stream");
    });
  const inspect = (only?: Audited) =>
    withFit(async () => {
      const { openInGlass } = await import("../workbench/handover");
      if (!only) return openInGlass("The whole fit", `${PAGE}:trace`);
      const { trial, ...which } = only;
      const name = await runtime.call<string>(`${PAGE}:name_of`, which);
      await openInGlass(name, `${PAGE}:trace_trials`, which, { trial });
    });

  useEffect(() => {
    const hear = ({ source, data }: MessageEvent) => {
      if (source !== frame.current?.contentWindow) return;
      if (data.reportHeight) {
        setHeight(Number(data.reportHeight) + 2);
        remember("fit:height", Number(data.reportHeight) + 2, "tab");
      }
      if (data.audited) {
        audited.current = data.audited;
        remember(place, data.audited, "tab");
      }
      if (data.inGlass) inspect(data.audited);
    };
    addEventListener("message", hear);
    if (props.focus) {
      heading.current?.focus({ preventScroll: true });
      heading.current?.scrollIntoView();
    }
    return () => removeEventListener("message", hear);
  }, []);

  return (
    <section class="panel report">
      <h2 ref={heading} tabIndex={-1}>
        3. Read the report
      </h2>
      {props.stale && (
        <p class="notice doubt stale">
          This report is of the files and settings as they were before your last change. Fit the
          models again to bring it up to date.
        </p>
      )}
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
        <button type="button" onClick={() => inspect(audited.current)}>
          Open in Glass
        </button>
        <button type="button" class="quiet" onClick={() => inspect()}>
          See the whole fit’s totals in Glass
        </button>
      </div>
      <iframe
        ref={frame}
        title="Report"
        sandbox="allow-scripts"
        srcdoc={html}
        height={height}
        onLoad={() => frame.current?.contentWindow?.postMessage({ audited: audited.current }, "*")}
      />
    </section>
  );
}
