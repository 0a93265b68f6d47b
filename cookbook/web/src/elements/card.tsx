/** `<cb-card>`: brings each part of a built card to life. `Card` holds the state that they show. */
import { type ComponentChild, render } from "preact";
import { Card } from "../card/card";
import { Desk } from "../card/desk";
import { Dials, earlyMoves } from "../card/dials";
import { Lecture } from "../card/lecture";
import { predicting } from "../card/prediction";
import { RunBar } from "../card/runbar";
import { Trace, Values } from "../card/workings";
import { all, one, watchScreen } from "../shared/dom";

/** Keep the settings in every link that opens this run elsewhere. */
function carryDials({ element, settings, code, runsEdits }: Card): void {
  for (const link of all<HTMLAnchorElement>(element, "a[data-carries-dials]")) {
    const recipe = new URL(link.href).searchParams.get("recipe");
    const dials = Object.entries({
      ...settings.moved,
      ...(settings.seed && { seed: settings.seed }),
    });
    const query = new URLSearchParams(recipe ? { recipe } : {});
    for (const [name, value] of dials) query.set(name, String(value));
    if (code.edited && !runsEdits) query.set("original", "1");
    link.search = String(query);
  }
}

function enliven(element: HTMLElement, signal: AbortSignal): void {
  const part = <Found extends HTMLElement>(name: string) =>
    element.querySelector<Found>(`[data-part=${name}]`);
  const config = JSON.parse(one<HTMLTemplateElement>(element, "template").content.textContent);
  const form = one<HTMLFormElement>(element, "[data-part=dials]");
  const redoEarlyMoves = earlyMoves(form);
  const [values, trace] = [part<HTMLDetailsElement>("values"), part("trace")];
  const listing = [...(element.querySelector(".listing")?.childNodes ?? [])];
  let [alive, editorInSight] = [false, false];

  const card = new Card(element, config, signal, draw);
  const lecture = new Lecture(element, signal, () => card.view({ lecture: lecture.on }));
  const prediction = part("prediction");
  const showPrediction = prediction && predicting(card, prediction);
  const inSight = (visible: boolean) => {
    editorInSight = visible;
    draw();
  };
  // The trace may be long, so it is drawn only when it changes.
  let steps = { of: card.results.trace, view: <Trace card={card} /> };
  const views: [Element | null | undefined, () => ComponentChild][] = [
    [form, () => <Dials card={card} />],
    [part("runbar"), () => <RunBar card={card} lecture={lecture} toldElsewhere={editorInSight} />],
    [
      values?.lastElementChild,
      () => values?.open && card.results.shown && <Values values={card.results.shown.values} />,
    ],
    [trace, () => steps.view],
    [
      card.code.editable ? part("code") : null,
      () => <Desk card={card} listing={listing} inSight={inSight} />,
    ],
  ];

  function draw(): void {
    if (!alive) return;
    element.dataset.runState = card.state;
    element.toggleAttribute("data-behind", card.behind);
    const { trace: of } = card.results;
    if (steps.of !== of) steps = { of, view: <Trace card={card} /> };
    for (const [root, view] of views) if (root) render(view(), root);
    showPrediction?.();
    carryDials(card);
  }

  form.onsubmit = (event) => event.preventDefault();
  for (const button of all(element, ".claims [data-preset]")) {
    button.onclick = () => card.preset(button.dataset.preset ?? "");
  }
  values?.addEventListener("toggle", () => card.showBuilt().then(draw));
  watchScreen(element, signal, (visible) => visible && card.start());
  if (trace) {
    watchScreen(trace, signal, (visible) => {
      card.traceInSight = visible;
      if (visible) card.showBuilt().then(() => card.completeTrace());
    });
  }
  signal.addEventListener("abort", () => {
    alive = false;
    for (const [root] of views) if (root) render(null, root);
  });

  alive = true;
  draw();
  redoEarlyMoves();
  const { link, views: asked } = card.settings;
  if (link && !asked.embed) delete document.documentElement.dataset.embed;
  if (asked.lecture) lecture.toggle();
}

export default class CardElement extends HTMLElement {
  #life?: AbortController;

  connectedCallback(): void {
    this.#life = new AbortController();
    enliven(this, this.#life.signal);
  }

  disconnectedCallback(): void {
    this.#life?.abort();
  }
}
