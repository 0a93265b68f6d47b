/** The code section: the editor, and beside it Run, Stop, what the run printed and its error. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Status } from "../kit/status";
import { Keeping } from "../kit/storage/keeping";
import { PythonError } from "../runtime/client";
import { all, watchScreen } from "../shared/dom";
import type { Card } from "./card";
import type { Editor } from "./editor";
import { noticeOf } from "./runbar";

const ECHOED_FIGURES = 2;

/** A word as a shell needs it. */
const quoted = (word: string) =>
  /^[\w.=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function command({ code, config, settings }: Card): string {
  if (code.edited) return `python ${config.slug}.py`;
  const dials = Object.entries(settings.moved).map((pair) => ` --set ${quoted(pair.join("="))}`);
  return `cookbook run ${config.slug}${dials.join("")}${settings.seed ? ` --seed ${settings.seed}` : ""}`;
}

interface DeskProps {
  card: Card;
  /** The code as the build highlighted it. */
  listing: Node[];
  /** Told whether the editor's status is on screen. */
  inSight(visible: boolean): void;
}

function Beside({ card, inSight }: Omit<DeskProps, "listing">) {
  const { queue, code, results } = card;
  const [told, echo] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useEffect(() => watchScreen(told.current as Element, card.signal, inSight), []);
  // The real figures have scrolled out of sight, so they are repeated here.
  useEffect(() => {
    const pictures = all(card.element, ".figures > :not([hidden]) .drawing svg");
    const copies = pictures.slice(0, ECHOED_FIGURES).map((svg) => svg.cloneNode(true));
    echo.current?.replaceChildren(...copies);
  }, [results.drawings]);
  const ran = card.sourceOnShow === code.source;
  const resting = queue.stopped
    ? ""
    : ran
      ? "The result below is from this code."
      : "This code has not run yet.";
  return (
    <div class="echo">
      <div class="toolbar">
        <button type="button" class="primary" onClick={() => card.runCode(true)}>
          Run code
        </button>
        <button type="button" disabled={!queue.busy} onClick={() => card.stop()}>
          Stop
        </button>
        <button type="button" class="quiet" disabled={!code.edited} onClick={() => card.reset()}>
          Reset
        </button>
      </div>
      <div ref={told}>
        <Status
          queue={queue}
          error={card.failure}
          notice={noticeOf(card)}
          working="Running"
          resting={resting}
          onStop={null}
          stays
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre class="output" data-part="output" tabIndex={0} hidden={!card.printed}>
        {card.printed}
      </pre>
      <div class="echo-figures" ref={echo} aria-hidden="true" />
    </div>
  );
}

export function Desk({ card, listing, inSight }: DeskProps) {
  const { code, config, queue } = card;
  const place = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const opening = useRef<Promise<Editor>>(undefined);
  async function open(focus: boolean): Promise<void> {
    const host = {
      original: config.source,
      typed: (text: string) => card.typed(text),
      run: () => card.runCode(true),
    };
    const parent = place.current as HTMLElement;
    try {
      opening.current ??= import("./editor").then(
        ({ Editor }) => new Editor(parent, code.source, host),
      );
      const opened = await opening.current;
      setEditor(opened);
      if (!focus) return;
      opened.focus();
      parent.closest("section")?.scrollIntoView();
    } catch {
      opening.current = undefined;
      card.fail("The editor did not download. Check your connection, and reload the page.");
    }
  }
  useLayoutEffect(() => place.current?.replaceChildren(...listing), []);
  useLayoutEffect(() => {
    if (editor) editor.follow(code.source);
    else if (code.edited) open(false);
  }, [code.source, editor]);
  const { problem } = queue;
  useEffect(
    () => editor?.markLine(problem instanceof PythonError ? problem.line : undefined),
    [problem, editor],
  );

  const file = (kind: string, save?: () => void) => (
    <a
      class="button"
      data-action={`download-${kind}`}
      href={`${card.element.dataset.base}${config.slug}.${kind}`}
      download={`${config.slug}.${kind}`}
      onClick={(event) => {
        if (!save) return;
        event.preventDefault();
        save();
      }}
    >
      Download .{kind}
    </a>
  );
  const asBuilt = !code.edited && !card.settings.query.size;
  return (
    <>
      <div class="toolbar">
        {!editor && (
          <button type="button" class="primary" onClick={() => open(true)}>
            Edit
          </button>
        )}
        <small>{editor && "Ctrl or Cmd + Enter runs. Esc, then Tab, leaves the editor."}</small>
        {file("py", () => card.downloadProgram())}
        {file("ipynb", asBuilt ? undefined : () => card.downloadNotebook())}
      </div>
      <div class={editor ? "desk editing" : "desk"}>
        <div class="listing" ref={place} />
        {editor && <Beside card={card} inSight={inSight} />}
      </div>
      <p class="command">
        <small>
          {code.edited ? "Once you have downloaded the file, run it" : "Run this"} in a terminal
          with <code>{command(card)}</code>
        </small>
      </p>
      {code.edited && (
        <Keeping
          what="your edits"
          label="Save them as a file"
          refused={code.refused}
          onExport={() => card.downloadProgram()}
        />
      )}
    </>
  );
}
