/** A live card's state: what the reader has asked for, what is on show, and the runs between. */
import { Queue } from "../kit/queue";
import { runtime } from "../runtime/client";
import { download } from "../shared/dom";
import { Code } from "./code";
import { Results } from "./results";
import { type Frames, Settings } from "./settings";
import type { Config, Dials, Order, Panel, Shown } from "./types";

/** A run that has gone on for this long may never end. */
const STUCK_MS = 1000;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export class Card {
  readonly queue = new Queue();
  readonly settings: Settings;
  readonly code: Code;
  readonly results: Results;
  /** What the last run printed, so far. */
  printed = "";
  /** Something that went wrong outside the queue, and what a run did to a dial. */
  failure = "";
  remark = "";
  /** The reader has asked for something since the page opened. */
  asked = false;
  computedHere = false;
  traceInSight = false;
  started = false;
  #onShow: Order;
  #dragging = false;
  #printing = 0;
  /** When the call that Python has in hand began. */
  #began?: number;
  #built?: Promise<void>;

  /** `changed` draws the card again. */
  constructor(
    readonly element: HTMLElement,
    readonly config: Config,
    readonly signal: AbortSignal,
    readonly changed: () => void,
  ) {
    const place = [...document.querySelectorAll("cb-card")].indexOf(element);
    const start = JSON.parse(element.dataset.start ?? "{}");
    this.settings = new Settings(config, element.hasAttribute("data-own-page"), place, start);
    const editable = !!element.querySelector("[data-part=code]") && !this.settings.views.embed;
    this.code = new Code(config, editable, signal, changed);
    if (this.code.untried) this.settings.mine = false;
    if (!this.runsEdits) this.#usePanel(config.panel);
    this.results = new Results(element, this.settings.views.frame, {
      signal,
      ready: () => this.showBuilt(),
      framesChanged: () => this.view({ frame: this.results.frames }),
      notify: (text) => this.fail(text),
    });
    this.#onShow = { slug: config.slug, source: config.source, dials: {}, seed: 0 };
    const close = this.queue.open();
    this.queue.watch(changed);
    addEventListener("pagehide", () => this.#interrupted(), { signal });
    // A move to a heading makes a new entry in the history.
    addEventListener("hashchange", () => this.asked && this.settings.keep(), { signal });
    signal.addEventListener("abort", () => {
      this.#interrupted();
      this.settings.link?.close();
      close();
    });
  }

  get runsEdits(): boolean {
    return this.settings.mine && this.code.edited;
  }

  get order(): Order {
    const { moved: dials, seed } = this.settings;
    const source = this.runsEdits ? this.code.source : this.config.source;
    return { slug: this.config.slug, source, dials, seed };
  }

  /** The result on show is not the one that the dials ask for. */
  get behind(): boolean {
    const [now, shown] = [this.order, this.#onShow];
    const awaited = this.queue.busy || !!this.queue.problem || this.queue.stopped;
    if (awaited && now.source !== shown.source) return true;
    return now.seed !== shown.seed || !same(now.dials, shown.dials);
  }

  /** The text that the result on show came from. */
  get sourceOnShow(): string {
    return this.#onShow.source;
  }

  get state(): string {
    if (this.queue.busy) return runtime.ready ? "running" : "loading";
    return this.queue.problem ? "error" : this.computedHere ? "done" : "built";
  }

  /** Once the card is on screen. Under Save-Data, Python waits until the reader asks. */
  start(): void {
    if (this.started) return;
    this.started = true;
    runtime.warm();
    if (this.queue.status.state !== "idle") this.#request();
    if (this.queue.busy || this.results.frames.length) this.showBuilt();
    this.changed();
  }

  /** The reader has set the dials or the seed. */
  set(dials: Dials, seed = this.settings.seed, dragging = false): void {
    this.#dragging = dragging;
    this.settings.take(dials);
    this.settings.seed = seed;
    this.run();
  }

  preset(name: string, seed?: number): void {
    this.set(this.settings.panel.presets.find((preset) => preset.name === name)?.dials ?? {}, seed);
  }

  view(changes: { frame?: Frames; lecture?: boolean }): void {
    Object.assign(this.settings.views, changes);
    this.settings.keep();
    this.changed();
  }

  run(afresh = false): Promise<void> {
    [this.asked, this.failure, this.remark] = [true, "", ""];
    this.settings.keep();
    return this.#request(afresh);
  }

  /** Run the reader's edits, or the original. The edits are kept either way. */
  runCode(mine: boolean): void {
    const began = this.#began;
    if (began) setTimeout(() => this.#began === began && runtime.stop(), STUCK_MS);
    this.settings.mine = mine;
    if (!this.runsEdits) this.#usePanel(this.config.panel);
    this.run(true);
  }

  typed(source: string): void {
    this.code.save(source, true);
    [this.asked, this.settings.mine] = [true, true];
    this.settings.keep();
    this.changed();
  }

  reset(): void {
    this.code.save(this.config.source, false);
    this.runCode(true);
  }

  stop(): void {
    this.#interrupted();
    this.queue.stop();
  }

  fail(text: string): void {
    this.failure = text;
    this.changed();
  }

  /** The drag is over: let the axes fit, and trace the run. */
  release(): void {
    if (!this.#dragging) return;
    this.#dragging = false;
    if (!this.queue.busy && this.results.shown) this.results.show(this.results.shown, false);
    this.completeTrace();
  }

  async completeTrace(): Promise<void> {
    await this.queue.settled();
    const { queue, results } = this;
    const calm = !(this.#dragging || queue.busy || queue.problem || queue.stopped);
    const missing = results.shown && !results.shown.trace;
    if (this.traceInSight && calm && missing && this.order.source === this.sourceOnShow) {
      this.#request();
    }
  }

  /** Take over the build's pictures, so that frames and tables work before Python does. */
  showBuilt(): Promise<void> {
    if (this.results.shown) return this.#built ?? Promise.resolve();
    this.#built ??= fetch(`${this.element.dataset.base}${this.config.built}`)
      .then((response) => response.json())
      .then((built: Shown) => (this.results.shown ? undefined : this.results.show(built, false)))
      .then(this.changed, () => {
        this.#built = undefined; // the picture in the page is still right
      });
    return this.#built;
  }

  async downloadResult(): Promise<void> {
    const current = () => same(this.order, this.#onShow);
    await (current() ? this.showBuilt() : this.run());
    const report = current() && this.results.shown?.report;
    if (report) download(`${this.config.slug}.json`, `${JSON.stringify(report, null, 2)}\n`);
    else if (current()) this.fail("The result did not download. Check your connection.");
  }

  downloadProgram(): void {
    const text = this.code.program(this.settings.moved, this.settings.seed);
    download(`${this.config.slug}.py`, text, "text/x-python");
  }

  downloadNotebook(): void {
    const order = { ...this.order, source: this.code.source };
    this.asked = true;
    this.queue.run("notebook", async () => {
      const text = await runtime.call<string>("cookbook.recipe.notebook:notebook", order);
      download(`${order.slug}.ipynb`, text, "application/x-ipynb+json");
    });
  }

  #request(afresh = false): Promise<void> {
    return this.queue.run("run", async (signal) => {
      // Read the dials only once Python is up, since they may move while it loads.
      await runtime.start();
      if (signal.aborted) return;
      this.queue.clear("run");
      const [order, edited] = [this.order, this.runsEdits];
      const traced = this.traceInSight && !this.#dragging;
      this.printed = "";
      const onProgress = (text: string) => this.#print(text);
      const args = { ...order, traced, edited, afresh };
      this.#began = performance.now();
      const shown = await runtime
        .call<Shown>("cookbook.recipe.page:run", args, { onProgress })
        .finally(() => (this.#began = undefined));
      if (!signal.aborted) await this.#finished(order, shown);
    });
  }

  #print(text: string): void {
    cancelAnimationFrame(this.#printing);
    this.#printing = requestAnimationFrame(this.changed);
    this.printed += text;
  }

  async #finished(order: Order, shown: Shown): Promise<void> {
    const held = this.#dragging;
    await this.results.show(shown, held);
    if (held && !this.#dragging) await this.results.show(shown, false);
    const panel = shown.panel ?? this.config.panel;
    if (order.source === this.order.source) this.#usePanel(panel);
    if (order.source === this.code.source) this.code.save(order.source, false);
    this.#onShow = { ...order, dials: this.settings.within(panel, order.dials) };
    this.computedHere = true;
    this.changed();
    this.completeTrace();
  }

  /** Edited code may add a dial, or change a range so that the reader's value no longer fits. */
  #usePanel(panel: Panel): void {
    const { settings } = this;
    const before = settings.moved;
    settings.panel = panel;
    settings.take(before);
    for (const control of panel.controls) {
      const old = before[control.name];
      if (old === undefined || old === settings.value(control)) continue;
      this.remark = `${control.name} must now be ${control.allowed}, so it is back at its default.`;
    }
    if (!same(before, settings.moved)) settings.keep();
  }

  #interrupted(): void {
    const stuck = this.#began && performance.now() - this.#began > STUCK_MS / 2;
    if (stuck && this.runsEdits) this.code.save(this.code.source, true);
  }
}
