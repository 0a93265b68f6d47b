/** The fitting page: choose files, check how they are read, fit, and read the report. */
import { useEffect, useState } from "preact/hooks";
import { Choose } from "../fit/choose";
import { type Found, read, type Table } from "../fit/files";
import { Form, type Inspection, Preview, Reading, Tick } from "../fit/form";
import { InFormWords } from "../fit/options";
import { fitted, keyOf, type Progress, Report, readingOf } from "../fit/report";
import { filesOf, type Study, useStudies } from "../fit/studies";
import { Earlier, Files, Kept } from "../fit/tables";
import { viewElement } from "../kit/element";
import { useQueue } from "../kit/queue";
import { Status } from "../kit/status";
import { runtime } from "../runtime/client";

const TYPING_MS = 200;
const DOING: Record<string, string> = { simulate: "Simulating", export: "Writing the file" };

function Fitting() {
  const queue = useQueue();
  const kept = useStudies();
  const { study, report } = kept;
  const [inspected, setInspected] = useState<Inspection & { of: Study }>();
  const [work, setWork] = useState<Progress>();
  const [justFitted, setJustFitted] = useState(false);
  const seen = inspected?.of.id === study?.id ? inspected : undefined;
  const asked = (of?: Study) => of && keyOf(of);

  async function inspect(of: Study): Promise<void> {
    const given = { files: await filesOf(of), options: of.options };
    setInspected({
      ...(await runtime.call<Inspection>("cookbook.fitting.page:inspect", given)),
      of,
    });
  }

  useEffect(() => {
    if (!study) return;
    const typing = seen?.of.source === study.source;
    const timer = setTimeout(() => queue.run("inspect", () => inspect(study)), +typing * TYPING_MS);
    return () => clearTimeout(timer);
  }, [asked(study)]);

  const open = (found: Found[] | Promise<Found[]>) =>
    queue.run("open", async () => kept.begin(await read(await found), { task: "reversal" }, false));

  /** A file of the same name as one that is there replaces it. */
  const revise = (of: Study, added: Found[], removed?: string) =>
    queue.run(`revise ${removed}`, async () => {
      const more = added.length ? await read(added) : [];
      const gone = new Set([removed, ...more.map(({ name }) => name)]);
      kept.setFiles([...(await filesOf(of)).filter(({ name }) => !gone.has(name)), ...more]);
    });

  const simulate = (kind: string) =>
    queue.run("simulate", async () => {
      type Example = Table & { task: string };
      const { task, ...file } = await runtime.call<Example>("cookbook.fitting.page:example", {
        kind,
      });
      kept.begin([file], { task }, true);
    });

  async function fit(of: Study): Promise<void> {
    try {
      setWork({ message: "Fitting" });
      kept.finish(await fitted(of, setWork));
    } finally {
      setWork(undefined);
    }
  }

  function forget(): void {
    if (
      study &&
      (study.simulated || confirm("Forget these files and their report in this browser?"))
    ) {
      queue.stop();
      queue.forgive();
      kept.forget(study);
    }
  }

  const current = asked(seen?.of) === asked(study);
  const fresh = !!study && !!report && readingOf(report.of) === readingOf(study);
  const busy = queue.busy || (!current && !queue.error && !queue.stopped);
  const problem = current ? seen?.problem : undefined;
  const status = (
    <Status
      queue={queue}
      working={work?.message ?? DOING[queue.doing ?? ""] ?? "Reading"}
      progress={work?.done}
      error={problem && !seen?.answers && <InFormWords text={problem} />}
      notice={problem && seen?.answers && "Answer the question about your table to go on."}
      resting={fresh && report.headline}
    />
  );
  return (
    <div data-fit-state={busy ? "busy" : queue.error ? "error" : fresh ? "done" : "idle"}>
      <Choose onFiles={open} onExample={simulate}>
        <Earlier studies={kept.others} onOpen={kept.open} />
      </Choose>
      {study && (
        <section class="panel">
          <h2>2. Check how it is read</h2>
          <Files
            study={study}
            onMore={(found) => revise(study, found)}
            onRemove={(name) => revise(study, [], name)}
            onForget={forget}
          />
          {seen && <Preview rows={seen.preview} />}
          {seen && <Form study={study} seen={seen} set={kept.setOptions} />}
          <div aria-live="polite">{seen && <Reading seen={seen} set={kept.setOptions} />}</div>
          <div class="toolbar">
            <button
              type="button"
              class="primary"
              disabled={busy || !!problem}
              onClick={() => {
                setJustFitted(true);
                queue.run("fit", () => fit(study));
              }}
            >
              Fit the models
            </button>
            <Tick
              label="Also test recovery (slower)"
              on={!!study.options.recover}
              set={(recover) => kept.setOptions({ recover })}
            />
          </div>
          {status}
          {seen && (
            <details>
              <summary>The same fit in a terminal</summary>
              <pre>{seen.command}</pre>
            </details>
          )}
          {seen && !study.simulated && <Kept command={seen.command} refused={kept.refused} />}
        </section>
      )}
      {!study && status}
      {report && (
        <Report
          key={report.html}
          result={report}
          stale={!fresh}
          focus={justFitted}
          queue={queue}
          refit={() => fit(report.of)}
        />
      )}
    </div>
  );
}

export default viewElement(Fitting);
