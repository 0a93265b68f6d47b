/** `<cb-card>`: wires a built card's dials, code and buttons to Python in the worker. */
import { Code } from "../card/code";
import { DialPanel } from "../card/dials";
import type { CardFigure } from "../card/figure";
import { Lecture } from "../card/lecture";
import { settlePrediction } from "../card/prediction";
import { Results } from "../card/results";
import { Runner } from "../card/runner";
import { StatusBar } from "../card/status";
import type { Config, Order, Shown } from "../card/types";
import { PythonError, runtime } from "../runtime/client";
import { replaceQuery } from "../shared/address";
import { all, download, one, watchScreen } from "../shared/dom";

/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_DELAY_MS = 120;

class LiveCard {
  readonly #config: Config;
  readonly #dials: DialPanel;
  readonly #results: Results;
  readonly #status: StatusBar;
  readonly #runner: Runner;
  readonly #code: Code;
  readonly #lecture: Lecture;
  #built?: Promise<void>;
  #dragging = false;
  #traceInSight = false;
  #frame?: number;
  #addressTimer?: number;

  constructor(
    readonly card: HTMLElement,
    readonly signal: AbortSignal,
  ) {
    const config: Config = JSON.parse(
      one<HTMLTemplateElement>(card, "template").content.textContent ?? "",
    );
    this.#config = config;
    this.#status = new StatusBar(card, signal);
    this.#dials = new DialPanel(one(card, "[data-part=dials]"), config);
    this.#results = new Results(card, config, {
      signal,
      ready: () => this.#showBuilt(),
      frameChanged: (figure) => this.#frameChanged(figure),
      notify: (text) => this.#status.notify(text),
    });
    this.#runner = new Runner({
      signal,
      next: () => ({ ...this.order, traced: this.#traceInSight && !this.#dragging }),
      started: () => this.#status.started(),
      finished: (shown) => this.#finished(shown),
      idle: (problem) => this.#idle(problem),
    });
    this.#lecture = new Lecture(card, signal, () => this.#share());
    // A frame shows no code, so it runs the recipe as its author wrote it.
    this.#code = new Code(this.#framed ? null : card.querySelector("[data-part=code]"), config, {
      run: () => this.#runner.request(),
      opened: () => this.#results.echo(),
      notify: (text) => this.#status.notify(text),
    });
    this.#listen();
    if (this.#ownPage) this.#readAddress();
    this.#startWhenSeen();
  }

  get order(): Order {
    const { moved: dials, seed } = this.#dials;
    return { slug: this.#config.slug, source: this.#code.source, dials, seed };
  }

  get #ownPage(): boolean {
    return this.card.hasAttribute("data-own-page");
  }

  get #framed(): boolean {
    return "embed" in document.documentElement.dataset;
  }

  get #asBuilt(): boolean {
    return !this.#code.edited && !this.#dials.query.size;
  }

  #listen(): void {
    const { form } = this.#dials;
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => {
      const input = target as HTMLInputElement;
      if (input.type === "number") return; // half a seed is not worth a run
      this.#dragging = input.type === "range";
      this.#moved(this.#dials.read(input));
    };
    form.onchange = ({ target }) => {
      const input = target as HTMLInputElement;
      if (input.type === "number") this.#moved(this.#dials.read(input));
      else this.#release();
    };
    // A slider that is let go where it began fires no change.
    form.onpointerup = form.onpointercancel = () => this.#release();
    this.card.onclick = (event) => {
      const control = (event.target as Element).closest<HTMLElement>("[data-action]");
      if (control) this.#act(control, event);
    };
  }

  #act(control: HTMLElement, event: Event): void {
    const actions: Record<string, () => unknown> = {
      run: () => this.#runner.request(),
      retry: () => this.#runner.request(),
      stop: () => this.#runner.stop(),
      edit: () => this.#code.edit(),
      reset: async () => {
        this.#runner.stop();
        await this.#code.reset();
        await this.#runner.settled();
        this.#runner.request();
      },
      lecture: () => this.#lecture.toggle(),
      reseed: () => this.#moved(void this.#dials.nextSeed()),
      preset: () => this.#preset(control.dataset.preset ?? ""),
      predict: () => {
        this.#dials.firstSeed(); // the explanation's numbers are those of seed 0
        this.#preset(settlePrediction(control));
      },
      "download-result": () => this.#downloadResult(),
      "download-source": () => this.#downloadSource(event),
      "download-notebook": () => this.#downloadNotebook(event),
    };
    Promise.resolve(actions[control.dataset.action ?? ""]?.()).catch((error: Error) =>
      this.#status.notify(error.message),
    );
  }

  #startWhenSeen(): void {
    let started = false;
    watchScreen(this.card, this.signal, (visible) => {
      if (!visible || started) return;
      started = true;
      runtime.warm(); // which declines under Save-Data
      if (this.#status.pythonIdle) {
        if (!this.#asBuilt)
          this.#status.notify("The picture shows the defaults until you press Run.");
        if (this.#frame !== undefined) this.#showBuilt();
        return;
      }
      this.#runner.request();
      this.#showBuilt(); // compiles the figures while Python starts
    });
    const trace = this.card.querySelector("[data-part=trace]");
    if (!trace) return;
    watchScreen(trace, this.signal, async (visible) => {
      this.#traceInSight = visible;
      if (!visible) return;
      await this.#showBuilt();
      await this.#runner.settled();
      this.#completeTrace();
    });
  }

  /** Take over the build's pictures, so that frames and tables work before Python does. */
  #showBuilt(): Promise<void> {
    if (this.#results.shown) return this.#built ?? Promise.resolve();
    this.#built ??= fetch(`${this.card.dataset.base}${this.#config.built}`)
      .then((response) => response.json())
      .then((built: Shown) => (this.#results.shown ? undefined : this.#results.show(built, false)))
      .catch(() => {
        this.#built = undefined; // the picture in the page is still right
      });
    return this.#built;
  }

  #preset(name: string): void {
    this.#dials.applyPreset(name);
    this.#moved();
  }

  #moved(problem?: string): void {
    if (problem || !this.#code.edited) this.#status.notify(problem ?? "");
    if (problem) return;
    this.#runner.request();
    this.#share();
  }

  /** The drag is over: let the axes fit, and trace the run. */
  #release(): void {
    if (!this.#dragging) return;
    this.#dragging = false;
    const { shown } = this.#results;
    if (this.#runner.busy || !shown) return;
    this.#results.show(shown, false);
    this.#completeTrace();
  }

  #completeTrace(): void {
    const missing = this.#results.shown && !this.#results.shown.trace;
    const wanted = this.#traceInSight && !this.#dragging && !this.#status.behind;
    if (missing && wanted) this.#runner.request();
  }

  async #finished(shown: Shown): Promise<void> {
    const held = this.#dragging;
    await this.#results.show(shown, held);
    if (held && !this.#dragging) await this.#results.show(shown, false);
    if (!this.#runner.waiting && !this.#dragging) this.#dials.mirror(shown.report.dials);
    this.#status.finished();
  }

  #idle(problem: unknown): void {
    this.#status.idle(problem);
    this.#code.markLine(problem instanceof PythonError ? problem.line : undefined);
    this.#completeTrace();
  }

  #readAddress(): void {
    const query = new URLSearchParams(location.search);
    const frame = query.get("frame");
    query.delete("frame");
    const view = (name: string) => {
      if (this.#config.controls.some((dial) => dial.name === name)) return false;
      const asked = query.get(name) === "1";
      query.delete(name);
      return asked;
    };
    if (!view("embed")) delete document.documentElement.dataset.embed;
    const lecture = view("lecture");
    const problems = this.#dials.readQuery(query);
    if (frame !== null && /^\d+$/.test(frame)) this.#frame = Number(frame);
    else if (frame !== null) problems.push(`frame must be a whole number from 0, not “${frame}”.`);
    for (const figure of this.#results.figures) figure.chosenFrame = this.#frame;
    if (problems.length) {
      this.#status.notify(
        `Part of this link is damaged, and falls back to the defaults. ${problems.join(" ")}`,
      );
    }
    this.#share(false);
    if (lecture) this.#lecture.toggle();
  }

  #frameChanged({ chosenFrame }: CardFigure): void {
    this.#frame = chosenFrame;
    this.#share();
  }

  /** Keep the settings in the address, and in every link that opens this run elsewhere. */
  #share(inAddress = this.#ownPage): void {
    const { query } = this.#dials;
    for (const link of all<HTMLAnchorElement>(this.card, "a[data-carries-dials]")) {
      const recipe = new URL(link.href).searchParams.get("recipe");
      link.search = String(
        new URLSearchParams([...(recipe ? [["recipe", recipe]] : []), ...query]),
      );
    }
    if (!inAddress) return;
    if (this.#frame !== undefined) query.set("frame", String(this.#frame));
    if (this.#framed) query.set("embed", "1");
    if (this.#lecture.on) query.set("lecture", "1");
    const { pathname } = location;
    const write = () =>
      this.signal.aborted || location.pathname !== pathname || replaceQuery(query);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(write, ADDRESS_DELAY_MS);
  }

  async #downloadResult(): Promise<void> {
    const built = this.#asBuilt && !this.#status.computedHere;
    await (built ? this.#showBuilt() : this.#runner.request());
    const { shown } = this.#results;
    if (!shown || (this.#status.behind && !built)) return;
    download(`${this.#config.slug}.json`, `${JSON.stringify(shown.report, null, 2)}\n`);
  }

  #downloadSource(event: Event): void {
    if (!this.#code.edited) return;
    event.preventDefault();
    download(`${this.#config.slug}.py`, this.#code.source, "text/x-python");
  }

  async #downloadNotebook(event: Event): Promise<void> {
    if (this.#asBuilt) return;
    event.preventDefault();
    const text = await runtime.call<string>("cookbook.recipe.notebook:notebook", this.order);
    download(`${this.#config.slug}.ipynb`, text, "application/x-ipynb+json");
  }
}

export default class CardElement extends HTMLElement {
  #life?: AbortController;

  connectedCallback(): void {
    this.#life = new AbortController();
    new LiveCard(this, this.#life.signal);
  }

  disconnectedCallback(): void {
    this.#life?.abort();
  }
}
