/** CodeMirror, in a chunk that loads when a reader first edits. */
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  codeFolding,
  foldEffect,
  foldedRanges,
  foldGutter,
  foldKeymap,
  forceParsing,
  indentUnit,
  syntaxHighlighting,
  syntaxTree,
  unfoldEffect,
} from "@codemirror/language";
import { Compartment, type EditorState, type StateEffect } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { make } from "../shared/dom";

const HEADER = /^recipe\s*=\s*Recipe\(/;
const DRAWS = /^def [^"]*?-> (?:list\[)?(?:Plot|Bars|Heatmap|Grid|Graph|Figure)\]?:/;

export interface EditorHost {
  original: string;
  typed(text: string): void;
  run(): void;
}

/**
 * What a reader seldom comes to change: the header, and the functions that only draw.
 * Any of them that the reader has changed stays open.
 */
function outline(state: EditorState, original: string) {
  const folds: { from: number; to: number }[] = [];
  let [header, model] = [0, 0];
  for (let node = syntaxTree(state).topNode.firstChild; node; node = node.nextSibling) {
    const text = state.sliceDoc(node.from, node.to).trimEnd();
    const [isHeader, draws] = [text.match(HEADER), text.match(DRAWS)];
    const to = node.from + text.length;
    const opening = (isHeader ?? draws)?.[0];
    if (opening && original.includes(`${text}\n\n`)) {
      folds.push({ from: node.from + opening.length, to: isHeader ? to - 1 : to });
    }
    if (isHeader) [header, model] = [node.from, 0];
    else if (!draws && node.name === "FunctionDefinition") model ||= node.from;
  }
  return { folds: folds.filter(({ from, to }) => from < to), header, model };
}

const folding = codeFolding({
  preparePlaceholder: ({ doc }, { from, to }) => doc.lineAt(to).number - doc.lineAt(from).number,
  placeholderDOM: (_, onclick, lines) =>
    make("span", { className: "folded", title: "Unfold", onclick }, `… ${lines} lines`),
});

export class Editor {
  readonly #view: EditorView;
  readonly #mark = new Compartment();
  #following = false;

  constructor(parent: HTMLElement, doc: string, host: EditorHost) {
    const run = () => {
      host.run();
      return true;
    };
    parent.replaceChildren();
    const view = new EditorView({
      parent,
      doc,
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run },
          { key: "Ctrl-Enter", run },
        ]),
        keymap.of([indentWithTab, ...defaultKeymap, ...historyKeymap, ...foldKeymap]),
        lineNumbers(),
        folding,
        foldGutter(),
        history(),
        python(),
        bracketMatching(),
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        this.#mark.of([]),
        EditorView.contentAttributes.of({ "aria-label": "The recipe's code", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged && !this.#following) host.typed(state.doc.toString());
        }),
      ],
    });
    this.#view = view;
    forceParsing(view, doc.length, 1000);
    const { folds, header, model } = outline(view.state, host.original);
    view.dispatch({ selection: { anchor: model }, effects: folds.map((at) => foldEffect.of(at)) });
    this.#scrollTo(header, 0);
  }

  focus(): void {
    this.#view.focus();
  }

  /** Take the text from another tab, or from Reset, as one step that the reader can undo. */
  follow(text: string): void {
    const old = this.#view.state.doc.toString();
    if (old === text) return;
    // Only the part that differs is replaced, so that the cursor and the folds stay.
    const most = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < most && old[from] === text[from]) from++;
    while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    this.#following = true;
    this.#view.dispatch({ changes, userEvent: "follow" });
    this.#following = false;
  }

  markLine(line?: number): void {
    const { state } = this.#view;
    const { doc } = state;
    const faulty = line && line <= doc.lines ? doc.line(line) : undefined;
    const marks = Decoration.set(
      faulty ? Decoration.line({ class: "faulty" }).range(faulty.from) : [],
    );
    // The mark belongs to this text: once that changes, its position means nothing.
    const shown = EditorView.decorations.of((view) =>
      view.state.doc === doc ? marks : Decoration.none,
    );
    const effects: StateEffect<unknown>[] = [this.#mark.reconfigure(shown)];
    if (faulty) {
      foldedRanges(state).between(faulty.from, faulty.to, (from, to) => {
        effects.push(unfoldEffect.of({ from, to }));
      });
    }
    this.#view.dispatch({ effects });
    if (faulty) this.#scrollTo(faulty.from, 0.5, true);
  }

  /** Bring a line this far down the editor. CodeMirror's own way would scroll the page too. */
  #scrollTo(position: number, share: number, onlyIfHidden = false): void {
    const { scrollDOM: box } = this.#view;
    this.#view.requestMeasure({
      read: (view) => view.lineBlockAt(position),
      write: ({ top, bottom }) => {
        const showing = top >= box.scrollTop && bottom <= box.scrollTop + box.clientHeight;
        if (!(onlyIfHidden && showing)) box.scrollTop = top - share * box.clientHeight;
      },
    });
  }
}
