/** Step 1: files of the reader's own, or a simulated study. */
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { chosen, dropped, type Found } from "./files";

const EXAMPLES = { reversal: "Reversal", hint: "Reversal with a hint", bandit: "Bandit" };

export function Picker(props: {
  label: string;
  look?: string;
  folder?: boolean;
  onFiles(found: Found[]): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class={props.look} onClick={() => input.current?.click()}>
        {props.label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        aria-label={props.label}
        {...(props.folder ? { webkitdirectory: true } : { accept: ".csv,.tsv,.txt,.xlsx,.gz" })}
        onChange={({ currentTarget }) => {
          const found = chosen(currentTarget);
          if (found.length) props.onFiles(found);
        }}
      />
    </>
  );
}

export function Choose(props: {
  onFiles(found: Found[] | Promise<Found[]>): void;
  onExample(kind: string): void;
  children: ComponentChildren;
}) {
  const [over, setOver] = useState(false);
  return (
    <section class="panel">
      <h2>1. Choose your data</h2>
      <div class="columns lopsided">
        <fieldset
          class={over ? "drop over" : "drop"}
          aria-label="Your own files"
          onDragOver={(event) => {
            event.preventDefault();
            setOver(true);
          }}
          onDragLeave={() => setOver(false)}
          onDrop={(event) => {
            event.preventDefault();
            setOver(false);
            if (event.dataTransfer?.files.length) props.onFiles(dropped(event.dataTransfer));
          }}
        >
          <b>Drop CSV, TSV or Excel files here</b>
          <div class="toolbar">
            <Picker label="Choose files" look="primary" onFiles={props.onFiles} />
            <Picker label="Choose a folder" folder onFiles={props.onFiles} />
          </div>
          <small>They are sent nowhere. This browser keeps them until you forget the study.</small>
        </fieldset>
        <div>
          <p>
            The simplest table has a row for each trial, and the columns <code>subject</code>,{" "}
            <code>choice</code> and <code>outcome</code>.
          </p>
          <p class="muted">No data to hand? Try a simulated study:</p>
          <div class="chips">
            {Object.entries(EXAMPLES).map(([kind, label]) => (
              <button key={kind} type="button" class="chip" onClick={() => props.onExample(kind)}>
                {label}
              </button>
            ))}
          </div>
        </div>
      </div>
      {props.children}
    </section>
  );
}
