/** `<cb-progress>`: export, import and clear the reader's progress. */
import { useEffect, useRef, useState } from "preact/hooks";
import { anyFinished, exported, forget, merge, watchProgress } from "../course/progress";
import { viewElement } from "../kit/element";
import { Status } from "../kit/status";
import { Keeping } from "../kit/storage/keeping";
import { download } from "../shared/dom";

const LARGEST_FILE = 100_000;

function Progress() {
  const picker = useRef<HTMLInputElement>(null);
  const [said, say] = useState<{ notice?: string; error?: string }>({});
  const [begun, setBegun] = useState(false);
  useEffect(() => {
    const ending = new AbortController();
    watchProgress(ending.signal, () => setBegun(anyFinished()));
    return () => ending.abort();
  }, []);

  function save(): void {
    say({});
    download("cookbook-progress.json", exported());
  }

  async function take(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    try {
      if (file.size > LARGEST_FILE) throw new Error("This file is too large to be your progress.");
      const count = merge(await file.text());
      say({
        notice: `Imported ${count} lesson${count === 1 ? "" : "s"}, keeping your best scores.`,
      });
    } catch (error) {
      say({ error: (error as Error).message });
    }
    input.value = ""; // so that the same file can be picked again
  }

  function clear(): void {
    if (!confirm("Forget your path, your answers and every finished lesson in this browser?"))
      return;
    forget();
    say({ notice: "Your progress is cleared." });
  }

  return (
    <>
      <div class="toolbar">
        <button type="button" onClick={save}>
          Export
        </button>
        <button type="button" onClick={() => picker.current?.click()}>
          Import
        </button>
        <button type="button" onClick={clear}>
          Clear
        </button>
      </div>
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={(e) => take(e.currentTarget)}
      />
      <Status {...said} />
      {begun && <Keeping what="your progress" label="Save a copy" onExport={save} />}
    </>
  );
}

export default viewElement(Progress);
