/** CodeMirror, in a chunk that loads when a reader first edits. */
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  forceParsing,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export class Editor {
  readonly #view: EditorView;
  readonly #mark = new Compartment();

  constructor(parent: HTMLElement, doc: string, changed: (text: string) => void, run: () => void) {
    const runKey = () => {
      run();
      return true;
    };
    parent.replaceChildren();
    this.#view = new EditorView({
      parent,
      doc,
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run: runKey },
          { key: "Ctrl-Enter", run: runKey },
        ]),
        keymap.of([indentWithTab, ...defaultKeymap, ...historyKeymap]),
        lineNumbers(),
        history(),
        python(),
        bracketMatching(),
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        this.#mark.of([]),
        EditorView.contentAttributes.of({ "aria-label": "The recipe's code", tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) changed(update.state.doc.toString());
        }),
      ],
    });
    forceParsing(this.#view, doc.length, 1000); // or the first new line may not be indented
  }

  /** The computation, below the header, is what most readers come to change. */
  focusOnRun(): void {
    const anchor = this.#view.state.doc.toString().indexOf("\ndef run(") + 1;
    const effects = EditorView.scrollIntoView(anchor, { y: "start" });
    this.#view.dispatch({ selection: { anchor }, effects });
    this.#view.focus();
  }

  /** One step that the reader can undo. */
  replace(insert: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  markLine(line?: number): void {
    const { doc } = this.#view.state;
    const marked = line && line <= doc.lines ? [doc.line(line).from] : [];
    const marks = Decoration.set(
      marked.map((at) => Decoration.line({ class: "faulty" }).range(at)),
    );
    // The mark belongs to this text: once that changes, its position means nothing.
    const shown = EditorView.decorations.of((view) =>
      view.state.doc === doc ? marks : Decoration.none,
    );
    this.#view.dispatch({ effects: this.#mark.reconfigure(shown) });
  }
}
