/** Which files a study has, and the other studies that this browser keeps. */
import { Keeping } from "../kit/storage/keeping";
import { download } from "../shared/dom";
import { Picker } from "./choose";
import type { Found, Table } from "./files";
import { filesOf, type Study } from "./studies";

const LISTED = 3;

function nameOf({ names }: Study): string {
  const tops = [...new Set(names.map((name) => name.split("/")[0]))];
  return tops.length > LISTED ? `${names.length} files` : tops.join(", ");
}

export function Files(props: {
  study: Study;
  onMore(found: Found[]): void;
  onRemove(name: string): void;
  onForget(): void;
}) {
  const { study } = props;
  const template = async () => {
    const [{ name, data }] = (await filesOf(study)) as [Table];
    download(name, data, "text/csv");
  };
  return (
    <>
      <div class="toolbar files">
        {study.simulated && <span class="badge">Simulated data</span>}
        <b>{nameOf(study)}</b>
        {study.simulated ? (
          <button type="button" class="quiet" onClick={template}>
            Download it as a template
          </button>
        ) : (
          <Picker label="Add more files" look="quiet" onFiles={props.onMore} />
        )}
        <button type="button" class="quiet" onClick={props.onForget}>
          Forget this study
        </button>
      </div>
      {study.names.length > 1 && (
        <details>
          <summary>Remove a file</summary>
          <div class="chips">
            {study.names.map((name) => (
              <button
                key={name}
                type="button"
                class="chip"
                aria-label={`Remove ${name}`}
                onClick={() => props.onRemove(name)}
              >
                {name} ×
              </button>
            ))}
          </div>
        </details>
      )}
    </>
  );
}

export function Earlier({ studies, onOpen }: { studies: Study[]; onOpen(study: Study): void }) {
  if (!studies.length) return null;
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <details>
      <summary>Your earlier studies ({studies.length})</summary>
      <div class="chips">
        {studies.map((study) => (
          <button key={study.id} type="button" class="chip" onClick={() => onOpen(study)}>
            {nameOf(study)} <small>{when.format(study.changed)}</small>
          </button>
        ))}
      </div>
    </details>
  );
}

/** The reader has their own files already, so what is worth a copy is how they were read. */
export function Kept({ command, refused }: { command: string; refused: boolean }) {
  return (
    <Keeping
      what="your studies"
      label="Save these settings as a command"
      onExport={() => download("fit-command.txt", `${command}\n`, "text/plain")}
      refused={refused}
    />
  );
}
