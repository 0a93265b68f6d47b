/** The fitting page: choose files, check how they are read, fit, and read the report. */
import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Choose, Picker } from "../fit/choose";
import { type Found, read, type Table } from "../fit/files";
import { Form, type Inspection, type Options, Preview, Reading, Tick } from "../fit/form";
import { type Finished, fitted, type Progress, Report } from "../fit/report";
import { runtime, Stopped } from "../runtime/client";
import { download } from "../shared/dom";

interface Study {
  files: Table[];
  options: Options;
  simulated: boolean;
}

const TYPING_MS = 200;

function Fitting() {
  const [study, setStudy] = useState<Study>();
  const [seen, setSeen] = useState<Inspection & { of: Study }>();
  const [result, setResult] = useState<Finished & { of: Study }>();
  const [work, setWork] = useState<Progress>();
  const [error, setError] = useState("");
  const [python, setPython] = useState("");
  const turn = useRef(0); // counts pieces of work, so that an abandoned one changes nothing
  const fitting = useRef(false);

  function stop() {
    turn.current++;
    if (fitting.current) runtime.stop();
    fitting.current = false;
    setWork(undefined);
  }

  const fail = (reason: Error) => reason instanceof Stopped || setError(reason.message);

  async function attempt<T>(message: string, task: () => Promise<T>, then: (value: T) => void) {
    stop();
    const mine = turn.current;
    setError("");
    setWork({ message });
    try {
      const value = await task();
      if (mine === turn.current) then(value);
    } catch (reason) {
      if (mine === turn.current) fail(reason as Error);
    }
    if (mine !== turn.current) return;
    fitting.current = false;
    setWork(undefined);
  }

  useEffect(() => {
    runtime.warm();
    const leave = runtime.subscribe((now) => setPython(now.state === "loading" ? now.message : ""));
    return () => {
      leave();
      stop();
    };
  }, []);

  useEffect(() => {
    if (!study) return;
    let current = true;
    const { files, options } = study;
    const look = () =>
      runtime
        .call<Inspection>("cookbook.fitting.page:inspect", { files, options })
        .then((found) => current && setSeen({ ...found, of: study }), fail);
    const timer = setTimeout(look, seen?.of.files === files ? TYPING_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [study]);

  const open = (found: Found[] | Promise<Found[]>, beside?: Study) =>
    attempt(
      "Reading",
      async () => read(await found),
      (files) =>
        setStudy({
          files: [...(beside?.files ?? []), ...files],
          options: beside?.options ?? { task: "reversal" },
          simulated: false,
        }),
    );

  const simulate = (kind: string) =>
    attempt(
      "Simulating",
      () => runtime.call<Table & { task: string }>("cookbook.fitting.page:example", { kind }),
      ({ task, ...file }) => setStudy({ files: [file], options: { task }, simulated: true }),
    );

  function fit(of: Study) {
    setResult(undefined);
    const task = () => {
      fitting.current = true;
      return fitted(of, setWork);
    };
    attempt("Fitting", task, (finished) => setResult({ ...finished, of }));
  }

  function change(options: Options) {
    stop();
    setStudy((old) => old && { ...old, options: { ...old.options, ...options } });
  }

  const looking = study && seen?.of !== study && !error;
  const finished = result?.of === study ? result : undefined;
  const state = work || looking ? "busy" : error ? "error" : finished ? "done" : "idle";
  const status = (
    <div class="status" role="status">
      {(work || looking) && <progress value={work?.done} aria-label="Progress" />}
      {work || looking ? `${python || work?.message || "Reading"}…` : finished?.headline}
    </div>
  );
  const alert = error && (
    <p class="notice error" role="alert">
      {error}
    </p>
  );
  return (
    <div data-fit-state={state}>
      <Choose onFiles={open} onExample={simulate} />
      {study && seen ? (
        <section class="panel">
          <h2>2. Check how it is read</h2>
          <Files study={study} onMore={(found) => open(found, study)} />
          <Preview rows={seen.preview} />
          <Form options={study.options} seen={seen} set={change} />
          <div aria-live="polite">
            <Reading seen={seen} set={change} />
          </div>
          <div class="toolbar">
            <button
              type="button"
              class="primary"
              disabled={state === "busy" || !!seen.problem}
              onClick={() => fit(study)}
            >
              Fit the models
            </button>
            <Tick
              label="Also test recovery (slower)"
              on={!!study.options.recover}
              set={(recover) => change({ recover })}
            />
            {status}
            {work && (
              <button type="button" onClick={stop}>
                Stop
              </button>
            )}
          </div>
          {alert}
          <details>
            <summary>The same fit in a terminal</summary>
            <pre>{seen.command}</pre>
          </details>
        </section>
      ) : (
        [status, alert]
      )}
      {finished && <Report result={finished} onError={fail} />}
    </div>
  );
}

function Files({ study, onMore }: { study: Study; onMore(found: Found[]): void }) {
  const first = study.files[0] as Table;
  const names = study.files.map((file) => file.name);
  return (
    <div class="toolbar files">
      {study.simulated && <span class="badge">Simulated data</span>}
      <b>{names.length > 3 ? `${names.length} files` : names.join(", ")}</b>
      {study.simulated ? (
        <button
          type="button"
          class="quiet"
          onClick={() => download(first.name, first.data, "text/csv")}
        >
          Download it as a template
        </button>
      ) : (
        <Picker label="Add more files" look="quiet" onFiles={onMore} />
      )}
    </div>
  );
}

export default class Fit extends HTMLElement {
  connectedCallback() {
    render(<Fitting />, this);
  }

  disconnectedCallback() {
    render(null, this);
  }
}
